"""Turning bytes into text."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.errors import QuestionError
from ..i18n.messages import Message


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
    question = Message("read.which_encoding", column=column, readings=readings)
    raise QuestionError(question, [{"encoding": [name]} for name in encodings])
