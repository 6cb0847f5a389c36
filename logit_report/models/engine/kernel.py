"""Many refits in each pass over the rows.

A refit is written as if it ran alone: a generator, or `Task`, that yields the points at which it needs the
likelihood and is sent the sums there. `together` joins tasks, and `solve` answers all their probes in one pass.

Shapes are for M models of k columns on n rows. The design `x` is stored as (k, n), so the linear predictors are
η = βx, (M, n). With r = ∂ℓ/∂η and w the information of each row, the score is Xᵀr and the information XᵀWX.
Firth's penalty, ½·log det XᵀWX, adds ½·w·(xᵀVx)·p″/p′ to r, where V is the inverse information (Kosmidis and Firth
2009, Biometrika 96:793). So his score takes two passes: one for V, and one that uses it.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ...core.parts import Floats, Parts
from ...design.links import Link
from .blocks import DesignBlock
from .sparse import SparseDesign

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
    """A request for the sums at one point."""

    rows: ModelRows
    beta: Floats
    curvature: bool = False  # whether the information is wanted
    cov_unscaled: Floats | None = None  # the inverse information at beta: the gradient then includes Firth's term


class Sums(NamedTuple):
    """Of one model: a number, (k,) and (k, k). Of a batch, each has a first axis of models."""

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
    """Runs a task to its end, with one pass over the rows for each round of its probes."""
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
    lines: list[int] | None  # in place of `columns`, where each model is an intercept and one column of its own
    folds: list[int] | None
    betas: Floats
    curvature: bool
    covs_unscaled: list[Floats] | None

    def counts(self, block: DesignBlock, models: slice, rows: slice) -> tuple[Floats, Floats]:
        """The events and trials: (n,) if the models share them, and otherwise (M, n)."""
        observations = block.observations
        if not self.folds:
            return observations.events[rows], observations.trials[rows]
        at = self.folds[models], rows
        return observations.resampled_events[at].astype(float), observations.resampled_trials[at].astype(float)


def _answer(probes: list[Probe]) -> list[Sums]:
    """Probes of the same rows share a pass, and those that also ask the same of the same columns share a batch."""
    groups: dict[Parts[DesignBlock], dict[Any, list[int]]] = {}
    for index, probe in enumerate(probes):
        rows, _, curvature, cov_unscaled = probe
        columns = "line" if _is_line(probe) else rows.columns
        kind = (columns, rows.fold is None, rows.fold if rows.refilled else None, curvature, cov_unscaled is None)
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


def _is_line(probe: Probe) -> bool:
    """Whether it asks for the plain likelihood of an intercept and one column, as most crude models do."""
    columns = probe.rows.columns or ()
    return len(columns) == 2 and columns[0] == 0 and probe.rows.fold is None and probe.cov_unscaled is None


def _batch(probes: list[Probe]) -> _Batch:
    rows, _, curvature, _ = probes[0]
    return _Batch(
        rows.link,
        rows.columns,
        [probe.rows.columns[1] for probe in probes if probe.rows.columns and _is_line(probe)] or None,
        [probe.rows.fold for probe in probes if probe.rows.fold is not None] or None,
        np.array([probe.beta for probe in probes]),
        curvature,
        [probe.cov_unscaled for probe in probes if probe.cov_unscaled is not None] or None,
    )


def _evaluate(block: DesignBlock, batches: list[_Batch]) -> tuple[Sums, ...]:
    return tuple(_sums(block, batch) for batch in batches)


def _sums(block: DesignBlock, batch: _Batch) -> Sums:
    if batch.lines:
        return _line_sums(block, batch.lines, batch)
    if block.sparse and batch.columns is None and not (batch.folds and block.fold_fills):
        return _sparse_sums(block, block.sparse, batch)
    return _dense_sums(block, batch)


def _line_sums(block: DesignBlock, lines: list[int], batch: _Batch) -> Sums:
    """A few models at a time, on all the rows. Each is η = a + b·v, with a column v of its own."""
    count, observations = len(lines), block.observations
    loglik, gradient = np.empty(count), np.empty((count, 2))
    information = np.empty((count, 2, 2)) if batch.curvature else None
    for models in block.model_chunks(count):
        v, (a, b) = block.x[lines[models]], batch.betas[models].T[:, :, None]
        eta = b * v
        eta += a
        loglik[models], residual, weight = batch.link.derivatives(
            block.with_offset(eta), observations.events, observations.trials, batch.curvature
        )
        gradient[models, 0], gradient[models, 1] = residual.sum(axis=1), np.vecdot(residual, v)
        if weight is not None and information is not None:
            information[models, 0, 0], information[models, 1, 1] = weight.sum(axis=1), np.vecdot(weight * v, v)
            information[models, 0, 1] = information[models, 1, 0] = np.vecdot(weight, v)
    return Sums(loglik, gradient, information)


def _sparse_sums(block: DesignBlock, design: SparseDesign, batch: _Batch) -> Sums:
    """A few models at a time, on all the rows."""
    (count, size), weighted = batch.betas.shape, batch.curvature or batch.covs_unscaled is not None
    loglik, gradient = np.empty(count), np.empty((count, size))
    information = np.empty((count, size, size)) if batch.curvature else None
    for models in block.model_chunks(count):
        eta = block.with_offset(design.times(batch.betas[models]))
        loglik[models], residual, weight = batch.link.derivatives(
            eta, *batch.counts(block, models, slice(None)), weighted
        )
        if weight is not None and batch.covs_unscaled is not None:
            variances = np.array([design.variances(it) for it in batch.covs_unscaled[models]])
            residual += weight * variances * batch.link.curvature_ratio(eta) / 2
        if weight is not None and information is not None:
            for own, out in zip(weight, information[models], strict=True):
                design.information(own, out)
        gradient[models] = design.totals(residual)
    return Sums(loglik, gradient, information)


def _dense_sums(block: DesignBlock, batch: _Batch) -> Sums:
    """All the models, on a few rows at a time."""
    (count, size), weighted = batch.betas.shape, batch.curvature or batch.covs_unscaled is not None
    design = block.x_in(batch.folds[0] if batch.folds else None)
    quadratics = _ByPairs(size) if weighted and 4 <= size <= min(64, 3 * count) else _ByModel(size)
    loglik, gradient = np.zeros(count), np.zeros((count, size))
    information = quadratics.zeros(count) if batch.curvature else None
    covs_unscaled = None if batch.covs_unscaled is None else quadratics.packed(batch.covs_unscaled)
    for rows in block.chunks(max(count, 2, quadratics.width if weighted else 0)):
        x = design[:, rows] if batch.columns is None else design[batch.columns, rows]
        eta = block.eta(batch.betas, x, rows)
        part, residual, weight = batch.link.derivatives(eta, *batch.counts(block, slice(None), rows), weighted)
        if weight is not None and covs_unscaled is not None:
            residual += weight * quadratics.variances(covs_unscaled, x) * batch.link.curvature_ratio(eta) / 2
        if weight is not None and information is not None:
            quadratics.add_information(information, weight, x)
        loglik += part
        gradient += residual @ x.T
    return Sums(loglik, gradient, None if information is None else quadratics.unpacked(information))


def weighted_square(x: Floats, weight: Floats) -> Floats:
    """XᵀWX, for `x` as (columns, rows)."""
    scaled = x * np.sqrt(weight)
    return scaled @ scaled.T


class _ByModel:
    """The two products that are quadratic in a row, XᵀWX and xᵀVx, for each model in turn."""

    def __init__(self, size: int) -> None:
        self.size, self.width = size, size // 2  # `width` is the room that a row's work takes

    def zeros(self, count: int) -> Floats:
        return np.zeros((count, self.size, self.size))

    def packed(self, matrices: list[Floats]) -> Any:
        return matrices

    def unpacked(self, matrices: Floats) -> Floats:
        return matrices

    def add_information(self, totals: Floats, weights: Floats, x: Floats) -> None:
        for total, weight in zip(totals, weights, strict=True):
            total += weighted_square(x, weight)

    def variances(self, covs_unscaled: Any, x: Floats) -> Floats:
        """(M, n)."""
        return np.array([np.einsum("ij,ij->j", cov_unscaled @ x, x) for cov_unscaled in covs_unscaled])


class _ByPairs(_ByModel):
    """The same for many narrow models, whose symmetric matrices are packed as upper triangles: (M, P).

    With Q, (P, n), the products of the P = k(k + 1)/2 pairs of columns, all the informations are wQᵀ and all the
    variances VQ: one matrix product each.
    """

    def __init__(self, size: int) -> None:
        self.size, (self.left, self.right) = size, np.triu_indices(size)
        self.width = len(self.left) // 4

    def zeros(self, count: int) -> Floats:
        return np.zeros((count, len(self.left)))

    def packed(self, matrices: list[Floats]) -> Any:
        """An entry off the diagonal is doubled, since it stands for its mirror image too."""
        return np.array(matrices)[:, self.left, self.right] * np.where(self.left == self.right, 1.0, 2.0)

    def unpacked(self, matrices: Floats) -> Floats:
        square = np.empty((len(matrices), self.size, self.size))
        square[:, self.left, self.right] = square[:, self.right, self.left] = matrices
        return square

    def add_information(self, totals: Floats, weights: Floats, x: Floats) -> None:
        totals += weights @ self._pairs(x).T

    def variances(self, covs_unscaled: Any, x: Floats) -> Floats:
        return np.asarray(covs_unscaled @ self._pairs(x))

    def _pairs(self, x: Floats) -> Floats:
        pairs, start = np.empty((len(self.left), x.shape[1])), 0
        for index, column in enumerate(x):
            end = start + self.size - index
            np.multiply(x[index:], column, out=pairs[start:end])
            start = end
        return pairs
