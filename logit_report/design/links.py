"""The three links, with the binomial likelihood's pieces kept accurate far into the tails."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats


class Derivatives(NamedTuple):
    """For K models on n rows: each one's log-likelihood (K), and by row its derivative and information (K, n)."""

    loglik: Floats
    residual: Floats
    weight: Floats | None


class Link(ABC):
    name: str

    @abstractmethod
    def of(self, probability: Floats) -> Floats:
        """The linear predictor that gives this probability."""

    @abstractmethod
    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """The logarithms of p, of 1 − p, and of dp/dη."""

    @abstractmethod
    def curvature_ratio(self, eta: Floats) -> Floats:
        """The second derivative of p over the first."""

    def curve(self, eta: Floats) -> tuple[Floats, Floats]:
        """p and dp/dη."""
        log_p, _, log_slope = self.logs(eta)
        return np.exp(log_p), np.exp(log_slope)

    def probability(self, eta: Floats) -> Floats:
        return self.curve(eta)[0]

    def derivatives(self, eta: Floats, events: Floats, trials: Floats, weighted: bool) -> Derivatives:
        log_p, log_q, log_slope = self.logs(eta)
        up, down, others = np.exp(log_slope - log_p), np.exp(log_slope - log_q), trials - events
        loglik = np.vecdot(log_p, events) + np.vecdot(log_q, others)
        return Derivatives(loglik, events * up - others * down, trials * up * down if weighted else None)


class Logit(Link):
    name = "logit"

    def of(self, probability: Floats) -> Floats:
        return np.log(probability) - np.log1p(-probability)

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        log_p = np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))
        return log_p, log_p - eta, 2 * log_p - eta

    def curvature_ratio(self, eta: Floats) -> Floats:
        return 1 - 2 * self.probability(eta)

    def curve(self, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(_capped(eta, 300))
        q = 1 / (odds + 1)
        odds *= q
        q *= odds
        return odds, q

    def derivatives(self, eta: Floats, events: Floats, trials: Floats, weighted: bool) -> Derivatives:
        """The hot loop of every refit: one exponential for each row and model, in one reused array."""
        # Beyond 40, log(1 + exp(η)) is η and p is 1, to the last digit.
        capped, others = _capped(eta, 40), trials - events
        loglik = np.vecdot(eta, events) if capped is eta else np.vecdot(capped, trials) - np.vecdot(eta, others)
        work = np.exp(capped)
        ones = np.count_nonzero(trials == 1)
        once_each = ones == trials.size
        if trials.shape[-1] % 16 == 0 and (once_each or ones + np.count_nonzero(trials == 0) == trials.size):
            if not once_each:
                work *= trials
            work += 1
            # Sixteen such factors cannot overflow, so one logarithm serves them all.
            loglik -= np.log(work.reshape(*eta.shape[:-1], 16, -1).prod(axis=-2)).sum(axis=-1)
        else:
            work += 1
            loglik -= np.vecdot(np.log(work), trials)
        q = np.divide(1, work, out=work)
        # By way of p, the weight reaches zero in both tails.
        weight = trials * (p := 1 - q) * (1 - p) if weighted else None
        if not once_each:
            work *= trials
        work -= others
        return Derivatives(loglik, work, weight)


def _capped(eta: Floats, cap: float) -> Floats:
    """Looking is quicker than capping, which is rarely needed."""
    return eta if np.max(eta, initial=0) <= cap else np.minimum(eta, cap)


class Probit(Link):
    name = "probit"

    def of(self, probability: Floats) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(probability))

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        from scipy.special import erfcx

        exponent = eta * eta / -2
        tail = np.log(erfcx(np.abs(eta) * math.sqrt(0.5)) / 2) + exponent
        body = np.log1p(-np.exp(tail))
        return np.where(eta < 0, tail, body), np.where(eta < 0, body, tail), exponent - math.log(2 * math.pi) / 2

    def curvature_ratio(self, eta: Floats) -> Floats:
        return -eta


class Cloglog(Link):
    name = "cloglog"

    def of(self, probability: Floats) -> Floats:
        return np.log(-np.log1p(-probability))

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        capped = np.minimum(eta, 30)
        hazard = np.exp(np.maximum(capped, -40))
        # Below −40, log p is η to the last digit.
        return np.log(-np.expm1(-hazard)) + np.minimum(eta + 40, 0), -hazard, capped - hazard

    def curvature_ratio(self, eta: Floats) -> Floats:
        return 1 - np.exp(np.minimum(eta, 30))


LINKS: dict[str, Link] = {link.name: link for link in (Logit(), Probit(), Cloglog())}
