"""What the command line may do because the process is its own: its streams, its signals, its tuning and its exit."""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from ..core.host import own_process, reuse_freed_memory

# Windows has no SIGHUP, and only Windows has SIGBREAK.
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_SIGNALLED = 128  # plus the signal's number, as shells report it


def run(main: Callable[[], int]) -> NoReturn:
    _use_utf8_for_ascii()
    _mend_streams()
    _tune()
    received = _stop_as_on_ctrl_c()
    try:
        status = main()
    except SystemExit as leaving:  # after --help or --version
        status = int(leaving.code or 0)
    except BaseException:
        # A library that is interrupted may raise an error of its own in place of ours.
        if not received:
            raise
        status = _SIGNALLED + received[0]
    _ignore_stops()
    _leave(status)


def _use_utf8_for_ascii() -> None:
    """Under LC_ALL=C with Python's UTF-8 mode off, no Japanese name in the arguments could be read. Start again."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions and not all(map(str.isascii, sys.argv)):
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _mend_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            # It was closed, and the next file to be opened would take its number, and what is printed to it.
            setattr(sys, name, stream := open(os.devnull, mode))  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _tune() -> None:
    # A short run is mostly imports, which make many objects and no garbage.
    gc.set_threshold(2_000_000)
    # Threads that compute in short calls would otherwise wait 5 ms, each time, for one that is importing.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reuse_freed_memory()
    own_process.set()


def _stop_as_on_ctrl_c() -> list[int]:
    """Have each signal to stop unwind the work, which removes drafts and scratch files. Returns those received."""
    received: list[int] = []

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        # A closing terminal sends two, and the second must not cut the cleaning short.
        if len(received) == 1 or number == signal.SIGINT:
            raise KeyboardInterrupt

    for number in _STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    return received


def _ignore_stops() -> None:
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, and change the status.
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if "distributed" in sys.modules:
        sys.exit(status)
    # Every file is closed by now, and unloading the libraries would take a tenth of a short run.
    atexit._run_exitfuncs()
    os._exit(status)
