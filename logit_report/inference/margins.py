"""Adjusted probabilities and average marginal effects: means over individuals, with delta-method errors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats
from ..design.links import LINKS, Link
from ..design.terms import DesignColumn, matrix
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock
from ..models.fit import Fit
from ..results.fit import Estimate


class Averages(NamedTuple):
    """For one variable set to each of K values: the mean probability (K) and its gradient (K, columns)."""

    probabilities: Floats
    gradients: Floats
    slope: float
    slope_gradient: Floats


@dataclass(frozen=True)
class _Plan:
    """Setting a variable to a value changes only its own columns, each into a constant times a partner column.

    So each setting is one more model, of the design with the partners appended, and one product serves them all.
    """

    partners: list[DesignColumn]  # besides the intercept's, which is a main effect's partner
    models: Floats  # (settings, columns + partners)
    slopes: list[tuple[str, DesignColumn, int]]  # an amount's own part of a column, and its partner's position
    steepness: Floats  # the coefficients of those parts' derivatives, by amount: (amounts, slopes)


def averages(design: Design, beta: Floats, points: Mapping[str, NDArray[Any]]) -> dict[str, Averages]:
    design_info, size = design.design_info, design.size
    centres, scales = np.array(design_info.centres), np.array(design_info.scales)
    splits = {
        name: {index: it.split(name) for index, it in enumerate(design_info.columns) if name in it.variables}
        for name in points
    }
    partners = list(dict.fromkeys(rest for split in splits.values() for _, rest in split.values() if rest.functions))
    position = {DesignColumn(): 0} | {partner: size + index for index, partner in enumerate(partners)}
    amounts = [name for name in points if not design_info.variables[name].levels]
    models, changes, slopes, owners = [], {}, [], []
    for name, values in points.items():
        at, (own, rest) = list(splits[name]), zip(*splits[name].values(), strict=True)
        basis = matrix(own, {name: values}, len(values)).T / scales[at]
        changes[name] = at, [position[it] for it in rest], basis
        model = np.tile(np.append(beta, np.zeros(len(partners))), (len(values), 1))
        model[:, at] = 0
        model[:, 0] -= beta[at] @ (centres / scales)[at]
        np.add.at(model.T, changes[name][1], (basis * beta[at]).T)
        models.append(model)
        if name in amounts:
            slopes += [(name, part, position[other]) for part, other in zip(own, rest, strict=True)]
            owners += [(amounts.index(name), index) for index in at]
    if not models:
        return {}
    steepness = np.zeros((len(amounts), len(slopes)))
    for slope, (amount, index) in enumerate(owners):
        steepness[amount, slope] = beta[index] / scales[index]
    plan = _Plan(partners, np.vstack(models), slopes, steepness)
    sums = design.blocks.sum(_sums, design.link, beta, plan)
    probabilities, gradients, derivatives, slope_gradients = (total / design.totals.weighted_trials for total in sums)

    for slope, (amount, index) in enumerate(owners):
        slope_gradients[amount, index] += derivatives[slope] / scales[index]
    found, start = {}, 0
    for name, (at, partner_at, basis) in changes.items():
        settings = slice(start, start := start + len(basis))
        extended = gradients[settings]
        gradient = extended[:, :size].copy()
        gradient[:, at] = extended[:, partner_at] * basis - extended[:, :1] * (centres / scales)[at]
        mean_slope, slope_gradient = 0.0, np.zeros(size)
        if name in amounts:
            own_slopes = [slope for slope, (owner, _, _) in enumerate(slopes) if owner == name]
            amount = amounts.index(name)
            mean_slope = float(steepness[amount, own_slopes] @ derivatives[own_slopes])
            slope_gradient = slope_gradients[amount]
        found[name] = Averages(probabilities[settings], gradient, mean_slope, slope_gradient)
    return found


def _sums(block: DesignBlock, link: Link, beta: Floats, plan: _Plan) -> tuple[Floats, Floats, Floats, Floats]:
    """Over individuals: each setting's probability and its gradient; each derivative, and the amounts' curvature."""
    observations, extended = block.observations, block.x
    if plan.partners:
        extended = np.vstack([extended, matrix(plan.partners, observations.values, len(observations))])
    widened = DesignBlock(observations, extended) if plan.partners else block
    probabilities, gradients = _predictions(widened, link, plan.models)
    eta = block.eta(beta, block.x)
    density = observations.trials * link.curve(eta)[1]
    bent = density * link.curvature_ratio(eta)
    derivatives, curvature = np.zeros(len(plan.slopes)), np.zeros((len(plan.steepness), len(beta)))
    for rows in block.chunks(len(plan.slopes)) if plan.slopes else ():
        slopes = np.array(
            [own.slope(observations.values[name][rows]) * extended[at, rows] for name, own, at in plan.slopes]
        )
        derivatives += slopes @ density[rows]
        # The slope of a square root is infinite at zero, which must spoil no other variable's.
        slopes[~np.isfinite(derivatives)] = 0
        curvature += (plan.steepness @ slopes * bent[rows]) @ block.x[:, rows].T
    return probabilities, gradients, derivatives, curvature


def _predictions(block: DesignBlock, link: Link, models: Floats) -> tuple[Floats, Floats]:
    probabilities, gradients = np.zeros(len(models)), np.zeros(models.shape)
    if sparse := block.sparse:
        for some in block.model_chunks(len(models)):
            p, slope = link.curve(block.with_offset(sparse.times(models[some])))
            probabilities[some] = p @ block.observations.trials
            gradients[some] = sparse.totals(slope * block.observations.trials)
        return probabilities, gradients
    for rows in block.chunks(len(models)):
        x, trials = block.x[:, rows], block.observations.trials[rows]
        p, slope = link.curve(block.eta(models, x, rows))
        probabilities += p @ trials
        gradients += slope @ (x * trials).T
    return probabilities, gradients


def on_logit_scale(found: Averages) -> tuple[Floats, Floats]:
    """The mean probabilities as log odds with their gradients, on which scale limits stay within 0 and 1."""
    p = np.clip(found.probabilities, 1e-15, 1 - 1e-15)
    return LINKS["logit"].of(p), found.gradients / (p * (1 - p))[:, None]


def as_probability(fit: Fit, link: Link, eta: float, gradient: Floats) -> Estimate:
    """A probability, whose limits are those of its linear predictor."""
    wald = fit.wald(eta, gradient)
    if wald.se is None:
        return Estimate(float(link.probability(np.array(eta))))
    (p, low, high), (slope, _, _) = link.curve(np.array([eta, wald.low, wald.high]))
    return Estimate(float(p), float(slope * wald.se), float(low), float(high))
