"""The model made again from each resample of its rows, be it a fold's training rows or a bootstrap sample.

What the fit learned from the rows is learned again: the values that fill gaps, the scaling that a penalty acts on,
and a penalty that cross-validation chose.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats, Mask, Parts
from ..models.binomial import BinomialFit
from ..models.engine.blocks import DesignBlock, observations_of
from ..models.engine.kernel import ModelRows, solve, together
from ..models.engine.solver import Likelihood
from ..models.existence import null_start
from ..models.firth import for_prediction
from ..models.penalty import cross_validated_penalties
from ..models.ridge import Ridge
from ..models.shrinkage import shrunk
from ..sample.statistics import StatisticRequest, exact_statistics

# A resample whose variance exceeds the full fit's so many times is separated, or lacks a level altogether.
_UNSTABLE = 100
_RESCUE_PENALTY = 1.0


class Refits(NamedTuple):
    blocks: Parts[DesignBlock]  # with each resample's own fills
    betas: Floats  # (resamples, k), for prediction; NaN where even a penalty gave no fit
    rescued: Mask  # those that needed a light ridge penalty to be fitted at all


def refit_resamples(
    fit: BinomialFit, blocks: Parts[DesignBlock], count: int, *, whole: bool, redrawn: bool = False
) -> Refits:
    """`blocks` hold `count` resamples: of `whole` clusters or groups, or not; and `redrawn` with replacement or not."""
    blocks, best = _with_own_fills(fit, blocks, count), fit.best
    design = replace(fit.design, blocks=blocks)
    # Just enough of a penalty to keep a separated resample finite, however large the coefficients rightly are.
    slight = 1e-6 / (1 + best.beta**2 + np.diag(best.cov_unscaled))
    rows = (ModelRows(blocks, design.link, None, at, bool(design.spec.learned_fills)) for at in range(count))
    likelihoods = _with_penalties(fit, [replace(fit.likelihood, rows=it, ridge=slight) for it in rows], redrawn)
    # The full fit's Hessian serves unless a resample could lose most of what is known about some column.
    sparse = whole or design.reach.max() ** 2 > design.totals.rarer / 20
    outcomes = blocks.sum(_outcome_totals)
    share = float(outcomes.sum(axis=0).mean()) / design.totals.weighted_trials  # of the information, in a resample
    nearby = None if sparse else best.cov_unscaled / share
    fits = fit.estimator.refit(design, likelihoods, [best.beta] * count, design.tolerance, nearby)
    limit = _UNSTABLE * np.diag(best.cov_unscaled)
    stable = np.array([it.converged and (np.diag(it.cov_unscaled) < limit).all() for it in fits])
    stable &= outcomes.min(axis=0) > 0
    betas, kept, rescued = np.array([it.beta for it in fits]), np.flatnonzero(stable), np.flatnonzero(~stable)
    if len(kept):
        betas[kept] = solve(together(for_prediction(likelihoods[at], betas[at]) for at in kept))
    if len(rescued):
        mean_weight = design.totals.weighted_trials / design.totals.trials
        light = _RESCUE_PENALTY * mean_weight * np.append(0.01, np.ones(design.size - 1))
        penalised = [replace(likelihoods[at], ridge=likelihoods[at].ridge + light, firth=False) for at in rescued]
        again = Ridge().refit(design, penalised, [0 * best.beta] * len(rescued), design.tolerance)
        betas[rescued] = [it.beta if it.converged else np.nan * it.beta for it in again]
    if fit.shrinkage:
        betas = np.array(solve(together(map(shrunk, likelihoods, betas, [fit.shrinkage] * count))))
    return Refits(blocks, betas, ~stable)


def _with_own_fills(fit: BinomialFit, blocks: Parts[DesignBlock], count: int) -> Parts[DesignBlock]:
    ways, variables = fit.spec.learned_fills, fit.spec.variables
    if not ways:
        return blocks
    wanted = [StatisticRequest(name, ways[name], variables[name].span, at) for at in range(count) for name in ways]
    values = iter(exact_statistics(blocks.map(observations_of), fit.design.totals.rows, wanted))
    return blocks.map(_with_fills, [{name: next(values) for name in ways} for _ in range(count)])


def _with_fills(block: DesignBlock, fills: list[dict[str, float]]) -> DesignBlock:
    return replace(block, fold_fills=fills)


def _with_penalties(fit: BinomialFit, likelihoods: list[Likelihood], redrawn: bool) -> list[Likelihood]:
    """A ridge penalty falls on the columns as each resample's own rows would scale them."""
    if not np.any(fit.likelihood.ridge):
        return likelihoods
    sums, squares = likelihoods[0].rows.blocks.sum(_moments, len(likelihoods))
    variances = np.maximum(squares / sums[:, :1] - (sums / sums[:, :1]) ** 2, 1e-3)
    variances[:, 0] = 0
    if given := fit.spec.options.ridge_penalty:
        penalties = [given] * len(likelihoods)
    else:
        start = null_start(fit.design, fit.design.size)
        penalties = cross_validated_penalties(likelihoods, variances, start, redrawn=redrawn)
    chosen = zip(likelihoods, penalties, variances, strict=True)
    return [replace(it, ridge=it.ridge + penalty * own) for it, penalty, own in chosen]


def _moments(block: DesignBlock, count: int) -> tuple[Floats, Floats]:
    sums, squares = [], []
    for at in range(count):
        x, trials = block.x_in(at), block.observations.training(at)[1]
        sums.append(x @ trials)
        squares.append(np.einsum("ij,ij,j->i", x, x, trials))
    return np.array(sums), np.array(squares)


def _outcome_totals(block: DesignBlock) -> Floats:
    """Each resample's events and non-events: (2, resamples)."""
    events = block.observations.resampled_events.sum(axis=1, dtype=float)
    return np.array([events, block.observations.resampled_trials.sum(axis=1, dtype=float) - events])
