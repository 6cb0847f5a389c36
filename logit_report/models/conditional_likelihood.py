"""The exact conditional likelihood of matched sets.

Given that a set has m cases, the chance that they are the observed ones is exp(Σ_cases η) / B, where B sums the same
over every choice of m members. With T the sum of x over a choice, the score is the observed T less its mean, and the
information is its covariance (Gail, Lubin and Rubinstein 1981, Biometrika 68:703).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.parts import Floats, Integers, Mask, add
from .engine.kernel import Sums, Task
from .engine.solver import Likelihood, Point, invert

_NEVER = -1e30  # the logarithm of nothing; −∞ would leave NaN in the states that cannot be reached
_LEAST_EXPONENT = -100  # as good as nothing, and clear of the slow arithmetic of underflow
_BATCH_STATES, _FEWEST_IN_BATCH = 100_000, 16


@dataclass(frozen=True)
class OneCaseSets:
    """Each control as its difference d from its set's case, so that a set's log-likelihood is −log(1 + Σ exp βᵀd)."""

    x: Floats  # (k, controls)
    offset: Floats  # (controls,)
    sets: Integers  # (controls,), numbered from 0

    def sums(self, beta: Floats, curvature: bool) -> Sums:
        odds = np.exp(beta @ self.x + self.offset)
        totals = np.bincount(self.sets, odds)
        chances = odds / (1 + totals)[self.sets]
        information = None
        if curvature:
            weighted = self.x * chances
            means = np.array([np.bincount(self.sets, row) for row in weighted])
            information = weighted @ self.x.T - means @ means.T
        return Sums(-float(np.log1p(totals).sum()), -self.x @ chances, information)


@dataclass(frozen=True)
class SeveralCaseSets:
    """S sets, padded to n members with ones that are never chosen.

    B(j, r), the sum over the choices of r among the first j members, is B(j − 1, r) + B(j − 1, r − 1)·exp ηⱼ. Read
    backwards, that is a Markov chain which takes member j with the chance a(j, r), the second term's share. So T's
    covariance is the sum over its states of P(j, r)·a·(1 − a)·ddᵀ, where d is what taking the member adds to T's mean.
    """

    x: Floats  # (n, S, k)
    offset: Floats  # (n, S)
    cases: Mask  # (n, S)

    def sums(self, beta: Floats, curvature: bool) -> Sums:
        eta, counts = self.x @ beta + self.offset, self.cases.sum(axis=0)
        (size, sets), most = eta.shape, int(counts.max())
        log_sums = np.full((most + 1, sets), _NEVER)
        log_sums[0] = 0
        takes = np.empty((size, most, sets))  # a(j, r) for r from 1
        for member in range(size):
            taken = log_sums[:-1] + eta[member]
            gap = taken - log_sums[1:]
            # The smaller term over the larger, which gives both their sum and each one's share.
            ratio = np.exp(np.maximum(-np.abs(gap), _LEAST_EXPONENT))
            takes[member] = np.where(gap > 0, 1, ratio) / (1 + ratio)
            log_sums[1:] = np.maximum(log_sums[1:], taken) + np.log(1 + ratio)
        states = np.asarray(np.arange(most + 1)[:, None] == counts, dtype=float)
        flows = np.empty_like(takes)  # P(j, r)·a(j, r)
        for member in reversed(range(size)):
            flows[member] = states[1:] * takes[member]
            states[1:] -= flows[member]
            states[:-1] += flows[member]
        loglik = eta[self.cases].sum() - log_sums[counts, np.arange(sets)].sum()
        gradient = np.tensordot(self.cases - flows.sum(axis=1), self.x, 2)
        return Sums(float(loglik), gradient, self._information(takes, flows) if curvature else None)

    def _information(self, takes: Floats, flows: Floats) -> Floats:
        _, most, sets = takes.shape
        width = self.x.shape[2]
        means, information = np.zeros((most + 1, sets, width)), np.zeros((width, width))
        for x, take, flow in zip(self.x, takes, flows, strict=True):
            gains = x + means[:-1] - means[1:]
            flat = gains.reshape(-1, width)
            information += flat.T * (flow * (1 - take)).ravel() @ flat
            means[1:] += take[..., None] * gains
        return information


Batch = OneCaseSets | SeveralCaseSets


def batches_of(x: Floats, offset: Floats, cases: Mask, sets: Integers) -> Iterator[Batch]:
    """From rows, x being (k, rows), whose sets are numbered from 0 and each hold a case and a control."""
    sizes, counts = np.bincount(sets), np.bincount(sets, cases).astype(np.intp)
    # Choosing the controls, with the signs turned, is the same likelihood and may be fewer choices.
    turned = (2 * counts > sizes)[sets]
    if turned.any():
        signs = np.where(turned, -1, 1)
        x, offset, cases, counts = x * signs, offset * signs, cases ^ turned, np.minimum(counts, sizes - counts)
    if (single := counts == 1).any():
        case_of = np.empty(len(sizes), np.intp)
        case_of[sets[cases]] = np.flatnonzero(cases)
        controls = np.flatnonzero(single[sets] & ~cases)
        own = case_of[sets[controls]]
        differences = np.ascontiguousarray(x[:, controls] - x[:, own])
        yield OneCaseSets(differences, offset[controls] - offset[own], (single.cumsum() - 1)[sets[controls]])
    if single.all():
        return
    order, starts = np.argsort(sets, kind="stable"), sizes.cumsum() - sizes
    classes = np.where(single, 0, np.ceil(np.log2(sizes)))  # so that padding at most doubles a set
    for size_class in np.unique(classes[~single]):
        alike = np.flatnonzero(classes == size_class)
        step = max(_FEWEST_IN_BATCH, _BATCH_STATES // int(sizes[alike].max() * counts[alike].max()))
        for some in np.split(alike, range(step, len(alike), step)):
            places = np.arange(sizes[some].max())[:, None]
            real = places < sizes[some]
            rows = order[starts[some] + places * real]
            yield SeveralCaseSets(x.T[rows], np.where(real, offset[rows], _NEVER), cases[rows] & real)


@dataclass(frozen=True, kw_only=True)
class ConditionalLikelihood(Likelihood):
    """Every design has the intercept first, which cancels here. A penalty of ½·β₀² holds it at 0."""

    batches: tuple[Batch, ...]  # of the other columns

    def at(self, beta: Floats, curvature: bool) -> Task[Point]:
        yield from ()
        sums = None
        for batch in self.batches:
            sums = add(sums, batch.sums(beta[1:], curvature))
        assert sums is not None
        loglik, gradient, information = sums
        gradient, rounding = np.append(-beta[0], gradient), 1e-14 * self.individuals * (1 + float(np.abs(beta).sum()))
        if not np.isfinite(loglik + gradient.sum()):
            return Point(beta, -np.inf, loglik, gradient, None, rounding)
        cov_unscaled = None
        if information is not None:
            cov_unscaled = np.pad(invert(information)[0], (1, 0))
            cov_unscaled[0, 0] = 1
        return Point(beta, loglik - beta[0] ** 2 / 2, loglik, gradient, cov_unscaled, rounding)
