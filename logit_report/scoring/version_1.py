"""Cells as the release that saved version-1 models read them from workbooks and SPSS, Stata and SAS files.

Such a model learned its levels and coefficients from that reading, so its new rows need the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa

from ..data.cells import marked_numbers
from ..data.preparation.recode import rewritten, translated
from ..design.terms import Variable
from ..i18n.numbers import exact
from ..io.sheet import Sheet, Source

_SUFFIXES = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_WORKBOOK_DAY_ZERO = datetime(1899, 12, 31)


def as_version_1(sheet: Sheet, name: str, variable: Variable, source: Source) -> Sheet:
    if variable.numbers and name in source.stored_times:
        return _as_stored(sheet, name, variable, source)
    if variable.numbers and variable.levels and any(file.lower().endswith(_SUFFIXES) for file in source.files):
        # A Stata float of 0.3 was 0.300000011920929.
        numbers = [it for it in marked_numbers(variable.levels) if exact(float(np.float32(it))) == exact(it)]
        widened = [(str(np.float32(it)), exact(it)) for it in numbers if float(str(np.float32(it))) != it]
        return translated(sheet, name, widened) if widened else sheet
    if source.separator is None and any(level.count(":") == 2 for level in variable.levels):
        levels = set(variable.levels)
        return rewritten(sheet, name, lambda text: next((it for it in _spellings(text) if it in levels), text))
    return sheet


def _spellings(text: str) -> Iterator[str]:
    """The texts that a moment, or a duration that is now a number of days, used to be."""
    yield text
    with suppress(ValueError, OverflowError):
        duration = timedelta(milliseconds=round(float(text) * 86_400_000))
        moment = _WORKBOOK_DAY_ZERO + duration
        yield str(duration)
        yield str(moment if duration.days else moment.time())
        yield moment.strftime("%H:%M:%S.%f")  # wrapped at 24 hours
    with suppress(ValueError):
        yield datetime.fromisoformat(text).strftime("%Y-%m-%d %H:%M:%S.%f")
    yield f"{text}.000000"


def _as_stored(sheet: Sheet, name: str, variable: Variable, source: Source) -> Sheet:
    """Most formats of dates, and some of durations, were the numbers that the file stores.

    Each program has its own unit, so numbers that are far from the training rows' get no prediction.
    """
    stored = source.stored_times[name]
    known, seen = stored[~np.isnan(stored)], marked_numbers(variable.levels) or [variable.span.low, variable.span.high]
    low, high = min(seen), max(seen)
    if len(source.files) > 1 or (len(known) and not 2 * low - high <= np.median(known) <= 2 * high - low):
        return rewritten(sheet, name, lambda text: text and f"time {text}")
    column = pa.array(stored[sheet.lines - 1], from_pandas=True)
    table = sheet.table.set_column(sheet.table.column_names.index(name), name, column)
    return rewritten(replace(sheet, table=table), name, str)
