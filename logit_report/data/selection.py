"""Which rows the model sees: complete cases, less those held out for testing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..cases import Cases, Totals, clusters_in
from ..errors import OptionError
from ..model.terms import is_missing
from ..parts import Floats, Parts
from .identifiers import distinct_hashes, row_hashes
from .outcome import Outcome, whole_counts
from .roles import Roles
from .table import Frame, Profile, Table


class Losses(NamedTuple):
    incomplete: int
    empty: int
    by_column: Counter[str]
    individuals: float  # in the incomplete rows, as far as is known
    kept: float


@dataclass(frozen=True)
class _Plan:
    outcome: Outcome
    predictors: list[Profile]
    categories: Collection[str]
    imputed: Collection[str]
    weights: str | None
    offset: str | None
    cluster: Profile | None
    cluster_hashes: Floats | None


def complete_cases(
    table: Table, roles: Roles, categories: Collection[str], imputed: Collection[str]
) -> tuple[Parts[Cases], Losses]:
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


def _first(pair: tuple[Cases, Losses]) -> Cases:
    return pair[0]


def _second(pair: tuple[Cases, Losses]) -> Losses:
    return pair[1]


def _select(frame: Frame, plan: _Plan) -> tuple[Cases, Losses]:
    outcome = plan.outcome
    events, trials = outcome.counts(frame)
    values: dict[str, NDArray[Any]] = {
        it.name: it.codes(frame) if it.name in plan.categories else frame.numbers(it.name) for it in plan.predictors
    }
    gaps = {it.name: is_missing(values[it.name]) for it in plan.predictors if it.missing or it.name in plan.imputed}
    filled = {name: gaps.pop(name) for name in plan.imputed}
    gaps |= {name: np.isnan(frame.numbers(name) if outcome.grouped else events) for name in outcome.columns}
    gaps |= {name: np.isnan(frame.numbers(name)) for name in (plan.weights, plan.offset) if name}
    copies = cluster = None
    if plan.weights:
        copies = whole_counts(frame, plan.weights, outcome.places, "data.fractional_weights")
        events, trials = events * copies, trials * copies
    if plan.cluster and plan.cluster_hashes is not None:
        hashes = row_hashes(frame, plan.cluster)
        gaps[plan.cluster.name], cluster = np.isnan(hashes), np.searchsorted(plan.cluster_hashes, hashes)
    empty = trials == 0
    incomplete = np.logical_or.reduce(list(gaps.values())) & ~empty
    by_column = +Counter({name: int((gap & incomplete).sum()) for name, gap in gaps.items()})
    offset = frame.numbers(plan.offset) if plan.offset else None
    cases = Cases(values, events, trials, frame.lines, copies, offset, cluster, filled)
    lost, kept = (float(np.nansum(trials[rows])) for rows in (incomplete, ~incomplete))
    return cases.select(~(incomplete | empty)), Losses(int(incomplete.sum()), int(empty.sum()), by_column, lost, kept)


def split(cases: Parts[Cases], share: float, seed: int) -> tuple[Parts[Cases], Parts[Cases]]:
    """Training and test rows, as scikit-learn's train_test_split picks them. Clusters stay whole."""
    clusters = clusters_in(cases)
    sizes = [int(totals.copies) for totals in cases.collect(Totals.of)]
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
    return cases.map(_side, False, each=each), cases.map(_side, True, each=each)


def _side(cases: Cases, test: bool, chosen: NDArray[Any]) -> Cases:
    """`chosen` lists the test clusters, or has a bit for each copy of each row."""
    if cases.cluster is not None:
        return cases.select(np.isin(cases.cluster, chosen) == test)
    if cases.copies is None:
        return cases.select(np.unpackbits(chosen, count=len(cases)) == test)
    ends = cases.copies.cumsum().astype(np.int64)
    running = np.append(0, (np.unpackbits(chosen, count=int(cases.copies.sum())) == test).cumsum())
    copies = np.diff(running[np.append(0, ends)]).astype(float)
    events, trials = (counts / cases.copies * copies for counts in (cases.events, cases.trials))
    return replace(cases, events=events, trials=trials, copies=copies).select(copies > 0)
