"""What each of some nested models gains over the one before. All have the same resamples and the same folds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from statistics import fmean, variance

import numpy as np

from ...core.parts import add
from ...inference.nested import lacking
from ...models.fit import Fit
from ...results.fit import Estimate
from ...results.prediction import Gain
from ...sample.plan import Plan
from ..cross_validation import Leading
from ..thresholds import flagged_at, risk_tally
from .optimism import Ranking, auc_difference, less_optimism


def gains(plan: Plan, fits: Sequence[Fit], optimisms: Sequence[float], thresholds: Sequence[float]) -> tuple[Gain, ...]:
    """`optimisms` are those of the models' AUCs."""
    by_imputation = [Leading.of(plan, models) for models in zip(*(it.completed for it in fits), strict=True)]
    benefits = np.mean([[_net_benefits(it, thresholds) for it in models] for models in by_imputation], axis=0)
    found = []
    for at, (fit, optimism) in enumerate(zip(fits, optimisms, strict=True)):
        auc = fmean(Ranking.of(it).scores.auc() for it in fit.completed) - optimism
        change = _change(fit, fits[at - 1], optimism - optimisms[at - 1]) if at else None
        added = tuple(lacking(fit.spec.terms, fits[at - 1].spec.terms if at else ()))
        own = tuple(zip(thresholds, benefits[at].tolist(), strict=True))
        found.append(Gain(added, auc if math.isfinite(auc) else None, change, own))
    return tuple(found)


def _change(larger: Fit, smaller: Fit, optimism: float) -> Estimate | None:
    added = larger.design.rank - smaller.design.rank
    if added < 1 or not math.isfinite(optimism):
        return None
    differences, variances = zip(*map(auc_difference, larger.completed, smaller.completed), strict=True)
    # Rubin's rules, if there are several imputations.
    between = (1 + 1 / len(differences)) * variance(differences) if len(differences) > 1 else 0
    return less_optimism(larger, fmean(differences), fmean(variances) + between, optimism, added)


def _net_benefits(leading: Leading, thresholds: Sequence[float]) -> list[float]:
    total = reduce(add, leading.scores())
    risks = risk_tally(total.tally, total.rungs, leading.predictions.link)
    flagged = ((threshold, *flagged_at(risks, threshold)) for threshold in thresholds)
    return [(found - mistaken * at / (1 - at)) / float(risks.trials.sum()) for at, found, mistaken in flagged]
