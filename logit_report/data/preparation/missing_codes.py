"""Numbers that stand for "not known", such as 999: which are clearly so, and which only may be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...core.tally import Span
from .. import vocabulary as known
from ..table import CleanTable, ColumnSummary, Frame
from .measures import NEVER_ZERO, SELDOM_ZERO, names_measure, names_size_of_thing

_LONG_CODES = [
    float(code)
    for digits in range(2, 10)
    for code in ("9" * digits, "8" * digits, "7" * digits, *("9" * (digits - 1) + last for last in "678"))
] + [float(f"{'9' * digits}.{'9' * decimals}") for digits in range(2, 7) for decimals in (1, 2, 3)]
# The numbers that are written like codes. Whether one is a code depends on the rest of its column.
MISSING_CODES = sorted([*_LONG_CODES, *(-code for code in _LONG_CODES)])
_SHORT_CODES = (-9.0, -8.0, -7.0, -1.0, 9.0)
_CANDIDATES = np.array(sorted([*MISSING_CODES, *_SHORT_CODES]))
_ANSWERS = [list(range(first, last + 1)) for first in (0, 1) for last in range(first + 1, 6)]
# A measurement has at least this many values; fewer may be the doses of an experiment.
_MEASURED = 8


class Code(NamedTuple):
    """A value that stands for "not known": clearly, or perhaps."""

    value: float
    rows: int
    clear: bool


class _Ends(NamedTuple):
    """A column's values that are written like codes, and the range of the others."""

    suspects: Counter[float]
    rest: Span
    positive: Span  # of the rest
    zeros: int


@dataclass(frozen=True)
class _Column:
    summary: ColumnSummary
    ends: _Ends

    @property
    def values(self) -> Mapping[float, int]:
        """Empty where there are thousands."""
        return self.summary.measures.listing.counts or {}


def likely_codes(table: CleanTable, summaries: list[ColumnSummary]) -> dict[str, list[Code]]:
    """Only a column whose least or greatest value is suspect costs a pass over the rows."""
    suspect = [it for it in summaries if it.numeric and it.distinct > 2 and _has_suspect_end(it)]
    ends = table.frames.sum(_ends, [it.name for it in suspect]) if suspect else {}
    columns = [_Column(it, ends[it.name]) for it in suspect if ends[it.name].rest.low <= ends[it.name].rest.high]
    found = {it.summary.name: [*_below(it), *_above(it)] for it in columns}
    zeros_are_codes = any(map(_zero_is_code, columns))
    for it in columns:
        found[it.summary.name] += _zero(it, zeros_are_codes)
    for summary in (it for it in suspect if it.whole and it.levels):
        found[summary.name] = found.get(summary.name) or [*_after_answers(summary), *_among_negatives(summary)]
    return {name: its for name, its in found.items() if its}


def _after_answers(summary: ColumnSummary) -> Iterator[Code]:
    """Questionnaires use 7 or 8 beside 9, as in 1 yes, 2 no, 7 refused, 9 don't know."""
    counts = summary.measures.listing.counts or Counter()
    answers, codes = sorted(it for it in counts if it < 7), sorted(it for it in counts if it >= 7)
    if len(codes) < 2 or codes[-1] != 9 or answers not in _ANSWERS or known.AMOUNT.within(summary.name):
        return
    # A count thins out towards its end, and in a list of occupations 7 and 9 are two more.
    coded = sum(counts[it] for it in codes)
    if counts[answers[-1]] > max(9, coded) and not known.names_label(summary.name):
        clear = codes[0] - answers[-1] > answers[-1] - answers[0] and (answers[0] == 1 or len(answers) == 2)
        yield from (Code(it, counts[it], clear) for it in codes)


def _among_negatives(summary: ColumnSummary) -> Iterator[Code]:
    """Panel surveys use −1 and −2 beside −8 and −9. Real amounts below zero would fill the gap between them."""
    counts = summary.measures.listing.counts or Counter()
    far = sorted(it for it in counts if it <= -7)
    if far and far[0] >= -9 and sum(counts[it] for it in far) >= 4 and not any(-7 < it < -2 for it in counts):
        yield from (Code(it, counts[it], False) for it in sorted(counts) if it < 0 and summary.distinct > 6)


def _has_suspect_end(summary: ColumnSummary) -> bool:
    ends = np.array([summary.span.low, summary.span.high])
    measure = any(names_measure(summary.name, it) for it in (NEVER_ZERO, SELDOM_ZERO))
    return bool(_like_codes(ends).any()) or (summary.span.low == 0 and measure)


def _like_codes(values: Floats) -> np.ndarray:
    return np.isin(values, _CANDIDATES)


def _ends(frame: Frame, names: list[str]) -> dict[str, _Ends]:
    ends = {}
    for name in names:
        values = frame.numbers(name)
        suspect = _like_codes(values)
        codes, counts = np.unique(values[suspect], return_counts=True)
        rest = values[~suspect]
        suspects = Counter(dict(zip(codes.tolist(), counts.tolist(), strict=True)))
        ends[name] = _Ends(suspects, Span.of(rest), Span.of(rest[rest > 0]), int((rest == 0).sum()))
    return ends


def _above(column: _Column) -> Iterator[Code]:
    """Clear when repeated and beyond the rest by more than their range; doubtful when by more than half of it."""
    suspects, least, most = column.ends.suspects, column.ends.rest.low, column.ends.rest.high
    beyond = sorted(value for value in suspects if value > max(most, 0))
    for at, value in enumerate(beyond):
        gap, reach = value - most, most - least
        if gap > reach / 2 and (value > 9 or (most <= 5 and column.summary.whole)) and reach:
            repeated = max(suspects[it] for it in beyond[at:] if it < 1.3 * value) > 1  # 998 goes with 999
            if gap > reach and repeated and _could_only_be_code(column, value, most):
                yield from (Code(it, suspects[it], True) for it in beyond[at:])
                return
            # Of the numbers below 99, only 9 is so usual a code that it is suspect on less evidence.
            if value == 9 or value >= 99 or gap > reach:
                yield Code(value, suspects[value], False)
                continue
        most = value


def _could_only_be_code(column: _Column, value: float, most: float) -> bool:
    summary, rest = column.summary, {it: rows for it, rows in column.values.items() if it <= most}
    counts = any(summary.name in it for it in (known.FREQUENCY, known.EVENTS, known.TRIALS, known.FAILURES))
    if value < 999 and (summary.rows < 20 or known.DOSE.within(summary.name) or (counts and len(rest) > 2)):
        return False
    # Where dozens of numbers are labels, as of districts, 98 and 99 can be two more.
    if value < 999 and len(rest) > 20 and known.names_label(summary.name):
        return False
    if value == 9:
        # After the answers 0 and 1, or 1 to 4; a count that thins out can reach 9 by itself.
        answers = sorted(rest) in ([0, 1], [1, 2]) or (list(range(1, len(rest) + 1)) == sorted(rest) and rest[most] > 9)
        return answers and not known.AMOUNT.within(summary.name)
    # Among prices such as 199 and 499, so is 999 a price.
    return not (value % 10 == 9 and len(rest) > 1 and sum(int(it) % 10 == 9 for it in rest) > len(rest) / 2)


def _below(column: _Column) -> Iterator[Code]:
    suspects, least, most = column.ends.suspects, column.ends.rest.low, column.ends.rest.high
    reach = most - least
    for value in sorted((it for it in suspects if it < min(least, 0)), reverse=True):
        rows, far = suspects[value], least - value > reach > 0
        if value == -1:
            # −1, 0, 1 is a scale, and a −1 is suspect only below amounts that keep clear of zero.
            if least >= 2:
                yield Code(value, rows, rows > 1 and least >= 10 and column.summary.distinct >= _MEASURED)
        elif least >= 0 and (len(column.values) > 5 or -value not in column.values):
            usual = value == -9 or value <= -99 or max(suspects[-9], suspects[-99]) > 1
            # A lone −9 may be a small loss among large gains.
            yield Code(value, rows, reach > 0 and (far or rows > 1 or least > reach / 20) and (usual or far))
        elif least - value > reach / 2 and value <= -99:
            yield Code(value, rows, far and rows > 1)
        else:
            least, reach = value, most - value


def _zero_is_impossible(column: _Column, measures: known.Vocabulary, clearance: float) -> bool:
    """A measure of the body, whose other values keep clear of zero by this share of their mean."""
    summary, ends = column.summary, column.ends
    if not ends.zeros or ends.rest.low < 0 or summary.distinct < _MEASURED or not names_measure(summary.name, measures):
        return False
    codes = {it: rows for it, rows in ends.suspects.items() if not 0 < it <= ends.rest.high}
    total = summary.measures.total - sum(it * rows for it, rows in codes.items())
    mean = total / max(1, summary.rows - summary.missing - ends.zeros - sum(codes.values()))
    least = min([ends.positive.low, *(it for it in ends.suspects if it > 0)])
    return least >= clearance * mean


def _zero_is_code(column: _Column) -> bool:
    return _zero_is_impossible(column, NEVER_ZERO, 0.15) and not names_size_of_thing(column.summary.name)


def _zero(column: _Column, zeros_are_codes: bool) -> Iterator[Code]:
    if _zero_is_code(column):
        yield Code(0, column.ends.zeros, True)
    elif any(_zero_is_impossible(column, it, 0.05) for it in (NEVER_ZERO, SELDOM_ZERO)):
        yield Code(0, column.ends.zeros, zeros_are_codes and not names_size_of_thing(column.summary.name))
