"""A second process, which imports a slow library while this one imports the rest. Threads would only take turns."""

from __future__ import annotations

import atexit
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TypeVar

from .host import own_process

T = TypeVar("T")
# pandas and statsmodels import these if they can, and do without otherwise. Only arrays are sent to the other process.
_NOT_NEEDED = ("formulaic", "polars", "pyarrow")


class Aside:
    """Until it is started, and if its process should fail, calls are made in this one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._meanwhile: Sequence[str] = ()

    def start(self, modules: Sequence[str], meanwhile: Sequence[str]) -> None:
        """The other process imports `modules`. This one imports those of `meanwhile` before it waits for an answer."""
        if not own_process.is_set() or self._process:
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._meanwhile = meanwhile
            atexit.register(self.stop)

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """`function` is defined at module level, and changes nothing."""
        if self._process and self._process.stdin and self._process.stdout:
            for name in self._meanwhile:
                import_module(name)
            try:
                pickle.dump((function, arguments), self._process.stdin)
                self._process.stdin.flush()
                answer: T = pickle.load(self._process.stdout)
            except Exception:
                self.stop()
            else:
                return answer
        return function(*arguments)

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


aside = Aside()


def _serve(modules: Sequence[str]) -> None:
    """It ends with an error once its input does, so it cannot outlive the process that started it."""
    gc.disable()
    sys.modules.update(dict.fromkeys(_NOT_NEEDED))  # type: ignore[arg-type]
    for name in modules:
        import_module(name)
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(sys.argv[1:])
