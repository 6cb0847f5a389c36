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
# A row that the model is sure of has no weight. If the model is wrong there, a token one carries its residual; if it
# is right, the residual is rounding error, which a token weight would turn into a vast statistic.
_TOKEN_WEIGHT, _ROUNDING = 1e-60, 1e-6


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
    count = 6 if design.totals.rarer >= _ENOUGH_FOR_STEPS else 3
    own, shared, squares = design.blocks.sum(_sums, design.link, beta, knots, count)
    information, score = own[:-1, :-1], own[-1, :-1]
    cov_unscaled, found = np.linalg.pinv(information, hermitian=True).astype(float), []
    for at, name in enumerate(knots):
        statistic, df = score_test(_added_sums(knots[name], shared[at], squares[at]), score, cov_unscaled)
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
    block: DesignBlock, link: Link, beta: Floats, knots: dict[str, Floats], count: int
) -> tuple[Floats, Floats, Floats]:
    """Each amount v gets `count` columns Z: the bends max(v − knot, 0), and then any steps, v > knot.

    With the working residual as one more column of X, these are XᵀWX, (k + 1, k + 1); each amount's ZᵀWX,
    (amounts, count, k + 1); and the weighted sum of each bend's square, (amounts, 3).
    """
    observations, size = block.observations, len(beta) + 1
    _, residual, weight = link.derivatives(
        block.eta(beta, block.x), observations.events, observations.trials, weighted=True
    )
    assert weight is not None
    weight[(weight == 0) & (abs(residual) > _ROUNDING)] = _TOKEN_WEIGHT
    places = np.array(list(knots.values()))[:, :, None]
    own, shared, squares = np.zeros((size, size)), np.zeros((len(knots) * count, size)), np.zeros((len(knots), 3))
    for rows in block.chunks(min(3 * len(knots) + size // 2, 256)):
        root = np.sqrt(weight[rows])
        x = np.empty((size, len(root)))
        np.multiply(block.x[:, rows], root, out=x[:-1])
        x[-1] = np.where(root > 0, residual[rows] / root, 0)
        own += x @ x.T
        added = np.empty((len(knots), 6, len(root)))
        bends = np.subtract(
            np.array([observations.values[name][rows] for name in knots])[:, None], places, out=added[:, :3]
        )
        bends *= np.multiply(bends > 0, root, out=added[:, 3:])
        squares += np.vecdot(bends, bends)
        shared += added[:, :count].reshape(-1, len(root)) @ x.T
    return own, shared.reshape(len(knots), count, size), squares


def _added_sums(knots: Floats, shared: Floats, squares: Floats) -> AddedSums:
    """ZᵀWZ follows from each column's weighted total, which is its entry in ZᵀWX beside the intercept.

    Two columns are both nonzero only beyond the higher of their knots. There a step is 1, and the lower knot's bend
    is the higher's plus the gap between them.
    """
    higher = np.where(knots[:, None] >= knots, *np.indices((3, 3)))
    gaps, bends, steps = knots[higher] - knots[:, None], shared[:3, 0], shared[3:, 0]
    own = squares[higher] + (gaps + gaps.T) * bends[higher]
    if len(steps):
        mixed = bends[higher] + gaps * steps[higher]
        own = np.block([[own, mixed], [mixed.T, steps[higher]]])
    return AddedSums(shared[:, -1], own, shared[:, :-1])
