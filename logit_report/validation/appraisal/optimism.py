"""Apparent figures less their optimism, with intervals that move with them (Noma et al. 2021, Stat Med 40:5691)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...core.tally import Keyed, Tally
from ...design.terms import DesignInfo
from ...models.distributions import critical_value
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit
from ...models.separated_cells import SeparatedCell, made_certain
from ...results.fit import Estimate
from ...results.performance import Performance
from ...results.prediction import Measures
from ...sample.observations import Observations
from ..cross_validation import apparent_scores
from ..independence import dependent_units, overfitting_directions
from ..placements import Placements


def measures_of(found: Performance) -> Measures[Estimate | None]:
    calibration = found.calibration_slope, found.calibration_intercept, found.observed_expected
    return Measures(found.auc, *calibration, Estimate(found.brier))


def corrected(fit: Fit, apparent: Measures[Estimate | None], optimism: Measures[float]) -> Measures[Estimate | None]:
    """The optimism of observed over expected is that of its logarithm."""
    auc, slope, intercept, ratio, brier = (
        it if math.isfinite(by) else None for it, by in zip(apparent, optimism, strict=True)
    )
    if auc:
        auc = less_optimism(fit, auc.value, (auc.se or 0) ** 2, optimism.auc, overfitting_directions(fit))
        auc = Estimate(auc.value, auc.se, auc.low and max(auc.low, 0), auc.high and min(auc.high, 1))
    if ratio:
        factor = math.exp(-optimism.observed_expected)
        ratio = Estimate(ratio.value * factor, *(it and it * factor for it in (ratio.se, ratio.low, ratio.high)))
    return Measures(
        auc,
        slope and _moved(slope, -optimism.calibration_slope),
        intercept and _moved(intercept, -optimism.calibration_intercept),
        ratio,
        brier and _moved(brier, -optimism.brier),
    )


def _moved(estimate: Estimate, by: float) -> Estimate:
    low, high = (None if it is None else it + by for it in (estimate.low, estimate.high))
    return Estimate(estimate.value + by, estimate.se, low, high)


def less_optimism(fit: Fit, apparent: float, variance: float, optimism: float, directions: float) -> Estimate:
    """An AUC, or a difference of two. The variance gains the term for refitting that `metrics.Refitting` explains."""
    value = apparent - optimism
    if not variance > 1e-20:
        return Estimate(value)
    se = math.sqrt(variance + optimism**2 / directions)
    half = critical_value(fit.level, fit.t_df if dependent_units(fit) else None) * se
    return Estimate(value, se, value - half, value + half)


def auc_difference(larger: Fit, smaller: Fit) -> tuple[float, float]:
    """The apparent difference between two models of the same rows, and its variance.

    That is DeLong's (1988) for paired curves, or over whole clusters or groups Obuchowski's (1997).
    """
    models = [Ranking.of(larger), Ranking.of(smaller)]
    difference, totals = models[0].scores.auc() - models[1].scores.auc(), larger.design.totals
    counts = np.array([totals.events, totals.trials - totals.events])
    whole = dependent_units(larger) is not None
    found = larger.sample.parts.sum(_placement_sums, models, difference, whole)
    if not isinstance(found, Keyed):
        return difference, float((found / counts / (counts - 1)).sum())
    moves = (found.sums / counts[:, None]).sum(axis=0)
    return difference, float(moves @ moves) * len(moves) / (len(moves) - 1)


def _placement_sums(rows: Observations, models: list[Ranking], difference: float, whole: bool) -> Floats | Keyed:
    """Of the events and of the others: the sum of squares of the paired placements, or each unit's sums of them."""
    first, second = (model.placements(rows) for model in models)
    gaps, counts = first - second - difference, np.array([rows.events, rows.trials - rows.events])
    if whole:
        return Keyed.of(rows.units, counts * gaps)
    return np.asarray((counts * gaps**2).sum(axis=1))


class Ranking(NamedTuple):
    """A model, and its scores of all the rows."""

    design_info: DesignInfo
    separated: tuple[SeparatedCell, ...]
    beta: Floats
    scores: Tally

    @classmethod
    def of(cls, fit: Fit) -> Ranking:
        beta = fit.prediction_params
        assert beta is not None
        return cls(fit.design_info, fit.design.separated, beta, apparent_scores(fit.design, beta, 0.5).tally)

    def placements(self, rows: Observations) -> Floats:
        """The share of its pairs that are ranked rightly, for an event in each row and for a non-event: (2, rows)."""
        block = DesignBlock.of(made_certain(rows, self.separated) if self.separated else rows, self.design_info)
        return Placements.of(self.scores).at(block.eta(self.beta, block.x).round(10))
