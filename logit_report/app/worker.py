"""One warm process that does the jobs in turn. Numerical code cannot be interrupted, but a process can be replaced."""

from __future__ import annotations

import gc
import multiprocessing
import os
import queue
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.errors import DataError, LogitReportError

_GRACE_SECONDS = 1.5  # for a cancelled job to stop by itself, which keeps the process warm
_GLANCE_SECONDS = 0.02


class JobError(LogitReportError):
    """The job was cancelled, or it crashed."""


class _Cancelled(BaseException):
    """No library's `except Exception` holds it up."""


@dataclass
class Job:
    """`work(tell)` runs in the worker, and whatever it tells is given to `hear` here."""

    work: Callable[[Callable[[Any], None]], Any]
    hear: Callable[[Any], None] = lambda news: None
    future: Future[Any] = field(default_factory=Future)
    cancelled: bool = False


class Worker:
    def __init__(self, warm_up: Callable[[], object], folder: Path) -> None:
        """If this process is killed outright, the worker removes `folder`."""
        self._arguments = (warm_up, folder)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._lock, self._closed = threading.Lock(), False
        self._start()
        threading.Thread(target=self._dispatch, daemon=True).start()

    def submit(self, job: Job) -> Job:
        self._jobs.put(job)
        return job

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._jobs.put(None)
            self._stop()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        self._process.start()
        self._warm = False
        theirs.close()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _replace(self) -> None:
        with self._lock:
            if not self._closed:
                self._stop()
                self._pipe.close()
                self._start()

    def _dispatch(self) -> None:
        while job := self._jobs.get():
            try:
                if not self._process.is_alive():
                    self._replace()
                job.future.set_result(self._run(job))
            except LogitReportError as refusal:
                job.future.set_exception(refusal)
            except Exception as error:  # the process died, or would not stop
                self._replace()
                job.future.set_exception(JobError("app.crashed", reason=type(error).__name__))
        self._pipe.close()

    def _run(self, job: Job) -> Any:
        self._warm = self._warm or self._pipe.recv()
        if job.cancelled:
            raise JobError("app.cancelled")
        self._pipe.send(job.work)
        deadline = None
        while True:
            if job.cancelled and deadline is None:
                self._pipe.send(None)
                deadline = time.monotonic() + _GRACE_SECONDS
            if deadline and time.monotonic() > deadline:
                raise TimeoutError
            if self._pipe.poll(_GLANCE_SECONDS):
                finished, content = self._pipe.recv()
                if isinstance(content, LogitReportError):
                    raise content
                if finished:
                    return content
                job.hear(content)


def _serve(pipe: Any, warm_up: Callable[[], object], folder: Path) -> None:
    """The worker's life. It receives work, or None to cancel it, and sends (whether it has finished, content)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle
    watcher = threading.Thread(target=_leave_with_parent, args=(folder,), daemon=True)
    watcher.start()
    lock = threading.Lock()

    def tell(news: Any) -> None:
        with lock:
            if pipe.poll():
                raise _Cancelled
            pipe.send((False, news))

    with suppress(Exception):  # a job that meets the same fault will report it
        warm_up()
    gc.freeze()  # so that no job waits while the libraries' own objects are searched for garbage
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            if work := pipe.recv():
                pipe.send((True, _attempt(work, tell)))
    watcher.join()


def _attempt(work: Callable[[Any], Any], tell: Callable[[Any], None]) -> Any:
    try:
        return work(tell)
    except LogitReportError as refusal:
        return refusal
    except _Cancelled:
        return JobError("app.cancelled")
    except MemoryError:
        return DataError("limit.out_of_memory")
    except Exception as error:
        traceback.print_exc()
        return JobError("app.crashed", reason=type(error).__name__)


def _leave_with_parent(folder: Path) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
