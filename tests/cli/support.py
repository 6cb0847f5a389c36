"""What the tests of the command line share."""

import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "logit_report"]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
