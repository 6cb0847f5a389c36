"""What a cut among cases and controls would do in a population whose prevalence is known.

Sensitivity, specificity and the likelihood ratios do not depend on how many of each were chosen. By Bayes' rule a
predictive value's odds are the prior odds times a likelihood ratio, and so are its limits (Mercaldo, Lau and Zhou 2007,
Stat Med 26:2170).
"""

from __future__ import annotations

from dataclasses import replace

from ..models.fit import wald_estimate
from ..results.classification import Classification
from ..results.fit import Estimate


def at_prevalence(cut: Classification, threshold: float, prevalence: float, level: float | None) -> Classification:
    """`threshold` is the population's probability at the cut. `level` is None unless individuals are independent."""
    prior = prevalence / (1 - prevalence)
    found, spared = prevalence * cut.sensitivity.value, (1 - prevalence) * cut.specificity.value
    flagged, harm = found + 1 - prevalence - spared, (1 - prevalence) * threshold / (1 - threshold)
    ppv = npv = None
    if cut.ppv:
        low, high = (it and prior * it / (1 + prior * it) for it in _limits(cut.positive_lr))
        ppv = Estimate(min(found / flagged, 1), None, low, high)
    if cut.npv:
        high, low = (it and 1 / (1 + prior * it) for it in _limits(cut.negative_lr))
        npv = Estimate(min(spared / (1 - flagged), 1), None, low, high)
    benefit = Estimate(found - harm * (1 - cut.specificity.value))
    if level and cut.sensitivity.se and cut.specificity.se:
        variance = (prevalence * cut.sensitivity.se) ** 2 + (harm * cut.specificity.se) ** 2
        benefit = replace(wald_estimate(benefit.value, variance, level, None), p=None)
    return replace(
        cut.given_outcome(),
        threshold=threshold,
        flagged=Estimate(flagged),
        ppv=ppv,
        npv=npv,
        net_benefit=benefit,
    )


def _limits(ratio: Estimate | None) -> tuple[float | None, float | None]:
    return (ratio.low, ratio.high) if ratio else (None, None)
