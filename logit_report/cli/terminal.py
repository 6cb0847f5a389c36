"""Talking to a person at a terminal: progress, and numbered questions."""

from __future__ import annotations

import sys
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ..core.errors import QuestionError
from ..core.flags import Answer, as_arguments
from ..core.progress import Progress, Stage, watched
from ..i18n.messages import Message
from ..i18n.strings import shell

_PATIENCE_SECONDS, _TICK_SECONDS = 2.0, 0.25
_CLEAR_LINE = "\r\x1b[K"


def tell(text: str, end: str = "\n") -> None:
    """Write to standard error. If nobody is there to read it, the exit status must still say what happened."""
    with suppress(OSError):
        print(text, end=end, file=sys.stderr, flush=True)


def show(text: str, lang: str) -> None:
    """Write to standard output. The files are written by now, so a failure here is no refusal."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        pass
    except OSError as error:
        tell(Message("cli.no_screen", reason=error.strerror).text(lang))


@contextmanager
def progress(stages: Sequence[Stage], lang: str) -> Iterator[None]:
    """Show how the work in the block goes: at a terminal only, and once it has taken a while."""
    if not (stages and sys.stderr.isatty()):
        yield
        return
    done, started, latest = threading.Event(), time.monotonic(), deque([Progress.at(stages[0], stages)], maxlen=1)

    def tick() -> None:
        if done.wait(_PATIENCE_SECONDS):
            return
        while not done.is_set():
            line = Message("progress.elapsed", progress=latest[0].message, seconds=time.monotonic() - started)
            tell(_CLEAR_LINE + line.text(lang), end="")
            done.wait(_TICK_SECONDS)
        tell(_CLEAR_LINE, end="")

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        with watched(latest.append, stages):
            yield
    finally:
        done.set()
        thread.join()


def ask(question: QuestionError, lang: str) -> Answer | None:
    """The answer that the user picks; None if nobody is there, or they give none."""
    if not (question.answers and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    tell(question.question.text(lang))
    for number, answer in enumerate(question.answers, 1):
        tell(f"  {number:>2}) {shell(as_arguments(answer))}")
    choices = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    while True:
        tell(Message("cli.pick", count=len(choices)).text(lang), end=" ")
        reply = unicodedata.normalize("NFKC", sys.stdin.readline()).strip()
        if not reply or reply in choices:
            return choices.get(reply)
