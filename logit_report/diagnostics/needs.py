"""What a check may need of a fit. Each function says why the fit lacks it, or gives None."""

from __future__ import annotations

from ..i18n.messages import Message
from ..models.binomial import as_binomial
from ..models.fit import Fit

# With fewer cases of the rarer outcome, a test of the model's shape has no power.
_FEWEST_FOR_SHAPE = 15


def binomial_model(fit: Fit) -> Message | None:
    return None if as_binomial(fit) else Message("check.needs_binomial")


def no_sampling_weights(fit: Fit) -> Message | None:
    return Message("check.needs_unweighted") if fit.sample.has_sampling_weights else None


def enough_events(fit: Fit) -> Message | None:
    rarer = fit.design.totals.rarer
    return Message("check.too_few", count=rarer) if rarer < _FEWEST_FOR_SHAPE else None
