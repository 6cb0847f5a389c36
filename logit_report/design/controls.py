"""A bioassay's untreated controls, and the response that lies above theirs: p = c + (1 − c)·F(η)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from .links import LINKS, Link

_BEYOND_CHANCE = 3  # standard errors


class ControlGroup(NamedTuple):
    events: float
    trials: float
    times: float  # how many groups had these counts


@dataclass(frozen=True)
class Controls:
    """Those given a dose of 0. A logarithm has no place for them, so they are counted apart from the sample."""

    groups: tuple[ControlGroup, ...]

    @property
    def events(self) -> float:
        return sum(it.events * it.times for it in self.groups)

    @property
    def trials(self) -> float:
        return sum(it.trials * it.times for it in self.groups)

    @property
    def rate(self) -> float:
        return self.events / self.trials

    def exceed(self, events: float, trials: float) -> bool:
        """Whether the event is rarer among the dosed, as survival is: by more than chance, or from a majority."""
        gap, pooled = self.rate - events / trials, (self.events + events) / (self.trials + trials)
        se = math.sqrt(pooled * (1 - pooled) * (1 / self.trials + 1 / trials))
        return gap > (0 if self.rate > 0.5 else _BEYOND_CHANCE * se)


class AboveControls(Link):
    """A link F for those who would not have had the event untreated, as a share c > 0 would (Abbott 1925)."""

    def __init__(self, corrected: Link, share: float) -> None:
        self.corrected, self.share, self.name = corrected, share, corrected.name

    def of(self, probability: Floats) -> Floats:
        """No η gives a probability under c, so that gets one far in the tail."""
        return self.corrected.of(np.maximum((probability - self.share) / (1 - self.share), 1e-300))

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        (log_p, log_q, log_slope), log_rest = self.corrected.logs(eta), np.log1p(-self.share)
        return np.logaddexp(np.log(self.share), log_rest + log_p), log_rest + log_q, log_rest + log_slope

    def curvature_ratio(self, eta: Floats) -> Floats:
        return self.corrected.curvature_ratio(eta)


@dataclass(frozen=True)
class ControlMortality:
    """The estimate of c, with its variance and its covariance with each coefficient. Both are 0 where c was fixed."""

    share: float
    variance: float
    covariance: tuple[float, ...]

    def is_sound(self, coefficients: int) -> bool:
        return 0 < self.share < 1 and 0 <= self.variance < math.inf and len(self.covariance) == coefficients

    def probabilities(
        self, corrected: Link, eta: Floats, eta_variance: Floats, x: Floats, critical: float
    ) -> tuple[Floats, Floats, Floats]:
        """p and its limits, for the standardised rows `x`, (k, n). They are the delta method's for p's log odds.

        ∂logit p/∂η = p′/(pq), and ∂logit p/∂c = 1/(p·(1 − c)).
        """
        log_p, log_q, log_slope = AboveControls(corrected, self.share).logs(eta)
        by_eta, by_share = np.exp(log_slope - log_p - log_q), np.exp(-log_p) / (1 - self.share)
        shared = np.array(self.covariance) @ x
        variance = by_eta**2 * eta_variance + 2 * by_eta * by_share * shared + by_share**2 * self.variance
        half, logit = critical * np.sqrt(np.maximum(variance, 0)), LINKS["logit"]
        return np.exp(log_p), logit.probability(log_p - log_q - half), logit.probability(log_p - log_q + half)
