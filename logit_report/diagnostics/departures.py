"""Score tests of how far each amount departs from the shape that the model gives it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..design.links import Link
from ..models.design_matrix import Design
from ..models.distributions import chi_square_p
from ..models.engine.blocks import DesignBlock

_ENOUGH_FOR_STEPS = 50


class Departure(NamedTuple):
    name: str
    p: float
    size: float  # the root mean square gap, on the scale of the linear predictor


class AddedSums(NamedTuple):
    """Of the added columns Z: Zᵀr, ZᵀWZ and ZᵀWX."""

    score: Floats
    own: Floats
    shared: Floats


def departures(design: Design, beta: Floats, inflation: float) -> list[Departure]:
    """Score tests for a bend, and a step, at each quartile of each amount, with the other columns allowed for."""
    knots = {}
    for name, variable in design.spec.variables.items():
        tally = design.sample.tallies[name]
        if not variable.levels and len(tally.values) > 2 and name in design.design_info.used:
            inner = np.clip([tally.quantile(share) for share in (0.25, 0.5, 0.75)], tally.values[0], tally.values[-2])
            # Knots that coincide add no degrees of freedom below.
            knots[name] = np.append(inner[:2], tally.values[1]) if len(set(inner)) == 1 else inner
    if not knots:
        return []
    sums, (score, information) = design.blocks.sum(
        _sums, design.link, beta, knots, design.totals.rarer >= _ENOUGH_FOR_STEPS
    )
    cov_unscaled, found = np.linalg.pinv(information, hermitian=True).astype(float), []
    for name, added in sums.items():
        statistic, df = score_test(added, score, cov_unscaled)
        if df:
            size = math.sqrt(max(0.0, statistic - df) / information[0, 0])
            found.append(Departure(name, chi_square_p(statistic / inflation, df), size))
    return found


def score_test(added: AddedSums, score: Floats, cov_unscaled: Floats) -> tuple[float, int]:
    """The χ² and df for adding some columns to a model with this score and inverse information."""
    scale, explained = np.sqrt(np.maximum(np.diag(added.own), 1e-300)), added.shared @ cov_unscaled
    # Neyman's form, which also holds where the coefficients are not the maximum-likelihood ones.
    efficient = (added.score - explained @ score) / scale
    values, vectors = np.linalg.eigh((added.own - explained @ added.shared.T) / np.outer(scale, scale))
    new = values > 1e-7
    return float(((efficient @ vectors[:, new]) ** 2 / values[new]).sum()), int(new.sum())


def _sums(
    block: DesignBlock, link: Link, beta: Floats, knots: dict[str, Floats], steps: bool
) -> tuple[dict[str, AddedSums], tuple[Floats, Floats]]:
    observations, size = block.observations, len(beta)
    _, residual, weight = link.derivatives(
        block.eta(beta, block.x), observations.events, observations.trials, weighted=True
    )
    assert weight is not None
    places, count = np.array(list(knots.values()))[:, :, None], 6 if steps else 3
    information, shared = np.zeros((size, size)), np.zeros((len(knots) * count, size + 1))
    squares = np.zeros((len(knots), count, count))
    for rows in block.chunks(max(32, len(knots))):
        root = np.sqrt(weight[rows])
        # The residual rides along as one more column, so that one product gives both Zᵀr and ZᵀWX.
        x = np.empty((size + 1, len(root)))
        np.multiply(block.x[:, rows], root, out=x[:size])
        x[size] = np.where(root > 0, residual[rows] / root, 0)
        information += x[:size] @ x[:size].T
        both = np.empty((len(knots), 6, len(root)))
        bends = np.subtract(
            np.array([observations.values[name][rows] for name in knots])[:, None], places, out=both[:, :3]
        )
        bends *= np.multiply(bends > 0, root, out=both[:, 3:])
        added = both[:, :count]
        squares += added @ added.mT
        shared += added.reshape(-1, len(root)) @ x.T
    by_name = zip(knots, squares, shared.reshape(len(knots), count, -1), strict=True)
    sums = {name: AddedSums(across[:, size], square, across[:, :size]) for name, square, across in by_name}
    return sums, (block.x @ residual, information)
