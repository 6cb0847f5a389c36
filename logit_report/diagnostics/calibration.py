"""Goodness of fit: whether the observed rates follow the predicted ones."""

from __future__ import annotations

import numpy as np

from ..core.tally import Tally
from ..i18n.messages import Message
from ..models.binomial import BinomialFit
from ..models.covariance import design_effect
from ..models.distributions import chi_square_p
from .needs import binomial_model, enough_events, no_sampling_weights
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

_ALPHA = 0.01
_NOTABLE_GAP = 0.05  # misplaced events, as a share of the rarer outcome's count


def _check(examined: Examined) -> Verdict:
    fit, groups = examined.binomial, examined.binomial.groups
    if not (groups and groups.testable):
        if examined.scores is None:
            return unchecked(Message("check.needs_probabilities"))
        return _hosmer_lemeshow(fit, examined.scores)
    p = chi_square_p(fit.deviance, groups.df)
    evidence = Message(
        "check.group_fit", deviance=fit.deviance, pearson=groups.pearson, df=groups.df, p_deviance=p, p=groups.p
    )
    if groups.excessive:
        # The dispersion check reports the same excess, so it gets no second finding.
        return failed(None, evidence, Message("check.group_fit_caveat"), Message("check_advice.missing_term"))
    return passed(Message("check.deviance_alone", evidence=evidence) if p < 0.05 else evidence)


def _hosmer_lemeshow(fit: BinomialFit, scores: Tally) -> Verdict:
    design, inflation = fit.design, design_effect(fit)
    group, events = scores.groups(10), design.link.probability(scores.values) * scores.trials
    observed, expected, size = (np.bincount(group, counts) for counts in (scores.events, events, scores.trials))
    # With a group for each prediction this is Pearson's test, which loses a degree of freedom for each coefficient.
    df = len(size) - (design.size if len(size) == len(scores.values) else 2)
    if df < 1:
        return unchecked(Message("check.few_predictions", groups=len(size), parameters=design.size))
    if reason := enough_events(fit):
        return unchecked(reason)
    squares = (observed - expected) ** 2 / (expected * (1 - expected / size))
    statistic, gap = min(float(np.nansum(squares)) / inflation, 1e12), float(abs(observed - expected).sum())
    p = chi_square_p(statistic, df)
    evidence = Message("check.hosmer", statistic=statistic, df=df, p=p, groups=len(size), gap=100 * gap / size.sum())
    # A group that expects almost no events can fail the test on a single row, which is for the influence check.
    solid = float(squares[np.minimum(expected, size - expected) >= 1].sum())
    if chi_square_p(solid / inflation, df) < _ALPHA and gap > _NOTABLE_GAP * design.totals.rarer:
        return failed("miscalibration", evidence, Message("check.hosmer_caveat"), Message("check_advice.curve_or_link"))
    return passed(Message("check.hosmer_slight", evidence=evidence) if p < 0.05 else evidence)


CHECK = CheckSpec("calibration", Message("check_title.calibration"), _check, (binomial_model, no_sampling_weights))
