"""Rubin's rules. Of m imputations, W is the mean variance, B the variance of the estimates, and T = W + (1 + 1/m)·B."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...results.fit import Estimate
from ..fit import WaldTest, wald_estimate


class VarianceParts(NamedTuple):
    """Of one quantity."""

    within: float
    between: float
    imputations: int
    complete_df: float  # what the degrees of freedom would be with nothing missing

    @property
    def total(self) -> float:
        return self.within + (1 + 1 / self.imputations) * self.between

    @property
    def share_from_gaps(self) -> float:
        return 1 - self.within / self.total if self.total > 0 else 0.0

    @property
    def df(self) -> float:
        """Barnard and Rubin (1999, Biometrika 86:948)."""
        share = self.share_from_gaps
        observed = _shrunk(self.complete_df) * (1 - share)
        return observed / (1 + observed * share**2 / (self.imputations - 1))

    @property
    def missing_information(self) -> float:
        """Its fraction, as mice has it."""
        return self.share_from_gaps + (1 - self.share_from_gaps) * 2 / (self.df + 3)


def pooled(estimates: Sequence[Estimate], complete_df: float, level: float) -> Estimate:
    """It has no interval unless each imputation's estimate has one."""
    values = np.array([it.value for it in estimates])
    squares, mean = [it.se**2 for it in estimates if it.se], float(values.mean())
    if len(squares) < len(estimates):
        return Estimate(mean)
    variances = VarianceParts(float(np.mean(squares)), float(values.var(ddof=1)), len(values), complete_df)
    return wald_estimate(mean, variances.total, level, variances.df)


def joint_test(values: Floats, within: Floats, between: Floats, imputations: int, complete_df: float) -> WaldTest:
    """D1, that k values are all zero (Li, Raghunathan and Rubin 1991, JASA 86:1065). `chi_square` is k·D1."""
    size = len(values)
    # B is too noisy to invert, so it enters only by its mean ratio to W.
    mean = VarianceParts(1, float(np.trace(np.linalg.solve(within, between))) / size, imputations, complete_df)
    chi_square = float(values @ np.linalg.solve(within, values)) / mean.total
    df = _reiter_df(mean.total - 1, size * (imputations - 1), complete_df) if size > 1 else None
    return WaldTest(chi_square, df or mean.df)


def _reiter_df(increase: float, t: int, complete_df: float) -> float | None:
    """Reiter (2007, Biometrika 94:502), equations 1 and 2. None where there are too few df for his expansion."""
    if t <= 4:
        return None
    a = increase * t / (t - 2)
    c1, c2 = (_shrunk(complete_df) - times * (1 + a) for times in (2, 4))
    if c2 <= 0:
        return None
    terms = c1 / ((1 + a) ** 2 * c2) + 8 * c1 / ((1 + a) * c2**2) + 4 / ((1 + a) * c2)
    terms += 4 / (c1 * c2) + 16 * c1 / c2**3 + 8 / c2**2
    return 4 + 1 / (1 / c2 + a**2 * terms / (t - 4))


def _shrunk(df: float) -> float:
    return df * (df + 1) / (df + 3)
