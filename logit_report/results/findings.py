"""What the reader must know, and what was decided for them."""

from __future__ import annotations

from dataclasses import dataclass

from ..i18n.messages import Message


@dataclass(frozen=True)
class Finding:
    """Something that the reader must know. Its message gives the column, evidence, consequence and remedy."""

    code: str
    columns: tuple[str, ...]
    message: Message


@dataclass(frozen=True)
class Choice:
    """Something decided for the user: a whole sentence, a few words for the first screen, and what changes it."""

    message: Message
    brief: Message
    option: str


def choice(name: str, option: str, **values: object) -> Choice:
    return Choice(Message(f"choice.{name}", **values), Message(f"brief.{name}", **values), option)
