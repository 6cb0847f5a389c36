"""Whether some predictors tell the outcome perfectly, and what the estimator made of that."""

from __future__ import annotations

from ..i18n.messages import Message
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked


def _check(examined: Examined) -> Verdict:
    found, caveat = examined.fit.separation, examined.fit.estimator.separation_caveat
    if caveat is None:
        return unchecked(Message("check.needs_binomial"))
    if found:
        return failed("separation", found.evidence, caveat, columns=found.columns)
    return passed(Message("check.no_separation"))


CHECK = CheckSpec("separation", Message("check_title.separation"), _check)
