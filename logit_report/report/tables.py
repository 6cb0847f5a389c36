"""A table, whose cells keep their values beside their text. `cells.tabulate` makes one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Generic, Literal, TypeVar, get_args

from ..i18n.precision import Style
from .axes import Axis, PlottedEstimate
from .plots import RowRole, Strip, StripColumn, StripPlot

# What a number in a cell can be. A spreadsheet or a data frame gives each its own column.
# Where it compares those with the event and those without, the second's are the "other" ones.
Quantity = Literal[
    "value",
    "se",
    "df",
    "p",
    "low",
    "high",
    "count",
    "total",
    "share",
    "mean",
    "sd",
    "median",
    "q1",
    "q3",
    "other_count",
    "other_share",
    "other_mean",
    "other_sd",
]
C = TypeVar("C", covariant=True)
_TERSE = 48  # bytes of UTF-8, by which a Japanese character counts as wide


@dataclass(frozen=True)
class Cell:
    text: str
    values: Mapping[Quantity, float] = field(default_factory=dict)
    style: Style | None = None
    decimals: int | None = None
    mark: str = ""  # such as "†", with which the text ends
    is_reference: bool = False  # the level that others are compared with

    @property
    def span(self) -> PlottedEstimate | None:
        if "value" not in self.values:
            return None
        return PlottedEstimate(self.values["value"], self.values.get("low"), self.values.get("high"), self.is_reference)


@dataclass(frozen=True)
class Column:
    """`key` is its name in a data frame, in any language. Neighbours with one `spanner` share it as a heading above."""

    key: str
    heading: str
    spanner: str = ""
    is_text: bool = False  # set flush left, as the first column always is

    @property
    def full_heading(self) -> str:
        """For where there is only one line of headings."""
        return ": ".join(filter(None, (self.spanner, self.heading)))


@dataclass(frozen=True)
class Row(Generic[C]):
    """The first cell names the row. A group heads the members under it."""

    cells: tuple[C, ...]
    role: RowRole = "plain"
    stressed: bool = False
    panel: str = ""  # the name of one that says more, to which a web page links the row


@dataclass(frozen=True)
class Forest:
    """Draws the estimates of one column: beside it on a web page, and elsewhere as a figure of its own."""

    name: str
    caption: str
    axis: Axis
    column: int
    beside: tuple[int, ...] = ()  # the other columns that the separate figure repeats
    number: str = ""  # such as "Figure 1.", given when the document is assembled


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    columns: tuple[Column, ...]
    rows: tuple[Row[Cell], ...]
    notes: tuple[str, ...] = ()
    forest: Forest | None = None
    folded: tuple[str, ...] = ()  # the names of the tables that hold the rest of its rows, and are copied with it
    number: str = ""  # such as "Table 1.", given when the document is assembled

    @property
    def spanners(self) -> list[tuple[str, int]]:
        """The upper line of headings, each with the number of columns under it. Empty if there is no such line."""
        runs = [(text, len(list(run))) for text, run in groupby(column.spanner for column in self.columns)]
        return runs if any(text for text, _ in runs) else []

    @property
    def forest_follows(self) -> int | None:
        """The column after which a web page draws the forest plot: the last under the same spanner as its own."""
        if self.forest is None:
            return None
        at = self.forest.column
        spanner = self.columns[at].spanner
        while spanner and at + 1 < len(self.columns) and self.columns[at + 1].spanner == spanner:
            at += 1
        return at

    @property
    def is_terse(self) -> bool:
        """Whether all but the last column hold a few words, which are best kept on one line."""
        return all(
            sum(len(cell.text.encode(errors="replace")) for cell in row.cells[:-1]) <= _TERSE for row in self.rows
        )

    def heading_in_list(self, at: int) -> str:
        """For a phone, where a row is a list of its cells. Beside a forest plot, a spanner is named only if needed."""
        column = self.columns[at]
        is_unique = sum(other.heading == column.heading for other in self.columns) == 1
        follows = column.spanner == self.columns[at - 1].spanner
        is_plain = self._heads_lists or (self.forest and (is_unique or follows))
        return column.heading if is_plain else column.full_heading

    def spanner_in_list(self, at: int) -> str:
        """On a line of its own, above the first of its cells."""
        spanner = self.columns[at].spanner
        return spanner if self._heads_lists and spanner != self.columns[at - 1].spanner else ""

    @property
    def _heads_lists(self) -> bool:
        return self.forest is None and sum(bool(text) for text, _ in self.spanners) > 1

    def quantities(self, column: int) -> list[Quantity]:
        """Those that any cell of the column holds."""
        held = {quantity for row in self.rows for quantity in row.cells[column].values}
        return [quantity for quantity in get_args(Quantity) if quantity in held]

    def is_heading(self, row: Row[Cell]) -> bool:
        """Whether the row's name is set in bold. Beside groups, a row that stands alone ranks with their heads."""
        return row.role == "group" or (row.role == "plain" and self.forest is not None)

    def forest_plot(self) -> StripPlot | None:
        if (forest := self.forest) is None:
            return None
        shown = sorted({forest.column, *forest.beside})
        strips = tuple(
            Strip(row.cells[0].text, row.cells[forest.column].span, texts=texts, role=row.role)
            for row in self.rows
            if any(texts := tuple(row.cells[index].text for index in shown)) or row.role != "member"
        )
        headings = [self.columns[at].full_heading if forest.beside else self.columns[at].heading for at in shown]
        columns = tuple(StripColumn(text, at < forest.column) for text, at in zip(headings, shown, strict=True))
        return StripPlot(forest.caption, forest.axis, strips, columns=columns)
