"""The one optimiser: damped Newton steps that reuse an old Hessian, corrected by L-BFGS, until it stalls."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from .kernel import ModelRows, Probe, Task

_MOST_STEPS = 300
_MOST_HALVINGS = 60
_MOST_STALLS = 4
_MEMORY = 12
_NEGLIGIBLE_GAIN = 1e-4  # in chi-square: a hundredth of a standard error


class Point(NamedTuple):
    beta: Floats
    value: float  # with any penalty
    loglik: float
    gradient: Floats
    cov_unscaled: Floats | None  # of the information, where it was computed
    rounding: float  # how far `value` may be off


@dataclass(frozen=True)
class Likelihood:
    """What is maximised: the log-likelihood, less ½·Σ ridge·β², plus Firth's ½·log det of the information."""

    rows: ModelRows
    individuals: float
    ridge: Floats | float = 0.0
    firth: bool = False

    @property
    def is_newton(self) -> bool:
        """Whether the information is the exact Hessian."""
        return self.rows.link.name == "logit" and not self.firth

    def at(self, beta: Floats, curvature: bool) -> Task[Point]:
        ((loglik, gradient, information),) = yield [Probe(self.rows, beta, curvature or self.firth)]
        value, cov_unscaled = loglik - float(self.ridge * beta @ beta) / 2, None
        rounding = 1e-14 * self.individuals * (1 + float(np.abs(beta).sum()))
        if information is not None and np.isfinite(information).all():
            cov_unscaled, log_determinant = invert(information + self.ridge * np.eye(len(beta)))
            if self.firth:
                ((_, gradient, _),) = yield [Probe(self.rows, beta, cov_unscaled=cov_unscaled)]
                value += log_determinant / 2
                # A determinant loses as many digits as the matrix is ill-conditioned.
                rounding += min(1e-15 * float(np.trace(information) * np.trace(cov_unscaled)), _NEGLIGIBLE_GAIN)
        elif information is not None:
            value = -math.inf
        return Point(beta, value, loglik, gradient - self.ridge * beta, cov_unscaled, rounding)


def invert(information: Floats) -> tuple[Floats, float]:
    """The inverse and the log-determinant. A direction without information gets a vast variance."""
    try:
        root = np.linalg.cholesky(information)
        half = np.linalg.inv(root)
        return half.T @ half, 2 * float(np.log(np.diag(root)).sum())
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(information)
        values = np.maximum(values, max(1e-15 * values[-1], 1e-100))
        return (vectors / values) @ vectors.T, float(np.log(values).sum())


@dataclass(frozen=True)
class Maximum:
    """`beta` and `value` include a last, unevaluated `step` from `point`."""

    beta: Floats
    value: float
    cov_unscaled: Floats
    point: Point
    step: Floats
    converged: bool


def maximise(
    likelihood: Likelihood,
    start: Floats,
    tolerance: float,
    cov_unscaled: Floats | None = None,
    held: Floats | None = None,
) -> Task[Maximum]:
    """Climb until a step would gain less than `tolerance` in chi-square, keeping `held @ beta` as it starts.

    Given an `cov_unscaled` information from nearby, Hessians are computed only when progress stalls.
    """
    always, patience = cov_unscaled is None, max(2, len(start) // 4)
    point = yield from likelihood.at(start, always)
    cov_unscaled = np.eye(len(start)) if cov_unscaled is None else cov_unscaled
    history: list[tuple[Floats, Floats]] = []
    last_gain, gain, age, stalls, step = math.inf, math.inf, 0, 0, np.zeros_like(start)
    for _ in range(_MOST_STEPS):
        if point.cov_unscaled is not None:
            cov_unscaled, age = point.cov_unscaled, 0
            history = [] if likelihood.is_newton or last_gain > 10 or stalls else history
        step = _direction(point.gradient, history, cov_unscaled, held)
        if history and step @ point.gradient < tolerance:
            # Curvature remembered from far away can shrink a step to nothing, well short of the top.
            plain = _direction(point.gradient, [], cov_unscaled, held)
            if plain @ point.gradient > 1000 * tolerance:
                history, step = [], plain
        gain = float(step @ point.gradient)
        if abs(gain) < tolerance and math.isfinite(point.value):
            return Maximum(point.beta + step, point.value + gain / 2, cov_unscaled, point, step, converged=True)
        if not 0 < gain < math.inf or not math.isfinite(point.value) or stalls == _MOST_STALLS:
            break
        age += 1
        refresh = always or stalls > 0 or (age > patience and gain > last_gain / 10)
        trial = yield from _line_search(likelihood, point, step, refresh)
        if trial is None:
            break
        moved, turned = trial.beta - point.beta, point.gradient - trial.gradient
        if moved @ turned > 0:
            history = [*history[1 - _MEMORY :], (moved, turned)]
        stalls = stalls + 1 if trial.value - point.value < point.rounding and gain > last_gain / 2 else 0
        point, last_gain = trial, gain
    # Where rounding error hides what little is left to gain, this is as near the top as can be told.
    at_top = math.isfinite(point.value) and abs(gain) < min(100 * point.rounding, _NEGLIGIBLE_GAIN)
    return Maximum(point.beta, point.value, cov_unscaled, point, step, converged=at_top)


def _line_search(likelihood: Likelihood, point: Point, step: Floats, curvature: bool) -> Task[Point | None]:
    """The first point along the step, from its far end back, that gains a fair share of what the slope promises."""
    slope = float(step @ point.gradient)
    length = min(1.0, 20 * (1 + np.abs(point.beta).max()) / np.abs(step).max())
    for _ in range(_MOST_HALVINGS):
        trial = yield from likelihood.at(point.beta + length * step, curvature)
        promised, gained = slope * length, trial.value - point.value
        if gained >= 0.01 * promised - point.rounding:
            return trial
        # The top of the parabola through both points, within bounds.
        top = promised / (2 * (promised - gained))
        length *= min(0.5, top) if top > 0.1 else 0.1
    return None


def _direction(
    gradient: Floats, history: list[tuple[Floats, Floats]], cov_unscaled: Floats, held: Floats | None
) -> Floats:
    """The two loops of L-BFGS, around a Newton step that leaves the held contrasts alone."""
    weights = []
    for moved, turned in reversed(history):
        weights.append(moved @ gradient / (moved @ turned))
        gradient = gradient - weights[-1] * turned
    step = cov_unscaled @ gradient
    if held is not None:
        # Twice, because the first leaves rounding error in proportion to the gradient along the constraint.
        for _ in range(2):
            step = step + shift(cov_unscaled, held, -held @ step)
    for (moved, turned), weight in zip(history, reversed(weights), strict=True):
        step = step + (weight - turned @ step / (moved @ turned)) * moved
    return step


def shift(cov_unscaled: Floats, held: Floats, change: Floats) -> Floats:
    """The move that changes `held @ beta` by this much at the least cost in a quadratic likelihood."""
    along = held @ cov_unscaled
    spread = along @ held.T
    return (change / spread[0] if len(held) == 1 else np.linalg.lstsq(spread, change, rcond=1e-15)[0]) @ along
