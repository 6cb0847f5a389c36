"""A fitted model, with the covariance and the kind of interval that go with it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from ..core.parts import Floats
from ..results.fit import CovarianceKind, Estimate
from .engine.solver import Likelihood, Maximum

# Residuals that are zero by construction leave a variance of rounding error: less than this share of the model's.
NO_VARIANCE = 1e-9


class InferenceSpec(NamedTuple):
    """How uncertainty is measured."""

    kind: CovarianceKind
    level: float
    profiled: bool  # intervals and their p come from the profile likelihood
    likelihood_tests: bool  # so do the tests of whole terms


@dataclass(frozen=True)
class Fitted:
    likelihood: Likelihood
    best: Maximum
    covariance: Floats | None
    errors: InferenceSpec
    dispersion: float = 1.0
    t_df: float | None = None

    @property
    def critical(self) -> float:
        return critical_value(self.errors.level, self.t_df)

    def wald(self, value: float, gradient: Floats) -> Estimate:
        """A function of the coefficients, by the delta method."""
        if self.covariance is None:
            return Estimate(value)
        variance = float(gradient @ self.covariance @ gradient)
        least = 0 if self.errors.kind == "model" else NO_VARIANCE * float(gradient @ self.best.cov_unscaled @ gradient)
        if not variance > max(least, 0):
            return Estimate(value)
        se = math.sqrt(variance)
        return Estimate(
            value, se, value - self.critical * se, value + self.critical * se, two_sided(value / se, self.t_df)
        )

    def contrast(self, contrast: Floats) -> Estimate:
        return self.wald(float(contrast @ self.best.beta), contrast)


def variance_ratios(covariance: Floats, model: Floats) -> tuple[Floats, Floats]:
    """The ratios of one covariance to the model's, least first, and as columns the moves of the coefficients."""
    variances, axes = np.linalg.eigh(model)
    spread = np.sqrt(np.maximum(variances, 1e-15 * variances[-1]))
    ratios, turn = np.linalg.eigh((axes / spread).T @ covariance @ (axes / spread))
    return ratios, axes * spread @ turn


def critical_value(level: float, df: float | None = None) -> float:
    tail = (1 - level) / 2
    return -float(special.ndtri(tail) if df is None else special.stdtrit(df, tail))


def two_sided(statistic: float, df: float | None = None) -> float:
    # The lower tail keeps the digits that 1 − cdf would round away.
    return 2 * float(special.ndtr(-abs(statistic)) if df is None else special.stdtr(df, -abs(statistic)))


def chi_square_p(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, max(statistic, 0)))


def scaled(estimate: Estimate, factor: float) -> Estimate:
    low, high = (None if bound is None else bound * factor for bound in (estimate.low, estimate.high))
    low, high = (low, high) if factor > 0 else (high, low)
    se = None if estimate.se is None else estimate.se * abs(factor)
    return Estimate(estimate.value * factor, se, low, high, estimate.p)
