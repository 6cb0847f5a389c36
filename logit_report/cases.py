"""The one form of data that the statistics see: binary, grouped and weighted rows all become `Cases`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .model.terms import Term, Variable
from .parts import Floats, Integers, Mask, Parts
from .places import Places
from .results import Choice, DataSummary, Finding
from .tally import Grid, Span, Tally


@dataclass(frozen=True)
class Cases:
    """One part's rows. `events` and `trials` count individuals, so they are multiplied by `copies` already."""

    values: dict[str, NDArray[Any]]
    events: Floats
    trials: Floats
    lines: Integers
    copies: Floats | None = None
    offset: Floats | None = None
    cluster: Integers | None = None
    gaps: dict[str, Mask] = field(default_factory=dict)  # where a value was filled in
    # For each fold, the individuals that it holds out: (folds, rows).
    held_events: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))
    held_trials: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, rows: Mask) -> Cases:
        return self if rows.all() else self.take(np.flatnonzero(rows))

    def take(self, rows: Integers) -> Cases:
        arrays = {name: it for name, it in vars(self).items() if isinstance(it, np.ndarray) and it.size}
        chosen: dict[str, Any] = {name: array[..., rows] for name, array in arrays.items()}
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, gaps={name: gap[rows] for name, gap in self.gaps.items()}, **chosen)

    def training(self, fold: int | None) -> tuple[Floats, Floats]:
        """The events and trials that a fold is fitted on."""
        if fold is None:
            return self.events, self.trials
        return self.events - self.held_events[fold], self.trials - self.held_trials[fold]

    def filled(self, fills: dict[str, float]) -> Cases:
        values = {name: np.where(self.gaps[name], fill, self.values[name]) for name, fill in fills.items()}
        typed = {name: column.astype(self.values[name].dtype) for name, column in values.items()}
        return replace(self, values=self.values | typed)


class Totals(NamedTuple):
    rows: int
    copies: float
    events: float
    trials: float

    @classmethod
    def of(cls, cases: Cases) -> Totals:
        copies = len(cases) if cases.copies is None else float(cases.copies.sum())
        return cls(len(cases), copies, float(cases.events.sum()), float(cases.trials.sum()))

    @property
    def rarer(self) -> float:
        return min(self.events, self.trials - self.events)


@dataclass(frozen=True)
class Study:
    """Everything that the data stage settled."""

    cases: Parts[Cases]
    test: Parts[Cases] | None
    totals: Totals
    terms: list[Term]
    variables: dict[str, Variable]
    tallies: dict[str, Tally]
    units: dict[str, float]  # as the user set them
    whole: frozenset[str]  # the variables that hold whole numbers only
    learned_fills: dict[str, str]  # median, mean or mode, to be learned again in each fold
    offset: Variable | None
    clusters: int | None
    dose: str | None
    test_unseen: int  # test rows with a level that no training row has
    summary: DataSummary
    findings: list[Finding]
    choices: list[Choice]
    places: Places

    @property
    def mean_offset(self) -> float:
        return (self.offset and self.offset.typical) or 0.0


def clusters_in(cases: Parts[Cases]) -> Integers:
    return np.array(sorted(cases.sum(_clusters)), dtype=np.int64)


def _clusters(cases: Cases) -> set[int]:
    return set() if cases.cluster is None else set(np.unique(cases.cluster).tolist())


class Wanted(NamedTuple):
    """A statistic of one variable's recorded values: "mean", "mode", "median" or a quantile's share."""

    name: str
    how: str | float
    span: Span
    fold: int | None = None


def learn(cases: Parts[Cases], rows: int, wanted: Sequence[Wanted]) -> list[float]:
    """The statistics, exactly. With many rows, each pass centres its bins on the last answer, where they are finest."""
    if not wanted:
        return []
    # A quantile lies between two individuals, and each needs bins of its own.
    sides = [(want, side) for want in wanted for side in (0, 1)]
    answers: list[float | None] = [None] * len(sides)
    for zoom in range(4):
        grids = [_grid(want, rows, at, zoom) for (want, _), at in zip(sides, answers, strict=True)]
        keys = [(want.name, want.fold, grid) for (want, _), grid in zip(sides, grids, strict=True)]
        tallies = cases.sum(_tallies, list(dict.fromkeys(keys)))
        read = [_read(tallies[key], want.how, side) for key, (want, side) in zip(keys, sides, strict=True)]
        settled = answers == [value for value, _ in read] or not any(tally.binned for tally in tallies.values())
        answers = [value for value, _ in read]
        if settled:
            break
    pairs = zip(read[::2], read[1::2], strict=True)
    return [below + fraction * (above - below) for (below, fraction), (above, _) in pairs]


def _grid(want: Wanted, rows: int, centre: float | None, zoom: int) -> Grid | None:
    """Each answer is within 1/512 of the last grid's reach, so the next reaches less far. A mode needs each value."""
    grid = None if want.how == "mode" else Grid.over(want.span, rows, centre)
    return grid and replace(grid, reach=grid.reach / 128**zoom)


def _tallies(cases: Cases, keys: list[tuple[str, int | None, Grid | None]]) -> dict[Any, Tally]:
    tallies = {}
    for name, fold, grid in keys:
        events, trials = cases.training(fold)
        recorded = trials * ~cases.gaps[name] if name in cases.gaps else trials
        tallies[name, fold, grid] = Tally.of(cases.values[name], events, recorded, grid)
    return tallies


def _read(tally: Tally, how: str | float, side: int) -> tuple[float, float]:
    """The value on one side of the statistic, and how far the statistic lies towards the upper one."""
    if not len(tally.values):
        return 0.0, 0.0
    if how == "mean":
        return float(f"{np.average(tally.values, weights=tally.trials):.13g}"), 0.0
    if how == "mode":
        return tally.ranked(tally.trials[: tally.trials.argmax()].sum()), 0.0
    rank, fraction = divmod((0.5 if how == "median" else float(how)) * (float(tally.trials.sum()) - 1), 1)
    return tally.ranked(rank + side), fraction
