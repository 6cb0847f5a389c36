"""Cells as the release that saved version-1 models read them from SPSS, Stata and SAS files.

Such a model learned its levels and coefficients from that reading, so its new rows need the same.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from statistics import median

import numpy as np
import pyarrow as pa

from ..data.cells import marked_numbers
from ..data.preparation.recode import distinct_cells, rewritten, translated
from ..design.terms import Variable
from ..i18n.numbers import exact
from ..io.sheet import Sheet, Source

_SUFFIXES = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_EPOCH = datetime(1960, 1, 1)
# What Stata and SAS store for a date: days, seconds, milliseconds, months, quarters, halves, weeks, or the year.
_STORED: tuple[Callable[[datetime], float], ...] = (
    lambda it: (it - _EPOCH).days,
    lambda it: (it - _EPOCH).total_seconds(),
    lambda it: (it - _EPOCH) / timedelta(milliseconds=1),
    lambda it: (it.year - 1960) * 12 + it.month - 1,
    lambda it: (it.year - 1960) * 4 + (it.month - 1) // 3,
    lambda it: (it.year - 1960) * 2 + (it.month - 1) // 6,
    lambda it: (it.year - 1960) * 52 + min(51, (it.timetuple().tm_yday - 1) // 7),
    lambda it: it.year,
)


def as_version_1(sheet: Sheet, name: str, variable: Variable, source: Source) -> Sheet:
    if not any(file.lower().endswith(_SUFFIXES) for file in source.files):
        return sheet
    is_text = pa.types.is_string(sheet.table[name].type)
    if variable.numbers and variable.levels:
        # A Stata float of 0.3 was 0.300000011920929.
        numbers = [it for it in marked_numbers(variable.levels) if exact(float(np.float32(it))) == exact(it)]
        widened = [(str(np.float32(it)), exact(it)) for it in numbers if float(str(np.float32(it))) != it]
        return translated(sheet, name, widened) if widened else sheet
    if variable.numbers and is_text:
        return _as_stored_dates(sheet, name, variable)
    if variable.levels and not is_text and all(level.count(":") == 2 for level in variable.levels):
        return rewritten(sheet, name, _as_time_of_day)
    return sheet


def _as_time_of_day(text: str) -> str:
    """A duration, now in days, was text that wrapped at 24 hours."""
    with suppress(ValueError, OverflowError):
        return (_EPOCH + timedelta(milliseconds=round(float(text) * 86_400_000))).strftime("%H:%M:%S.%f")
    return text


def _as_stored_dates(sheet: Sheet, name: str, variable: Variable) -> Sheet:
    """Most date formats were amounts. The unit is the only one that puts these dates in the training range."""
    dates = {}
    for text in distinct_cells(sheet, name):
        with suppress(ValueError):
            dates[text] = datetime.fromisoformat(text).replace(tzinfo=None)
    span = variable.span
    units = [unit for unit in _STORED if dates and span.low <= median(map(unit, dates.values())) <= span.high]
    if len(units) != 1:
        return sheet
    return rewritten(sheet, name, lambda text: exact(units[0](dates[text])) if text in dates else text)
