"""Quantiles and tail probabilities. Where `df` is None, t is the normal distribution."""

from __future__ import annotations

from scipy import special


def critical_value(level: float, df: float | None = None) -> float:
    tail = (1 - level) / 2
    return -float(special.ndtri(tail) if df is None else special.stdtrit(df, tail))


def two_sided(statistic: float, df: float | None = None) -> float:
    # The lower tail keeps the digits that 1 − cdf would round away.
    return 2 * float(special.ndtr(-abs(statistic)) if df is None else special.stdtr(df, -abs(statistic)))


def chi_square_p(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, max(statistic, 0)))


def f_p(statistic: float, df: float, denominator_df: float) -> float:
    return float(special.fdtrc(df, denominator_df, max(statistic, 0)))
