"""A part kept on a worker's disk, and mapped into memory for each pass.

Dask's own spilling would write a part out again after every pass. Written once, it costs no more than a read, and the
operating system keeps in memory as many parts as there is room for.
"""

from __future__ import annotations

import mmap
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import OptionError

_ALIGNMENT = 64


def store(value: Any) -> Stored | OptionError:
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(value, 5, buffer_callback=buffers.append)
    return _written([outline, *(buffer.raw() for buffer in buffers)])


def _written(pieces: Sequence[bytes | memoryview]) -> Stored | OptionError:
    """The refusal is returned, since Dask would retry for ever a transfer that raises."""
    try:
        return Stored(pieces)
    except OSError as error:
        return OptionError("limit.worker_disk", reason=error.strerror)


def _scratch_folder() -> str:
    from distributed import Worker

    # `get_worker` answers only within a task, and a part from another worker arrives outside any.
    return next(str(it.local_directory) for it in Worker._instances if it.status.name != "closed")


class Stored:
    """A pickle and its buffers. The file goes when this does; sent to another worker, this takes the contents along."""

    def __init__(self, pieces: Sequence[bytes | memoryview]) -> None:
        with tempfile.NamedTemporaryFile(prefix="logit_report-", dir=_scratch_folder(), delete=False) as file:
            self._path, self._ranges = Path(file.name), []
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            for piece in pieces:
                start = file.tell()
                self._ranges.append(slice(start, start + file.write(piece)))
                file.write(bytes(-file.tell() % _ALIGNMENT))

    def load(self) -> Any:
        outline, *buffers = self._pieces()
        return pickle.loads(outline, buffers=buffers)

    def _pieces(self) -> list[memoryview]:
        with self._path.open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return [whole[where] for where in self._ranges]

    def __reduce__(self) -> tuple[Any, ...]:
        return _written, ([bytes(piece) for piece in self._pieces()],)
