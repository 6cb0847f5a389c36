"""Likelihood-ratio statistics and profile-likelihood limits, for any linear contrast.

The profile of a contrast c is ℓₚ(t), the highest likelihood among the β with cᵀβ = t. Its drop, 2·(ℓ(β̂) − ℓₚ(t)), is
the chi-square for that value, and the limits are where the drop is z² (Venzon and Moolgavkar 1988, Appl Stat 37:87).
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from .kernel import Task, together
from .solver import Likelihood, Maximum, maximise, shift

_MOST_ROUNDS = 60
_HIGHER = 1e-4  # by so much, in log-likelihood, a peak is another one
# A chi-square needs fewer digits than a limit, whose error is measured in standard errors.
_TEST_SLACK = 30
_TEST_SHARE = 1e-6  # of a large one, which may be left to the last, unevaluated step
# The refit at Wald's limit only aims the next one, so it may leave this much chi-square to its last, unevaluated step.
# Not so for Firth's likelihood, where such a refit can stop on the way to a higher peak, and the limit come too soon.
_AIMING = 1e-2


class Interval(NamedTuple):
    """A contrast's limits, and the drop at zero. Each is None if its refit failed."""

    low: float | None
    high: float | None
    drop: float | None


@dataclass(frozen=True)
class Profile:
    """A likelihood seen from its maximum."""

    likelihood: Likelihood
    best: Maximum
    tolerance: float
    null: float | None = field(default=None, kw_only=True)  # the maximum with an intercept alone, if that is known

    def drop(self, held: Floats) -> Task[float | None]:
        if self.null is not None and len(held) == len(self.best.beta) - 1 and not held[:, 0].any():
            return max(0.0, 2 * (self.best.value - self.null))
        return (yield from drop_in_fit(self.likelihood, self.best, held, _TEST_SLACK * self.tolerance))

    def interval(self, contrast: Floats, critical: float) -> Task[Interval | None]:
        """A subclass may answer None, which says that Wald's interval is as good."""
        limits = [limit(self.likelihood, self.best, contrast, z, self.tolerance) for z in (-critical, critical)]
        return Interval(*(yield from together([*limits, self.drop(contrast[None])])))


def held_at_zero(likelihood: Likelihood, best: Maximum, held: Floats, tolerance: float) -> Task[Maximum]:
    """The refit with each row of `held` at zero, from where a quadratic likelihood would have it."""
    start = best.beta + shift(best.cov_unscaled, held, -held @ best.beta)
    return maximise(likelihood, start, tolerance, best.cov_unscaled, held)


def drop_in_fit(likelihood: Likelihood, best: Maximum, held: Floats, tolerance: float) -> Task[float | None]:
    """The chi-square lost by holding each row of `held` at zero."""
    values = held @ best.beta
    wald = float(values @ np.linalg.lstsq(held @ best.cov_unscaled @ held.T, values)[0])
    fits = [(yield from held_at_zero(likelihood, best, held, max(tolerance, _TEST_SHARE * wald)))]
    if not fits[0].converged or (likelihood.firth and _may_hide_a_peak(2 * (best.value - fits[0].value), wald)):
        # Far from the maximum its curvature is no guide. Zero satisfies any constraint and is never extreme.
        fits.append((yield from maximise(likelihood, np.zeros_like(best.beta), tolerance, held=held)))
    return min((max(0.0, 2 * (best.value - fit.value)) for fit in fits if fit.converged), default=None)


def limit(likelihood: Likelihood, best: Maximum, contrast: Floats, z: float, tolerance: float) -> Task[float | None]:
    """The value of the contrast at which the signed root of the likelihood ratio is `z`."""
    held, fit = contrast[None], best
    for _ in range(_MOST_ROUNDS):
        found = yield from follow(likelihood, best, fit, contrast, z, tolerance)
        if found is None:
            return None
        value, fit = found
        if not likelihood.firth:
            return value
        wald = float((value - contrast @ best.beta) ** 2 / (contrast @ best.cov_unscaled @ contrast))
        if not _may_hide_a_peak(z * z, wald):
            return value
        # Where the outcomes are separated, the likelihood's ridge runs from zero through the estimate.
        ratio = max(0.0, float(value / (contrast @ best.beta or math.inf)))
        starts = [it + shift(best.cov_unscaled, held, value - held @ it) for it in (ratio * best.beta, 0 * best.beta)]
        others = yield from together(maximise(likelihood, start, tolerance, held=held) for start in starts)
        fit = max(others, key=lambda it: it.value if it.converged else -math.inf)
        if not fit.converged or fit.value < best.value - z * z / 2 + _HIGHER:
            return value
    return None


def _may_hide_a_peak(drop: float, wald: float) -> bool:
    """Only Firth's likelihood can have several peaks, and only where its drop is far from a parabola's."""
    return abs(drop - wald) > 0.25 * max(drop, 1)


def follow(
    likelihood: Likelihood, best: Maximum, fit: Maximum, contrast: Floats, z: float, tolerance: float
) -> Task[tuple[float, Maximum] | None]:
    """From a fit within the interval, follow the profile to the limit. The last fit on the way is returned with it.

    The root of the drop, r(t), is nearly a straight line, so Newton's rule finds `z` at once; a bracket guards against
    exceptions. At a refit the score is λc, where λ = ℓₚ′(t) is the constraint's multiplier, so r′(t) = −λ/r.
    """
    held, centre = contrast[None], float(contrast @ best.beta)
    se = math.copysign(math.sqrt(contrast @ best.cov_unscaled @ contrast), z)
    inside, outside = (float(contrast @ fit.beta) - centre) / se, math.inf  # from the estimate, in standard errors
    distance = abs(z) if fit is best else inside
    along = fit.cov_unscaled @ contrast  # how the coefficients move with the contrast
    for _ in range(_MOST_ROUNDS):
        start = fit.beta + along * (centre + distance * se - contrast @ fit.beta) / (along @ contrast)
        wanted = max(tolerance, _AIMING) if fit is best and not likelihood.firth else tolerance
        found = yield from maximise(likelihood, start, wanted, fit.cov_unscaled, held)
        if not found.converged:
            distance = (inside + distance) / 2
            continue
        fit = found
        root = math.sqrt(max(0.0, 2 * (best.value - fit.value)))
        along = fit.cov_unscaled @ contrast
        fall = -se * float(along @ fit.point.gradient / (along @ contrast))  # −λ, for each standard error
        move = (abs(z) - root) * root / fall if fall > 0 and root > 0 else math.inf
        if wanted > tolerance and fit.step @ fit.point.gradient >= tolerance:
            distance += move if abs(move) < distance / 2 else 0
            continue
        if abs(move) < math.sqrt(tolerance):
            return centre + (distance + move) * se, fit
        inside, outside = (distance, outside) if root < abs(z) else (inside, distance)
        if outside - inside < 1e-8:
            return centre + distance * se, fit
        proposed = distance + move if inside < distance + move < outside else (inside + outside) / 2
        distance = min(proposed, 3 * distance)
    return None
