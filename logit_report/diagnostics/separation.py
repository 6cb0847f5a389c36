"""Whether some predictors tell the outcome perfectly, and what the estimator made of that."""

from __future__ import annotations

from ..i18n.messages import Message
from ..models.binomial import BinomialFit
from ..models.conditional import ConditionalFit
from ..models.fit import Fit
from .needs import binomial_model
from .verdicts import CheckSpec, Examined, Verdict, failed, passed


def _check(examined: Examined) -> Verdict:
    fit = examined.fit
    if isinstance(fit, BinomialFit) and (found := fit.solution.separation):
        return failed("separation", found.evidence, fit.estimator.separation_caveat, columns=found.columns)
    return passed(Message("check.no_separation"))


def _looked_for(fit: Fit) -> Message | None:
    """A conditional model is refused under separation, so one that was fitted has none."""
    return None if isinstance(fit, ConditionalFit) else binomial_model(fit)


CHECK = CheckSpec("separation", Message("check_title.separation"), _check, (_looked_for,))
