"""Talking to a person at a terminal: progress, and numbered questions."""

from __future__ import annotations

import sys
import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..core.errors import QuestionError
from ..core.flags import Answer, as_arguments
from ..core.progress import Progress, Step
from ..i18n.messages import Message
from ..i18n.strings import shell

_PATIENCE_SECONDS = 2.0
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
def progress(lang: str, wanted: bool) -> Iterator[Progress]:
    """Yields a function that names the current stage. It shows at a terminal only, once the work has taken a while."""
    done, started = threading.Event(), time.monotonic()
    stages: list[tuple[str | Step, float]] = [("reading", started)]

    def tick() -> None:
        wait = _PATIENCE_SECONDS
        while not done.wait(wait):
            tell(_CLEAR_LINE + progress_line(stages, time.monotonic() - started).text(lang), end="")
            wait = 0.25
        if wait != _PATIENCE_SECONDS:
            tell(_CLEAR_LINE, end="")

    thread = threading.Thread(target=tick, daemon=True)
    if wanted and sys.stderr.isatty():
        thread.start()
    try:
        yield lambda stage: stages.append((stage, time.monotonic()))
    finally:
        done.set()
        if thread.is_alive():
            thread.join()


def progress_line(stages: list[tuple[str | Step, float]], seconds: float) -> Message:
    """From each stage so far, with when it was reached. What remains of a stage is judged by its pace until now."""
    current, reached = stages[-1]
    if not isinstance(current, Step) or not current.done:
        name = current.stage if isinstance(current, Step) else current
        return Message("cli.progress", stage=Message(f"cli.{name}"), seconds=seconds)
    began = next((at for stage, at in reversed(stages) if stage == current._replace(done=0)), reached)
    left = (reached - began) * (current.total / current.done - 1)
    stage = Message(f"cli.{current.stage}")
    return Message("cli.steps", stage=stage, done=current.done, total=current.total, seconds=seconds, left=left)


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
