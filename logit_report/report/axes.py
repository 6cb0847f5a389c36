"""Chart axes: their range, their ticks, and where a value falls on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ..i18n import numbers

_PADDING = 0.04
# As shares of the shortest logarithmic axis: the gap between labels, and the width of one character.
_TICK_GAP, _CHARACTER = 0.06, 0.04
_RATIO_REACH = 1000.0
# The roundest first.
_RATIO_TICKS = (1, 10, 0.1, 100, 0.01, 1000, 0.001, 2, 0.5, 5, 0.2, 50, 0.02, 20, 0.05)
_RATIO_TICKS_NEAR_ONE = (3, 0.3, 1.5, 0.7, 1.2, 0.8, 1.1, 0.9)


@dataclass(frozen=True)
class PlottedEstimate:
    """A value and its interval. A limit that does not exist is infinite; with no interval, both are None."""

    value: float
    low: float | None = None
    high: float | None = None
    hollow: bool = False


@dataclass(frozen=True)
class Mark:
    """A span as shares of an axis's length. `at` is None off the axis, and an end that was cut takes an arrow."""

    at: float | None
    start: float
    end: float
    cut_start: bool
    cut_end: bool
    hollow: bool


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    log: bool = False
    origin: float | None = None  # where the line of no difference is drawn
    is_categorical: bool = False

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def position(self, value: float) -> float:
        """0 at the low end and 1 at the high end. It is finite even for a value that is not."""
        if self.log:
            return math.log(min(max(value, 1e-150), 1e150) / self.low) / math.log(self.high / self.low)
        return min(max((value - self.low) / (self.high - self.low), -1e12), 1e12)

    def place(self, value: float) -> float:
        """From 0 to 1. What lies beyond an end is put on it."""
        return min(max(self.position(value), 0.0), 1.0)

    def value_at(self, position: float) -> float:
        if self.log:
            return self.low * math.pow(self.high / self.low, position)
        return self.low + position * (self.high - self.low)

    def mark(self, span: PlottedEstimate) -> Mark:
        low = span.value if span.low is None else span.low
        high = span.value if span.high is None else span.high
        at = self.place(span.value) if self.holds(span.value) else None
        return Mark(at, self.place(low), self.place(high), low < self.low, high > self.high, span.hollow)


def _step(length: float) -> float:
    """The round step that cuts a length into at most five or so."""
    power = 10.0 ** math.floor(math.log10(length / 5))
    return next(power * factor for factor in (1, 2, 5, 10) if length / (power * factor) <= 5.6)


def linear_axis(
    title: str,
    values: Iterable[float],
    origin: float | None = None,
    text: Callable[[float], str] = lambda value: numbers.amount(value, 12),
) -> Axis:
    known = [value for value in (*values, origin) if value is not None and math.isfinite(value)]
    low, high = min(known), max(known)
    margin = (high - low) * _PADDING if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1
    low, high = low - margin, high + margin
    step = _step(high - low)
    ticks = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(title, low, high, tuple((tick, text(tick)) for tick in ticks), origin=origin)


def category_axis(title: str, categories: Sequence[str]) -> Axis:
    """The categories stand at 0, 1, 2 and so on."""
    return Axis(title, -0.5, len(categories) - 0.5, tuple(enumerate(categories)), is_categorical=True)


def share_axis(title: str, values: Iterable[float] = (1,)) -> Axis:
    """Percentages from 0 to the round number that holds the values."""
    top = min(1, max(1e-5, *values))
    step = _step(top) if top <= 0.8 else 0.25
    ticks = [index * step for index in range(math.ceil(top / step - 1e-9) + 1)]
    return Axis(title, 0, ticks[-1], tuple((tick, numbers.amount(tick * 100) + "%") for tick in ticks))


def _spaced(candidates: Iterable[float], low: float, high: float) -> tuple[tuple[float, str], ...]:
    """Those of the candidates, the roundest first, for which a logarithmic axis has room."""
    chosen: dict[float, str] = {}
    for tick in candidates:
        text = numbers.amount(tick)
        gaps = (
            abs(math.log(tick / other, high / low)) - _CHARACTER * (len(text) + len(label)) / 2
            for other, label in chosen.items()
        )
        if low <= tick <= high and all(gap >= _TICK_GAP for gap in gaps):
            chosen[tick] = text
    return tuple(sorted(chosen.items()))


def log_axis(title: str, values: Iterable[float]) -> Axis:
    known = [value for value in values if value > 0]
    if max(known) < 5 * min(known):
        # So short a stretch holds too few of the usual ticks.
        return replace(linear_axis(title, known), log=True)
    margin = (max(known) / min(known)) ** _PADDING
    low, high = min(known) / margin, max(known) * margin
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = _spaced((factor * 10.0**power for factor in (1, 2, 5, 3) for power in powers), low, high)
    return Axis(title, low, high, ticks, log=True)


def ratio_axis(title: str, spans: Iterable[PlottedEstimate]) -> Axis:
    """Holds 1 and the estimates. Intervals are cut where one of them would squeeze all the others."""
    spans = list(spans)
    values = [1.0, *(span.value for span in spans)]
    ends = [*values, *(end for span in spans for end in (span.low, span.high) if end is not None)]
    low = min(max(min(ends), min(values) / 5, 1 / _RATIO_REACH), 0.8)
    high = max(min(max(ends), max(values) * 5, _RATIO_REACH), 1.25)
    margin = (high / low) ** _PADDING
    low, high = low / margin, high * margin
    return Axis(title, low, high, _spaced(_RATIO_TICKS + _RATIO_TICKS_NEAR_ONE, low, high), log=True, origin=1)
