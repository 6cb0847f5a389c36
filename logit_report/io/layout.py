"""Finding the header among titles and blank rows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..core.errors import DataError
from ..i18n.messages import Message
from ..i18n.strings import fold

HEAD_ROWS = 100
_FIGURE = re.compile(r"[-+−$€£¥(]*[.,]*\d[\d.,/:'-]*(e[-+]?\d+)?[%)€円]*")
_GAPS = frozenset({"na", "n/a", "#n/a", "nan", "null", "?", ".", "-"})
_CANDIDATES = 16


def is_figure(cell: str) -> bool:
    """A number or a date, however it is written."""
    return len(cell) < 50 and bool(_FIGURE.fullmatch(fold(cell)))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a file's first rows is the header.

    Titles fill few cells. Of the first rows that fill most, the header has the most cells that look like names:
    not numbers or missing marks, and not seen again further down their column.
    """
    cells = [{index: cell.strip() for index, cell in enumerate(row) if cell.strip()} for row in rows]
    filled = [row for row in cells if row]
    if not filled:
        raise DataError("read.empty")
    width = sorted(map(len, filled))[len(filled) * 3 // 4]
    wide = [index for index, row in enumerate(cells) if len(row) > width / 2]

    def names(at: int) -> int:
        # A header that is repeated, as in files joined end to end, is no evidence against itself.
        below = [row for row in cells[at + 1 :] if row != cells[at]]
        return sum(
            not is_figure(cell) and cell.lower() not in _GAPS and all(row.get(index) != cell for row in below)
            for index, cell in cells[at].items()
        )

    def has_figures(at: int) -> bool:
        return any(map(is_figure, cells[at].values()))

    header = wide[0]
    for later in wide[1:_CANDIDATES]:
        if not has_figures(later) and len(cells[later]) > (most := names(header)) and names(later) > most:
            # Only where figures follow can a later row of words be told from a row of data.
            figures_follow = any(has_figures(index) for index in wide if index > later)
            fuller = len(cells[later]) - len(cells[header])
            if figures_follow or fuller > 1 or (fuller and names(later) == len(cells[later]) > most + 1):
                header = later
    # R leaves out the cell above its row names, which puts every name one column to the left.
    body = [cells[index] for index in wide if index > header and len(rows[index]) == len(rows[header])]
    if _is_data(cells[header], body):
        raise DataError("read.no_header", values=list(cells[header].values()))
    return header


def _is_data(row: dict[int, str], body: list[dict[int, str]]) -> bool:
    """Whether a row has figures above the columns of figures, and known levels above the columns of levels."""
    if all(map(is_figure, row.values())):
        return True
    signs = 0
    for index, cell in row.items():
        column = [other[index] for other in body if other.get(index, ".").lower() not in _GAPS]
        if not column or cell.lower() in _GAPS:
            continue
        if 2 * sum(map(is_figure, column)) > len(column):
            if not is_figure(cell):
                return False
            signs += 3
        elif 2 * len(set(column)) <= len(column):
            if cell not in column:
                return False
            # "smoker" can head a column that holds "smoker", so one or two such prove nothing.
            signs += 1
    return signs >= 3 and len(body) >= 4


def title_notes(rows: Sequence[Sequence[str]], header: int, line: int) -> list[Message]:
    return [Message("cleaned.title", line=line)] if any(cell.strip() for row in rows[:header] for cell in row) else []
