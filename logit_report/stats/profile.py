"""Likelihood-ratio statistics and profile-likelihood limits, for any linear contrast."""

from __future__ import annotations

import math

import numpy as np

from ..parts import Floats
from .kernel import Task
from .solver import Likelihood, Maximum, maximise, shift

_MOST_ROUNDS = 60


def drop_in_fit(likelihood: Likelihood, best: Maximum, held: Floats, tolerance: float) -> Task[float | None]:
    """The chi-square lost by holding each row of `held` at zero."""
    start = best.beta + shift(best.inverse, held, -held @ best.beta)
    fit = yield from maximise(likelihood, start, tolerance, best.inverse, held)
    if not fit.converged:
        # Far from the maximum its curvature is no guide. Zero satisfies any constraint and is never extreme.
        fit = yield from maximise(likelihood, np.zeros_like(start), tolerance, held=held)
    return max(0.0, 2 * (best.value - fit.value)) if fit.converged else None


def limit(likelihood: Likelihood, best: Maximum, contrast: Floats, z: float, tolerance: float) -> Task[float | None]:
    """The value of the contrast at which the signed root of the likelihood ratio is `z`.

    That root is nearly a straight line, so Newton's rule finds it at once; a bracket guards against the exceptions.
    """
    held, centre = contrast[None], float(contrast @ best.beta)
    se = math.copysign(math.sqrt(contrast @ best.inverse @ contrast), z)
    fit, distance, inside, outside = best, abs(z), 0.0, math.inf  # distances from the estimate, in standard errors
    for _ in range(_MOST_ROUNDS):
        start = fit.beta + shift(fit.inverse, held, centre + distance * se - held @ fit.beta)
        found = yield from maximise(likelihood, start, tolerance, fit.inverse, held)
        if not found.converged:
            distance = (inside + distance) / 2
            continue
        fit = found
        root = math.sqrt(max(0.0, 2 * (best.value - fit.value)))
        along = fit.inverse @ contrast
        fall = -se * float(along @ fit.point.gradient / (along @ contrast))
        move = (abs(z) - root) * root / fall if fall > 0 and root > 0 else math.inf
        if abs(move) < math.sqrt(tolerance):
            return centre + (distance + move) * se
        inside, outside = (distance, outside) if root < abs(z) else (inside, distance)
        if outside - inside < 1e-8:
            return centre + distance * se
        distance = (
            min(distance + move, 3 * distance)
            if inside < distance + move < outside
            else min((inside + outside) / 2, 3 * distance)
        )
    return None
