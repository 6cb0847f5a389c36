"""Adjusted probabilities and average marginal effects: means over individuals, with delta-method errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.links import LINKS, Link
from ..model.terms import Column, Encoding, matrix
from ..parts import Floats, Integers
from ..results import Estimate
from .design import Block, Design
from .fitted import Fitted


class Averages(NamedTuple):
    """For one variable set to each of K values: the mean probability (K) and its gradient (K, columns)."""

    probabilities: Floats
    gradients: Floats
    slope: float
    slope_gradient: Floats


@dataclass(frozen=True)
class _Plan:
    """A variable's design columns, each split into its own part and a partner that does not depend on it."""

    name: str
    positions: list[int]
    own: list[Column] | None  # None for a category, which has no slope
    partners: list[Column]
    partner_of: Integers
    basis: Floats  # the own parts at each value: (values, positions)


def averages(design: Design, beta: Floats, points: Mapping[str, NDArray[Any]]) -> dict[str, Averages]:
    encoding, plans = design.encoding, []
    for name, values in points.items():
        positions = [index for index, column in enumerate(encoding.columns) if name in column.variables]
        own, partners = zip(*(encoding.columns[index].split(name) for index in positions), strict=True)
        distinct = list(dict.fromkeys(partners))
        slopes = None if encoding.variables[name].levels else list(own)
        partner_of = np.array([distinct.index(partner) for partner in partners])
        plans.append(_Plan(name, positions, slopes, distinct, partner_of, matrix(own, {name: values}, len(values)).T))
    sums = design.blocks.sum(_sums, encoding, design.link, beta, plans)
    return {name: Averages(*(total / design.totals.trials for total in it)) for name, it in sums.items()}  # type: ignore[arg-type]


def _sums(block: Block, encoding: Encoding, link: Link, beta: Floats, plans: Sequence[_Plan]) -> dict[str, Averages]:
    cases, sums = block.cases, {}
    eta = block.eta(beta, block.x)
    density = cases.trials * link.curve(eta)[1]
    bent = density * link.bend(eta)
    for plan in plans:
        at, count = plan.positions, len(plan.basis)
        centres, scales = np.take(encoding.centres, at), np.take(encoding.scales, at)
        own_beta = beta[at] / scales
        partners = matrix(plan.partners, cases.values, len(cases))
        rest = eta - beta[at] @ block.x[at] - own_beta @ centres
        shifts = (plan.basis * own_beta) @ (plan.partner_of[:, None] == np.arange(len(partners)))
        probabilities, gradients = np.zeros(count), np.zeros((count, len(beta)))
        by_partner = np.zeros((count, len(partners)))
        others = np.delete(np.arange(len(beta)), at) if len(at) > len(beta) / 2 else slice(None)
        for rows in block.chunks(2 * count):
            moved = shifts if plan.partners == [Column()] else shifts @ partners[:, rows]
            p, slope = link.curve(moved + rest[rows])
            slope *= cases.trials[rows]
            probabilities += p @ cases.trials[rows]
            gradients[:, others] += slope @ block.x[others, rows].T
            by_partner += slope @ partners[:, rows].T
        # The first column is the intercept's, so its gradient is the sum of the slopes.
        gradients[:, at] = (by_partner[:, plan.partner_of] * plan.basis - gradients[:, :1] * centres) / scales
        mean_slope, slope_gradient = 0.0, np.zeros(len(beta))
        if plan.own is not None:
            derivative = np.array([column.slope(cases.values[plan.name]) for column in plan.own])
            derivative *= partners[plan.partner_of]
            steepness = own_beta @ derivative
            mean_slope, slope_gradient = float(density @ steepness), block.x @ (bent * steepness)
            slope_gradient[at] += derivative @ density / scales
        sums[plan.name] = Averages(probabilities, gradients, mean_slope, slope_gradient)
    return sums


def on_logit_scale(found: Averages) -> tuple[Floats, Floats]:
    """The mean probabilities as log odds with their gradients, on which scale limits stay within 0 and 1."""
    p = np.clip(found.probabilities, 1e-15, 1 - 1e-15)
    return LINKS["logit"].of(p), found.gradients / (p * (1 - p))[:, None]


def as_probability(fitted: Fitted, link: Link, eta: float, gradient: Floats) -> Estimate:
    """A probability, whose limits are those of its linear predictor."""
    wald = fitted.wald(eta, gradient)
    if wald.se is None:
        return Estimate(float(link.probability(np.array(eta))))
    (p, low, high), (slope, _, _) = link.curve(np.array([eta, wald.low, wald.high]))
    return Estimate(float(p), float(slope * wald.se), float(low), float(high))
