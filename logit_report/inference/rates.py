"""Observed shares, with Wilson's interval."""

from __future__ import annotations

import math

import numpy as np

from ..core.parts import Floats, Integers
from ..core.tally import Tally
from ..design.terms import Variable
from ..models.distributions import critical_value
from ..results.predictors import Rate


def wilson_limits(share: float, size: float, critical: float) -> tuple[float, float]:
    """The p at which size·(share − p)² = critical²·p·(1 − p) (Wilson 1927, JASA 22:209).

    Where individuals are weighted or not independent, `size` is the number of independent ones that would be as
    precise, and `critical` is from t (Kott and Carr 1997, J Off Stat 13:341).
    """
    square = critical * critical
    centre = (share * size + square / 2) / (size + square)
    half = critical * math.sqrt(max(0.0, size * share * (1 - share)) + square / 4) / (size + square)
    return max(0.0, centre - half) if share else 0.0, min(1.0, centre + half) if share < 1 else 1.0


def rate(at: str | float, events: float, trials: float, level: float) -> Rate:
    return Rate(at, float(events), float(trials), *wilson_limits(events / trials, trials, critical_value(level)))


def level_rates(tally: Tally, variable: Variable, level: float) -> tuple[Rate, ...]:
    rows = zip(tally.values, tally.events, tally.trials, strict=True)
    return tuple(rate(variable.levels[int(code)], events, trials, level) for code, events, trials in rows)


def rate_groups(tally: Tally, most: int = 10) -> Integers:
    """Each value's group. They are of like size, and of 20 or more where the values are many."""
    return tally.groups(most if len(tally.values) <= most else int(np.clip(tally.trials.sum().round() // 20, 3, most)))


def grouped_rates(tally: Tally, level: float, most: int = 10, values: Floats | None = None) -> tuple[Rate, ...]:
    """In `rate_groups`. Each stands at the mean of `values`."""
    group, values = rate_groups(tally, most), tally.values if values is None else values
    starts = np.searchsorted(group, np.arange(group.max(initial=-1) + 1))
    sums = (np.add.reduceat(it, starts).tolist() for it in (values * tally.trials, tally.events, tally.trials))
    return tuple(rate(total / trials, events, trials, level) for total, events, trials in zip(*sums, strict=True))
