"""A part kept by a worker: in its memory while a share of that has room, and otherwise on its disk.

Dask's own spilling would write a part out again after every pass. Written once, it costs no more than a read, and the
operating system keeps in memory as many parts as there is room for.
"""

from __future__ import annotations

import mmap
import pickle
import tempfile
import threading
import weakref
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa

from ..core.errors import OptionError

# Of a worker's memory limit. The rest is for its libraries and for the work of a pass.
_MEMORY_SHARE = 0.25
_NEARLY_FULL = 0.85
_ALIGNMENT = 64


class Stored(ABC):
    @abstractmethod
    def load(self) -> Any: ...


def store(value: Any) -> Stored | OptionError:
    # The refusal is returned, since Dask would retry for ever a transfer that raises.
    try:
        return in_memory(value) or _OnDisk(value)
    except OSError as error:
        return OptionError("limit.worker_disk", reason=error.strerror)


def in_memory(value: Any) -> Stored | None:
    """None where there is no room."""
    outline, buffers = _pickled(value)
    sizes = {pa.py_buffer(it).address: len(it) for it in buffers} | {id(value): len(outline)}
    with _InMemory.lock:
        return _InMemory(value, sizes) if _taken(sizes) <= _room() else None


def is_memory_full() -> bool:
    with _InMemory.lock:
        return _taken({}) >= _NEARLY_FULL * _room()


def _room() -> float:
    import dask.config

    share = float(dask.config.get("logit_report.memory_share", _MEMORY_SHARE))
    return share * float(_worker().memory_manager.memory_limit or 0)


def _taken(more: dict[int, int]) -> int:
    """Sizes are by address, so that an array that several parts share is counted once."""
    return sum(({address: size for it in _InMemory.every for address, size in it.sizes.items()} | more).values())


def _pickled(value: Any) -> tuple[bytes, list[memoryview]]:
    """All but its arrays; and those, uncopied."""
    buffers: list[pickle.PickleBuffer] = []
    return pickle.dumps(value, 5, buffer_callback=buffers.append), [buffer.raw() for buffer in buffers]


def _worker() -> Any:
    from distributed import Worker

    # `get_worker` answers only within a task, and a part from another worker arrives outside any.
    return next(it for it in Worker._instances if it.status.name != "closed")


class _InMemory(Stored):
    every: ClassVar[weakref.WeakSet[_InMemory]] = weakref.WeakSet()
    lock = threading.Lock()

    def __init__(self, value: Any, sizes: dict[int, int]) -> None:
        self._value, self.sizes = value, sizes
        self.every.add(self)

    def load(self) -> Any:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return store, (self._value,)


class _OnDisk(Stored):
    """A pickle and its buffers, mapped into memory for each pass. The file goes when this does."""

    def __init__(self, value: Any) -> None:
        outline, buffers = _pickled(value)
        with tempfile.NamedTemporaryFile(prefix="logit_report-", dir=_worker().local_directory, delete=False) as file:
            self._path, self._ranges = Path(file.name), []
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            for piece in (memoryview(outline), *buffers):
                start = file.tell()
                self._ranges.append(slice(start, start + file.write(piece)))
                file.write(bytes(-file.tell() % _ALIGNMENT))

    def load(self) -> Any:
        with self._path.open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        outline, *buffers = (whole[where] for where in self._ranges)
        return pickle.loads(outline, buffers=buffers)

    def __reduce__(self) -> tuple[Any, ...]:
        return store, (self.load(),)
