"""Small summaries that add up over parts, and give the same answer however the rows were divided."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .parts import Floats, Integers

EXACT_ROWS = 65_536
_OCTAVES = 40
_MANTISSA_BITS = 9


@dataclass(frozen=True)
class Span:
    low: float = math.inf
    high: float = -math.inf

    @classmethod
    def of(cls, values: Floats) -> Span:
        """The range of the values that are not missing."""
        return cls(float(np.fmin.reduce(values, initial=math.inf)), float(np.fmax.reduce(values, initial=-math.inf)))

    def __add__(self, other: Span) -> Span:
        return Span(min(self.low, other.low), max(self.high, other.high))


@dataclass(frozen=True)
class Earliest:
    """Of several examples, the one that comes first in the input."""

    line: int
    value: Any

    def __add__(self, other: Earliest) -> Earliest:
        return self if self.line <= other.line else other


@dataclass(frozen=True)
class Keyed:
    """Sums by key. `keys` is sorted, and `sums` has one column for each."""

    keys: NDArray[Any]
    sums: Floats

    @classmethod
    def of(cls, keys: NDArray[Any], rows: Any) -> Keyed:
        if keys.dtype.kind == "i" and len(keys) and keys.max() < 4 * EXACT_ROWS:
            index = keys.astype(np.intp, copy=False)
            present = np.flatnonzero(np.bincount(index))
            return cls(present, np.array([np.bincount(index, row)[present] for row in rows]))
        distinct, index = np.unique(keys, return_inverse=True)
        return cls(distinct, np.array([np.bincount(index, row, len(distinct)) for row in rows], dtype=float))

    def __add__(self, other: Keyed) -> Keyed:
        keys, sums = np.concatenate([self.keys, other.keys]), np.hstack([self.sums, other.sums])
        # Keys that follow on, as the lines of a file do, have nothing to merge.
        follow_on = len(self.keys) and len(other.keys) and self.keys[-1] < other.keys[0]
        return Keyed(keys, sums) if follow_on else Keyed.of(keys, sums)


@dataclass(frozen=True)
class Grid:
    """Bins that widen with distance from a centre: none is wider than 1/512 of that distance."""

    centre: float
    reach: float

    @classmethod
    def over(cls, span: Span, rows: float, centre: float | None = None) -> Grid | None:
        """A grid for so many rows, or None where they are few enough to keep each value."""
        if rows <= EXACT_ROWS or not span.low < span.high:
            return None
        centre = min(max(0.0, span.low), span.high) if centre is None else centre
        return cls(centre, max(span.high - centre, centre - span.low))

    def bins(self, values: Floats) -> Integers:
        # The leading bits of a positive float are its logarithm, as an integer.
        shift, width = 52 - _MANTISSA_BITS, _OCTAVES << _MANTISSA_BITS
        distance = values - self.centre
        rank = np.abs(distance).view(np.int64) >> shift
        rank -= (int(np.float64(self.reach).view(np.int64)) >> shift) - width
        np.clip(rank, 0, width, out=rank)
        rank *= 1 - 2 * (distance < 0).view(np.int8)
        return rank + width


@dataclass(frozen=True)
class Tally:
    """Events and individuals at each value of a column or a score. A bin stands at its mean."""

    keyed: Keyed
    binned: bool

    @classmethod
    def of(cls, values: NDArray[Any], events: Floats, trials: Floats, grid: Grid | None = None) -> Tally:
        """Rows that are missing (NaN, or a negative code) or hold nobody are left out."""
        used = (values >= 0 if values.dtype.kind == "i" else values == values) & (trials > 0)
        if not used.all():
            values, events, trials = values[used], events[used], trials[used]
        if grid is None:
            return cls(Keyed.of(values, (events, trials)), binned=False)
        return cls(Keyed.of(grid.bins(values), (events, trials, values * trials)), binned=True)

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.keyed + other.keyed, self.binned)

    @cached_property
    def values(self) -> Floats:
        means: Floats = self.keyed.sums[2] / self.trials if self.binned else self.keyed.keys.astype(float)
        return means

    @property
    def events(self) -> Floats:
        events: Floats = self.keyed.sums[0]
        return events

    @property
    def trials(self) -> Floats:
        trials: Floats = self.keyed.sums[1]
        return trials

    @property
    def others(self) -> Floats:
        return self.trials - self.events

    @cached_property
    def _running(self) -> Floats:
        return self.trials.cumsum()

    def ranked(self, rank: float) -> float:
        """The value of the individual with this rank, counted from 0."""
        value = float(self.values[min(int(np.searchsorted(self._running, rank, "right")), len(self.values) - 1)])
        # A bin's mean carries rounding error even when the bin holds one value.
        return float(f"{value:.11g}") if self.binned else value

    def quantile(self, share: float) -> float:
        """R's and numpy's default quantile, over individuals."""
        rank, fraction = divmod(share * (float(self._running[-1]) - 1), 1)
        below = self.ranked(rank)
        return below + fraction * (self.ranked(rank + 1) - below)

    def groups(self, count: int) -> Integers:
        """For each value, one of at most `count` groups of like size. Ties are never split."""
        if len(self.values) <= count:
            return np.arange(len(self.values))
        middle = (self._running - self.trials / 2) / self._running[-1]
        return np.append(0, np.diff((middle * count).astype(int)) > 0).cumsum()

    def auc(self) -> float:
        """The chance that an event has a higher value than a non-event, with ties counting half."""
        pairs = self.events.sum() * self.others.sum()
        return float(self.events @ (self.others.cumsum() - self.others / 2) / pairs) if pairs else math.nan
