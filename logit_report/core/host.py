"""Settings that belong to the whole process. A library call borrows them, and gives them back as it found them."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial


class _Borrowed:
    """A setting that holds while any thread needs it, and that the last one to leave undoes.

    If each thread undid its own change, the first to leave would take the setting from the others, and the last would
    put back the changed value that it had found.
    """

    def __init__(self, change: Callable[[], AbstractContextManager[object]]) -> None:
        self._change = change
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


def _limit_blas() -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, user_api="blas")
    return limit


one_blas_thread = _Borrowed(_limit_blas)
# Libraries change the warning filters in blocks of their own, which leave them changed if threads overlap.
warning_filters_kept = _Borrowed(warnings.catch_warnings)
_warnings_ignored = _Borrowed(partial(warnings.catch_warnings, action="ignore"))


@contextmanager
def no_warnings() -> Iterator[None]:
    """Ignore a library's warnings. Unlike `warnings.catch_warnings`, this is safe in several threads at once."""
    with warning_filters_kept, _warnings_ignored:
        yield


# Set by a command, whose process is its own. It may then do what a library call must not.
own_process = threading.Event()


class _NoPandas:
    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def spare_pandas() -> None:
    """At its first conversion pyarrow imports pandas, which takes 0.15 s, only to ask whether a list is a Series.

    Once that has failed it no longer asks, so this is only for a process that will give it none.
    """
    if own_process.is_set() and "pandas" not in sys.modules:
        import pyarrow as pa

        # New lists: a thread that is importing would skip a finder if the one that it goes through grew shorter.
        sys.meta_path = [finder := _NoPandas(), *sys.meta_path]
        try:
            pa.array([])
        finally:
            sys.meta_path = [it for it in sys.meta_path if it is not finder]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reuse_freed_memory() -> None:
    """Have glibc keep freed arrays for the next ones. Mapping fresh pages for each doubles the time of a pass.

    This cannot be undone, so it is only for our own processes: the command line's, and the workers that we start.
    """
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold = -1, -3
        set_option(trim_threshold, 64 << 20)
        set_option(mmap_threshold, 32 << 20)
