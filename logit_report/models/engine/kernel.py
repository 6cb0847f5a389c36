"""Many refits in each pass over the rows.

A refit is written as if it ran alone: a generator, or `Task`, that yields the points at which it needs the
likelihood and is sent the sums there. `together` joins tasks, and `solve` answers all their probes in one pass.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ...core.parts import Floats, Parts
from ...design.links import Link
from .blocks import DesignBlock
from .tiles import Tiling

T = TypeVar("T")


@dataclass(frozen=True)
class ModelRows:
    """What a model is fitted on: some design columns (all, if None) of one fold's training rows (all, if None)."""

    blocks: Parts[DesignBlock]
    link: Link
    columns: tuple[int, ...] | None = None
    fold: int | None = None
    refilled: bool = False  # whether the fold has a design of its own


class Probe(NamedTuple):
    rows: ModelRows
    beta: Floats
    curvature: bool = False
    cov_unscaled: Floats | None = None  # the inverse information at beta: the gradient then includes Firth's term


class Sums(NamedTuple):
    loglik: Any
    gradient: Floats
    information: Floats | None


Task: TypeAlias = Generator[list[Probe], list[Sums], T]


def together(tasks: Iterable[Task[T]]) -> Task[list[T]]:
    """The tasks side by side, as one task."""
    running = dict(enumerate(tasks))
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(running)
    while True:
        asked = {}
        for index, reply in replies.items():
            try:
                asked[index] = running[index].send(reply)
            except StopIteration as finished:
                results[index] = finished.value
        if not asked:
            return [results[index] for index in running]
        answers = iter((yield [probe for probes in asked.values() for probe in probes]))
        replies = {index: [next(answers) for _ in probes] for index, probes in asked.items()}


def solve(task: Task[T]) -> T:
    try:
        probes = next(task)
        while True:
            probes = task.send(_answer(probes))
    except StopIteration as finished:
        result: T = finished.value
        return result


class _Batch(NamedTuple):
    """Probes that one matrix product serves. Arrays have a first axis of models."""

    link: Link
    columns: tuple[int, ...] | None
    folds: list[int] | None
    betas: Floats
    curvature: bool
    covs_unscaled: Floats | None


def _answer(probes: list[Probe]) -> list[Sums]:
    groups: dict[Parts[DesignBlock], dict[Any, list[int]]] = {}
    for index, (rows, _, curvature, cov_unscaled) in enumerate(probes):
        kind = (rows.columns, rows.fold is None, rows.fold if rows.refilled else None, curvature, cov_unscaled is None)
        groups.setdefault(rows.blocks, {}).setdefault(kind, []).append(index)
    answers: dict[int, Sums] = {}
    for blocks, kinds in groups.items():
        batches = [_batch([probes[index] for index in indices]) for indices in kinds.values()]
        for indices, (loglik, gradient, information) in zip(
            kinds.values(), blocks.sum(_evaluate, batches), strict=True
        ):
            for at, index in enumerate(indices):
                answers[index] = Sums(float(loglik[at]), gradient[at], None if information is None else information[at])
    return [answers[index] for index in range(len(probes))]


def _batch(probes: list[Probe]) -> _Batch:
    rows, _, curvature, cov_unscaled = probes[0]
    return _Batch(
        rows.link,
        rows.columns,
        [probe.rows.fold for probe in probes if probe.rows.fold is not None] or None,
        np.array([probe.beta for probe in probes]),
        curvature,
        None if cov_unscaled is None else np.array([probe.cov_unscaled for probe in probes]),
    )


def _evaluate(block: DesignBlock, batches: list[_Batch]) -> tuple[Sums, ...]:
    return tuple(
        _by_tile(block, block.tiling, batch)
        if block.tiling and batch.columns is None and not (batch.folds and block.fold_fills)
        else _sums(block, batch)
        for batch in batches
    )


def _by_tile(block: DesignBlock, tiling: Tiling, batch: _Batch) -> Sums:
    betas, (models, size) = tiling.inward(batch.betas), batch.betas.shape
    covs_unscaled = None if batch.covs_unscaled is None else tiling.inward(tiling.inward(batch.covs_unscaled).mT)
    loglik, gradient = np.zeros(models), np.zeros((models, size))
    information = np.zeros((models, size, size)) if batch.curvature else None
    for tile in tiling.tiles:
        square = (slice(None), tile.columns[:, None], tile.columns)
        narrow = batch._replace(
            betas=betas[:, tile.columns], covs_unscaled=None if covs_unscaled is None else covs_unscaled[square]
        )
        part = _sums(block.within(tile), narrow)
        loglik += part.loglik
        gradient[:, tile.columns] += part.gradient
        if information is not None and part.information is not None:
            information[square] += part.information
    whole = None if information is None else tiling.outward(tiling.outward(information).mT)
    return Sums(loglik, tiling.outward(gradient), whole)


def _sums(block: DesignBlock, batch: _Batch) -> Sums:
    observations, (models, size) = block.observations, batch.betas.shape
    design = block.x_in(batch.folds[0] if batch.folds else None)
    weighted = batch.curvature or batch.covs_unscaled is not None
    squares = _Paired(size) if weighted and 4 <= size <= min(64, 3 * models) else _Squares(size)
    loglik, gradient = np.zeros(models), np.zeros((models, size))
    information = squares.packed(np.zeros((models, size, size))) if batch.curvature else None
    covs_unscaled = None if batch.covs_unscaled is None else squares.packed(batch.covs_unscaled)
    for rows in block.chunks(max(models, 2, squares.width if weighted else 0)):
        x = design[:, rows] if batch.columns is None else design[batch.columns, rows]
        events, trials = observations.events[rows], observations.trials[rows]
        if batch.folds:
            events = observations.resampled_events[batch.folds, rows].astype(float)
            trials = observations.resampled_trials[batch.folds, rows].astype(float)
        eta = block.eta(batch.betas, x, rows)
        part, residual, weight = batch.link.derivatives(eta, events, trials, weighted)
        if weight is not None and covs_unscaled is not None:
            residual += weight * squares.spread(covs_unscaled, x) * batch.link.curvature_ratio(eta) / 2
        if weight is not None and information is not None:
            squares.add(information, weight, x)
        loglik += part
        gradient += residual @ x.T
    return Sums(loglik, gradient, None if information is None else squares.unpacked(information))


def weighted_square(x: Floats, weight: Floats) -> Floats:
    """XᵀWX, for `x` as (columns, rows)."""
    scaled = x * np.sqrt(weight)
    return scaled @ scaled.T


class _Squares:
    """The two products that are quadratic in a row: XᵀWX, and xᵀVx. Each model's is computed in turn."""

    def __init__(self, size: int) -> None:
        self.size, self.width = size, size // 2

    def packed(self, matrices: Floats) -> Floats:
        return matrices

    def unpacked(self, matrices: Floats) -> Floats:
        return matrices

    def add(self, totals: Floats, weights: Floats, x: Floats) -> None:
        for total, weight in zip(totals, weights, strict=True):
            total += weighted_square(x, weight)

    def spread(self, covs_unscaled: Floats, x: Floats) -> Floats:
        return np.array([np.einsum("ij,ij->j", cov_unscaled @ x, x) for cov_unscaled in covs_unscaled])


class _Paired(_Squares):
    """For many narrow models: with the products of column pairs, one matrix product serves them all."""

    def __init__(self, size: int) -> None:
        self.size, (self.left, self.right) = size, np.triu_indices(size)
        self.width = len(self.left) // 4

    def packed(self, matrices: Floats) -> Floats:
        return matrices[:, self.left, self.right] * np.where(self.left == self.right, 1.0, 2.0)

    def unpacked(self, matrices: Floats) -> Floats:
        square = np.empty((len(matrices), self.size, self.size))
        square[:, self.left, self.right] = square[:, self.right, self.left] = matrices
        return square

    def add(self, totals: Floats, weights: Floats, x: Floats) -> None:
        totals += weights @ self._pairs(x).T

    def spread(self, covs_unscaled: Floats, x: Floats) -> Floats:
        return covs_unscaled @ self._pairs(x)

    def _pairs(self, x: Floats) -> Floats:
        pairs, at = np.empty((len(self.left), x.shape[1])), 0
        for index, column in enumerate(x):
            np.multiply(x[index:], column, out=pairs[at : (at := at + self.size - index)])
        return pairs
