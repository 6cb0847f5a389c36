"""Which rows the model sees: the complete cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Integers, Mask, Parts
from ..core.places import Places
from ..design.terms import is_missing
from ..sample.observations import Observations, Totals
from .identifiers import distinct_hashes, row_hashes
from .outcome import Outcome, whole_counts
from .roles import Roles
from .table import CleanTable, ColumnSummary, Frame


class Individuals(NamedTuple):
    """As far as they are known: where the outcome is missing, they are neither events nor others."""

    individuals: float
    events: float
    others: float


class Losses(NamedTuple):
    incomplete: int
    empty: int
    by_column: Counter[str]
    lost: Individuals  # in the incomplete rows
    kept: Individuals
    for_companions: int  # the incomplete rows that lack nothing which the model itself needs

    @property
    def gaps(self) -> dict[str, int]:
        """The gaps that cost rows, from the column with most."""
        return dict(sorted(self.by_column.items(), key=lambda item: (-item[1], item[0])))


class Grouping(NamedTuple):
    """A column whose values group the rows, numbered alike in every part."""

    summary: ColumnSummary
    hashes: Floats

    @classmethod
    def of(cls, table: CleanTable, name: str) -> Grouping:
        if not (hashes := distinct_hashes(table, name)).complete:
            raise OptionError("limit.clusters", column=name, limit=limits.CLUSTER_DISTINCT_VALUES)
        return cls(table.columns[name], hashes.values)

    def numbers(self, frame: Frame) -> tuple[Integers, Mask]:
        """Each row's group, and where it has none."""
        hashes = row_hashes(frame, self.summary)
        return np.searchsorted(self.hashes, hashes), np.isnan(hashes)


@dataclass(frozen=True)
class Needs:
    """The columns in which a row must have a value, unless they are imputed."""

    outcome: Outcome
    predictors: list[ColumnSummary]
    categories: Collection[str]
    imputed: Collection[str]
    weights: str | None
    offset: str | None
    survey_weights: str | None
    cluster: Grouping | None
    strata: Grouping | None
    companions: Collection[str]  # among `predictors`, though in no model


def needs_of(table: CleanTable, roles: Roles, categories: Collection[str], imputed: Collection[str]) -> Needs:
    cluster, strata = (Grouping.of(table, name) if name else None for name in (roles.cluster, roles.strata))
    variables = [table.columns[name] for name in roles.variables]
    return Needs(
        roles.outcome,
        variables,
        categories,
        imputed,
        roles.weights,
        roles.offset,
        roles.survey_weights,
        cluster,
        strata,
        set(roles.companions) - {*roles.predictors, *roles.design.values()},
    )


def complete_cases(table: CleanTable, needs: Needs) -> tuple[Parts[Observations], Losses]:
    """The usable rows. A category's values are positions among all its column's levels, for now."""
    selected = table.frames.map(_select, needs)
    rows = selected.map(_first)
    # Sampling weights are scaled to a mean of 1, so that nothing depends on their unit and their sum is a sample size.
    if needs.survey_weights and (totals := rows.sum(Totals.of)).trials:
        rows = rows.map(_rescaled, totals.trials / totals.weighted_trials)
    return rows, selected.sum(_second)


def _rescaled(observations: Observations, factor: float) -> Observations:
    assert observations.sampling_weights is not None
    return replace(observations, sampling_weights=observations.sampling_weights * factor)


def _first(pair: tuple[Observations, Losses]) -> Observations:
    return pair[0]


def _second(pair: tuple[Observations, Losses]) -> Losses:
    return pair[1]


class Screened(NamedTuple):
    """All of one part's rows, and where they have gaps."""

    rows: Observations
    gaps: dict[str, Mask]  # in each column that is needed
    individuals: Floats
    incomplete: Mask


def screened(frame: Frame, needs: Needs) -> Screened:
    outcome = needs.outcome
    events, trials = outcome.counts(frame)
    values: dict[str, NDArray[Any]] = {
        it.name: it.codes(frame) if it.name in needs.categories else frame.numbers(it.name) for it in needs.predictors
    }
    gaps = {it.name: is_missing(values[it.name]) for it in needs.predictors if it.missing or it.name in needs.imputed}
    filled = {name: gaps.pop(name) for name in needs.imputed}
    gaps |= {name: np.isnan(frame.numbers(name) if outcome.grouped else events) for name in outcome.columns}
    gaps |= {it: np.isnan(frame.numbers(it)) for it in (needs.weights, needs.offset, needs.survey_weights) if it}
    freq_weights = sampling_weights = cluster = stratum = None
    if needs.weights:
        freq_weights = whole_counts(frame, needs.weights, outcome.places, "data.fractional_weights")
    if needs.survey_weights:
        sampling_weights = _sampling_weights(frame, needs.survey_weights, outcome.places)
    if needs.cluster:
        cluster, gaps[needs.cluster.summary.name] = needs.cluster.numbers(frame)
    if needs.strata:
        stratum, gaps[needs.strata.summary.name] = needs.strata.numbers(frame)
    offset = frame.numbers(needs.offset) if needs.offset else None
    rows = Observations(
        values, events, trials, frame.lines, freq_weights, sampling_weights, offset, cluster, stratum, filled
    )
    # A row with a sampling weight of 0 is outside the population.
    individuals = rows.repeated(trials) if sampling_weights is None else trials * (sampling_weights != 0)
    return Screened(rows, gaps, individuals, np.logical_or.reduce(list(gaps.values())) & (individuals != 0))


def _sampling_weights(frame: Frame, name: str, places: Places) -> Floats:
    weights = frame.numbers(name)
    if (negative := weights < 0).any():
        row = int(negative.argmax())
        raise DataError("question.negative_weight", column=name, value=weights[row], place=places.of(frame.lines[row]))
    return weights


def _select(frame: Frame, needs: Needs) -> tuple[Observations, Losses]:
    rows, gaps, individuals, incomplete = screened(frame, needs)
    empty, events = individuals == 0, rows.repeated(rows.row_events)
    by_column = +Counter({name: int((gap & incomplete).sum()) for name, gap in gaps.items()})
    lost, kept = (
        Individuals(*(float(np.nansum(counts[side])) for counts in (individuals, events, individuals - events)))
        for side in (incomplete, ~incomplete)
    )
    for_companions = 0
    if by_column.keys() & needs.companions:
        for_model = np.logical_or.reduce([gap for name, gap in gaps.items() if name not in needs.companions])
        for_companions = int((incomplete & ~for_model).sum())
    losses = Losses(int(incomplete.sum()), int(empty.sum()), by_column, lost, kept, for_companions)
    return rows.select(~(incomplete | empty)), losses
