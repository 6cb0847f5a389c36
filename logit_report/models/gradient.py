"""Plain gradient ascent on the standardised columns, measured against the known maximum."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.fit import AscentTrace
from .binomial import Solution, constants_of, described
from .design_matrix import Design
from .engine.kernel import solve
from .engine.solver import Likelihood, Maximum
from .existence import null_start
from .fit import Description, Fit
from .maximum_likelihood import MaximumLikelihood
from .separation import Separation

_MOST_STEPS = 50_000
_STILL = 1e-10  # a change of the log-likelihood that counts as none
_CLOSE = 0.01  # standard errors


@dataclass(frozen=True)
class GradientAscent(MaximumLikelihood):
    name = "gradient"

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        known, start = super().solve(design, found), null_start(design, design.size)
        # The ascent is shown once. Further models reach the same maxima by Newton's steps.
        if self.inference:
            return known
        rate, constant = design.spec.options.learning_rate, constants_of(design).binomial
        best, ascent = _ascend(known.likelihood, start, known.best, rate, constant)
        return Solution(known.likelihood, best, ascent=ascent)

    def describe(self, fit: Fit) -> Description:
        assert fit.ascent
        estimation = Message("estimation.gradient", rate=fit.ascent.learning_rate)
        return described(fit, Message("estimator.gradient"), estimation)


def _ascend(
    likelihood: Likelihood, start: Floats, best: Maximum, rate: float | None, constant: float
) -> tuple[Maximum, AscentTrace]:
    """Each step adds `rate` times the mean gradient per individual."""
    count, point = likelihood.individuals, solve(likelihood.at(start, curvature=True))
    assert point.cov_unscaled is not None
    # Steps overshoot once the rate passes 2 over the greatest curvature.
    stable = count * min(
        float(np.linalg.eigvalsh(cov_unscaled)[0]) for cov_unscaled in (point.cov_unscaled, best.cov_unscaled)
    )
    suggested = float(f"{stable:.2g}")
    rate = suggested if rate is None else rate
    logliks, rounding = [point.loglik], 1e-14 * count
    for _ in range(_MOST_STEPS):
        point = solve(likelihood.at(point.beta + rate / count * point.gradient, curvature=False))
        change = point.loglik - logliks[-1]
        logliks.append(point.loglik)
        if not change >= -100 * rounding:
            raise FitError("fit.diverged", rate=rate, step=len(logliks) - 1, suggested=min(suggested, rate / 2))
        if change < _STILL + rounding:
            break
    distance = float((abs(point.beta - best.beta) / np.sqrt(np.diag(best.cov_unscaled))).max())
    if distance > _CLOSE:
        told = {"rate": rate, "steps": len(logliks) - 1, "distance": distance, "suggested": suggested}
        raise FitError("fit.slow_rate", **told) if rate < suggested else FitError("fit.slow_ascent", **told)
    point = solve(likelihood.at(point.beta, curvature=True))
    assert point.cov_unscaled is not None
    ascent = AscentTrace(rate, tuple(value + constant for value in logliks), best.point.loglik + constant, distance)
    # The value stays the true maximum's, from which likelihood ratios are measured.
    return replace(best, beta=point.beta, cov_unscaled=point.cov_unscaled, point=point), ascent
