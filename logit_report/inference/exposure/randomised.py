"""Standardised risks in a trial, with a covariance that holds when the model is wrong.

Ye, Shao, Yi and Zhao (2023, JASA 118:2370). With pₐ the prediction under arm a, and πₐ that arm's share,

    n·V = diag(var(y − pₐ | arm a) / πₐ) + Q + Qᵀ − cov(p),   where Q[a, b] = cov(y, p_b | arm a).

It needs each arm's residuals to average zero, as they do in a logistic fit by maximum likelihood. Under any other
fit their mean is added to the arm's risk, which restores the guarantee (augmented inverse-probability weighting).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...core.tally import Keyed
from ...design.links import Link
from ...design.terms import DesignInfo, matrix
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit


class _Model(NamedTuple):
    design_info: DesignInfo
    link: Link
    params: Floats
    exposure: str


def individuals_are_independent(fit: Fit) -> bool:
    """Whether the fit takes them so. If not, its units are the clusters, or the rows of grouped data."""
    return fit.spec.cluster is None and (fit.inference.covariance.is_model_based or not fit.design.totals.has_groups)


def trial_risks(fit: Fit, name: str) -> tuple[Floats, Floats]:
    """Each arm's risk, (K,), and their covariance, (K, K), for independent individuals."""
    # For each arm, the sums of products of (1, y, p₁ … p_K).
    products = fit.design.blocks.sum(_products, _Model(fit.design_info, fit.design.link, fit.params, name))
    sizes, arms = products[:, 0, 0], np.arange(len(products))
    means, covariances = map(np.array, zip(*map(_moments, products), strict=True))
    overall_mean, overall_covariance = _moments(products.sum(axis=0))
    risks = overall_mean[1:] + means[:, 0] - means[arms, arms + 1]
    with_outcome = covariances[:, 0, 1:]
    of_residuals = covariances[:, 0, 0] - 2 * with_outcome[arms, arms] + covariances[arms, arms + 1, arms + 1]
    shared = with_outcome + with_outcome.T - overall_covariance[1:, 1:]
    return risks, np.diag(of_residuals / sizes) + shared / sizes.sum()


def covariance_by_unit(fit: Fit, name: str, risks: Floats, gradients: Floats, sizes: Floats) -> Floats:
    """The same covariance where clusters or groups are the independent units, for a logistic fit.

    A unit moves the risks by R through its residuals and by A through its covariates, so V = Σ (R + A)(R + A)ᵀ. The
    fit's own covariance, with its corrections for few units, stands for Σ RRᵀ. `sizes` are those of the arms.
    """
    assert fit.vcov is not None
    model = _Model(fit.design_info, fit.design.link, fit.params, name)
    if fit.spec.cluster:
        by_residuals, by_covariates = np.split(fit.design.blocks.sum(_cluster_moves, model, risks, sizes).sums, 2)
        rest = _other_products(by_residuals, by_covariates, by_covariates)
    else:
        rest = fit.design.blocks.sum(_row_products, model, risks, sizes)
    return np.asarray(gradients @ fit.vcov @ gradients.T + rest)


def _predictions(block: DesignBlock, model: _Model) -> Floats:
    """Each row's probability under each arm: (K, rows)."""
    info, rows = model.design_info, block.observations
    own = [at for at, column in enumerate(info.columns) if model.exposure in column.variables]
    columns, slopes = [info.columns[at] for at in own], model.params[own] / np.take(info.scales, own)
    without = block.eta(model.params, block.x) - slopes @ matrix(columns, rows.values, len(rows))
    arms = (np.full(len(rows), arm) for arm in range(len(info.variables[model.exposure].levels)))
    etas = [without + slopes @ matrix(columns, {**rows.values, model.exposure: arm}, len(rows)) for arm in arms]
    return model.link.probability(np.array(etas))


def _products(block: DesignBlock, model: _Model) -> Floats:
    rows, p = block.observations, _predictions(block, model)
    values = np.vstack([np.ones(len(rows)), rows.events / np.where(rows.trials > 0, rows.trials, 1), p])
    products = np.empty((len(p), len(values), len(values)))
    for arm, own in enumerate(products):
        chosen = rows.values[model.exposure] == arm
        own[:] = (values[:, chosen] * rows.trials[chosen]) @ values[:, chosen].T
        own[1, 1] = own[0, 1]  # an individual's y² is y, which a group's squared share is not
    return products


def _moments(products: Floats) -> tuple[Floats, Floats]:
    size, means = products[0, 0], products[0, 1:] / products[0, 0]
    return means, (products[1:, 1:] - size * np.outer(means, means)) / (size - 1)


def _moves(block: DesignBlock, model: _Model, risks: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Each row's R and A: (K, rows)."""
    rows, p = block.observations, _predictions(block, model)
    in_arm = rows.values[model.exposure] == np.arange(len(p))[:, None]
    return in_arm * (rows.events - rows.trials * p) / sizes[:, None], rows.trials * (p - risks[:, None]) / sizes.sum()


def _cluster_moves(block: DesignBlock, model: _Model, risks: Floats, sizes: Floats) -> Keyed:
    assert block.observations.cluster is not None
    return Keyed.of(block.observations.cluster, np.vstack(_moves(block, model, risks, sizes)))


def _row_products(block: DesignBlock, model: _Model, risks: Floats, sizes: Floats) -> Floats:
    (by_residuals, by_covariates), repeats = _moves(block, model, risks, sizes), block.observations.freq_weights
    return _other_products(by_residuals, by_covariates, by_covariates if repeats is None else by_covariates / repeats)


def _other_products(by_residuals: Floats, by_covariates: Floats, once: Floats) -> Floats:
    """Σ (RAᵀ + ARᵀ + AAᵀ). `once` is A for one occurrence of a unit that a frequency weight repeats."""
    crossed = by_residuals @ once.T
    return np.asarray(crossed + crossed.T + by_covariates @ once.T)
