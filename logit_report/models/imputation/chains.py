"""Chained equations (van Buuren 2018, Flexible Imputation of Missing Data, section 4.5)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...core.errors import DataError
from ...core.parts import Floats, Integers, Mask
from ...core.progress import counted
from ...design.terms import DesignColumn, matrix
from ...i18n.messages import Message
from ...sample.observations import Observations
from ...sample.sample import Sample
from ...spec.analysis import AnalysisSpec
from .draws import draw_levels, match, multinomial_mode, predictive_means
from .equations import Equation, equations

_FEWEST_IMPUTATIONS = 20
_ROUNDS = 10
_FEWEST_RECORDED = 10
_FEWEST_DONORS_BY_OUTCOME = 20
_MOST_COEFFICIENTS = 1000  # of one multinomial regression, whose every step takes rows × coefficients²

Columns = dict[str, NDArray[Any]]


class Imputations(NamedTuple):
    samples: tuple[Sample, ...]  # each completed, with its `gaps` still marked
    rounds: int
    by_cluster: tuple[str, ...]  # the variables that belong to whole clusters, and were imputed once for each


def incomplete_rows(rows: Observations, spec: AnalysisSpec) -> Mask:
    """Those that lack a value which some model needs. An auxiliary variable is in none."""
    needed = [rows.gaps[name] for name in spec.imputed if name not in spec.auxiliary or name in spec.variables]
    return np.asarray(np.any([np.zeros(len(rows), bool), *needed], axis=0))


def how_many(rows: Observations, spec: AnalysisSpec) -> int:
    """Unless the user said, the percentage of incomplete rows (White, Royston and Wood 2011, Stat Med 30:377)."""
    percentage = -(-100 * int(incomplete_rows(rows, spec).sum()) // len(rows))
    return spec.options.imputations or max(_FEWEST_IMPUTATIONS, percentage)


def impute(sample: Sample, spec: AnalysisSpec) -> Imputations:
    rows = sample.in_memory()
    wanted = equations(spec)
    columns = list(dict.fromkeys(column for it in wanted for column in it.predictors))
    steps = [_Step(it, [columns.index(column) for column in it.predictors], rows) for it in wanted]
    predictors = _Predictors(columns, {**rows.values, spec.outcome: rows.row_events})
    # With one variable to impute, nothing that predicts it changes from round to round.
    rounds = _ROUNDS if len(steps) > 1 else 1
    chains = counted(np.random.default_rng(spec.options.seed).spawn(how_many(rows, spec)), Message("progress.imputing"))
    samples = tuple(sample.with_values(_chain(steps, predictors, rounds, rng)) for rng in chains)
    return Imputations(samples, rounds, tuple(it.name for it in steps if it.by_cluster))


def _chain(steps: list[_Step], predictors: _Predictors, rounds: int, rng: Generator) -> Columns:
    """The first round does without the variables that it has yet to reach.

    Were they started at random, near-copies that are missing together would pass that noise back and forth for ever.
    """
    predictors.forget({step.name for step in steps})
    for _ in range(rounds):
        for step in steps:
            predictors.put(step.name, step.filled(step.draw(predictors.x, rng)))
    return {step.name: predictors.values[step.name] for step in steps}


class _Predictors:
    """Every equation's predictors, (columns, rows), kept in step with the chain's current values."""

    def __init__(self, columns: list[DesignColumn], values: Columns) -> None:
        self.columns, self.values = columns, values
        x = matrix(columns, values, len(next(iter(values.values()))))
        self.centres, self.scales = _centres_and_scales(x)
        self.x = (x - self.centres) / self.scales
        self.awaited: set[str] = set()

    def forget(self, names: set[str]) -> None:
        """Until they are `put`, the columns that hold these variables are zero, and predict nothing."""
        self.awaited = names
        self.x[[not names.isdisjoint(column.variables) for column in self.columns]] = 0

    def put(self, name: str, values: NDArray[Any]) -> None:
        self.values[name] = values
        self.awaited.discard(name)
        for at, column in enumerate(self.columns):
            if name in column.variables and self.awaited.isdisjoint(column.variables):
                self.x[at] = (column.value(self.values) - self.centres[at]) / self.scales[at]


class _Step:
    """Imputes one variable. Its units are the rows; or the clusters, if no cluster holds two different values."""

    def __init__(self, equation: Equation, positions: list[int], rows: Observations) -> None:
        self.equation, self.positions, self.name = equation, positions, equation.variable.name
        self.values, self.gaps = rows.values[self.name], rows.gaps[self.name]
        cluster = None if rows.cluster is None else np.unique(rows.cluster, return_inverse=True)[1]
        self.by_cluster = cluster is not None and _belongs_to_clusters(self.values[~self.gaps], cluster[~self.gaps])
        self.unit = cluster if cluster is not None and self.by_cluster else np.arange(len(rows))
        self.known, first = np.unique(self.unit[~self.gaps], return_index=True)
        self.unknown = np.setdiff1d(self.unit, self.known)
        self.recorded = self.values[~self.gaps][first]
        if len(self.known) < _FEWEST_RECORDED:
            raise DataError("imputation.too_few", column=self.name, count=len(self.known), least=_FEWEST_RECORDED)
        self.fixed = _standardised(np.array(list(self._from_design(rows, cluster))).reshape(-1, len(rows)))
        self.outcome = rows.row_events
        # Where each search for the multinomial's mode starts: at the last one.
        self.mode = np.zeros((max(len(equation.variable.levels) - 1, 0), len(positions) + len(self.fixed)))
        if self.mode.size > _MOST_COEFFICIENTS:
            raise DataError("imputation.too_wide", column=self.name, count=self.mode.size, limit=_MOST_COEFFICIENTS)

    def _from_design(self, rows: Observations, cluster: Integers | None) -> Iterator[Floats]:
        """The offset; and what the rest of each row's cluster says of the outcome and of this variable."""
        if rows.offset is not None:
            yield rows.offset
        if cluster is not None and not self.by_cluster:
            yield _mean_of_others(rows.row_events, np.ones(len(rows), bool), cluster)
            levels = range(1, len(self.equation.variable.levels))
            for values in [1.0 * (self.values == it) for it in levels] or [self.equation.scale.value(self.values)]:
                yield _mean_of_others(values, ~self.gaps, cluster)

    def filled(self, drawn: NDArray[Any]) -> NDArray[Any]:
        """The whole column, given a value for each unit that has none."""
        of_units = np.empty(len(self.known) + len(self.unknown), self.values.dtype)
        of_units[self.known], of_units[self.unknown] = self.recorded, drawn
        return of_units[self.unit]

    def draw(self, predictors: Floats, rng: Generator) -> NDArray[Any]:
        x = [*(predictors[at] for at in self.positions), *self.fixed]
        if self.by_cluster:
            x = [np.bincount(self.unit, it) / np.bincount(self.unit) for it in x]
        known, unknown = _taken(x, self.known), _taken(x, self.unknown)
        if self.equation.variable.levels:
            self.mode, root = multinomial_mode(known, self.recorded, self.mode)
            return draw_levels(self.mode, root, unknown, rng)
        target = _standardised(self.equation.scale.value(self.recorded)[None])[0]
        donors, undrawn, recipients = predictive_means(known, target, unknown, rng)
        drawn = np.empty(len(self.unknown), self.values.dtype)
        for givers, takers in self._pools():
            drawn[takers] = self.recorded[givers][match(donors[givers], undrawn[takers], recipients[takers], rng)]
        return drawn

    def _pools(self) -> list[tuple[Mask | slice, Mask | slice]]:
        """Who may give to whom. A U-shaped risk shows in an amount's spread, which only donors of like outcome keep."""
        if self.equation.bends and not self.by_cluster:
            givers, takers = self.outcome[self.known] > 0, self.outcome[self.unknown] > 0
            if min(givers.sum(), (~givers).sum()) >= _FEWEST_DONORS_BY_OUTCOME:
                return [(givers, takers), (~givers, ~takers)]
        return [(slice(None), slice(None))]


def _taken(columns: list[Floats], units: Integers) -> Floats:
    """(columns, units), with no copy of the other units on the way."""
    taken = np.empty((len(columns), len(units)))
    for column, out in zip(columns, taken, strict=True):
        column.take(units, out=out, mode="clip")  # the default mode would write to a buffer first
    return taken


def _belongs_to_clusters(values: NDArray[Any], cluster: Integers) -> bool:
    """Whether each cluster has one value, with enough repeats that this is no accident."""
    clusters, first, position = np.unique(cluster, return_index=True, return_inverse=True)
    return len(values) - len(clusters) >= _FEWEST_RECORDED and bool((values == values[first][position]).all())


def _mean_of_others(values: Floats, recorded: Mask, cluster: Integers) -> Floats:
    """Of the cluster's other recorded rows, as a departure from the overall mean, and shrunk where they are few."""
    departures = np.where(recorded, values - values[recorded].mean(), 0)
    others = np.bincount(cluster, recorded)[cluster] - recorded
    return np.asarray((np.bincount(cluster, departures)[cluster] - departures) / (others + 1))


def _centres_and_scales(x: Floats) -> tuple[Floats, Floats]:
    """Indicators keep their scale, and the intercept, which comes first, its value."""
    centres, spreads = x.mean(axis=1, keepdims=True), x.std(axis=1, keepdims=True)
    is_indicator = ((x == 0) | (x == 1)).all(axis=1, keepdims=True)
    centres[0] = 0
    return centres, np.where(is_indicator | (spreads == 0), 1, spreads)


def _standardised(x: Floats) -> Floats:
    spreads = x.std(axis=1, keepdims=True)
    return np.asarray((x - x.mean(axis=1, keepdims=True)) / np.where(spreads > 0, spreads, 1))
