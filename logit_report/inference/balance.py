"""Absolute standardised differences between groups, as R's tableone defines them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from ..core.parts import Floats
from ..results.baseline import Amounts

T = TypeVar("T")


def between_amounts(groups: Sequence[Amounts]) -> float | None:
    return _mean_over_pairs(_of_means, groups)


def between_shares(groups: Sequence[Sequence[float]]) -> float | None:
    """Each group is the shares of a category's levels."""
    return _mean_over_pairs(_of_shares, [np.array(shares) for shares in groups])


def _mean_over_pairs(difference: Callable[[T, T], float], groups: Sequence[T]) -> float | None:
    """None where two groups differ and nothing varies within them, so that there is no scale."""
    differences = [difference(*pair) for pair in combinations(groups, 2)]
    return float(np.mean(differences)) if differences and np.isfinite(differences).all() else None


def _of_means(first: Amounts, second: Amounts) -> float:
    if first.sd is None or second.sd is None:
        return math.nan
    gap, spread = abs(first.mean - second.mean), math.sqrt((first.sd**2 + second.sd**2) / 2)
    return gap / spread if spread else 0.0 if math.isclose(first.mean, second.mean) else math.inf


def _of_shares(first: Floats, second: Floats) -> float:
    """Yang and Dalton's (2012) distance √(d′S⁻d), where d = p − q and S is the mean of two multinomial covariances.

    With m = (p + q)/2, S = diag(m) − mm′ − dd′/4. By Sherman and Morrison, d′S⁻d = x/(1 − x/4) for x = Σ d²/m, so no
    matrix is needed, however many levels there are. x is 4 when the groups share no level.
    """
    held = first + second > 0
    x = float(np.sum((first - second)[held] ** 2 / ((first + second)[held] / 2)))
    return math.sqrt(x / (1 - x / 4)) if (first * second).any() else math.inf
