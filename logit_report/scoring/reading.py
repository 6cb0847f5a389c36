"""New rows' cells as the model's values, by the steps that the training rows went through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats, Mask
from ..data.cells import Cells, Kind, marked_numbers
from ..data.cleaning import read_numbers, read_words
from ..data.preparation import dates, grouping
from ..data.preparation.recode import recoded
from ..data.table import Words, level_codes
from ..data.type_inference import decimal_mark, proven_marks, scan
from ..design.steps import DaysBefore, ValueLabel
from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.numbers import amount
from ..io.sheet import Sheet, Source
from .conforming import with_training_labels, with_training_percentages, with_training_spellings
from .notes import RowNotes
from .version_1 import as_version_1


class NewColumn(NamedTuple):
    name: str  # in the new file
    variable: Variable
    labels: Sequence[ValueLabel]  # the new file's own


class Read(NamedTuple):
    values: NDArray[Any]  # with the gaps filled, if the model fills them
    missing: Mask


def read_columns(
    sheet: Sheet, columns: Sequence[NewColumn], source: Source, decimal: str | None, rows: RowNotes
) -> list[Read]:
    # The offset can be a predictor too, and is conformed once.
    for name, variable, labels in {it.name: it for it in reversed(columns)}.values():
        if variable.percent is None:
            sheet = as_version_1(sheet, name, variable, source)
        sheet, doubtful = with_training_labels(sheet, name, variable, labels)
        if doubtful is not None:
            rows.note(doubtful, Message("predict.code_or_label", column=name), fatal=True)
        sheet = with_training_percentages(sheet, name, variable)
        sheet = recoded(sheet, name, variable.preparation.recodings, as_amount=False)
        sheet = with_training_spellings(sheet, name, variable)
    decimals = _decimals(sheet, [it for it in columns if _has_numbers(it.variable)], source, decimal)
    return [_read(sheet, it.name, it.variable, decimals.get(it.name, "."), rows) for it in columns]


def _has_numbers(variable: Variable) -> bool:
    return (variable.numbers or bool(variable.preparation.cut)) and not variable.preparation.days_before


def _decimals(sheet: Sheet, columns: Sequence[NewColumn], source: Source, given: str | None) -> dict[str, str]:
    """By the cells, as in training; and where they leave it open, the mark that training used."""
    found = scan(sheet, {it.name: it.variable.missing_marks for it in columns}, source.places).columns
    proven, separator = proven_marks(found.values()), source.separator
    # Beside commas as separators, what training used says nothing about this file.
    return {
        name: decimal_mark(found[name], separator, proven or (set() if separator == "," else {it.decimal}), given)
        or it.decimal
        for name, it, _ in columns
    }


def _read(sheet: Sheet, name: str, variable: Variable, decimal: str, rows: RowNotes) -> Read:
    steps, marks = variable.preparation, variable.missing_marks
    column: Floats | Words
    unread, groups = np.zeros(len(sheet), bool), None
    if steps.days_before:
        column, unread = _days(read_words(sheet, name, marks), steps.days_before)
    elif _has_numbers(variable):
        column = read_numbers(sheet, name, marks, decimal)
        unread = _unreadable(sheet, name, marks, decimal, column)
        column = np.where(unread, np.nan, column) if unread.any() else column
        if variable.percent and (variable.typical or 0) > 2 and name in sheet.converted:
            rows.note((column > 0) & (column < 1), Message("predict.share", column=name))
    else:
        column = read_words(sheet, name, marks)
    if steps.cut and not isinstance(column, Words):
        column = grouping.cut(column, steps.cut)
        if unread.any():
            # A group can also be given by its name.
            groups = level_codes(read_words(sheet, name, marks), steps.cut.groups, match_case=False)
            column, unread = (
                Words(np.where(unread, np.maximum(groups, -1), column.codes), column.texts),
                unread & (groups < 0),
            )
    wrong = (
        Message("predict.not_date", column=name) if steps.days_before else Message("predict.not_number", column=name)
    )
    rows.note(unread, wrong, fatal=True)
    if variable.levels:
        values: NDArray[Any] = _levels(column, name, variable, rows)
        missing = (values == -1) & ~unread
    else:
        assert not isinstance(column, Words)
        values, missing, span = column, np.isnan(column) & ~unread, variable.span
        outside = (values < span.low) | (values > span.high)
        rows.note(outside, Message("predict.outside", column=name, low=span.low, high=span.high))
    if variable.fill is None:
        rows.note(missing, Message("predict.missing", column=name), fatal=True)
        return Read(values, missing)
    shown = variable.levels[int(variable.fill)] if variable.levels else amount(variable.fill, 6)
    rows.note(missing, Message("predict.filled", column=name, value=shown))
    return Read(np.where(missing, variable.fill, values), missing)


def _days(column: Words, step: DaysBefore) -> tuple[Floats, Mask]:
    """The new file's own order of day and month, where it shows one, wins over the training file's."""
    order = dates.date_order(dates.distinct_dates(column)) or step.order
    days = dates.days_before(column, DaysBefore(step.date, order))
    return days, np.isnan(days) & (column.codes >= 0)


def _levels(column: Floats | Words, name: str, variable: Variable, rows: RowNotes) -> NDArray[Any]:
    codes = level_codes(column, variable.levels, variable.match_case)
    if (pool := variable.preparation.pool) and pool.level in variable.levels:
        pooled = level_codes(grouping.pooled(column, pool, variable.match_case), variable.levels, variable.match_case)
        rows.note((codes == -2) & (pooled >= 0), Message("predict.pooled", column=name, level=pool.level))
        codes = np.where(codes == -2, pooled, codes)
    rows.note(codes == -2, Message("predict.unseen_level", column=name), fatal=True)
    return codes


def _unreadable(sheet: Sheet, name: str, marks: Sequence[str], decimal: str, numbers: Floats) -> Mask:
    """The cells that hold something, but not a finite number."""
    unread = np.isinf(numbers)
    if (name not in sheet.converted or decimal != ".") and len(gaps := np.flatnonzero(np.isnan(numbers))):
        cells = Cells.of(sheet.table[name].take(gaps), marks)
        marked = np.isin(cells.numbers(decimal), marked_numbers(marks))
        unread[gaps] = ((cells.kinds > Kind.MISSING_AMONG_NUMBERS) & ~marked)[cells.codes]
    return unread
