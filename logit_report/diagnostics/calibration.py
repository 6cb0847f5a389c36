"""Goodness of fit: whether the observed rates follow the predicted ones."""

from __future__ import annotations

import numpy as np

from ..core.flags import with_flag
from ..core.tally import Tally
from ..i18n.messages import Message
from ..models.binomial import as_binomial
from ..models.covariance import design_effect
from ..models.distributions import chi_square_p
from .formulas import formula_of
from .interactions import missing_interaction
from .needs import binomial_model, enough_events, no_sampling_weights
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

_ALPHA = 0.01
_NOTABLE_GAP = 0.05  # misplaced events, as a share of the rarer outcome's count


def _check(examined: Examined) -> Verdict:
    fit, groups = as_binomial(examined.fit), examined.fit.groups
    if not (fit and groups and groups.sizeable):
        assert examined.scores is not None
        return _hosmer_lemeshow(examined, examined.scores)
    p = chi_square_p(fit.deviance, groups.df)
    evidence = Message(
        "check.group_fit", deviance=fit.deviance, pearson=groups.pearson, df=groups.df, p_deviance=p, p=groups.p
    )
    if groups.excessive:
        # The dispersion check reports the same excess, so it gets no second finding.
        return failed(
            None, evidence, *_mend(examined, Message("check.group_fit_caveat"), Message("check_advice.missing_term"))
        )
    return passed(Message("check.deviance_alone", evidence=evidence) if p < 0.05 else evidence)


def _hosmer_lemeshow(examined: Examined, scores: Tally) -> Verdict:
    fit = examined.fit
    design, inflation = fit.design, design_effect(fit)
    group, events = scores.groups(10), design.link.probability(scores.values) * scores.trials
    observed, expected, size = (np.bincount(group, counts) for counts in (scores.events, events, scores.trials))
    # With a group for each prediction this is Pearson's test, which loses a degree of freedom for each coefficient.
    df = len(size) - (design.rank if len(size) == len(scores.values) else 2)
    if df < 1:
        return unchecked(Message("check.few_predictions", groups=len(size), parameters=design.rank))
    if reason := enough_events(fit):
        return unchecked(reason)
    squares = (observed - expected) ** 2 / (expected * (1 - expected / size))
    statistic, gap = min(float(np.nansum(squares)) / inflation, 1e12), float(abs(observed - expected).sum())
    p = chi_square_p(statistic, df)
    evidence = Message("check.hosmer", statistic=statistic, df=df, p=p, groups=len(size), gap=100 * gap / size.sum())
    # A group that expects almost no events can fail the test on a single row, which is for the influence check.
    solid = float(squares[np.minimum(expected, size - expected) >= 1].sum())
    if chi_square_p(solid / inflation, df) < _ALPHA and gap > _NOTABLE_GAP * design.totals.rarer:
        caveat, advice = _mend(examined, Message("check.hosmer_caveat"), Message("check_advice.curve_or_link"))
        return failed("miscalibration", evidence, caveat, advice, brief=caveat)
    return passed(Message("check.hosmer_slight", evidence=evidence) if p < 0.05 else evidence)


def _mend(examined: Examined, caveat: Message, advice: Message) -> tuple[Message, Message]:
    """The caveat and the advice, naming the interaction that the model lacks if there is a clear one."""
    found = missing_interaction(examined.fit, examined.described.predictors)
    if found is None:
        return caveat, advice
    named = Message("check.lacks_interaction", caveat=caveat, first=found.first, second=found.second, p=found.p)
    option = with_flag("formula", formula_of(examined.fit.spec, [*examined.fit.spec.terms, found.term]))
    return named, Message("check_advice.try_option", option=option)


CHECK = CheckSpec("calibration", Message("check_title.calibration"), _check, (binomial_model, no_sampling_weights))
