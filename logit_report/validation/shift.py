"""How a predictor's distribution has moved from the development data to other rows."""

from __future__ import annotations

import math

import numpy as np

from ..core.tally import Keyed, Tally
from ..design.terms import Variable
from ..results.development import Distribution


def distribution(tally: Tally, variable: Variable, individuals_per_weight: float = 1) -> Distribution:
    total = float(tally.trials.sum())
    if not total:
        return Distribution()
    if variable.levels:
        shares = np.bincount(tally.values.astype(int), tally.trials, len(variable.levels)) / total
        return Distribution(shares=tuple(shares.tolist()))
    mean, count = float(tally.values @ tally.trials) / total, total * individuals_per_weight
    variance = float((tally.values - mean) ** 2 @ tally.trials) / total
    individuals = np.array([tally.events, (tally.trials * individuals_per_weight).round(9)])
    median = Tally(Keyed(tally.values, individuals), binned=False).quantile(0.5)
    return Distribution(mean, math.sqrt(variance * count / (count - 1)) if count > 1 else None, float(f"{median:.11g}"))


def standardised_differences(before: Distribution, after: Distribution) -> tuple[float | None, ...]:
    """The difference over the root of the mean variance (Austin 2009): of the mean, or of each level's share."""
    if after.shares:
        if len(before.shares) != len(after.shares):
            return (None,) * len(after.shares)
        pairs = zip(before.shares, after.shares, strict=True)
        return tuple(_standardised(new - old, old * (1 - old) + new * (1 - new)) for old, new in pairs)
    if before.mean is None or before.sd is None or after.mean is None or after.sd is None:
        return (None,)
    return (_standardised(after.mean - before.mean, before.sd * before.sd + after.sd * after.sd),)


def _standardised(difference: float, summed_variances: float) -> float | None:
    return difference / math.sqrt(summed_variances / 2) if summed_variances > 0 else None
