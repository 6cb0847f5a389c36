"""The stated limits on input. Each is far above real use, and past each a run is refused."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from .errors import DataError

COLUMNS = 5_000
COEFFICIENTS = 1_000
CELL_CHARACTERS = 100_000
UNPACKED_BYTES = 1_000_000_000
WORKBOOK_BYTES = 600_000_000
WORKBOOK_CELLS = 25_000_000
FORMULA_CHARACTERS = 20_000
MODEL_FILE_BYTES = 100_000_000
# These two bound what a cluster's workers send to the client.
CLUSTER_DISTINCT_VALUES = 200_000
SPLIT_INDIVIDUALS = 200_000_000


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise DataError("limit.columns", count=count, limit=COLUMNS)


def check_memory(needed: float) -> None:
    """Refuse now what the operating system would kill half-way."""
    if needed > 50e6 and needed > (free := _free_memory()):
        raise DataError("limit.memory", needed=needed / 1e9, free=free / 1e9)


def _free_memory() -> int:
    import psutil

    free: int = psutil.virtual_memory().available
    # A container's allowance is not what the machine reports.
    for path in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return free
