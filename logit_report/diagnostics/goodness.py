"""Goodness of fit: whether outcomes scatter about the predictions as the binomial model says they should."""

from __future__ import annotations

import math

import numpy as np

from ..core.tally import Tally
from ..i18n.messages import Message
from ..i18n.numbers import ratios, significant
from ..models.covariance import design_effect
from ..models.design_matrix import Design
from ..models.dispersion import Dispersion
from ..models.distributions import chi_square_p, critical_value
from ..models.fit import Fit
from ..results.fit import Coefficient
from .verdicts import FEWEST_FOR_SHAPE, Verdict, failed, passed, unchecked

_ALPHA = 0.01
_NOTABLE_GAP = 0.05  # misplaced events, as a share of the rarer outcome's count
_HIGH_DISPERSION = 1.5


def check_calibration(design: Design, fit: Fit, groups: Dispersion | None, scores: Tally, deviance: float) -> Verdict:
    if not (groups and groups.testable):
        return _hosmer_lemeshow(design, scores, design_effect(fit))
    p = chi_square_p(deviance, groups.df)
    evidence = Message(
        "check.group_fit", deviance=deviance, pearson=groups.pearson, df=groups.df, p_deviance=p, p=groups.p
    )
    # The dispersion check reports the same excess, so it gets no second finding.
    return failed(None, evidence, Message("check.group_fit_action")) if groups.excessive else passed(evidence)


def _hosmer_lemeshow(design: Design, scores: Tally, inflation: float) -> Verdict:
    group, events = scores.groups(10), design.link.probability(scores.values) * scores.trials
    observed, expected, size = (np.bincount(group, counts) for counts in (scores.events, events, scores.trials))
    # With a group for each prediction this is Pearson's test, which loses a degree of freedom for each coefficient.
    df = len(size) - (design.size if len(size) == len(scores.values) else 2)
    if df < 1:
        return unchecked(Message("check.saturated"))
    if design.totals.rarer < FEWEST_FOR_SHAPE:
        return unchecked(Message("check.too_few", count=design.totals.rarer))
    squares = (observed - expected) ** 2 / (expected * (1 - expected / size))
    statistic, gap = min(float(np.nansum(squares)) / inflation, 1e12), float(abs(observed - expected).sum())
    p = chi_square_p(statistic, df)
    evidence = Message("check.hosmer", statistic=statistic, df=df, p=p, groups=len(size), gap=100 * gap / size.sum())
    # A group that expects almost no events can fail the test on a single row, which is for the influence check.
    solid = float(squares[np.minimum(expected, size - expected) >= 1].sum())
    if chi_square_p(solid / inflation, df) < _ALPHA and gap > _NOTABLE_GAP * design.totals.rarer:
        return failed("miscalibration", evidence, Message("check.hosmer_action"))
    return passed(Message("check.hosmer_slight", evidence=evidence) if p < 0.05 else evidence)


def check_dispersion(design: Design, fit: Fit, groups: Dispersion | None, coefficients: list[Coefficient]) -> Verdict:
    if groups is None:
        return unchecked(Message("check.not_grouped"))
    if groups.df <= 0:
        return unchecked(Message("check.saturated"))
    if not groups.testable:
        return unchecked(Message("check.small_groups", trials=groups.median_trials))
    evidence, kind = (
        Message("check.dispersion", ratio=groups.ratio, df=groups.df, p=groups.p),
        fit.inference.covariance.name,
    )
    if groups.excessive:
        remedies = {
            "quasi": "check.quasi_used",
            "cluster": "check.sandwich_used",
            "robust": "check.sandwich_used",
            "none": "check.quasi_ridge",
        }
        action = Message(remedies.get(kind, "check.quasi_unused"), times=math.sqrt(groups.ratio))
        return failed("overdispersion", Message("check.overdispersed", evidence=evidence), action)
    if groups.ratio <= _HIGH_DISPERSION or kind != "model":
        return passed(evidence)
    clearest = max(coefficients[1:], key=lambda it: abs(it.z or 0))
    widened = _widened(design, clearest, groups, fit.level)
    return unchecked(Message("check.dispersion_unclear", evidence=evidence), widened)


def _widened(design: Design, coefficient: Coefficient, groups: Dispersion, level: float) -> Message:
    """The interval that quasi-binomial errors would give."""
    half = critical_value(level, groups.df) * (coefficient.estimate.se or 0.0) * math.sqrt(groups.ratio)
    limits = coefficient.estimate.value - half, coefficient.estimate.value + half
    term = design.design_info.name_of(coefficient.column)
    if design.link.name != "logit":
        return Message("check.wider_coefficient", term=term, low=significant(limits[0]), high=significant(limits[1]))
    _, low, high = ratios(1, *(math.exp(min(limit * coefficient.unit, 700)) for limit in limits))
    return Message("check.wider_ratio", term=term, low=low, high=high)
