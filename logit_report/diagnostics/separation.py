"""Whether some predictors tell the outcome perfectly, and what the estimator made of that."""

from __future__ import annotations

from ..i18n.messages import Message
from .needs import binomial_model
from .verdicts import CheckSpec, Examined, Verdict, failed, passed


def _check(examined: Examined) -> Verdict:
    fit = examined.binomial
    if found := fit.solution.separation:
        return failed("separation", found.evidence, fit.estimator.separation_caveat, columns=found.columns)
    return passed(Message("check.no_separation"))


CHECK = CheckSpec("separation", Message("check_title.separation"), _check, (binomial_model,))
