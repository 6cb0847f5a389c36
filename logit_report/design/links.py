"""The three links, with the binomial likelihood's pieces kept accurate far into the tails.

A row with y events in n trials has the log-likelihood ℓ = y·log p + (n − y)·log q, where q = 1 − p and p = p(η). With
p′ = dp/dη (McCullagh and Nelder 1989, Generalized Linear Models, 4.4):

    the residual    ∂ℓ/∂η = y·p′/p − (n − y)·p′/q
    the weight      E(−∂²ℓ/∂η²) = n·(p′/p)·(p′/q)

In a tail p′ and p, or p′ and q, both round to zero, so their ratios are taken from logarithms.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats


class Derivatives(NamedTuple):
    """For M models on n rows: each one's log-likelihood, (M,), and each row's residual and weight, (M, n)."""

    loglik: Floats
    residual: Floats
    weight: Floats | None


class Link(ABC):
    name: str

    @property
    def is_logit(self) -> bool:
        """If so, a difference in η is a log odds ratio."""
        return self.name == Logit.name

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
        """`eta` is (M, n), and the counts (n,) or (M, n). The weights are computed only if `weighted`."""
        log_p, log_q, log_slope = self.logs(eta)
        slope_over_p, slope_over_q, others = np.exp(log_slope - log_p), np.exp(log_slope - log_q), trials - events
        loglik = np.vecdot(log_p, events) + np.vecdot(log_q, others)
        residual = events * slope_over_p - others * slope_over_q
        return Derivatives(loglik, residual, trials * slope_over_p * slope_over_q if weighted else None)


class Logit(Link):
    """p = 1/(1 + e^−η), and p′ = pq."""

    name = "logit"

    def of(self, probability: Floats) -> Floats:
        return np.log(probability) - np.log1p(-probability)

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        log_p = np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))
        return log_p, log_p - eta, 2 * log_p - eta

    def curvature_ratio(self, eta: Floats) -> Floats:
        return 1 - 2 * self.probability(eta)

    def curve(self, eta: Floats) -> tuple[Floats, Floats]:
        p = np.exp(_capped(eta, 300))  # the odds, until multiplied by q
        slope = 1 / (p + 1)  # q, until multiplied by p
        p *= slope
        slope *= p
        return p, slope

    def derivatives(self, eta: Floats, events: Floats, trials: Floats, weighted: bool) -> Derivatives:
        """ℓ = y·η − n·log(1 + e^η), the residual is n·q − (n − y), and the weight n·p·q.

        This is the hot loop of every refit, so it takes one exponential, and each result overwrites the last.
        """
        # Beyond 40, log(1 + e^η) is η to the last digit, so that ℓ = −(n − y)·η: what the second form gives there.
        capped, others = _capped(eta, 40), trials - events
        loglik = np.vecdot(eta, events) if capped is eta else np.vecdot(capped, trials) - np.vecdot(eta, others)
        odds = np.exp(capped)
        ones = np.count_nonzero(trials == 1)
        once_each = ones == trials.size
        if once_each or ones + np.count_nonzero(trials == 0) == trials.size:
            # A row that a fold leaves out has no trials. With odds of zero, its logarithm is zero too.
            one_over_q = np.add(odds if once_each else np.multiply(odds, trials, out=odds), 1, out=odds)
            loglik -= _sum_of_logs(one_over_q)
        else:
            one_over_q = np.add(odds, 1, out=odds)
            loglik -= np.vecdot(np.log(one_over_q), trials)
        q = np.divide(1, one_over_q, out=one_over_q)
        # q stops falling at the cap. Taken again from p, it rounds to zero there, and the weight with it.
        weight = trials * (p := 1 - q) * (1 - p) if weighted else None
        expected_others = q if once_each else np.multiply(q, trials, out=q)
        return Derivatives(loglik, np.subtract(expected_others, others, out=q), weight)


def _sum_of_logs(factors: Floats) -> Floats:
    """Along the last axis. Sixteen factors of at most 1 + e⁴⁰ cannot overflow, so one logarithm serves sixteen."""
    whole = factors.shape[-1] // 16
    if whole < 16:
        return np.asarray(np.log(factors).sum(axis=-1))
    products = factors[..., : 16 * whole].reshape(*factors.shape[:-1], 16, whole).prod(axis=-2)
    return np.asarray(np.log(products).sum(axis=-1) + np.log(factors[..., 16 * whole :]).sum(axis=-1))


def _capped(eta: Floats, cap: float) -> Floats:
    """The same array if nothing exceeds the cap, which is usual, and quicker to see than a copy is to make."""
    return eta if np.max(eta, initial=0) <= cap else np.minimum(eta, cap)


class Probit(Link):
    """p = Φ(η), the normal distribution function."""

    name = "probit"

    def of(self, probability: Floats) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(probability))

    def logs(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        from scipy.special import erfcx

        # The smaller of p and q is Φ(−|η|) = ½·erfcx(|η|/√2)·exp(−η²/2), and erfcx does not underflow.
        exponent = eta * eta / -2
        tail = np.log(erfcx(np.abs(eta) * math.sqrt(0.5)) / 2) + exponent
        body = np.log1p(-np.exp(tail))
        return np.where(eta < 0, tail, body), np.where(eta < 0, body, tail), exponent - math.log(2 * math.pi) / 2

    def curvature_ratio(self, eta: Floats) -> Floats:
        return -eta


class Cloglog(Link):
    """p = 1 − exp(−e^η), where e^η is a cumulative hazard."""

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
