"""Dealing individuals, or whole clusters, into folds. The deal depends on the seed and row order, never on parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats, Integers, Parts
from ..models.engine.blocks import DesignBlock, observations_of
from ..results.performance import FoldUnit
from ..sample.observations import Totals, clusters_in

# Of a row's events, or its non-events, so many are dealt at random. Any beyond that are shared out evenly.
_MOST_DEALT = 200


@dataclass(frozen=True)
class FoldPlan:
    folds: int
    repeats: int
    seed: int
    whole: FoldUnit | None

    @property
    def count(self) -> int:
        return self.folds * self.repeats


def deal(blocks: Parts[DesignBlock], how: FoldPlan) -> Parts[DesignBlock]:
    """The blocks, with the individuals that each fold is fitted on."""
    if how.whole == "clusters":
        return blocks.map(_deal_clusters, how, clusters_in(blocks.map(observations_of)))
    counts = np.array(blocks.collect(_counts, how))
    return blocks.map(
        _deal_groups if how.whole else _deal_individuals,
        how,
        counts.sum(axis=0),
        each=list(counts.cumsum(axis=0) - counts),
    )


def _classes(block: DesignBlock) -> tuple[Floats, Floats]:
    """Each row's individuals with the event, and without it. Sampling weights add nobody."""
    observations = block.observations
    events = observations.repeated(observations.row_events)
    return events, observations.repeated(observations.row_trials) - events


def _count_type(block: DesignBlock) -> np.dtype[Any]:
    return np.min_scalar_type(int(block.observations.repeated(block.observations.row_trials).max(initial=1)))


def _dealt(counts: Floats, folds: int) -> tuple[Integers, Integers]:
    """How many of each row's individuals are dealt at random, and how many more each fold gets."""
    whole = counts.astype(np.int64)
    each = np.maximum(whole - _MOST_DEALT, 0) // folds
    return whole - each * folds, each


def _counts(block: DesignBlock, how: FoldPlan) -> list[int]:
    if how.whole:
        return [Totals.of(block.observations).rows]
    return [int(_dealt(counts, how.folds)[0].sum()) for counts in _classes(block)]


def _deal_individuals(block: DesignBlock, how: FoldPlan, totals: Integers, before: Integers) -> DesignBlock:
    """Each outcome's individuals are shuffled and dealt in turn, so that every fold gets its share of both."""
    size, held = len(block.observations), []
    kind = _count_type(block)
    for outcome, counts in enumerate(_classes(block)):
        dealt, each = _dealt(counts, how.folds)
        row = np.repeat(np.arange(size), dealt)
        rank = before[outcome] + np.arange(len(row))
        table: NDArray[Any] = np.zeros((how.repeats, how.folds, size), kind)
        for repeat in range(how.repeats):
            fold = shuffled(rank, int(totals[outcome]), (how.seed, repeat, outcome)) % how.folds
            np.add.at(table[repeat].reshape(-1), fold * size + row, kind.type(1))
        held.append((table + each.astype(kind)).reshape(how.count, size))
    return _without(block, held[0], held[0] + held[1])


def _deal_groups(block: DesignBlock, how: FoldPlan, totals: Integers, before: Integers) -> DesignBlock:
    return _deal_whole(block, how, before[0] + np.arange(len(block.observations)), int(totals[0]))


def _deal_clusters(block: DesignBlock, how: FoldPlan, clusters: Integers) -> DesignBlock:
    assert block.observations.cluster is not None
    return _deal_whole(block, how, np.searchsorted(clusters, block.observations.cluster), len(clusters))


def _deal_whole(block: DesignBlock, how: FoldPlan, rank: Integers, total: int) -> DesignBlock:
    folds = np.arange(how.folds)[:, None]
    held = np.vstack(
        [shuffled(rank, total, (how.seed, repeat, 0)) % how.folds == folds for repeat in range(how.repeats)]
    )
    events, others = (held * counts.astype(_count_type(block)) for counts in _classes(block))
    return _without(block, events, events + others)


def _without(block: DesignBlock, held_events: NDArray[Any], held_trials: NDArray[Any]) -> DesignBlock:
    """The block with each fold's training individuals, given those that it holds out: (folds, rows)."""
    observations, kind = block.observations, held_events.dtype
    all_events, all_others = (counts.astype(kind) for counts in _classes(block))
    events, trials = all_events - held_events, all_events + all_others - held_trials
    if observations.sampling_weights is not None:
        events, trials = events * observations.sampling_weights, trials * observations.sampling_weights
    return replace(block, observations=replace(observations, resampled_events=events, resampled_trials=trials))


def shuffled(rank: Integers, total: int, seed: tuple[int, ...]) -> Integers:
    """Where a seeded permutation of `range(total)` sends these ranks, without ever holding the permutation.

    A Feistel network permutes a power of two, and is applied again to whatever lands beyond `total`.
    """
    bits = max(2, (total - 1).bit_length())
    keys = np.random.SeedSequence(seed).generate_state(4, np.uint64)
    result, pending = rank.astype(np.uint64), np.arange(len(rank))
    while len(pending):
        widths = [bits // 2, bits - bits // 2]
        left, right = result[pending] >> widths[1], result[pending] & (2 ** widths[1] - 1)
        for key in keys:
            mixed = (right + key) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> 32)) * np.uint64(0xD6E8FEB86659FD93)
            left, right = right, left ^ (mixed >> (64 - widths[0]))
            widths.reverse()
        result[pending] = moved = left << widths[1] | right
        pending = pending[moved >= total]
    return result.astype(np.int64)
