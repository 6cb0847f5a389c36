"""Many refits in each pass over the rows.

A refit is written as if it ran alone: a generator, or `Task`, that yields the points at which it needs the
likelihood and is sent the sums there. `together` joins tasks, and `solve` answers all their probes in one pass.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..model.links import Link
from ..parts import Floats, Parts
from .design import Block

T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    """What a model is fitted on: some design columns (all, if None) of one fold's training rows (all, if None)."""

    blocks: Parts[Block]
    link: Link
    columns: tuple[int, ...] | None = None
    fold: int | None = None
    refilled: bool = False  # whether the fold has a design of its own


class Probe(NamedTuple):
    rows: Rows
    beta: Floats
    curvature: bool = False
    inverse: Floats | None = None  # the inverse information at beta: the gradient then includes Firth's term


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
    inverses: Floats | None


def _answer(probes: list[Probe]) -> list[Sums]:
    groups: dict[Parts[Block], dict[Any, list[int]]] = {}
    for index, (rows, _, curvature, inverse) in enumerate(probes):
        kind = (rows.columns, rows.fold is None, rows.fold if rows.refilled else None, curvature, inverse is None)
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
    rows, _, curvature, inverse = probes[0]
    return _Batch(
        rows.link,
        rows.columns,
        [probe.rows.fold for probe in probes if probe.rows.fold is not None] or None,
        np.array([probe.beta for probe in probes]),
        curvature,
        None if inverse is None else np.array([probe.inverse for probe in probes]),
    )


def _evaluate(block: Block, batches: list[_Batch]) -> tuple[Sums, ...]:
    return tuple(_evaluate_batch(block, batch) for batch in batches)


def _evaluate_batch(block: Block, batch: _Batch) -> Sums:
    cases, (models, size) = block.cases, batch.betas.shape
    design = block.x_in(batch.folds[0] if batch.folds else None)
    weighted = batch.curvature or batch.inverses is not None
    # For many narrow models, the products of column pairs turn all their Hessians into one matrix product.
    upper = np.triu_indices(size) if weighted and size <= min(64, 3 * models) else None
    loglik, gradient = np.zeros(models), np.zeros((models, size))
    information = (
        np.zeros((models, size, size) if upper is None else (models, len(upper[0]))) if batch.curvature else None
    )
    inverses = batch.inverses
    if inverses is not None and upper is not None:
        inverses = inverses[:, upper[0], upper[1]] * np.where(upper[0] == upper[1], 1, 2)
    for rows in block.chunks(max(models, 4, 0 if not weighted else size // 2 if upper is None else len(upper[0]) // 4)):
        x = design[:, rows] if batch.columns is None else design[batch.columns, rows]
        events, trials = cases.events[rows], cases.trials[rows]
        if batch.folds:
            events, trials = (
                events - cases.held_events[batch.folds, rows],
                trials - cases.held_trials[batch.folds, rows],
            )
        eta = block.eta(batch.betas, x, rows)
        part, residual, weight = batch.link.pieces(eta, events, trials, weighted)
        if weight is not None:
            pairs = None if upper is None else _pairs(x)
            if inverses is not None:
                spread = (
                    np.array([np.vecdot(it @ x, x, axis=0) for it in inverses]) if pairs is None else inverses @ pairs
                )
                residual += weight * spread * batch.link.bend(eta) / 2
            if information is not None and pairs is not None:
                information += weight @ pairs.T
            elif information is not None:
                for total, root in zip(information, np.sqrt(weight), strict=True):
                    scaled = x * root
                    total += scaled @ scaled.T
        loglik += part
        gradient += residual @ x.T
    if information is not None and upper is not None:
        square = np.empty((models, size, size))
        square[:, upper[0], upper[1]] = square[:, upper[1], upper[0]] = information
        information = square
    return Sums(loglik, gradient, information)


def _pairs(x: Floats) -> Floats:
    """The product of each pair of columns, in the order of `numpy.triu_indices`."""
    pairs, at = np.empty((len(x) * (len(x) + 1) // 2, x.shape[1])), 0
    for index, column in enumerate(x):
        np.multiply(x[index:], column, out=pairs[at : (at := at + len(x) - index)])
    return pairs
