"""What can be estimated about an exposure. A new measure is one entry in `ESTIMANDS`, and its sentences."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ..core.parts import Floats
from ..models.fit import Fit
from ..results.fit import Estimate


class WaldScale(NamedTuple):
    """Where an estimate is taken to be normal: the way there, its derivative, and the way back."""

    of: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    back: Callable[[float], float]


def _exp(value: float) -> float:
    return float(np.exp(value))


def _logit_slope(p: Floats) -> Floats:
    return 1 / (p * (1 - p))


@dataclass(frozen=True)
class Estimand:
    """A level's quantity on some scale, less the reference's on that scale if the two are compared.

    The quantity is the risk, averaged over the sample; for a `conditional` estimand it is the linear predictor.
    """

    name: str  # as the JSON has it
    scale: WaldScale
    null: float | None  # its value where the levels do not differ; None if it compares nothing
    conditional: bool = False

    def linearised(self, values: Floats, gradients: Floats, level: int, reference: int = 0) -> tuple[float, Floats]:
        """Its value and gradient on its scale, from the quantity at each level, (K,), and their gradients, (K, k)."""
        at, signs = ([level], np.ones(1)) if self.null is None else ([level, reference], np.array([1.0, -1.0]))
        return float(signs @ self.scale.of(values[at])), signs * self.scale.slope(values[at]) @ gradients[at]

    def reported(self, on_scale: Estimate) -> Estimate:
        """Back from its scale, to which the standard error belongs and is left."""
        low, high = (None if it is None else self.scale.back(it) for it in (on_scale.low, on_scale.high))
        return Estimate(self.scale.back(on_scale.value), None, low, high, None if self.null is None else on_scale.p)

    def estimate(self, fit: Fit, values: Floats, gradients: Floats, level: int, reference: int = 0) -> Estimate:
        """By the delta method, from quantities whose gradients are in the fit's coefficients."""
        return self.reported(fit.wald(*self.linearised(values, gradients, level, reference)))


ODDS_RATIO = Estimand("odds_ratio", WaldScale(np.asarray, np.ones_like, _exp), null=1, conditional=True)
RISK = Estimand("risk", WaldScale(logit, _logit_slope, lambda it: 1 / (1 + _exp(-it))), null=None)
RISK_DIFFERENCE = Estimand("risk_difference", WaldScale(np.asarray, np.ones_like, float), null=0)
RISK_RATIO = Estimand("risk_ratio", WaldScale(np.log, np.reciprocal, _exp), null=1)
MARGINAL_ODDS_RATIO = Estimand("marginal_odds_ratio", WaldScale(logit, _logit_slope, _exp), null=1)
# Under a link other than the logit, this takes the odds ratio's place.
LINK_DIFFERENCE = Estimand("link_difference", WaldScale(np.asarray, np.ones_like, float), null=0, conditional=True)

ESTIMANDS = (ODDS_RATIO, LINK_DIFFERENCE, RISK, RISK_DIFFERENCE, RISK_RATIO, MARGINAL_ODDS_RATIO)
