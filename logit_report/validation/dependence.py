"""The variances of the AUC and the calibration line, where individuals are not independent or not equally weighted.

Each is a sum of squares over the independent units: the clusters if there are any, and otherwise the rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..core.tally import Keyed, Tally
from ..design.links import Link
from ..models.covariance import FEW_UNITS, jackknife_shifts
from ..models.engine.blocks import DesignBlock
from .placements import Placements
from .predictions import Predictions, predicted


class UnitVariances(NamedTuple):
    """NaN where it cannot be measured."""

    auc: float
    slope: float
    intercept: float
    df: float | None = None


def variances_by_unit(
    predictions: Predictions, ranked: Tally, shifts: Sequence[float], line: Floats, intercept: float
) -> UnitVariances:
    """`ranked` holds the scores that the AUC compares, which are each model's less its shift, if there are `shifts`.

    `line` is the calibration line's intercept and slope, and `intercept` is the one with the slope held at 1.
    """
    blocks, link, betas = predictions
    sums = blocks.sum(_unit_sums, link, betas, Placements.of(ranked), ranked.auc(), shifts, line, intercept).sums
    units = sums.shape[1]
    if units < 2:
        return UnitVariances(math.nan, math.nan, math.nan)
    placed, counts, line_scores, line_information, (score, information) = np.split(sums, [2, 4, 6, 10])
    # The jackknife of Obuchowski's (1997) clustered placements. It needs each outcome in two units or more.
    rest = counts.sum(axis=1, keepdims=True) - counts
    moves = (placed / rest).sum(axis=0) if (rest > 1e-9 * counts.max()).all() else np.array([math.nan])
    return UnitVariances(
        float(moves @ moves) * (units - 1) / units,
        _last_variance(line_scores.T, line_information.T.reshape(units, 2, 2)),
        _last_variance(score[:, None], information[:, None, None]),
        units - 1,
    )


def _last_variance(scores: Floats, informations: Floats) -> float:
    """The sandwich variance of a model's last coefficient, from each unit's score (G, k) and information (G, k, k)."""
    units, bread = len(scores), np.linalg.pinv(informations.sum(axis=0), hermitian=True)
    if units < FEW_UNITS:
        return float((jackknife_shifts(bread, scores, informations)[:, -1] ** 2).sum())
    return float(((scores @ bread[-1]) ** 2).sum()) * units / (units - 1)


def _unit_sums(
    block: DesignBlock,
    link: Link,
    betas: Floats,
    placements: Placements,
    auc: float,
    shifts: Sequence[float],
    line: Floats,
    intercept: float,
) -> Keyed:
    """Twelve sums for each unit, one line of the array below for each group of them.

    They are the centred placements and the counts of each outcome; the calibration line's score (2) and information
    (2 × 2); and the score and information of the intercept alone.
    """
    observations = block.observations
    sums = np.zeros((12, len(observations)))
    for model, (rows, eta, events, trials) in enumerate(predicted(block, betas)):
        score, others = eta - (shifts[model] if shifts else 0), trials - events
        of_event, of_other = placements.at(score) - auc
        _, residual, weight = link.derivatives(line[0] + line[1] * eta, events, trials, weighted=True)
        _, level_residual, level_weight = link.derivatives(intercept + eta, events, trials, weighted=True)
        assert weight is not None
        sums[:, rows] += np.array(
            [
                *(events * of_event, others * of_other),
                *(events, others),
                *(residual, residual * eta),
                *(weight, weight * eta, weight * eta, weight * eta * eta),
                *(level_residual, level_weight),
            ]
        )
    return Keyed.of(observations.units, sums)
