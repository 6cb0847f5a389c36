"""The one optimiser: damped Newton steps that reuse an old Hessian, corrected by L-BFGS.

With k coefficients, β and the score g have shape (k,), and V, the inverse of the information XᵀWX, (k, k). Newton's
step is Vg. It would gain gᵀVg in chi-square, which is twice the log-likelihood; every tolerance is in that unit.
`held`, (m, k), has a row for each contrast that must keep the value it starts with.

Nocedal and Wright (2006), Numerical Optimization, give the line search (3.1, 3.5) and L-BFGS (algorithm 7.4).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...design.links import Logit
from .kernel import ModelRows, Probe, Task

_MOST_STEPS = 300
_MOST_HALVINGS = 60
_MOST_STALLS = 4
_MEMORY = 12
_NEGLIGIBLE_GAIN = 1e-4  # a hundredth of a standard error
# The information only approximates the Hessian, so the check of a maximum allows this many times the tolerance.
_CHECK_SLACK = 1000
# A step of Firth's fit may multiply a variance by this much, which moves a rare level's log odds by about 4.
_MOST_VARIANCE_GROWTH = 50
# Past this sum of variance inflation factors, a determinant has fewer than three digits left.
_SINGULAR = 1e13
# From this size, LAPACK's routine for triangles repays the import of scipy.linalg.
_LARGE_MATRIX = 48


class Point(NamedTuple):
    beta: Floats
    value: float  # with any penalty; −∞ where it cannot be computed
    loglik: float
    gradient: Floats  # of `value`
    cov_unscaled: Floats | None  # V, where it was computed
    rounding: float  # how far `value` may be off


@dataclass(frozen=True)
class Likelihood:
    """What is maximised: the log-likelihood, less ½·Σ ridge·β², plus Firth's (1993) ½·log det XᵀWX."""

    rows: ModelRows
    individuals: float
    ridge: Floats | float = 0.0
    firth: bool = False

    @property
    def is_newton(self) -> bool:
        """Whether the information is the exact Hessian."""
        return isinstance(self.rows.link, Logit) and not self.firth

    def at(self, beta: Floats, curvature: bool) -> Task[Point]:
        ((loglik, gradient, information),) = yield [Probe(self.rows, beta, curvature or self.firth)]
        value, cov_unscaled = loglik - float(self.ridge * beta @ beta) / 2, None
        rounding = 1e-14 * self.individuals * (1 + float(np.abs(beta).sum()))
        if information is not None:
            if not np.isfinite(information).all():
                return Point(beta, -math.inf, loglik, gradient, None, rounding)
            if np.any(self.ridge):
                information = information + self.ridge * np.eye(len(beta))
            cov_unscaled, log_determinant = invert(information)
            if self.firth:
                inflation = float(information.diagonal() @ cov_unscaled.diagonal())
                if not (math.isfinite(log_determinant) and 0 < inflation < _SINGULAR):
                    # The penalty tends to −∞ here. Any floor under it would make a plateau that passes for a peak.
                    return Point(beta, -math.inf, loglik, gradient, None, rounding)
                ((_, gradient, _),) = yield [Probe(self.rows, beta, cov_unscaled=cov_unscaled)]
                value += log_determinant / 2
                # A determinant loses as many digits as the matrix is ill-conditioned.
                conditioning = float(information.trace() * cov_unscaled.trace())
                rounding += min(1e-15 * conditioning, _NEGLIGIBLE_GAIN)
        return Point(beta, value, loglik, gradient - self.ridge * beta, cov_unscaled, rounding)


def invert(information: Floats) -> tuple[Floats, float]:
    """The inverse and the log-determinant, from Cholesky's factor L: L⁻ᵀL⁻¹, and 2·Σ log Lⱼⱼ.

    A singular matrix has a log-determinant of −∞, and a vast variance in each direction without information.
    """
    try:
        root = np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(information)
        return (vectors / np.maximum(values, max(1e-15 * values[-1], 1e-100))) @ vectors.T, -math.inf
    log_determinant = 2 * float(np.log(root.diagonal()).sum())
    if len(root) < _LARGE_MATRIX:
        inverse_root = np.linalg.inv(root)
        return inverse_root.T @ inverse_root, log_determinant
    from scipy.linalg.lapack import dpotri

    upper = dpotri(root.T, overwrite_c=True)[0]
    np.fill_diagonal(inverse := upper.T + upper, upper.diagonal())
    return inverse, log_determinant


@dataclass(frozen=True)
class Maximum:
    """`beta` and `value` include a last, unevaluated `step` from `point`. Unless `converged`, nothing may use them."""

    beta: Floats
    value: float
    cov_unscaled: Floats
    point: Point
    step: Floats
    converged: bool


class _Secant(NamedTuple):
    """A past step, and by how much the score fell along it: what L-BFGS knows of the true curvature."""

    step: Floats
    fall: Floats


class _Newton:
    """Newton's steps for one V, among the moves that leave the held contrasts H alone."""

    def __init__(self, cov_unscaled: Floats, held: Floats | None) -> None:
        self.cov_unscaled, self.held = cov_unscaled, held
        self.moves = None if held is None else _unit_moves(cov_unscaled, held)

    def step(self, gradient: Floats) -> Floats:
        step = self.cov_unscaled @ gradient
        if self.held is not None and self.moves is not None:
            # Twice, because the first leaves rounding error in proportion to the gradient along the constraint.
            for _ in range(2):
                step = step - self.held @ step @ self.moves
        return step

    def gain(self, point: Point) -> float:
        return abs(float(self.step(point.gradient) @ point.gradient)) if math.isfinite(point.value) else math.inf


def gain_left(point: Point, cov_unscaled: Floats, held: Floats | None = None) -> float:
    """The score statistic gᵀVg, within any constraints: zero only where the likelihood is level.

    It is the check on every maximum. It reads the point alone, and nothing of the path that led there.
    """
    return _Newton(cov_unscaled, held).gain(point)


def maximise(
    likelihood: Likelihood,
    start: Floats,
    tolerance: float,
    cov_unscaled: Floats | None = None,
    held: Floats | None = None,
) -> Task[Maximum]:
    """Climb until a step would gain less than `tolerance`, keeping `held @ beta` as it starts.

    Given a `cov_unscaled` from nearby, Hessians are computed only when progress is slow.
    """
    always_refresh, patience = cov_unscaled is None, max(2, len(start) // 4)
    point = yield from likelihood.at(start, always_refresh)
    nearby = point.cov_unscaled if point.cov_unscaled is not None else cov_unscaled
    newton = _Newton(np.eye(len(start)) if nearby is None else nearby, held)
    history: list[_Secant] = []
    last_gain, steps_since_hessian, stalls, step = math.inf, 0, 0, np.zeros_like(start)
    for _ in range(_MOST_STEPS):
        step = _direction(point.gradient, history, newton)
        if abs(gain := float(step @ point.gradient)) < tolerance and math.isfinite(point.value):
            if not history or newton.gain(point) < min(_CHECK_SLACK * tolerance, tolerance + _NEGLIGIBLE_GAIN):
                return Maximum(point.beta + step, point.value + gain / 2, newton.cov_unscaled, point, step, True)
            gain = 0
        if gain <= 0 and history:
            # Curvature remembered from far away can shrink a step to nothing, well short of the top.
            history, step = [], newton.step(point.gradient)
            gain = float(step @ point.gradient)
        if not 0 < gain < math.inf or not math.isfinite(point.value) or stalls == _MOST_STALLS:
            break
        steps_since_hessian += 1
        slow = steps_since_hessian > patience and gain > last_gain / 10
        trial = yield from _line_search(likelihood, point, step, always_refresh or stalls > 0 or slow)
        if trial is None:
            break
        secant = _Secant(trial.beta - point.beta, point.gradient - trial.gradient)
        if secant.step @ secant.fall > 0:
            history = [*history[1 - _MEMORY :], secant]
        stalls = stalls + 1 if trial.value - point.value < point.rounding and gain > last_gain / 2 else 0
        if trial.cov_unscaled is not None:
            newton, steps_since_hessian = _Newton(trial.cov_unscaled, held), 0
            # Secants add nothing to an exact Hessian, and mislead after a long step or a stall.
            history = [] if likelihood.is_newton or gain > 10 or stalls else history
        point, last_gain = trial, gain
    # Where rounding error hides what little is left to gain, this is as near the top as can be told.
    at_top = newton.gain(point) < min(100 * point.rounding, _NEGLIGIBLE_GAIN)
    return Maximum(point.beta, point.value, newton.cov_unscaled, point, step, converged=at_top)


def _line_search(likelihood: Likelihood, point: Point, step: Floats, curvature: bool) -> Task[Point | None]:
    """The first point along the step, from its far end back, that gains a fair share of what the slope promises."""
    slope = float(step @ point.gradient)
    length = min(1.0, 20 * (1 + np.abs(point.beta).max()) / np.abs(step).max())
    for _ in range(_MOST_HALVINGS):
        trial = yield from likelihood.at(point.beta + length * step, curvature)
        promised, gained = slope * length, trial.value - point.value
        if gained < 0.01 * promised - point.rounding or not math.isfinite(gained):
            # The top of the parabola through both points, within bounds.
            top = promised / (2 * (promised - gained))
            length *= min(0.5, top) if top > 0.1 else 0.1
        elif likelihood.firth and (growth := _variance_growth(point, trial)) > _MOST_VARIANCE_GROWTH:
            # The many rows gain more than a rare level loses by overshooting into a tail, from which the way back is
            # slow. In a tail a variance grows exponentially with the step.
            length *= 0.75 * math.log(_MOST_VARIANCE_GROWTH) / math.log(growth)
        else:
            return trial
    return None


def _variance_growth(before: Point, after: Point) -> float:
    assert before.cov_unscaled is not None and after.cov_unscaled is not None
    return float((after.cov_unscaled.diagonal() / before.cov_unscaled.diagonal()).max())


def _direction(gradient: Floats, history: list[_Secant], newton: _Newton) -> Floats:
    """The two loops of L-BFGS, around Newton's step."""
    weights = []
    for moved, fall in reversed(history):
        weights.append(moved @ gradient / (moved @ fall))
        gradient = gradient - weights[-1] * fall
    step = newton.step(gradient)
    for (moved, fall), weight in zip(history, reversed(weights), strict=True):
        step = step + (weight - fall @ step / (moved @ fall)) * moved
    return step


def shift(cov_unscaled: Floats, held: Floats, change: Floats) -> Floats:
    """The move that changes Hβ by `change`, (m,), at the least cost in a quadratic likelihood."""
    return change @ _unit_moves(cov_unscaled, held)


def _unit_moves(cov_unscaled: Floats, held: Floats) -> Floats:
    """(HVHᵀ)⁻¹HV, (m, k): each row is the cheapest move that raises one held contrast by 1 and keeps the others."""
    along = held @ cov_unscaled
    spread = along @ held.T
    if len(held) == 1 or not np.isfinite(spread).all():
        return along / spread[:, :1]
    return np.linalg.pinv(spread, rcond=1e-15, hermitian=True) @ along
