"""Which rows the model sees: complete cases, less those held out for testing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.errors import OptionError
from ..core.parts import Floats, Parts
from ..design.terms import is_missing
from ..sample.observations import Observations, Totals, clusters_in
from .identifiers import distinct_hashes, row_hashes
from .outcome import Outcome, whole_counts
from .roles import Roles
from .table import CleanTable, ColumnSummary, Frame


class Losses(NamedTuple):
    incomplete: int
    empty: int
    by_column: Counter[str]
    individuals: float  # in the incomplete rows, as far as is known
    kept: float


@dataclass(frozen=True)
class _Plan:
    outcome: Outcome
    predictors: list[ColumnSummary]
    categories: Collection[str]
    imputed: Collection[str]
    weights: str | None
    offset: str | None
    cluster: ColumnSummary | None
    cluster_hashes: Floats | None


def complete_cases(
    table: CleanTable, roles: Roles, categories: Collection[str], imputed: Collection[str]
) -> tuple[Parts[Observations], Losses]:
    """The usable rows. A category's values are positions among all its column's levels, for now."""
    hashes = distinct_hashes(table, roles.cluster) if roles.cluster else None
    if hashes and not hashes.complete:
        raise OptionError("limit.clusters", column=roles.cluster, limit=limits.CLUSTER_DISTINCT_VALUES)
    plan = _Plan(
        roles.outcome,
        [table.columns[name] for name in roles.predictors],
        categories,
        imputed,
        roles.weights,
        roles.offset,
        table.columns[roles.cluster] if roles.cluster else None,
        hashes.values if hashes else None,
    )
    selected = table.frames.map(_select, plan)
    return selected.map(_first), selected.sum(_second)


def _first(pair: tuple[Observations, Losses]) -> Observations:
    return pair[0]


def _second(pair: tuple[Observations, Losses]) -> Losses:
    return pair[1]


def _select(frame: Frame, plan: _Plan) -> tuple[Observations, Losses]:
    outcome = plan.outcome
    events, trials = outcome.counts(frame)
    values: dict[str, NDArray[Any]] = {
        it.name: it.codes(frame) if it.name in plan.categories else frame.numbers(it.name) for it in plan.predictors
    }
    gaps = {it.name: is_missing(values[it.name]) for it in plan.predictors if it.missing or it.name in plan.imputed}
    filled = {name: gaps.pop(name) for name in plan.imputed}
    gaps |= {name: np.isnan(frame.numbers(name) if outcome.grouped else events) for name in outcome.columns}
    gaps |= {name: np.isnan(frame.numbers(name)) for name in (plan.weights, plan.offset) if name}
    freq_weights = cluster = None
    if plan.weights:
        freq_weights = whole_counts(frame, plan.weights, outcome.places, "data.fractional_weights")
    if plan.cluster and plan.cluster_hashes is not None:
        hashes = row_hashes(frame, plan.cluster)
        gaps[plan.cluster.name], cluster = np.isnan(hashes), np.searchsorted(plan.cluster_hashes, hashes)
    individuals = trials if freq_weights is None else trials * freq_weights
    empty = individuals == 0
    incomplete = np.logical_or.reduce(list(gaps.values())) & ~empty
    by_column = +Counter({name: int((gap & incomplete).sum()) for name, gap in gaps.items()})
    offset = frame.numbers(plan.offset) if plan.offset else None
    observations = Observations(
        values, events, trials, frame.lines, freq_weights, offset=offset, cluster=cluster, gaps=filled
    )
    lost, kept = (float(np.nansum(individuals[rows])) for rows in (incomplete, ~incomplete))
    return observations.select(~(incomplete | empty)), Losses(
        int(incomplete.sum()), int(empty.sum()), by_column, lost, kept
    )


def split(
    observations: Parts[Observations], share: float, seed: int
) -> tuple[Parts[Observations], Parts[Observations]]:
    """Training and test rows, as scikit-learn's train_test_split picks them. Clusters stay whole."""
    clusters = clusters_in(observations)
    sizes = [int(totals.expanded_rows) for totals in observations.collect(Totals.of)]
    count = len(clusters) or sum(sizes)
    if count > limits.SPLIT_INDIVIDUALS:
        raise OptionError("limit.split", limit=limits.SPLIT_INDIVIDUALS)
    tested = np.zeros(count, bool)
    tested[np.random.RandomState(seed).permutation(count)[: math.ceil(share * count)]] = True
    each: list[Any]
    if len(clusters):
        each = [clusters[tested]] * len(sizes)
    else:
        each = [np.packbits(part) for part in np.split(tested, np.cumsum(sizes)[:-1])]
    return observations.map(_side, False, each=each), observations.map(_side, True, each=each)


def _side(observations: Observations, test: bool, chosen: NDArray[Any]) -> Observations:
    """`chosen` lists the test clusters, or has a bit for each copy of each row."""
    if observations.cluster is not None:
        return observations.select(np.isin(observations.cluster, chosen) == test)
    if observations.freq_weights is None:
        return observations.select(np.unpackbits(chosen, count=len(observations)) == test)
    ends = observations.freq_weights.cumsum().astype(np.int64)
    running = np.append(0, (np.unpackbits(chosen, count=int(observations.freq_weights.sum())) == test).cumsum())
    freq_weights = np.diff(running[np.append(0, ends)]).astype(float)
    return replace(observations, freq_weights=freq_weights).select(freq_weights > 0)
