"""Likelihood-ratio statistics and profile-likelihood limits, for any linear contrast."""

from __future__ import annotations

import math

import numpy as np

from ...core.parts import Floats
from .kernel import Task, together
from .solver import Likelihood, Maximum, maximise, shift

_MOST_ROUNDS = 60
_HIGHER = 1e-4  # by so much, in log-likelihood, a peak is another one


def drop_in_fit(likelihood: Likelihood, best: Maximum, held: Floats, tolerance: float) -> Task[float | None]:
    """The chi-square lost by holding each row of `held` at zero."""
    start = best.beta + shift(best.cov_unscaled, held, -held @ best.beta)
    fits = [(yield from maximise(likelihood, start, tolerance, best.cov_unscaled, held))]
    foreseen = (
        float((start - best.beta) @ np.linalg.solve(best.cov_unscaled, start - best.beta)) if likelihood.firth else 0
    )
    if not fits[0].converged or _may_hide_a_peak(likelihood, 2 * (best.value - fits[0].value), foreseen):
        # Far from the maximum its curvature is no guide. Zero satisfies any constraint and is never extreme.
        fits.append((yield from maximise(likelihood, np.zeros_like(start), tolerance, held=held)))
    return min((max(0.0, 2 * (best.value - fit.value)) for fit in fits if fit.converged), default=None)


def limit(likelihood: Likelihood, best: Maximum, contrast: Floats, z: float, tolerance: float) -> Task[float | None]:
    """The value of the contrast at which the signed root of the likelihood ratio is `z`."""
    held, fit = contrast[None], best
    for _ in range(_MOST_ROUNDS):
        found = yield from _follow(likelihood, best, fit, contrast, z, tolerance)
        if found is None:
            return None
        value, fit = found
        foreseen = float((value - contrast @ best.beta) ** 2 / (contrast @ best.cov_unscaled @ contrast))
        if not _may_hide_a_peak(likelihood, z * z, foreseen):
            return value
        # Where the outcomes are separated, the likelihood's ridge runs from zero through the estimate.
        ratio = max(0.0, float(value / (contrast @ best.beta or math.inf)))
        starts = [it + shift(best.cov_unscaled, held, value - held @ it) for it in (ratio * best.beta, 0 * best.beta)]
        others = yield from together(maximise(likelihood, start, tolerance, held=held) for start in starts)
        fit = max(others, key=lambda it: it.value if it.converged else -math.inf)
        if not fit.converged or fit.value < best.value - z * z / 2 + _HIGHER:
            return value
    return None


def _may_hide_a_peak(likelihood: Likelihood, drop: float, foreseen: float) -> bool:
    """Only Firth's likelihood can have several peaks, and only where its drop is far from what a parabola foresaw."""
    return likelihood.firth and abs(drop - foreseen) > 0.25 * max(drop, 1)


def _follow(
    likelihood: Likelihood, best: Maximum, fit: Maximum, contrast: Floats, z: float, tolerance: float
) -> Task[tuple[float, Maximum] | None]:
    """From a fit within the interval, follow the profile to the limit. The last fit on the way is returned with it.

    The signed root is nearly a straight line, so Newton's rule finds `z` at once; a bracket guards against exceptions.
    """
    held, centre = contrast[None], float(contrast @ best.beta)
    se = math.copysign(math.sqrt(contrast @ best.cov_unscaled @ contrast), z)
    inside, outside = (float(contrast @ fit.beta) - centre) / se, math.inf  # from the estimate, in standard errors
    distance = abs(z) if fit is best else inside
    for _ in range(_MOST_ROUNDS):
        start = fit.beta + shift(fit.cov_unscaled, held, centre + distance * se - held @ fit.beta)
        found = yield from maximise(likelihood, start, tolerance, fit.cov_unscaled, held)
        if not found.converged:
            distance = (inside + distance) / 2
            continue
        fit = found
        root = math.sqrt(max(0.0, 2 * (best.value - fit.value)))
        along = fit.cov_unscaled @ contrast
        fall = -se * float(along @ fit.point.gradient / (along @ contrast))
        move = (abs(z) - root) * root / fall if fall > 0 and root > 0 else math.inf
        if abs(move) < math.sqrt(tolerance):
            return centre + (distance + move) * se, fit
        inside, outside = (distance, outside) if root < abs(z) else (inside, distance)
        if outside - inside < 1e-8:
            return centre + distance * se, fit
        proposed = distance + move if inside < distance + move < outside else (inside + outside) / 2
        distance = min(proposed, 3 * distance)
    return None
