"""Whether there are enough events for the number of parameters."""

from __future__ import annotations

import math

from ..i18n import numbers
from ..i18n.messages import Message
from ..spec.features import Feature, obstacles_to
from .verdicts import CheckSpec, Examined, Verdict, failed, passed

_EVENTS_PER_PARAMETER = 10


def _check(examined: Examined) -> Verdict:
    fit = examined.fit
    rarer, parameters = fit.informative_events, fit.design.rank - 1
    # Rounded down, so that 9.96 does not fail as "10.0".
    ratio = math.floor(10 * rarer / parameters) / 10
    counts = {
        "count": rarer,
        "parameters": parameters,
        "ratio": f"{ratio:.1f}" if ratio < 100 else numbers.count(int(ratio)),
    }
    evidence = Message("matched.events", **counts) if fit.spec.matched else Message("check.events", **counts)
    if ratio >= _EVENTS_PER_PARAMETER:
        return passed(evidence)
    if parameters == 1:
        return failed("few_events", evidence, Message("check.events_single"))
    fewer = Message("check_advice.fewer_predictors")
    if fit.estimator.is_penalised:
        return failed("few_events", evidence, Message("check.events_penalised"), fewer)
    firth_serves = fit.inference.covariance.is_model_based and not obstacles_to(Feature.FIRTH, fit.spec)
    advice = Message("check_advice.fewer_or_firth") if firth_serves else fewer
    return failed("few_events", evidence, Message("check.events_plain"), advice)


CHECK = CheckSpec("events", Message("check_title.events"), _check)
