"""One step of a chain: values for one variable's gaps, from a regression whose parameters are themselves drawn.

`known` and `unknown` are the predictors of the rows with and without a value: (predictors, rows). The first is the
intercept, amounts are standardised, and indicators are 0 or 1, so that one weak prior suits them all.
"""

from __future__ import annotations

import numpy as np
import scipy  # which imports scipy.linalg when that is first used
from numpy.random import Generator

from ...core.parts import Floats, Integers, LocalParts
from ..engine.kernel import weighted_square

DONORS = 5
# In residual variances. It matters only where predictors repeat one another, or do not vary in the recorded rows.
_RIDGE = 0.1
# Of a normal prior on the log odds. It keeps them finite where a predictor tells a level perfectly.
_PRIOR_SD, _INTERCEPT_PRIOR_SD = 2.5, 10.0
_MOST_STEPS = 100
_RUN_ROWS, _FEWEST_RUNS_SHARED = 4096, 5
_NEAR_MODE = 0.05  # in chi-square: a last step this short leaves an error far below the spread of the draws


def predictive_means(known: Floats, target: Floats, unknown: Floats, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """The donors' and the recipients' by least squares, and the recipients' again by a draw from the posterior."""
    root = np.asarray(np.linalg.cholesky(known @ known.T + _RIDGE * np.eye(len(known))), float)
    beta = scipy.linalg.cho_solve((root, True), known @ target, check_finite=False)
    fitted = beta @ known
    residuals = target - fitted
    sigma = np.sqrt(residuals @ residuals / rng.chisquare(max(len(target) - len(known), 1)))
    return fitted, beta @ unknown, (beta + sigma * _noise(root, rng)) @ unknown


def match(donors: Floats, undrawn: Floats, recipients: Floats, rng: Generator) -> Integers:
    """For each recipient, one of the donors whose predictive means are nearest to its drawn one (type 1 matching).

    Categorical predictors leave many donors with the same mean, and any of those may then give. A recipient whom the
    draw did not move out of its own such group has felt no uncertainty, so there the donors get the weights of a
    Bayesian bootstrap.
    """
    order = np.argsort(donors := donors.round(10))
    ranked = np.pad(donors[order], DONORS, constant_values=(-np.inf, np.inf))
    near = np.searchsorted(ranked, recipients)[:, None] + np.arange(-DONORS, DONORS)
    by_distance = np.argsort(abs(ranked[near] - recipients[:, None]), axis=1)
    each = np.arange(len(recipients))
    chosen = near[each, by_distance[each, rng.integers(min(DONORS, len(donors)), size=len(each))]] - DONORS
    tie = np.append(0, np.cumsum(np.diff(ranked[DONORS:-DONORS]) > 0))
    if tie[-1] + 1 < len(donors):
        starts = np.append(0, np.cumsum(np.bincount(tie)))
        first, beyond = starts[tie[chosen]], starts[tie[chosen] + 1]
        weights = np.append(0, np.cumsum(rng.exponential(size=len(donors))))
        drawn = np.searchsorted(weights, rng.uniform(weights[first], weights[beyond]), side="right") - 1
        unmoved = abs(ranked[chosen + DONORS] - undrawn) < 1e-9
        chosen = np.where(unmoved, np.clip(drawn, first, beyond - 1), rng.integers(first, beyond))
    return order[chosen]


def multinomial_mode(known: Floats, codes: Integers, start: Floats) -> tuple[Floats, Floats]:
    """The posterior mode, (levels − 1, predictors), and the Cholesky factor of its precision, by Newton's method."""
    others, size = start.shape
    prior = np.tile(np.append(_INTERCEPT_PRIOR_SD, np.full(size - 1, _PRIOR_SD)) ** -2, others)
    observed, beta = codes == np.arange(1, others + 1)[:, None], start

    def log_posterior(beta: Floats) -> tuple[float, Floats]:
        eta = beta @ known
        p, log_total = _probabilities(eta)
        return float((eta * observed).sum() - log_total.sum() - prior @ beta.ravel() ** 2 / 2), p

    value, p = log_posterior(beta)
    for _ in range(_MOST_STEPS):
        gradient = ((observed - p) @ known.T).ravel() - prior * beta.ravel()
        root = np.linalg.cholesky(_information(known, p) + np.diag(prior))
        step = scipy.linalg.cho_solve((root, True), gradient, check_finite=False).reshape(beta.shape)
        if gradient @ step.ravel() < _NEAR_MODE:
            return beta + step, root
        while (reached := log_posterior(beta + step))[0] < value:
            step /= 2
        beta, (value, p) = beta + step, reached
    return beta, root


def draw_levels(mode: Floats, root: Floats, unknown: Floats, rng: Generator) -> Integers:
    """With coefficients from the normal approximation to their posterior."""
    p, _ = _probabilities((mode + _noise(root, rng).reshape(mode.shape)) @ unknown)
    return np.asarray((rng.random(unknown.shape[1]) < p[::-1].cumsum(axis=0)).sum(axis=0))


def _noise(root: Floats, rng: Generator) -> Floats:
    """Normal, with the precision of which this is the Cholesky factor."""
    return np.asarray(
        scipy.linalg.solve_triangular(root, rng.standard_normal(len(root)), trans="T", lower=True, check_finite=False)
    )


def _probabilities(eta: Floats) -> tuple[Floats, Floats]:
    """Those of each level but the first, and log(1 + Σ exp η)."""
    top = np.maximum(eta.max(axis=0), 0)
    odds = np.exp(eta - top)
    total = np.exp(-top) + odds.sum(axis=0)
    return odds / total, top + np.log(total)


def _information(x: Floats, p: Floats) -> Floats:
    """Its block for levels a and b is X·diag(pₐ(δₐᵦ − pᵦ))·Xᵀ. Threads share out runs of rows that fit the cache."""
    runs = [slice(start, start + _RUN_ROWS) for start in range(0, x.shape[1], _RUN_ROWS)]
    if len(runs) < _FEWEST_RUNS_SHARED:
        return _information_of(slice(None), x, p)
    return LocalParts(runs).sum(_information_of, x, p)


def _information_of(rows: slice, x: Floats, p: Floats) -> Floats:
    x, p = x[:, rows], p[:, rows]
    blocks = np.empty((len(p), len(x), len(p), len(x)))
    for a, own in enumerate(p):
        blocks[a, :, a] = weighted_square(x, own * (1 - own))
        for b in range(a):
            blocks[a, :, b] = blocks[b, :, a] = -weighted_square(x, own * p[b])
    return blocks.reshape(len(p) * len(x), -1)
