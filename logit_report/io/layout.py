"""Finding the header among titles and blank rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..core.errors import DataError, OptionError
from ..i18n.messages import Message
from ..i18n.strings import fold

HEAD_ROWS = 100
_FIGURE = re.compile(r"[-+−$€£¥(]*[.,]*\d[\d.,/:'-]*(e[-+]?\d+)?[%)€円]*")
_GAPS = frozenset({"na", "n/a", "#n/a", "nan", "null", "?", ".", "-"})
_CANDIDATES = 16
_QUALTRICS_COLUMNS = frozenset({("ResponseId", "Response ID"), ("StartDate", "Start Date")})
# A row of words, none of which comes again in this many rows, is no row of data.
_TELLING_ROWS = 8


class Header(NamedTuple):
    """Where a table begins, as positions among a file's first rows."""

    first: int
    body: int  # the first row of data, which is `first` if there is no header
    cells: list[str]
    questions: Sequence[str] = ()  # a survey's wording of each column


def header_number(option: str | None) -> int | None:
    """The row that --header names, counted from 1; or 0 for none."""
    if option is None:
        return None
    if fold(option) != "none" and not re.fullmatch(r"[1-9]\d{0,6}", fold(option)):
        raise OptionError("read.bad_header", value=option)
    return 0 if fold(option) == "none" else int(fold(option))


def locate_header(
    rows: Sequence[Sequence[str]], numbers: Sequence[int], asked: int | None, prose: Collection[int] = ()
) -> Header:
    """`numbers` are the rows' own in the file, `asked` is a `header_number`, and `prose` are rows that read as such."""
    filled = [index for index, row in enumerate(rows) if any(cell.strip() for cell in row)]
    if not filled:
        raise DataError("read.empty")
    if asked == 0:
        return Header(filled[0], filled[0], [f"V{number}" for number in range(1, len(rows[filled[0]]) + 1)])
    if asked is None:
        return _survey_header(rows, filled[0]) or _plain_header(rows, _find_header(rows, prose))
    at = next((index for index in filled if numbers[index] == asked), None)
    if at is None:
        raise OptionError("read.no_such_header", number=asked)
    return _survey_header(rows, at) or _plain_header(rows, at)


def _plain_header(rows: Sequence[Sequence[str]], at: int) -> Header:
    return Header(at, at + 1, list(rows[at]))


def _survey_header(rows: Sequence[Sequence[str]], at: int) -> Header | None:
    """Qualtrics puts two more rows below the names: the questions, and (in text files) its own identifiers."""
    below = [[cell.strip() for cell in row] for row in rows[at + 1 : at + 3]]
    for count, row in enumerate(below, 1):
        if row and row[0].startswith("{") and "ImportId" in row[0]:
            return Header(at, at + 1 + count, list(rows[at]), below[0] if count == 2 else ())
    if below and _QUALTRICS_COLUMNS & set(zip(rows[at], below[0], strict=False)):
        return Header(at, at + 2, list(rows[at]), below[0])
    return None


def header_notes(rows: Sequence[Sequence[str]], header: Header, number: int) -> list[Message]:
    """`number` is that of the header's first row in the file."""
    titled = any(cell.strip() for row in rows[: header.first] for cell in row)
    notes = [Message("cleaned.title", line=number)] if titled else []
    return notes + ([Message("cleaned.questions")] if header.questions else [])


def question_labels(header: Header) -> dict[str, str]:
    pairs = zip(header.cells, header.questions, strict=False)
    return {name.strip(): " ".join(text.split()) for name, text in pairs if name.strip() and text not in ("", name)}


@lru_cache(4096)
def is_figure(cell: str) -> bool:
    """A number or a date, however it is written."""
    return len(cell) < 50 and bool(_FIGURE.fullmatch(fold(cell)))


def _find_header(rows: Sequence[Sequence[str]], prose: Collection[int]) -> int:
    """Which of a file's first rows is the header.

    Titles fill few cells. Of the first rows that fill most, the header has the most cells that look like names:
    not numbers or missing marks, and not seen again further down their column. A title that fills as many gives
    itself away by a #, by commas as prose has them, or by a gap below it.
    """
    cells = [{index: cell.strip() for index, cell in enumerate(row) if cell.strip()} for row in rows]
    filled = [row for row in cells if row]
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

    def is_once(at: int) -> bool:
        return cells.count(cells[at]) == 1

    def is_remark(at: int) -> bool:
        return at in prose or bool(re.match(r"#.|//|※", cells[at].get(0, "")))

    header = wide[0]
    for later in wide[1:_CANDIDATES]:
        if has_figures(later):
            continue
        # Only where figures follow can a later row of words be told from a row of data.
        figures_follow = any(has_figures(index) for index in wide if index > later)
        set_apart = later == wide[wide.index(header) + 1] > header + 1 and figures_follow
        remark = is_remark(header) and not is_remark(later) and (figures_follow or len(wide) > _TELLING_ROWS)
        if (set_apart or remark) and names(later) == len(cells[later]) >= width > 1 and is_once(later):
            header = later
        elif len(cells[later]) > (most := names(header)) and names(later) > most:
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
