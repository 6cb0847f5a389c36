"""--as-of: dates as the days before a given one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pyarrow.compute as pc

from ...core.errors import OptionError
from ...core.parts import Floats
from ...design.steps import DateOrder, DaysBefore
from .. import vocabulary as known
from ..cells import Kind
from ..table import CleanTable, ColumnSummary, Words

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# The year before each Japanese era's first.
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_ERAS |= dict(zip("mtshr", _ERAS.values(), strict=True))
_YEAR_FIRST = re.compile(rf"({'|'.join(_ERAS)})?(\d{{1,4}})[-/.年](\d{{1,2}})(?:[-/.月](?:(\d{{1,2}})日?)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
# A spreadsheet counts days from here. Five digits reach from 1927 to 2099; fewer could be a year, or days already.
_DAY_ZERO, _LAST_DAY = date(1899, 12, 30), 73_050
_TIME = r"[ tT,]+\d{1,2}:\d\d.*"


def holds_dates(table: CleanTable, summary: ColumnSummary) -> bool:
    """Under a name that says date, also 20240131, 202401 and a spreadsheet's 45322, alone or among dates."""
    if summary.rule.kind == "date":
        return True
    if not (known.DATE.within(summary.name) or re.search(r"日(\s*[(（].*)?$", summary.name)):
        return False
    if not summary.numeric:
        kinds = table.scan.columns[summary.name].counts
        return bool(kinds[Kind.DATE]) and not (kinds[Kind.WORD] or summary.preparation.cut or summary.preparation.pool)
    if summary.preparation.days_before:
        return False
    low, high = summary.span.low, summary.span.high
    return 18e6 < low <= high < 22e6 or 190001 <= low <= high <= 210012 or 3000 <= low <= high <= _LAST_DAY


def is_day_number(text: str) -> bool:
    """Its fraction is the time of day."""
    return bool(re.fullmatch(r"[1-7]\d{4}(\.\d+)?", text)) and float(text) <= _LAST_DAY


def read_date(text: str, order: DateOrder | None) -> date | None:
    """None where it is no date, or could be two. A month alone is its first day; a year needs all its digits."""
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("元年", "1年")
    with suppress(ValueError):
        if re.fullmatch(r"(1[89]|2[01])\d{4}(\d\d)?", text):
            return date.fromisoformat(f"{text}01"[:8])
        if is_day_number(text):
            return _DAY_ZERO + timedelta(int(text[:5]))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, found.groups())
            if order or first == second or max(first, second) > 12:
                day_first = order == "day_first" if order else first > 12
                return date(year, second, first) if day_first else date(year, first, second)
        elif (found := _YEAR_FIRST.fullmatch(text)) and (found[1] or len(found[2]) == 4):
            return date(_ERAS.get(found[1], 0) + int(found[2]), int(found[3]), int(found[4] or 1))
        elif month := re.search("|".join(_MONTHS), text):
            day, year = sorted(re.findall(r"\d+", text), key=len)
            return date(int(year), _MONTHS.index(month[0]) + 1, int(day)) if len(year) == 4 else None
    return None


def read_whole_date(text: str) -> date | None:
    """One that names its year, month and day, whatever time follows."""
    text = re.sub(_TIME, "", unicodedata.normalize("NFKC", text))
    is_whole = len(re.findall(r"\d+|元|" + "|".join(_MONTHS), text.lower())) == 3
    return read_date(text, None) if is_whole else None


def reference_date(text: str) -> date:
    if not is_day_number(text) and (found := read_date(text, None)):
        return found
    raise OptionError("prepare.as_of_date", value=text)


def distinct_dates(column: Words) -> set[str]:
    """Without their times of day."""
    used = column.texts.take(np.unique(column.codes[column.codes >= 0]))
    return set(pc.replace_substring_regex(used, _TIME, "").unique().to_pylist())


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """What a day above 12 proves, if all such days agree."""
    pairs = [found for text in texts if (found := _YEAR_LAST.fullmatch(unicodedata.normalize("NFKC", text)))]
    day_first, month_first = (any(int(found[place]) > 12 for found in pairs) for place in (1, 2))
    return None if day_first == month_first else "day_first" if day_first else "month_first"


def days_before(column: Words, step: DaysBefore) -> Floats:
    """NaN where a cell is missing or is no date."""
    encoded, end = pc.replace_substring_regex(column.texts, _TIME, "").dictionary_encode(), reference_date(step.date)
    dates = [read_date(text, step.order) for text in encoded.dictionary.to_pylist()]
    days = np.array([(end - it).days if it else np.nan for it in dates], float)
    return np.append(days[encoded.indices.to_numpy()], np.nan)[column.codes]
