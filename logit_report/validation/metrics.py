"""Discrimination and calibration, all read from tallies of (score, events, individuals)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats, add
from ..core.tally import Grid, Keyed, Tally
from ..design.links import Link
from ..i18n.messages import Message
from ..inference.rates import grouped_rates
from ..models.distributions import critical_value
from ..models.engine.blocks import tallied_block
from ..models.engine.kernel import ModelRows, solve
from ..models.engine.solver import Likelihood, Maximum, maximise
from ..results.fit import Estimate
from ..results.performance import ClassReport, Performance
from ..sample.cuts import settled
from ..spec.threshold import Threshold, ThresholdRule, Youden, is_flagged
from .calibration_curve import observed_over_expected, risk_histogram, smooth_calibration
from .classification import classify_risks
from .dependence import UnitVariances, variances_by_unit
from .placements import delong_variance
from .predictions import Predictions
from .thresholds import decision_curve, flagged_at, risk_tally, round_thresholds, rung_of
from .units import Units

_CURVE_POINTS = 200


class Scores(NamedTuple):
    """Linear predictors against outcomes. What needs no ranking is summed exactly, even where scores are binned."""

    tally: Tally
    squared_error: float
    predicted_for_events: float
    predicted_for_others: float
    true_positives: float
    false_positives: float
    rungs: Tally | None  # where the scores are binned: the probabilities, rounded down to a fine ladder

    @classmethod
    def of(
        cls, eta: Floats, events: Floats, trials: Floats, link: Link, threshold: Threshold, grid: Grid | None
    ) -> Scores:
        # Identical rows can differ in the last bit of a matrix product, and must still tie.
        eta = eta.round(10) + 0.0
        p, others = link.probability(eta), trials - events
        # A rule's cut is not known until all the scores are, and is then counted from their tally.
        called = is_flagged(p, math.inf if isinstance(threshold, ThresholdRule) else threshold)
        squared_error = float(events @ (1 - p) ** 2 + others @ p**2)
        predicted, flagged = ((float(events @ it), float(others @ it)) for it in (p, called))
        rungs = Tally.of(rung_of(p), events, trials) if grid else None
        return cls(Tally.of(eta, events, trials, grid), squared_error, *predicted, *flagged, rungs)


class Refitting(NamedTuple):
    """What cross-validation adds to the variance of an AUC, since each individual both trains and is scored.

    A model with m directions in which to overfit gains a little AUC in each, and the gains sum to its optimism. To
    second order, the variance that fixed scores would not have is the sum of their squares: optimism² / m if they
    are alike. In noise that doubles the variance, and with a clear signal it fades as 1/n².
    """

    apparent_auc: float
    directions: float

    def variance(self, auc: float) -> float:
        return max(0.0, self.apparent_auc - auc) ** 2 / self.directions


def performance(
    folds: Sequence[Scores],
    link: Link,
    threshold: Threshold,
    level: float,
    repeats: int = 1,
    intercepts: Sequence[float] = (),
    *,
    mean_weight: float = 1.0,
    dependent: Predictions | None = None,
    refitting: Refitting | None = None,
    like: Performance | None = None,
) -> Performance | None:
    """The measures of one set of scores, or of several folds'. None where only one outcome occurs.

    Folds' models differ a little, and in the direction that ranks one fold's rows wrongly against another's.
    So ranks are compared inside each fold, and the folds are averaged. Folds of whole clusters may hold too few
    for that: given their `intercepts`, which is where the models differ most, their scores are pooled without them.

    Given the `dependent` predictions behind the scores, intervals come from their clusters or rows. The table
    of thresholds has the rows of the one that it is to be `like`.
    """
    total: Scores = reduce(add, folds)
    times = repeats * mean_weight  # how often the average individual was counted
    pooled = Tally(Keyed(total.tally.keyed.keys, total.tally.keyed.sums / times), total.tally.binned)
    events, others = float(pooled.events.sum()), float(pooled.others.sum())
    if not events or not others:
        return None
    ranked = [fold.tally for fold in folds]
    if intercepts:
        shifted = zip(ranked, intercepts, strict=True)
        ranked = [reduce(add, (Tally.of((it.values - by).round(8), it.events, it.trials) for it, by in shifted))]
    pairs = np.array([tally.events.sum() * tally.others.sum() for tally in ranked])
    shares, count = pairs / pairs.sum(), events + others
    auc = float(shares @ [tally.auc() for tally in ranked])
    tied = sum(float(tally.events @ tally.others) for tally in ranked) / pairs.sum() if pooled.binned else 0.0
    risks = risk_tally(total.tally, total.rungs, link, times)
    cut = settled(threshold, risks)
    counted = total.true_positives / times, total.false_positives / times
    hits, alarms = flagged_at(risks, cut) if isinstance(threshold, ThresholdRule) else counted
    misses, rejections = events - hits, others - alarms
    recall = pooled.events[::-1].cumsum() / events
    precision = pooled.events[::-1].cumsum() / pooled.trials[::-1].cumsum()
    shown = np.unique(np.searchsorted(recall, np.linspace(1e-9, 1 - 1e-9, _CURVE_POINTS)))
    line, in_the_large = calibration_fits(pooled, link)
    if dependent:
        fitted = line.beta if line else np.array([0.0, 1.0]), float(in_the_large.beta[0]) if in_the_large else 0.0
        variances = variances_by_unit(dependent, ranked[0] if intercepts else pooled, intercepts, *fitted)
    else:
        own = (float(it.cov_unscaled[-1, -1]) if it else math.nan for it in (line, in_the_large))
        variances = UnitVariances(delong_variance(pooled), next(own), next(own))
    slope, intercept = (
        _with_interval(float(fit.beta[-1]), variance, level, variances.df) if fit else None
        for fit, variance in ((line, variances.slope), (in_the_large, variances.intercept))
    )
    auc_variance = variances.auc + (refitting.variance(auc) if refitting else 0)
    method = Message("auc_interval.by_unit") if dependent else Message("auc_interval.delong")
    units = Units(dependent, times) if dependent else None
    youden, listed = settled(Youden(), risks), sorted({*(_listed_in(like) if like else round_thresholds(risks)), cut})
    flagged = {it: flagged_at(risks, it) for it in (*listed, youden)} | {cut: (hits, alarms)}
    if repeats > 1 and mean_weight == 1:
        # Means over the repeats become whole people first, so that a reader can work each measure from its counts.
        flagged = {it: (round(found), round(mistaken)) for it, (found, mistaken) in flagged.items()}
    classified = classify_risks(flagged, events, others, level, units)
    expected = (total.predicted_for_events + total.predicted_for_others) / times
    return Performance(
        individuals=count,
        events=events,
        auc=_with_interval(auc, auc_variance, level, variances.df, bounds=(0, 1)),
        auc_method=Message("auc_interval.refitted", method=method) if refitting else method,
        average_precision=float(pooled.events[::-1] @ precision / events),
        brier=total.squared_error / times / count,
        brier_baseline=events * others / count**2,
        calibration_slope=slope,
        calibration_intercept=intercept,
        recalibration_intercept=float(line.beta[0]) if line else None,
        threshold=cut,
        true_positives=hits,
        false_positives=alarms,
        false_negatives=misses,
        true_negatives=rejections,
        event_class=_class_report(hits, alarms, misses),
        other_class=_class_report(rejections, misses, alarms),
        accuracy=(hits + rejections) / count,
        majority_accuracy=max(events, others) / count,
        roc=((0.0, 0.0), *_mean_curve(ranked, shares, "others", _CURVE_POINTS)),
        precision_recall=tuple(zip(recall[shown].tolist(), precision[shown].tolist(), strict=True)),
        gains=_mean_curve(ranked, shares, "trials", 20),
        calibration=grouped_rates(pooled, level, values=link.probability(pooled.values)),
        auc_bound=tied / 2,
        weighted=bool(units and units.weighted),
        observed_expected=observed_over_expected(pooled, expected, link, level, units),
        calibration_curve=smooth_calibration(pooled, link, level, units),
        risks=risk_histogram(risks),
        decision_curve=decision_curve(risks, cut),
        threshold_rule=threshold if isinstance(threshold, ThresholdRule) else None,
        at_threshold=classified[cut],
        at_youden=classified[youden],
        thresholds=tuple(classified[it] for it in listed),
    )


def _listed_in(other: Performance) -> list[float]:
    """Its thresholds, but for its own cut."""
    return [it.threshold for it in other.thresholds if it.threshold is not None and it.threshold != other.threshold]


def _mean_curve(tallies: Sequence[Tally], shares: Floats, across: str, steps: int) -> tuple[tuple[float, float], ...]:
    """The share of events against the share of `across`, from the highest score down, with ties as straight lines."""
    grid, mean = np.linspace(0, 1, steps + 1), np.zeros(steps + 1)
    for tally, share in zip(tallies, shares, strict=True):
        x, y = (np.append(0, counts[::-1].cumsum()) / counts.sum() for counts in (getattr(tally, across), tally.events))
        mean += share * np.interp(grid, x, y)
    return tuple(zip(grid.round(12).tolist(), mean.tolist(), strict=True))


def _with_interval(
    value: float, variance: float, level: float, df: float | None, bounds: tuple[float, float] = (-math.inf, math.inf)
) -> Estimate:
    # With perfect ranking DeLong's variance is zero, which is no evidence of certainty.
    if not variance > 1e-20:
        return Estimate(value)
    se = math.sqrt(variance)
    half = critical_value(level, df) * se
    return Estimate(value, se, max(bounds[0], value - half), min(bounds[1], value + half))


def calibration_fits(tally: Tally, link: Link) -> tuple[Maximum | None, Maximum | None]:
    """The line of the outcome on the linear predictor, and the intercept with its slope held at 1."""
    eta, ones = tally.values, np.ones(len(tally.values))

    def fitted(x: Floats, offset: Floats | None, start: list[float]) -> Maximum | None:
        likelihood = Likelihood(ModelRows(tallied_block(tally, x, offset), link), float(tally.trials.sum()))
        fit = solve(maximise(likelihood, np.array(start), 1e-12))
        return fit if fit.converged else None

    with_event, without = eta[tally.events > 0], eta[tally.others > 0]
    overlap = with_event[0] < without[-1] and without[0] < with_event[-1]
    line = fitted(np.array([ones, eta]), None, [0.0, 1.0]) if overlap else None
    return line, fitted(ones[None], eta, [0.0])


def _class_report(right: float, wrongly_in: float, wrongly_out: float) -> ClassReport:
    precision = right / (right + wrongly_in) if right + wrongly_in > 1e-9 else None
    return ClassReport(
        precision,
        right / (right + wrongly_out),
        2 * right / (2 * right + wrongly_in + wrongly_out),
        right + wrongly_out,
    )
