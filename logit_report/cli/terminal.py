"""Talking to a person at a terminal: progress, and numbered questions."""

from __future__ import annotations

import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core.errors import QuestionError
from ..core.flags import Answer, as_arguments
from ..i18n.messages import Message
from ..i18n.strings import shell

_PATIENCE_SECONDS = 2.0
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress(lang: str, wanted: bool) -> Iterator[Callable[[str], None]]:
    """Yields a function that names the current stage. It shows at a terminal only, once the work has taken a while."""
    stages, done, started = ["reading"], threading.Event(), time.monotonic()

    def show() -> None:
        wait = _PATIENCE_SECONDS
        while not done.wait(wait):
            line = Message("cli.progress", stage=Message(f"cli.{stages[-1]}"), seconds=time.monotonic() - started)
            print(_CLEAR_LINE + line.text(lang), end="", file=sys.stderr, flush=True)
            wait = 0.25
        if wait != _PATIENCE_SECONDS:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    if wanted and sys.stderr.isatty():
        thread.start()
    try:
        yield stages.append
    finally:
        done.set()
        if thread.is_alive():
            thread.join()


def ask(question: QuestionError, lang: str) -> Answer | None:
    """The answer that the user picks; None if nobody is there, or they give none."""
    if not (question.answers and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    print(question.question.text(lang), file=sys.stderr)
    for number, answer in enumerate(question.answers, 1):
        print(f"  {number:>2}) {shell(as_arguments(answer))}", file=sys.stderr)
    choices = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    while True:
        print(Message("cli.pick", count=len(choices)).text(lang), end=" ", file=sys.stderr, flush=True)
        reply = unicodedata.normalize("NFKC", sys.stdin.readline()).strip()
        if not reply or reply in choices:
            return choices.get(reply)
