"""Turning bytes into text."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..core.errors import OptionError, QuestionError
from ..i18n.messages import Message
from ..results.findings import Choice, choice

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
# The Windows code pages that the readers of each language meet, the likeliest first.
CODE_PAGES = {"en": ("cp1252", "cp932"), "ja": ("cp932",)}
# Below this confidence, chardet itself would not offer an answer.
_SURE = 0.2


class Encoding(NamedTuple):
    name: str
    choices: tuple[Choice, ...] = ()
    guesses: tuple[str, ...] = ()  # of a code page: this one, then any that the text could as well be in


def named_encoding(name: str) -> Encoding:
    try:
        "".encode(name)
        return Encoding(codecs.lookup(name).name)
    except (LookupError, ValueError) as error:
        raise OptionError("read.unknown_encoding", name=name) from error


def telling_cells(text: bytes) -> bytes:
    """The distinct cells that are not ASCII. Among thousands of numbers, a detector overlooks them."""
    cells = dict.fromkeys(re.split(rb'[,;\t\r\n"]', text))
    return b"\n".join(cell for cell in cells if not cell.isascii())


@lru_cache(64)
def detected_encoding(sample: bytes, lang: str) -> Encoding:
    """The sample of a file that is all ASCII is empty."""
    if not sample:
        return Encoding("utf-8")
    import chardet

    pages = CODE_PAGES[lang]
    found = chardet.detect(
        sample, include_encodings=(*_UNICODE, "utf-8-sig", *pages), no_match_encoding=pages[0], compat_names=False
    )
    name = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    rivals = [page for page in pages if page != name and "\ufffd" not in sample.decode(page, "replace")]
    guesses = () if name in _UNICODE else (name,) if found["confidence"] >= _SURE else (name, *rivals)
    return Encoding(name, () if name == "utf-8" else (choice("encoding", "--encoding", encoding=name),), guesses)


def check_legible(encodings: Sequence[str], column: str, levels: Sequence[str]) -> None:
    """Ask, if the levels that decide the event depend on a guess. `encodings` are the guess and its rivals."""
    doubted = [level for level in levels if not level.isascii()]
    if len(encodings) < 2 or not doubted:
        return
    readings = [
        Message(
            "read.reading",
            encoding=name,
            levels=[level.encode(encodings[0], "replace").decode(name, "replace") for level in doubted],
        )
        for name in encodings
    ]
    question = Message("read.which_encoding", column=column, guess=readings[0], rivals=readings[1:])
    raise QuestionError(question, [{"encoding": [name]} for name in encodings])
