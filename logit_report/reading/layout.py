"""Finding the table among titles, blank rows, totals and footnotes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError
from ..parts import Integers
from ..text.messages import Message
from ..text.strings import fold
from .sheet import Sheet

HEAD_ROWS = 100
TOTAL_WORDS = frozenset({"total", "totals", "grandtotal", "subtotal", "sum", "合計", "総計", "小計", "総合計", "計"})
_SUMMARY_WORDS = TOTAL_WORDS | {"mean", "average", "median", "sd", "min", "max", "count", "平均", "平均値", "標準偏差"}
_FIGURE = re.compile(r"[-+−$€£¥(]*[\d.,]*\d[\d.,/:'-]*(e[-+]?\d+)?[%)€円]*")
_FOOTER_ROWS = 10


def is_figure(cell: str) -> bool:
    """A number or a date, however it is written."""
    return len(cell) < 50 and bool(_FIGURE.fullmatch(fold(cell)))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a file's first rows is the header.

    Titles fill few cells. Of the first rows that fill most, the header has the most cells that look like names:
    not numbers, and not seen again further down their column.
    """
    cells = [{index: cell.strip() for index, cell in enumerate(row) if cell.strip()} for row in rows]
    filled = [row for row in cells if row]
    if not filled:
        raise DataError("read.empty")
    width = sorted(map(len, filled))[len(filled) * 3 // 4]
    wide = [index for index, row in enumerate(cells) if len(row) > width / 2]

    def names(at: int) -> int:
        below = cells[at + 1 :]
        return sum(
            not is_figure(cell) and all(row.get(index) != cell for row in below) for index, cell in cells[at].items()
        )

    def figures(at: int) -> int:
        return sum(map(is_figure, cells[at].values()))

    header = wide[0]
    for later in wide[1:4]:
        # Only where figures follow can a later row of words be told from a row of data.
        figures_follow = any(figures(index) for index in wide if index > later)
        fuller = len(cells[later]) > len(cells[header]) + 1
        if not figures(later) and names(later) > names(header) and (figures_follow or fuller):
            header = later
    if figures(header) == len(cells[header]):
        raise DataError("read.no_header", values=list(cells[header].values()))
    return header


def title_notes(rows: Sequence[Sequence[str]], header: int, line: int) -> list[Message]:
    return [Message("cleaned.title", line=line)] if any(cell.strip() for row in rows[:header] for cell in row) else []


def is_footnote(row: Sequence[str], width: int) -> bool:
    """Words in a row's first cell alone: "Source: ...", or "(120 rows)"."""
    first = row[0].strip() if row else ""
    alone = not any(cell.strip() for cell in row[1:])
    return alone and width > 1 and not is_figure(first) and (len(first) > 12 or bool(re.search(r"[\s:：*※#]", first)))


def tidied(table: pa.Table, lines: Integers, last: bool) -> Sheet:
    """The rows without blank ones and, in a table's last piece, without the totals and notes below it."""
    blank = np.arange(len(table))
    for column in table.columns:
        if len(blank):
            cells = column if len(blank) == len(table) else column.take(blank)
            empty = pc.equal(pc.utf8_trim_whitespace(cells), "") if _is_text(column) else cells.is_null()
            blank = blank[empty.fill_null(True).to_numpy()]
    if table.num_columns == 1:
        # With one column, a blank line above the last value is a missing value.
        blank = blank[blank == len(table) - len(blank) + np.arange(len(blank))]
    inside = int((blank < len(table) - len(blank) + np.arange(len(blank))).sum())
    if len(blank):
        kept = np.delete(np.arange(len(table)), blank)
        table, lines = table.take(kept), lines[kept]
    end = _body_end(table) if last else len(table)
    return Sheet(table.slice(0, end), lines[:end], inside, tuple(map(int, lines[end:])))


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type))


def _body_end(table: pa.Table) -> int:
    start = max(1, len(table) - _FOOTER_ROWS)
    tail = [["" if cell is None else str(cell) for cell in row.values()] for row in table.slice(start).to_pylist()]
    end = len(table)
    for row in reversed(tail):
        if not (is_footnote(row, len(row)) or _is_summary(row, table.slice(0, end - 1))):
            break
        end -= 1
    return end


def _is_summary(row: list[str], above: pa.Table) -> bool:
    """A word such as Total that its column has not held before, beside nothing but numbers."""
    labels = [(index, cell) for index, cell in enumerate(row) if cell.strip(" -") and not is_figure(cell)]
    if not labels or any(fold(cell).rstrip(":") not in _SUMMARY_WORDS for _, cell in labels):
        return False
    index, word = labels[0]
    return _is_text(above.column(index)) and not pc.any(pc.equal(above.column(index), word)).as_py()
