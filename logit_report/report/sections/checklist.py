"""A reporting guideline's items: where each is in this report, and what only the author can supply."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .. import cells
from ..blocks import Section
from ..tables import Column, Row
from ..translator import Translator


class Item(NamedTuple):
    number: str
    topic: str
    places: tuple[str, ...] = ()  # empty strings for those that the document lacks
    left_to_author: str = ""
    is_optional: bool = False  # an analysis that a study need not have


def section_of(say: Translator, title: str, note: str, items: Iterable[Item]) -> Section:
    columns = (
        Column("topic", say("checklist.topic")),
        Column("item", say("checklist.item"), is_text=True),
        Column("place", say("checklist.place"), is_text=True),
        Column("author", say("checklist.author"), is_text=True),
    )
    lines = []
    for item in items:
        where = say("phrase.list", items=list(filter(None, item.places)))
        absent = say("checklist.if_any") if item.is_optional else say("checklist.all")
        lines.append(Row((item.topic, item.number, where or "–", item.left_to_author if where else absent)))
    return Section(title, (cells.tabulate(say, "checklist", title, columns, lines, [note]),))


def titled(say: Translator, name: str) -> str:
    """The place of a section: its title, in quotes."""
    title = say.places.section(name)
    return title and say("phrase.quoted", text=title)
