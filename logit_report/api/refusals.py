"""Refusals as Python's users need them: `exclude="ward"`, where the command line says `--exclude ward`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..core.errors import LogitReportError
from ..i18n.messages import Message
from ..i18n.strings import visible
from ..spec.options import DECLARED, MULTIPLE

# The user's own text, in quotes, is matched first so that it stays as it is.
_OPTION = re.compile(r"""“[^”]*”|(?<![\w"-])--([a-z][a-z-]*)(?:[ =]("(?:[^"\\]|\\.)*"|[^\s"]*[^\s".,;)]))?""")


@contextmanager
def in_keywords() -> Iterator[None]:
    try:
        yield
    except LogitReportError as refusal:
        refusal.args = (as_keywords(refusal.message),)
        raise


def as_keywords(message: Message) -> str:
    return _OPTION.sub(_keyword, message.text(spell=_spelt))


def _keyword(match: re.Match[str]) -> str:
    name, after = (match[1] or "").replace("-", "_"), match[2] or ""
    if (declared := DECLARED.get(name)) is None:
        return match[0]
    if declared.kind != "flag":
        if after.startswith('"') or re.fullmatch(r"[\d.]+", after):
            return f"{name}={after}"
        if after in (*declared.choices, MULTIPLE) or re.search(r"\w[=:]\w|^\d|^[A-Z]{3,}", after):
            return f'{name}="{after}"'
    # The next word is the sentence's own.
    return f"{name}={'True' * (declared.kind == 'flag')}{match[0].removeprefix('--' + match[1])}"


def _spelt(words: Sequence[str]) -> str:
    """A value as a string; or options with their values, as keywords."""
    given: dict[str, list[str]] = {}
    for word in words:
        option, joined, value = word.partition("=")
        if option.startswith("--") and (name := option[2:].replace("-", "_")) in DECLARED:
            given.setdefault(name, []).extend([value] * bool(joined))
        elif given:
            given[next(reversed(given))].append(word)
        else:
            return _literal(list(words))
    return ", ".join(f"{name}={_literal(values)}" for name, values in given.items())


def _literal(values: list[str]) -> str:
    return visible(json.dumps(values[0] if len(values) == 1 else values, ensure_ascii=False)) if values else "True"
