"""Whether groups scatter more than the binomial model allows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..core.tally import Tally
from ..design.links import Link
from .design_matrix import Design
from .distributions import chi_square_p
from .engine.blocks import DesignBlock
from .engine.kernel import weighted_square
from .engine.solver import Maximum

SIZEABLE_GROUP = 5
# Small groups are tested if Σ(1 − 1/n) reaches this: ten pairs, for example.
_ENOUGH_IN_COMPANY = 5
# A group whose outcome the model all but rules out has a residual without bound, so its square stops here.
IMPOSSIBLE = 1e15
_SETTLED = 0.02  # a group with n(n − 1)·p·q under this is left out of the test of small groups


@dataclass(frozen=True)
class Dispersion:
    """Of grouped data: by Pearson's test, or by Farrington's where the groups are too small for that."""

    pearson: float
    df: int
    median_trials: float
    farrington_p: float | None = None

    @property
    def ratio(self) -> float:
        return self.pearson / self.df

    @property
    def p(self) -> float:
        return chi_square_p(self.pearson, self.df) if self.farrington_p is None else self.farrington_p

    @property
    def sizeable(self) -> bool:
        """Whether Pearson's statistic follows χ²."""
        return self.df > 0 and self.median_trials >= SIZEABLE_GROUP

    @property
    def testable(self) -> bool:
        return self.sizeable or self.farrington_p is not None

    @property
    def excessive(self) -> bool:
        return self.testable and self.p < 0.05 and self.ratio > 1


def measure_dispersion(design: Design, best: Maximum) -> Dispersion:
    (pearson,) = design.blocks.sum(pearson_statistics, design.link, [(None, best.beta)])
    median = design.blocks.sum(_group_sizes).quantile(0.5)
    small = median < SIZEABLE_GROUP and design.df_scatter > 0 and design.totals.has_groups
    return Dispersion(pearson, design.df_scatter, median, _farrington_p(design, best) if small else None)


class _Pairs(NamedTuple):
    """Sums over groups, for the statistic U = Σ (2/n)·Σ_{i<j} zᵢzⱼ, where z is an individual's Pearson residual."""

    statistic: float
    in_company: float  # Σ (1 − 1/n), which is half of U's variance
    third_cumulant: float
    information: Floats  # XᵀW(1 − 1/n)X


def _farrington_p(design: Design, best: Maximum) -> float | None:
    """Whether members of a group are more alike than chance allows (Farrington 1996, JRSS B 58:349).

    U is Pearson's statistic without the terms that single individuals give, which spoil it in small groups. Fitting
    lowers its mean by Σ leverage·(1 − 1/n). It is skewed, so it is referred to a χ² with the same three moments.
    """
    pairs = design.blocks.sum(_pairs, design.link, best.beta)
    mean = -float((best.cov_unscaled * pairs.information).sum())
    variance = 2 * (pairs.in_company + mean)
    if not (pairs.in_company >= _ENOUGH_IN_COMPANY and variance > 1):
        return None
    df = 8 * (2 * pairs.in_company) ** 3 / pairs.third_cumulant**2
    # Under one degree of freedom, the statistic hangs on a few pairs of rare outcomes, and no χ² describes it.
    return chi_square_p(df + (pairs.statistic - mean) * math.sqrt(2 * df / variance), df) if df >= 1 else None


def _pairs(block: DesignBlock, link: Link, beta: Floats) -> _Pairs:
    observations = block.observations
    n, events, others = (
        observations.row_trials,
        observations.row_events,
        observations.row_trials - observations.row_events,
    )
    log_p, log_q, log_slope = link.logs(block.eta(beta, block.x))
    odds = np.exp(np.clip(log_p - log_q, -30, 30))
    statistic = (events * (events - 1) / odds + others * (others - 1) * odds - 2 * events * others) / n
    # A group whose outcome is all but certain would add nothing to U in practice, and yet rule its moments.
    counted = n * (n - 1) * np.exp(log_p + log_q) > _SETTLED
    share = counted * (1 - 1 / n)
    third = share * (8 * (n - 2) + 4 * (odds + 1 / odds - 2)) / n
    sums = (float(observations.repeated(it).sum()) for it in (statistic * counted, share, third))
    weight = observations.repeated(n * share * np.exp(2 * log_slope - log_p - log_q))
    return _Pairs(next(sums), next(sums), next(sums), weighted_square(block.x, weight))


def _group_sizes(block: DesignBlock) -> Tally:
    observations = block.observations
    groups = observations.repeated(np.ones(len(observations)))
    return Tally.of(np.minimum(observations.row_trials, 10_000).astype(np.int64), groups, groups)


def pearson_statistics(
    block: DesignBlock, link: Link, models: list[tuple[tuple[int, ...] | None, Floats]]
) -> tuple[float, ...]:
    """Σ (y − n·p)² / (n·p·q) for each model, which is given by its columns and its coefficients."""
    events, trials, sums = block.observations.events, block.observations.trials, []
    for columns, beta in models:
        log_p, log_q, _ = link.logs(block.eta(beta, block.x if columns is None else block.x[list(columns)]))
        p, q = np.exp(log_p), np.exp(log_q)
        gap = events * q - (trials - events) * p
        sums.append(float(np.nansum(np.minimum(gap * gap / (trials * p * q), IMPOSSIBLE))))
    return tuple(sums)
