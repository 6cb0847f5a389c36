"""The performance of a multiply imputed model: measured in each imputation, and then averaged."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..i18n.messages import Message
from ..models.distributions import critical_value
from ..results.classification import Classification
from ..results.fit import Estimate
from ..results.performance import Performance, RiskHistogram, Validation
from .classification import classify_risks

T = TypeVar("T")
_SHARES = ("auc", "sensitivity", "specificity", "ppv", "npv", "accuracy", "flagged", "probability")
_RATIOS = ("positive_lr", "negative_lr", "lift", "observed_expected")
# By field, what no limit can pass.
_BOUNDS = dict.fromkeys(_SHARES, (0.0, 1.0)) | dict.fromkeys(_RATIOS, (0.0, math.inf))


def averaged(each: Sequence[Validation], level: float) -> Validation:
    if len(each) == 1:
        return each[0]
    mean = _Mean(level).of([replace(it, notes=()) for it in each])
    notes = [Message("imputation.performance", count=len(each))]
    if mean.apparent.threshold_rule:
        notes.append(Message("imputation.mean_threshold"))
    if mean.validated:
        notes.append(Message("imputation.not_relearned"))
    return replace(mean, notes=(*notes, *max((it.notes for it in each), key=len)))


class _Mean:
    """Of like results, field by field. What is no number is the same in all, and what some lack is lacking."""

    def __init__(self, level: float) -> None:
        self.level, self.critical = level, critical_value(level)

    def of(self, each: Sequence[T], name: str = "") -> T:
        found: T = self._of(each, name)
        return found

    def _of(self, each: Sequence[Any], name: str) -> Any:
        first = each[0]
        if any(it is None for it in each):
            return None
        if isinstance(first, float):
            if all(it == first for it in each):
                return first
            number = math.fsum(each) / len(each)
            return float(f"{number:.3g}") if name == "threshold" else number
        if isinstance(first, Estimate):
            return self._estimate(each, *_BOUNDS.get(name, (-math.inf, math.inf)))
        if isinstance(first, Performance):
            each = _on_common_points(each)
        if isinstance(first, RiskHistogram):
            each = _commonest(each, lambda it: it.edges)
        if is_dataclass(first) and not isinstance(first, type):
            means = {it.name: self._of([getattr(one, it.name) for one in each], it.name) for it in fields(first)}
            mean = replace(first, **means)
            return self._in_whole_people(mean) if isinstance(mean, Classification) else mean
        if isinstance(first, tuple):
            return tuple(self._of(items, name) for items in zip(*_commonest(each, len), strict=True))
        return first

    def _in_whole_people(self, mean: Classification) -> Classification:
        """So that a reader can work each measure from its counts. The limits stay the pooled ones."""
        assert mean.threshold is not None
        counts = round(mean.true_positives), round(mean.false_positives)
        events, others = mean.true_positives + mean.false_negatives, mean.false_positives + mean.true_negatives
        (whole,) = classify_risks({mean.threshold: counts}, round(events), round(others), self.level, None).values()
        measures: dict[str, Any] = {}
        for name, exact in vars(whole).items():
            if isinstance(exact, Estimate):
                pooled = getattr(mean, name)
                holds = pooled and pooled.low is not None and pooled.low <= exact.value <= pooled.high
                measures[name] = replace(pooled, value=exact.value) if holds else Estimate(exact.value)
        return replace(whole, **measures)

    def _estimate(self, each: Sequence[Estimate], least: float, most: float) -> Estimate:
        """Rubin's rules, applied to each side of the interval, which keeps the asymmetry of a share's or a ratio's."""
        values = np.array([it.value for it in each])
        limits = np.array([(it.low, it.high) for it in each], dtype=float)
        mean = float(values.mean())
        if not (np.isfinite(limits).all() and math.isfinite(mean)):
            return Estimate(mean)
        between = (1 + 1 / len(each)) * float(values.var(ddof=1))
        below, above = np.sqrt(((limits - values[:, None]) ** 2).mean(axis=0) + self.critical**2 * between).tolist()
        squares = [it.se**2 for it in each if it.se is not None]
        se = math.sqrt(sum(squares) / len(each) + between) if len(squares) == len(each) else None
        return Estimate(mean, se, max(least, mean - below), min(most, mean + above))


def _commonest(each: Sequence[T], shape: Callable[[T], Hashable]) -> list[T]:
    """Bins and groups follow the data, and now and then an imputation has one more than the rest."""
    ((usual, _),) = Counter(map(shape, each)).most_common(1)
    return [it for it in each if shape(it) == usual]


def _on_common_points(each: Sequence[Performance]) -> list[Performance]:
    """With their tables at the thresholds that all have, and their curves at the same recalls."""
    listed = set.intersection(*({row.threshold for row in it.thresholds} for it in each))
    drawn = set.intersection(*({point.threshold for point in it.decision_curve} for it in each))
    recalls = [recall for recall, _ in each[0].precision_recall]
    # A rule finds another cut in each imputation. Its row stands where their mean falls.
    ruled, cut = each[0].threshold not in listed, float(np.mean([it.threshold for it in each]))
    at = sum(1 for it in listed if it is not None and it < cut)

    def aligned(one: Performance) -> Performance:
        rows = [row for row in one.thresholds if row.threshold in listed]
        rows[at:at] = [one.at_threshold] * ruled
        precisions = np.interp(recalls, *np.transpose(one.precision_recall)).tolist()
        return replace(
            one,
            thresholds=tuple(rows),
            decision_curve=tuple(point for point in one.decision_curve if point.threshold in drawn),
            precision_recall=tuple(zip(recalls, precisions, strict=True)),
        )

    return [aligned(it) for it in each]
