"""Dates and durations, which SPSS, Stata and SAS store as numbers, and mark only by a display format."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.parts import Floats
from ..results.findings import Choice, choice

_DAY = 86_400
# In seconds from 1970. SPSS counts from the eve of the Gregorian calendar, and Stata and SAS from 1960.
_SPSS_EPOCH, _EPOCH = -141_428 * _DAY, -3_653 * _DAY
_FARTHEST = 1e15

_SPSS_DATES = r"[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS"
_SPSS_DURATIONS = r"[DM]?TIME"
_SAS_DATETIMES = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|([BE]|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*"
    r"|[A-Z]{3}DFDT"
)
_SAS_DATES = (
    r"DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYQZ|JULDAY|JULIAN|PDJUL[GI]|MONNAME|MONTH|MONYY"
    r"|YYMON|QTRR?|YEAR|WEEKDAY|(WEEK|WORD)DAT[EX]|(YY)?WEEK[UVW]|([BE]|IS)8601DA|NLDATE[A-Z]*|J?NENGO[A-Z]*|JDATE[A-Z]*"
    r"|MINGUO|H(EB)?DATE|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_DURATIONS = r"TIME|HHMM|HOUR|MMSS"
_SAS_CLOCK_TIMES = r"TOD|TIMEAMPM|([BE]|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)"
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}

# From a column's numbers and its display format: ISO dates, or durations, or None if the numbers are just numbers.
Calendar = Callable[[Floats, str], pa.Array | None]


def duration_choices(columns: Sequence[str]) -> tuple[Choice, ...]:
    """A duration is a number of days in every format, so that a model made from one can score another."""
    return (choice("durations", "--unit", columns=list(columns)),) if columns else ()


def spss_times(numbers: Floats, display: str) -> pa.Array | None:
    if _is_one_of(_SPSS_DATES, display):
        return _iso(numbers + _SPSS_EPOCH)
    return _durations(numbers) if _is_one_of(_SPSS_DURATIONS, display) else None


def sas_times(numbers: Floats, display: str) -> pa.Array | None:
    if _is_one_of(_SAS_DATES, display):
        return _iso(np.floor(numbers) * _DAY + _EPOCH)
    if _is_one_of(_SAS_CLOCK_TIMES, display) and not (np.abs(numbers) >= _DAY).any():
        return pa.array(np.nan_to_num(numbers % _DAY).astype(np.int32), pa.time32("s"), mask=np.isnan(numbers))
    if _is_one_of(f"{_SAS_DATETIMES}|{_SAS_CLOCK_TIMES}", display):
        return _iso(numbers + _EPOCH)
    return _durations(numbers) if _is_one_of(_SAS_DURATIONS, display) else None


def stata_times(numbers: Floats, display: str) -> pa.Array | None:
    """A week, month, quarter or half-year is told by its first day. A year (%ty) stays a number."""
    if not (match := re.match(r"%-?(?:t([cCdwmqh])|d)(.*)", display)):
        return None
    unit, details = match[1] or "d", match[2]
    if unit in "cC":
        # Stata has no durations: they are moments of 1960, shown without their date.
        undated = details and not re.search(r"[CcYyJjNnDd]", details) and not (np.abs(numbers) > 366e3 * _DAY).any()
        return _durations(numbers / 1000) if undated else _iso(numbers / 1000 + _EPOCH)
    steps = np.floor(numbers)
    if unit == "d":
        return _iso(steps * _DAY + _EPOCH)
    # Each of Stata's years has 52 weeks, of which the last is longer.
    months, days = (steps // 52 * 12, steps % 52 * 7) if unit == "w" else (steps * _MONTHS_IN[unit], steps * 0)
    first = np.datetime64("1960-01") + np.nan_to_num(months).clip(-1e8, 1e8).astype("timedelta64[M]")
    return _iso(first.astype("datetime64[s]").astype(np.int64) + days * _DAY)


def _is_one_of(formats: str, display: str) -> bool:
    return bool(re.fullmatch(rf"({formats})\d*\.?\d*", display.upper()))


def _durations(seconds: Floats) -> pa.Array:
    micro = np.round(np.nan_to_num(seconds).clip(-9e12, 9e12) * 1e6).astype(np.int64)
    return pa.array(micro, pa.duration("us"), mask=np.isnan(seconds))


def _iso(seconds: Floats) -> pa.Array:
    """Seconds from 1970 as text, with no more of the time of day than some cell needs."""
    milli = np.round(np.nan_to_num(seconds).clip(-_FARTHEST, _FARTHEST) * 1000).astype(np.int64)
    moments = milli.astype("datetime64[ms]")
    unit = "ms" if (milli % 1000).any() else "s" if (milli % (1000 * _DAY)).any() else "D"
    texts = np.datetime_as_string(moments.astype(f"datetime64[{unit}]"))
    return pc.replace_substring(pa.array(texts, pa.string(), mask=np.isnan(seconds)), "T", " ")
