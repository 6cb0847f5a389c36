"""The measures of a two-by-two table, with their intervals.

Each is a function of the four counts (TP, FP, FN, TN) that is unchanged by their scale, so its variance is g'Vg, for
its gradient g and the counts' covariance V. For independent individuals V can be taken as diag(counts), which gives
the binomial variance of a share and Simel's (1991) of a log likelihood ratio. Otherwise V comes from the units.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.parts import Floats
from ..design.links import Link
from ..inference.rates import wilson_limits
from ..models.distributions import critical_value
from ..models.fit import ratio_estimate
from ..results.classification import Classification
from ..results.fit import Estimate
from ..spec.threshold import is_flagged
from .units import Units, covariance_of_totals

# Each picks its cells out of the four counts.
_TP, _FP, _FN, _TN = np.eye(4)
_EVENTS, _OTHERS, _FLAGGED, _SPARED, _ALL = _TP + _FN, _FP + _TN, _TP + _FP, _FN + _TN, np.ones(4)
_NOBODY = 1e-9


@dataclass(frozen=True)
class TwoByTwo:
    counts: Floats
    covariance: Floats
    critical: float

    @classmethod
    def of(cls, counts: Floats, level: float, by_unit: Floats | None = None) -> TwoByTwo:
        """`by_unit`, (4, units), holds each unit's counts, where individuals are not independent."""
        counts = np.where(counts > _NOBODY, counts, 0.0)
        if by_unit is None:
            return cls(counts, np.diag(counts), critical_value(level))
        return cls(counts, covariance_of_totals(by_unit), critical_value(level, by_unit.shape[1] - 1))

    def measures(self, threshold: float, *, is_probability: bool) -> Classification:
        sensitivity, specificity = self._share(_TP, _EVENTS), self._share(_TN, _OTHERS)
        assert sensitivity
        assert specificity
        true_positives, false_positives, false_negatives, true_negatives = self.counts.tolist()
        return Classification(
            threshold,
            true_positives,
            false_positives,
            false_negatives,
            true_negatives,
            sensitivity=sensitivity,
            specificity=specificity,
            positive_lr=self._ratio_of_shares(_TP, _EVENTS, _FP, _OTHERS),
            negative_lr=self._ratio_of_shares(_FN, _EVENTS, _TN, _OTHERS),
            flagged=self._share(_FLAGGED, _ALL),
            ppv=self._share(_TP, _FLAGGED),
            npv=self._share(_TN, _SPARED),
            accuracy=self._share(_TP + _TN, _ALL),
            lift=self._ratio_of_shares(_TP, _FLAGGED, _EVENTS, _ALL),
            net_benefit=self._net_benefit(threshold) if is_probability and threshold < 1 else None,
        )

    def _quotient(self, above: Floats, below: Floats) -> tuple[float, float]:
        """The quotient of two weighted sums of the counts, and its variance."""
        total = float(below @ self.counts)
        value = float(above @ self.counts) / total
        gradient = (above - value * below) / total
        return value, float(gradient @ self.covariance @ gradient)

    def _share(self, part: Floats, whole: Floats) -> Estimate | None:
        """Wilson's interval, on as many independent individuals as would give the same variance, and no more."""
        if not (count := float(whole @ self.counts)):
            return None
        share, variance = self._quotient(part, whole)
        if math.isnan(variance):
            return Estimate(share)
        # A share of 0 or 1 has no variance of its own, and borrows the design effect of the overall rate.
        like = (part, whole) if 0 < share < 1 else (_EVENTS, _ALL)
        its_share, its_variance = self._quotient(*like)
        count /= max(1.0, its_variance * float(like[1] @ self.counts) / (its_share * (1 - its_share)))
        return Estimate(share, math.sqrt(max(variance, 0)), *wilson_limits(share, count, self.critical))

    def _ratio_of_shares(self, *cells: Floats) -> Estimate | None:
        """(a/b)/(c/d), with an interval on the log scale, and none where a is 0."""
        a, b, c, d = sums = [float(it @ self.counts) for it in cells]
        if not (b and c and d):
            return None
        if not a:
            return Estimate(0.0)
        gradient = np.array([1, -1, -1, 1]) / sums @ np.array(cells)
        return ratio_estimate(a / b / (c / d), float(gradient @ self.covariance @ gradient), self.critical)

    def _net_benefit(self, threshold: float) -> Estimate:
        value, variance = self._quotient(_TP - _FP * threshold / (1 - threshold), _ALL)
        if not variance > 1e-20:
            return Estimate(value)
        se = math.sqrt(variance)
        return Estimate(value, se, value - self.critical * se, value + self.critical * se)


def four_counts(found: Floats, mistaken: Floats, events: Floats, others: Floats) -> Floats:
    return np.array([found, mistaken, events - found, others - mistaken])


def classify_risks(
    flagged: Mapping[float, tuple[float, float]], events: float, others: float, level: float, units: Units | None
) -> dict[float, Classification]:
    """`flagged` holds the true and the false positives at each threshold."""
    sums = units.sums(_flagged_terms, units.predictions.link, list(flagged)) if units else None
    classified = {}
    for at, (threshold, (found, mistaken)) in enumerate(flagged.items(), 1):
        by_unit = None if sums is None else four_counts(*sums[[2 * at, 2 * at + 1, 0, 1]])
        table = TwoByTwo.of(four_counts(*np.array([found, mistaken, events, others])), level, by_unit)
        classified[threshold] = table.measures(threshold, is_probability=True)
    return classified


def _flagged_terms(eta: Floats, events: Floats, trials: Floats, link: Link, thresholds: list[float]) -> Floats:
    """The events and the others: first all of them, and then those flagged at each threshold."""
    probabilities, outcomes = link.probability(eta), np.array([events, trials - events])
    return np.vstack([outcomes, *(outcomes * is_flagged(probabilities, it) for it in thresholds)])
