"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

OURS = [sys.executable, "-m", "logit_report"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command):
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def side_by_side(commands, repeats):
    """Each command's median cost. They take turns, so that a slow minute slows them all."""
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
