"""The parts of a document. Every string is plain text, which each writer escapes in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn

from .plots import Chart
from .tables import Table


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["body", "lead", "note", "warning", "quotation"] = "body"
    label: str = ""  # a few words that run in before the text


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Code:
    label: str
    text: str
    language: Literal["text", "latex", "sh"] = "text"


@dataclass(frozen=True)
class KeyFigure:
    label: str  # "Risk ratio"
    value: str  # "1.42"
    detail: str = ""  # "95% CI 1.10 to 1.83"

    @property
    def aside(self) -> str:
        """The detail, for a format that runs it on after the value."""
        return self.detail and f"({self.detail})"


@dataclass(frozen=True)
class KeyFigures:
    """Two to five numbers that answer the report's question, set large on the first screen."""

    figures: tuple[KeyFigure, ...]


@dataclass(frozen=True)
class Figure:
    """One chart, or several side by side, under one caption."""

    name: str
    caption: str
    charts: tuple[Chart, ...]
    number: str = ""  # such as "Figure 1.", given when the document is assembled


@dataclass(frozen=True)
class Panel:
    """A heading and a paragraph, with a small chart beside them."""

    title: str
    text: str
    chart: Chart | None
    name: str = ""  # by which a row of a table links to it


@dataclass(frozen=True)
class Disclosure:
    """Closed until the reader wants it, in the formats that can close it."""

    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Field:
    """One input of the calculator: a choice among `levels`, or a number."""

    label: str
    levels: tuple[str, ...]
    start: str  # a number, or the position of a level
    hint: str


@dataclass(frozen=True)
class Calculator:
    fields: tuple[Field, ...]
    answer: str
    needs_scripts: str
    model: dict[str, Any]  # what calculator.js reads


Block = Paragraph | Bullets | Code | KeyFigures | Table | Figure | Panel | Disclosure | Calculator


def with_folded(table: Table, rest: Sequence[Table]) -> tuple[Block, ...]:
    """A table, and under it the folds that hold the rest of its rows."""
    return replace(table, folded=tuple(it.name for it in rest)), *(Disclosure(it.caption, (it,)) for it in rest)


def folded_if(is_long: bool, table: Table) -> Block:
    return Disclosure(table.caption, (table,)) if is_long else table


def unknown(block: object) -> NoReturn:
    """What a writer does with a block that it cannot write, so that none is dropped in silence."""
    raise TypeError(f"this writer does not know a block of type {type(block).__name__}")


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    name: str = ""  # that of its SectionSpec, given when the document is assembled

    @property
    def interactive(self) -> bool:
        return any(isinstance(block, Calculator) for block in self.blocks)


@dataclass(frozen=True)
class Document:
    lang: str
    title: str
    subtitle: str
    opening: tuple[Block, ...]
    sections: tuple[Section, ...]
    template: Path | None = None  # the user's folder of templates

    @property
    def static_sections(self) -> list[Section]:
        return [section for section in self.sections if not section.interactive]

    def blocks(self) -> Iterator[Block]:
        """Every block in reading order, those inside folds too."""
        return _unfolded([*self.opening, *(block for section in self.sections for block in section.blocks)])


def _unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Disclosure):
            yield from _unfolded(block.blocks)
