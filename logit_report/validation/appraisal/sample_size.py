"""The sample that developing a model needs, by the three criteria of Riley et al. (2020), BMJ 368:m441."""

from __future__ import annotations

import math

from ...models.binomial import BinomialFit
from ...models.engine.solver import Maximum
from ...models.existence import maximum_or_separation
from ...results.prediction import SampleSize

_SHRINKAGE, _R2_GAP, _MARGIN = 0.9, 0.05, 0.05


def model_chi_square(fit: BinomialFit) -> float:
    """Of maximum likelihood where that exists, since van Houwelingen's shrinkage already allows for its overfitting."""
    null_deviance, reached = fit.statistics().null_deviance, fit.best.point.loglik
    assert null_deviance is not None
    if not fit.estimator.maximises_likelihood and isinstance(found := maximum_or_separation(fit.design), Maximum):
        reached = found.value
    return null_deviance - 2 * (fit.constants.saturated - reached)


def sample_size(individuals: float, events: float, parameters: int, chi_square: float) -> SampleSize:
    rate = events / individuals
    for_risk = math.ceil((1.96 / _MARGIN) ** 2 * rate * (1 - rate))
    if chi_square <= parameters:
        return SampleSize(round(individuals), round(events), parameters, None, None, None, for_risk)
    r2 = -math.expm1(-chi_square / individuals) * (1 - parameters / chi_square)
    most = 1 - (rate**rate * (1 - rate) ** (1 - rate)) ** 2

    def needed(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    by_overfitting = needed(_SHRINKAGE), needed(r2 / (r2 + _R2_GAP * most))
    return SampleSize(round(individuals), round(events), parameters, r2, *by_overfitting, for_risk)
