"""The entry point: run a command, ask what must be asked, and turn refusals into exit status 2."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

from ..core.errors import LogitReportError, QuestionError
from ..core.flags import as_arguments
from ..i18n.messages import LANGUAGES, Message
from ..spec.options import Options
from . import process, terminal
from .command import STANDARD_INPUT, program
from .parser import parse

_REFUSED = 2


def main(arguments: Sequence[str]) -> int:
    # Even a refusal of the other options is told in the language asked for.
    spelt = {word.lower() for word in (*arguments, *(f"{first}={second}" for first, second in pairwise(arguments)))}
    lang = next((code for code in LANGUAGES if f"--lang={code}" in spelt), "en")
    files: list[str] = []
    try:
        command, files, given = parse(arguments)
        options = Options.of({**given, **command.implied})
        lang = options.lang
        with terminal.progress(() if options.quiet else command.stages, lang):
            done = command.run(files, options)
    except QuestionError as question:
        # Standard input that held the data cannot hold an answer too.
        if STANDARD_INPUT not in files and (answer := terminal.ask(question, lang)):
            return main([*arguments, *as_arguments(answer)])
        pasteable = [[*program().split(), *arguments, *as_arguments(answer)] for answer in question.answers]
        return _refuse(Message("ask.refusal", question=question.question, answers=pasteable), lang)
    except LogitReportError as error:
        return _refuse(error.message, lang)
    except MemoryError:
        return _refuse(Message("limit.out_of_memory"), lang)
    if not options.quiet:
        terminal.show("\n".join(line if isinstance(line, str) else line.text(lang) for line in done.lines), lang)
    for notice in done.notices:
        terminal.tell(notice.text(lang))
    return 0


def _refuse(message: Message, lang: str) -> int:
    terminal.tell(Message("cli.refused", message=message).text(lang))
    return _REFUSED


def run() -> NoReturn:
    """`main`, as a whole process."""
    process.run(lambda: main(sys.argv[1:]))
