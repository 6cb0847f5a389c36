"""The studentised range of k means, on which Tukey's adjustment rests. Where `df` is None, their variance is known.

Both integrands are smooth and vanish at either end, so the trapezoid rule gives ten digits from a few thousand points.
It is the upper tail that is integrated, so a small p keeps its digits.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from scipy import special

from ...core.parts import Floats
from ...models.distributions import critical_value, two_sided

_STEP = 0.1
_NODES = np.arange(-90, 91) * _STEP
_BEYOND_REACH = 60.0  # a range with a chance below the least float


def tukey_p(statistic: float, means: int, df: float | None = None) -> float:
    """The adjusted p of a difference between two of the means, given as so many of its standard errors."""
    if means == 2:
        return two_sided(statistic, df)
    q = abs(statistic) * math.sqrt(2)
    if df is None or df > 1e7:
        return min(1.0, float(_range_tail(np.array([q]), means)[0]))
    # Over u = log s, where s² is χ²/df. The integrand peaks between `peak` and 0, and its left tail falls as exp(df·u).
    spread, peak = 1 / math.sqrt(2 * df), -math.log1p(q * q / (2 * df)) / 2
    step = min(spread / 2, 0.06)
    u = np.arange(max(peak, -200 * spread) - 30 / df - 8 * spread, 8 * spread, step)
    density = np.exp(df * (u - np.expm1(2 * u) / 2))
    return min(1.0, float(density @ _range_tail(q * np.exp(u), means) / density.sum()))


@lru_cache(maxsize=256)
def tukey_critical(level: float, means: int, df: float | None = None) -> float:
    """How many standard errors either side make the intervals of all the pairs hold together."""
    unadjusted = critical_value(level, df)
    if means == 2:
        return unadjusted
    from scipy.optimize import brentq

    bonferroni = critical_value(1 - (1 - level) / math.comb(means, 2), df)
    return float(brentq(lambda at: tukey_p(at, means, df) - (1 - level), unadjusted, bonferroni, xtol=1e-10))


def _range_tail(widths: Floats, means: int) -> Floats:
    """The chance that k standard normals span more than w: k ∫ φ(z) [Φ(z)^(k−1) − (Φ(z) − Φ(z − w))^(k−1)] dz."""
    w = np.minimum(widths, _BEYOND_REACH)[:, None]
    z = w / 2 + _NODES  # (widths, nodes): the largest of the k
    below = special.ndtr(z)
    some_further = -np.expm1(special.xlog1py(means - 1, -np.minimum(special.ndtr(z - w) / below, 1)))
    integrand = np.exp(-z * z / 2) * below ** (means - 1) * some_further
    tail: Floats = means * _STEP / math.sqrt(2 * math.pi) * integrand.sum(axis=1)
    return tail
