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
from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Integers, Mask, Parts
from ..core.places import Places
from ..design.terms import is_missing
from ..sample.observations import Observations, Totals, clusters_in
from .identifiers import distinct_hashes, row_hashes
from .outcome import Outcome, whole_counts
from .roles import Roles
from .table import CleanTable, ColumnSummary, Frame

# Weighted rows are split as scikit-learn would split their copies up to the first; numpy can draw up to the second.
_SHUFFLED, _DRAWN = 20_000_000, 1_000_000_000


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
    return rows.select(~(incomplete | empty)), Losses(int(incomplete.sum()), int(empty.sum()), by_column, lost, kept)


def split(
    observations: Parts[Observations], share: float, seed: int
) -> tuple[Parts[Observations], Parts[Observations]]:
    """Training and test rows, as scikit-learn's train_test_split picks them. Clusters stay whole."""
    clusters = clusters_in(observations)
    sizes = [int(totals.expanded_rows) for totals in observations.collect(Totals.of)]
    count = len(clusters) or sum(sizes)
    weights = observations.collect(_freq_weights) if not len(clusters) and _SHUFFLED < count < _DRAWN else []
    if weights and weights[0] is not None:
        # Too many copies to shuffle, so each row's count of test copies is drawn, from the same distribution.
        drawn = np.random.default_rng(seed).multivariate_hypergeometric(
            np.concatenate(weights), math.ceil(share * count)
        )
        held_out = np.split(drawn, np.cumsum([len(part) for part in weights])[:-1])
        return observations.map(_copies, False, each=held_out), observations.map(_copies, True, each=held_out)
    if count > limits.SPLIT_INDIVIDUALS:
        raise OptionError("limit.split", limit=limits.SPLIT_INDIVIDUALS)
    # Shuffled in place, 32-bit positions fall as `permutation`'s 64-bit ones do. With a flag, that is 5 bytes each.
    limits.check_memory(5 * count)
    order, tested = np.arange(count, dtype=np.uint32), np.zeros(count, bool)
    np.random.RandomState(seed).shuffle(order)
    for positions in np.array_split(order[: math.ceil(share * count)], 100):  # indexing widens them to 64 bits
        tested[positions] = True
    del order, positions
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
    # The bits set before each row's end: those of the whole bytes, and the leading ones of the next.
    whole, leading = np.divmod(np.append(0, observations.freq_weights.cumsum()).astype(np.int64), 8)
    in_bytes = np.append(0, np.bitwise_count(chosen).cumsum())[whole]
    held_out = np.diff(in_bytes + np.bitwise_count(np.append(chosen, 0)[whole] >> (8 - leading))).astype(float)
    return _copies(observations, test, held_out)


def _freq_weights(observations: Observations) -> Any:
    return None if observations.freq_weights is None else observations.freq_weights.astype(np.int64)


def _copies(observations: Observations, test: bool, held_out: NDArray[Any]) -> Observations:
    assert observations.freq_weights is not None
    freq_weights = held_out.astype(float) if test else observations.freq_weights - held_out
    return replace(observations, freq_weights=freq_weights).select(freq_weights > 0)
