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
    megabytes: float  # the peak of its largest process


def run(command, expected_status=0):
    started = time.perf_counter()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, expected_status):
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def side_by_side(commands, repeats, seconds=10, expected_status=0):
    """Each command's median cost. They take turns, so that a slow minute slows them all.

    A command is not repeated once its runs have taken `seconds` in all.
    """
    costs = [[] for _ in commands]
    for _ in range(repeats):
        for command, own in zip(commands, costs, strict=True):
            if sum(cost.seconds for cost in own) < seconds:
                own.append(run(command, expected_status))
    return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in costs]
