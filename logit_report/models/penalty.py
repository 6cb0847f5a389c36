"""Choosing a ridge penalty: the one with the least leave-one-out deviance.

Leaving out an individual with score r and information w moves its linear predictor by −r·q/(1 − w·q), where q = xᵀVx
and V is the inverse of the penalised information. That is one Newton step from the full fit (Meijer and Goeman 2013,
Biom J 55:141), so it needs no folds and no seed.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..design.links import Link
from .engine.blocks import DesignBlock
from .engine.kernel import solve, together
from .engine.solver import Likelihood, maximise

# Penalties are tried from the number of individuals down, half a power of ten apart, until so many in turn do worse.
_STEP, _LEAST_POWER, _PATIENCE = 0.5, -2, 2
_TOLERANCE = 1e-6


def cross_validated_penalties(
    likelihoods: Sequence[Likelihood], variances: Floats, start: Floats, *, redrawn: bool = False
) -> list[float]:
    """One for each likelihood. All are of the same blocks, and a penalty L adds L·`variances`, (M, k), to their ridge.

    If the rows were `redrawn` with replacement, an individual's copies are left out with it.
    """
    rows = likelihoods[0].rows
    powers = np.arange(math.ceil(math.log10(likelihoods[0].individuals)), _LEAST_POWER - _STEP / 2, -_STEP)
    losses = np.full((len(likelihoods), len(powers)), math.inf)
    betas, active = np.tile(start, (len(likelihoods), 1)), list(range(len(likelihoods)))
    for step, power in enumerate(powers):
        tried = [replace(likelihoods[at], ridge=likelihoods[at].ridge + 10**power * variances[at]) for at in active]
        fits = solve(together(maximise(it, betas[at], _TOLERANCE) for it, at in zip(tried, active, strict=True)))
        betas[active] = [it.beta for it in fits]
        models = [(own.rows.fold, it.beta, it.cov_unscaled) for own, it in zip(tried, fits, strict=True)]
        found = rows.blocks.sum(_left_out_losses, rows.link, models, redrawn)
        losses[active, step] = np.where([it.converged for it in fits] & np.isfinite(found), found, math.inf)
        if not (active := [at for at in active if step - losses[at].argmin() < _PATIENCE]):
            break
    return [float(f"{10 ** _lowest(powers, own):.2g}") for own in losses]


def _lowest(powers: Floats, losses: Floats) -> float:
    """The bottom of the parabola through the least loss and its neighbours."""
    at = int(losses.argmin())
    if not math.isfinite(losses[at]):
        raise FitError("fit.not_converged")
    if at in (0, len(powers) - 1) or not np.isfinite(losses[at - 1 : at + 2]).all():
        return float(powers[at])
    larger, least, smaller = losses[at - 1 : at + 2]
    return float(powers[at] + _STEP / 2 * (smaller - larger) / (larger - 2 * least + smaller))


def _left_out_losses(
    block: DesignBlock, link: Link, models: list[tuple[int | None, Floats, Floats]], redrawn: bool
) -> Floats:
    """Half of each model's leave-one-out deviance."""
    observations, losses = block.observations, np.zeros(len(models))
    for at, (resample, beta, cov_unscaled) in enumerate(models):
        x, (events, trials) = block.x_in(resample), observations.training(resample)
        eta, q = block.eta(beta, x), np.einsum("ij,ij->j", cov_unscaled @ x, x)
        log_p, log_q, log_slope = link.logs(eta)
        scores = np.exp(log_slope - log_p), -np.exp(log_slope - log_q)
        counts = (events, observations.events), (trials - events, observations.trials - observations.events)
        for outcome, (drawn, original) in enumerate(counts):
            # Where a row holds several individuals, this is the mean number of copies of one that was drawn.
            copies = 1 + np.maximum(drawn - 1, 0) / np.maximum(original, 1) if redrawn else 1
            rest = np.maximum(1 + copies * scores[0] * scores[1] * q, 1e-6)
            losses[at] -= drawn @ link.logs(eta - copies * scores[outcome] * q / rest)[outcome]
    return losses
