"""Whether there are enough events for the number of parameters."""

from __future__ import annotations

import math

from ..i18n.messages import Message
from ..models.binomial import BinomialFit
from ..models.conditional import ConditionalFit
from ..models.firth import Firth
from ..spec.features import features_of
from .verdicts import CheckSpec, Examined, Verdict, failed, passed

_EVENTS_PER_PARAMETER = 10


def _check(examined: Examined) -> Verdict:
    fit = examined.fit
    rarer, parameters = fit.design.totals.rarer, fit.design.rank - 1
    if isinstance(fit, ConditionalFit):
        rarer = fit.informative_cases
    # Rounded down, so that 9.96 does not fail as "10.0".
    ratio = math.floor(10 * rarer / parameters) / 10
    key = "matched.events" if isinstance(fit, ConditionalFit) else "check.events"
    evidence = Message(key, count=rarer, parameters=parameters, ratio=ratio)
    if ratio >= _EVENTS_PER_PARAMETER:
        return passed(evidence)
    if parameters == 1:
        return failed("few_events", evidence, Message("check.events_single"))
    if isinstance(fit, BinomialFit) and fit.estimator.is_penalised:
        return failed(
            "few_events", evidence, Message("check.events_penalised"), Message("check_advice.fewer_predictors")
        )
    plain = isinstance(fit, BinomialFit) and fit.sample.survey is None
    firth_serves = plain and Firth.supports >= set(features_of(fit.spec, fit.sample.parts.local))
    advice = Message("check_advice.fewer_or_firth") if firth_serves else Message("check_advice.fewer_predictors")
    return failed("few_events", evidence, Message("check.events_plain"), advice)


CHECK = CheckSpec("events", Message("check_title.events"), _check)
