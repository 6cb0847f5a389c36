"""How many decimals each kind of number is given, so that a column of a table can have one precision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import isfinite

from . import numbers
from .numbers import decimals_for

Values = Sequence[float]  # a number alone, or an estimate and its limits


@dataclass(frozen=True)
class Style:
    """A kind of number.

    `wanted` gives the decimals that show one cell's values well. A column takes the most that its cells want, up to
    `most`; a cell that wants more keeps them to itself. An `adjustable` style obeys the user's number of decimals.
    """

    wanted: Callable[[Values], int]
    most: int
    text: Callable[[Values, int], list[str]]
    adjustable: bool = False
    is_percent: bool = False

    def decimals(self, column: Iterable[Values], asked: int | None = None) -> list[int]:
        """For each cell of a column."""
        wanted = [self.wanted([value for value in values if isfinite(value)] or [0]) for values in column]
        if self.adjustable and asked is not None:
            return [asked] * len(wanted)
        shared = max((count for count in wanted if count <= self.most), default=0)
        return [max(count, shared) for count in wanted]

    def alone(self, *values: float, asked: int | None = None) -> list[str]:
        """For a sentence, which has no column to agree with."""
        return self.text(values, *self.decimals([values], asked))


def _each(text: Callable[[float, int], str]) -> Callable[[Values, int], list[str]]:
    def written(value: float, decimals: int) -> str:
        return text(value, decimals) if isfinite(value) else numbers.MINUS * (value < 0) + "∞"

    return lambda values, decimals: [written(value, decimals) for value in values]


def _never_zero(value: float, decimals: int) -> str:
    """A value too small for the decimals gets its first two digits, unless it is only rounding error."""
    too_small = 1e-30 < abs(value) < 0.95 * 10**-decimals
    return numbers.significant(value, 2) if too_small else numbers.fixed(value, decimals)


def _ratio(value: float, decimals: int) -> str:
    return _never_zero(value, decimals) if 1e-6 <= value < 999.5 else numbers.ratio(value)


def _ratio_decimals(values: Values, fewest: int) -> int:
    """Enough that no limit reads as 1, or as the other limit, unless it is."""
    limits = values[1:] or values
    for decimals in range(fewest, 8):
        shown = [_ratio(limit, decimals) for limit in limits]
        blurred = any(text == _ratio(1, decimals) and limit != 1 for text, limit in zip(shown, limits, strict=True))
        if not blurred and (len(set(shown)) == len(set(limits)) or shown[0][0] in "<>"):
            return decimals
    return 8


def _ratios(values: Values, decimals: int) -> list[str]:
    return _each(_ratio)(values, _ratio_decimals(values, decimals))


def _spread_decimals(values: Values, digits: int) -> int:
    """Enough for this many digits of the largest value, and one fewer of the interval's length."""
    return max(decimals_for(max(map(abs, values)), digits), decimals_for(max(values) - min(values), digits - 1))


@cache
def fixed(decimals: int) -> Style:
    """Always this many decimals: for a statistic, or with 0 for a count."""
    return Style(lambda _: decimals, decimals, _each(numbers.fixed))


RATIO = Style(lambda values: _ratio_decimals(values, 3 if values[0] < 0.045 else 2), 3, _ratios, adjustable=True)
DIFFERENCE = Style(lambda values: _spread_decimals(values, 3), 3, _each(_never_zero), adjustable=True)
COEFFICIENT = Style(
    lambda values: min(12, max(4, decimals_for(max(map(abs, values)), 2))), 4, _each(_never_zero), adjustable=True
)
# A ratio of observed to expected events, a calibration slope or intercept, a likelihood ratio or a lift.
MEASURE = replace(fixed(2), adjustable=True)
DOSE = Style(numbers.common_decimals, 3, lambda values, decimals: numbers.doses(*values, decimals=decimals))
# A difference of two probabilities, already multiplied by 100.
POINTS = Style(lambda values: max(1, _spread_decimals(values, 2)), 2, _each(_never_zero))
# A share from 0 to 1, shown as a percentage.
PERCENT = Style(lambda _: 1, 1, _each(numbers.percent), is_percent=True)
# From 0 to 1, such as an AUC.
SCORE = Style(lambda _: 3, 3, _each(lambda value, _: numbers.score(value)))
