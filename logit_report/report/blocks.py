"""The parts of a document. Every string is plain text, which each writer escapes in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .axes import Axis, PlottedEstimate
from .plots import Chart, Strip, StripPlot

_STRIPS_TO_A_PAGE = 36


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
class Row:
    """The first cell names the row. A group heads the members under it."""

    cells: tuple[str, ...]
    role: Literal["plain", "group", "member"] = "plain"
    span: PlottedEstimate | None = None
    stressed: bool = False


@dataclass(frozen=True)
class Forest:
    """Draws the spans of a table's rows, beside the column that gives them as numbers."""

    axis: Axis
    column: int
    caption: str


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    text_columns: int = 1  # the columns after these hold numbers
    forest: Forest | None = None
    number: str = ""  # such as "Table 1.", given when the document is assembled

    def forest_plots(self) -> list[StripPlot]:
        """The forest as charts of a page each, for formats that cannot draw inside a table."""
        if self.forest is None:
            return []
        pages: list[list[Strip]] = [[]]
        for row in self.rows:
            if len(pages[-1]) >= _STRIPS_TO_A_PAGE - (0 if row.role == "member" else 10):
                pages.append([])
            if row.span or row.role != "member" or row.cells[self.forest.column]:
                pages[-1].append(Strip(row.cells[0], row.span, text=row.cells[self.forest.column], role=row.role))
        return [StripPlot(self.forest.caption, self.forest.axis, tuple(page)) for page in pages if page]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    charts: tuple[Chart, ...]
    number: str = ""  # given when the document is assembled


@dataclass(frozen=True)
class Panel:
    """A heading and a paragraph, with a small chart beside them."""

    title: str
    text: str
    chart: Chart | None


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


Block = Paragraph | Bullets | Code | Table | Figure | Panel | Disclosure | Calculator


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    name: str = ""  # that of its SectionSpec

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
