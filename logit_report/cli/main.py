"""The entry point: run a command, ask what must be asked, and turn refusals into exit status 2."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

from ..core.errors import LogitReportError, QuestionError
from ..core.flags import as_arguments
from ..i18n.messages import LANGUAGES, Message
from ..spec.options import Options
from . import terminal
from .parser import PROGRAM, parse

_REFUSED, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str]) -> int:
    # Even a refusal of the other options is told in the language asked for.
    spelt = {word.lower() for word in (*arguments, *(f"{first}={second}" for first, second in pairwise(arguments)))}
    lang = next((code for code in LANGUAGES if f"--lang={code}" in spelt), "en")
    try:
        files, given = parse(arguments)
        options = Options.of(given)
        lang = options.lang
        from . import commands

        with terminal.progress(lang, wanted=not options.quiet) as progress:
            if len(files) == 2:
                lines = commands.predict(files[0], files[1], options, progress)
            else:
                lines = commands.report(files[0], options, progress)
    except QuestionError as question:
        if answer := terminal.ask(question, lang):
            return main([*arguments, *as_arguments(answer)])
        pasteable = [[*PROGRAM.split(), *arguments, *as_arguments(answer)] for answer in question.answers]
        return _refuse(Message("ask.refusal", question=question.question, answers=pasteable), lang)
    except LogitReportError as error:
        return _refuse(error.message, lang)
    if not options.quiet:
        print(*lines, sep="\n")
    return 0


def _refuse(message: Message, lang: str) -> int:
    print(Message("cli.refused", message=message).text(lang), file=sys.stderr)
    return _REFUSED


def run() -> NoReturn:
    """`main`, as a whole process."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A short run is mostly imports, which make many objects and no garbage.
    gc.set_threshold(2_000_000)
    # Threads that compute in short calls would otherwise wait 5 ms, each time, for one that is importing.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = 0
    if "distributed" in sys.modules:
        sys.exit(status)
    # Every file is closed by now, and unloading the libraries would take a tenth of a short run.
    sys.stderr.flush()
    os._exit(status)
