"""Telling a table's rows from blank rows, repeated headers, and the totals and notes below it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.parts import Floats, Integers
from ..i18n.strings import fold
from .layout import HEAD_ROWS, is_figure
from .sheet import Sheet

TOTAL_WORDS = frozenset(
    {"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "合計", "総計", "小計", "総合計", "計"}
)
_MEAN_WORDS = frozenset({"mean", "average", "avg", "平均", "平均値"})
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    **dict.fromkeys([*TOTAL_WORDS, "all", "overall", "全体", "総数"], np.sum),
    **dict.fromkeys(_MEAN_WORDS, np.mean),
    **dict.fromkeys(["median", "中央値"], np.median),
    **dict.fromkeys(["sd", "stdev", "標準偏差"], lambda numbers: float(np.std(numbers, ddof=1))),
    **dict.fromkeys(["min", "minimum", "最小", "最小値"], np.min),
    **dict.fromkeys(["max", "maximum", "最大", "最大値"], np.max),
    **dict.fromkeys(["count", "n", "件数"], len),
}
_NOTE_HEADING = re.compile(
    r"(?i)(notes?|footnotes?|sources?|abbreviations?|legend|注\d*|注記|出典|出所|略語|凡例)(\s*[:：)）]|$)"
)
_NOTE_SIGNS = ("*", "※", "†", "‡", "# ")
_FOOTER_ROWS = 50
# Below this many rows, a level can well appear just once: partial, subtotal and total gastrectomy.
_FEW_ROWS = 8
_SUMMED_ROWS = 20_000


def is_footnote(row: Sequence[str], width: int) -> bool:
    """Words in a row's first cell alone, as in "(120 rows)"; or a row that begins as only a note does."""
    first, rest = row[0].strip() if row else "", [cell.strip() for cell in row[1:] if cell.strip()]
    if width == 1 or is_figure(first):
        return False
    if _NOTE_HEADING.match(first) or (first.startswith(_NOTE_SIGNS) and " " in first and not any(map(is_figure, rest))):
        return not rest or len(first.split()) > 1 or first[-1] in ":：" or not first.isascii()
    return not rest and (len(first) > 12 or bool(re.search(r"[\s:：=＝*※†#。]|^(注|以上|出典|```|END$|EOF$)", first)))


def tidied(table: pa.Table, lines: Integers, first: bool = True, last: bool = True) -> Sheet:
    """A piece's rows of data. `first` and `last` say whether the table begins and ends in this piece."""
    blank = _rows_of(table, [""] * table.num_columns)
    trailing = (blank == len(table) - len(blank) + np.arange(len(blank))) & last
    if table.num_columns == 1:
        # With one column, a blank line above the last value is a missing value.
        blank, trailing = blank[trailing], trailing[trailing]
    headers = _repeated_headers(table)
    header_lines = tuple(map(int, lines[headers]))
    if len(blank) or len(headers):
        kept = np.delete(np.arange(len(table)), np.concatenate([blank, headers]))
        table, lines = table.take(kept), lines[kept]
    end = _body_end(table, whole=first) if last else len(table)
    return Sheet(table.slice(0, end), lines[:end], int((~trailing).sum()), tuple(map(int, lines[end:])), header_lines)


def _rows_of(table: pa.Table, texts: Sequence[str]) -> Integers:
    """The rows that hold just these texts."""
    rows = np.arange(len(table))
    for column, text in zip(table.columns, texts, strict=True):
        if len(rows):
            cells = column if len(rows) == len(table) else column.take(rows)
            if pa.types.is_string(column.type):
                rows = rows[pc.equal(pc.utf8_trim(cells.fill_null(""), " \t\xa0\u3000\ufeff"), text).to_numpy()]
            else:
                rows = rows[cells.is_null().to_numpy() & (not text)]
    return rows


def _repeated_headers(table: pa.Table) -> Integers:
    """Files joined end to end repeat their header. Without a column of figures, such a row could be data."""
    names = ["" if re.fullmatch(r"\(column \d+\)", name) else name for name in table.column_names]
    rows = _rows_of(table, names) if any(names) else np.arange(0)
    if len(rows) and not any(_holds_figures(column) for column in table.columns):
        return rows[:0]
    return rows


def _texts(column: pa.ChunkedArray) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in column.to_pylist()]


def _holds_figures(column: pa.ChunkedArray) -> bool:
    cells = list(filter(None, _texts(column.slice(0, HEAD_ROWS))))
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _body_end(table: pa.Table, whole: bool) -> int:
    end = len(table)
    # The rows that could be totals or notes are found first, so that each total is checked against data alone.
    while end > max(1, len(table) - _FOOTER_ROWS) and _could_be_footer(_row(table, end - 1), table.slice(0, end - 1)):
        end -= 1
    while end < len(table):
        row = _row(table, end)
        if is_footnote(row, len(row)) or (_names_statistic(row) and _is_summary(row, table.slice(0, end), whole)):
            break
        end += 1
    return end - (whole and _FEW_ROWS / 2 <= end <= _SUMMED_ROWS and _is_bare_total(table.slice(0, end)))


def _row(table: pa.Table, index: int) -> list[str]:
    return [_texts(column.slice(index, 1))[0] for column in table.columns]


def _labels(row: list[str]) -> dict[int, str]:
    """A row's words, as the statistics are listed: "Total (n = 50):" gives total."""
    words = {index: cell for index, cell in enumerate(row) if cell.strip("-") and not is_figure(cell)}
    return {index: re.sub(r"\(.*\)|[:.]", "", fold(cell[:50])) for index, cell in words.items() if cell[0] != "#"}


def _names_statistic(row: list[str]) -> bool:
    labels = _labels(row)
    return bool(labels) and all(word in _STATISTICS for word in labels.values())


def _could_be_footer(row: list[str], above: pa.Table) -> bool:
    """A note, or a word such as Total beside nothing but numbers. Its column must not have held it before."""
    filled = list(filter(None, row))
    # Below a note, a word or two in an otherwise empty row carry it on: "BMI", "body mass index".
    sparse = len(filled) <= min(2, len(row) // 2) and not any(map(is_figure, filled))
    if not (sparse or is_footnote(row, len(row)) or _names_statistic(row)):
        return False
    index = min(_labels(row), default=0)
    return not pc.any(pc.equal(above.column(index).cast(pa.string()), row[index])).as_py()


def _is_summary(row: list[str], body: pa.Table, whole: bool) -> bool:
    """Max is also a dog, and SD a state: where the word could be a value, the row's figures must bear it out."""
    index, word = next(iter(_labels(row).items()))
    many = len(body) >= _FEW_ROWS or not whole
    if _holds_figures(body.column(index)) or (many and word in TOTAL_WORDS | _MEAN_WORDS):
        return True
    if not whole or not 2 <= len(body) <= _SUMMED_ROWS:
        return False
    statistic = _STATISTICS[word]
    agreeing = _agreements(row, body, statistic)
    # Any real row may hold the largest or the middle value of a column.
    return many and len(agreeing) > 1 and all(agreeing) if statistic in (np.min, np.max, np.median) else any(agreeing)


def _is_bare_total(table: pa.Table) -> bool:
    """Whether the last row has no label, and the sum of each column."""
    row, body = _row(table, len(table) - 1), table.slice(0, len(table) - 1)
    if _labels(row) or sum(_number(cell) > 2 for cell in row) < 2:
        return False
    # Most rows fail at their first figure, which spares summing the other columns.
    columns = [index for index, cell in enumerate(row) if is_figure(cell)]
    return all(_agreements([row[index]], body.select([index]), np.sum) == [True] for index in columns)


def _agreements(row: list[str], body: pa.Table, statistic: Callable[[Floats], float]) -> list[bool]:
    """For each figure of the row, whether it is the statistic of its column, to the decimals that it shows."""
    found = []
    for cell, column in zip(row, body.columns, strict=True):
        if is_figure(cell):
            numbers = np.array([_number(text) for text in _texts(column)])
            numbers = numbers[np.isfinite(numbers)]
            decimals = len(re.sub(r"^[^.,]*[.,]?", "", cell.removesuffix(".0")))
            slack = max(0.51 * 10.0**-decimals if decimals else 0, 1e-9 * abs(_number(cell)))
            found.append(len(numbers) > 1 and numbers.any() and abs(statistic(numbers) - _number(cell)) <= slack)
    return list(map(bool, found))


def _number(cell: str) -> float:
    try:
        return float(re.sub(r",(?=\d{3}\b)", "", cell).replace(",", "."))
    except ValueError:
        return np.nan
