"""A model as a means of prediction: how well it should do in new people, and how far that can be trusted."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ..design.terms import Term, Variable, term_name
from ..i18n.messages import Message
from .classification import bounded
from .fit import Estimate
from .performance import FoldUnit, Performance, Validation
from .supplement import Supplement

T = TypeVar("T")


class Measures(NamedTuple, Generic[T]):
    auc: T
    calibration_slope: T
    calibration_intercept: T  # with the slope held at 1
    observed_expected: T
    brier: T


@dataclass(frozen=True)
class Bootstrap:
    """Of the model as it was fitted, before any shrinking. A figure is None where it cannot be estimated."""

    apparent: Measures[Estimate | None]
    corrected: Measures[Estimate | None]
    whole: FoldUnit | None  # what was drawn, if not individuals
    resamples: int
    rescued: int  # were separated or lacked a level, and so were fitted with a light penalty
    incomplete: int  # could not give every measure

    def as_json(self) -> dict[str, Any]:
        row: dict[str, Any] = {name: getattr(self, name) for name in ("resamples", "rescued", "incomplete")}
        for name, apparent, corrected in zip(Measures._fields, self.apparent, self.corrected, strict=True):
            row |= bounded(name, corrected) | {
                f"{name}_optimism": apparent and corrected and apparent.value - corrected.value
            }
        return row


@dataclass(frozen=True)
class SampleSize:
    """The first two criteria are None where the model explains no more than noise would."""

    individuals: int
    events: int
    parameters: int
    r2: float | None  # Cox and Snell's, times van Houwelingen's shrinkage
    for_shrinkage: int | None
    for_optimism: int | None
    for_overall_risk: int

    @property
    def required(self) -> int | None:
        if self.for_shrinkage is None or self.for_optimism is None:
            return None
        return max(self.for_shrinkage, self.for_optimism, self.for_overall_risk)

    @property
    def required_events(self) -> int | None:
        return self.required and math.ceil(self.required * self.events / self.individuals)

    @property
    def is_met(self) -> bool:
        return self.required is not None and self.individuals >= self.required


@dataclass(frozen=True)
class Instability:
    """Means over the individuals and the resamples' models."""

    mean_error: float  # the absolute difference from the model's own probability
    threshold: float
    reclassified: float  # the share who fall on its other side
    ranges: tuple[tuple[float, float, float], ...]  # in groups of like risk: that risk, and its mean limits


@dataclass(frozen=True)
class Band:
    """A level, a single value, or the amounts from `low` to under `high`, where None leaves that end open."""

    points: int
    value: str | float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class PointsItem:
    variable: Variable
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class PointsTotal:
    total: int
    risk: float
    events: float
    individuals: float


@dataclass(frozen=True)
class PointsScore:
    """Of the saved model. What it costs is measured on the fitted rows."""

    items: tuple[PointsItem, ...]
    totals: tuple[PointsTotal, ...]
    auc: float
    model_auc: float
    mean_error: float  # the absolute difference from the model's probability
    far: float
    share_far: float  # of individuals, for whom it exceeds `far`

    def as_json(self) -> dict[str, Any]:
        items = [{"variable": it.variable.name, **asdict(band)} for it in self.items for band in it.bands]
        return vars(self) | {"items": items, "totals": list(map(asdict, self.totals))}


@dataclass(frozen=True)
class SubgroupPerformance:
    variable: Variable
    level: str
    events: float
    individuals: float
    performance: Performance | None  # None where either outcome is too rare


@dataclass(frozen=True)
class Gain:
    """What one of the nested models gains over the one before, both as they were fitted."""

    added: tuple[Term, ...]
    auc: float | None  # its own, corrected for optimism
    auc_change: Estimate | None  # None for the base model
    net_benefits: tuple[tuple[float, float], ...]  # at each threshold, from the report's leading predictions


@dataclass(frozen=True)
class Shrinkage:
    factor: float
    beta: tuple[float, ...]  # of the standardised columns
    validation: Validation


@dataclass(frozen=True, kw_only=True)
class Appraisal(Supplement):
    bootstrap: Bootstrap
    sample_size: SampleSize
    instability: Instability
    points: PointsScore | Message  # or why there is none
    shrinkage: Shrinkage | None
    subgroups: tuple[SubgroupPerformance, ...]
    gains: tuple[Gain, ...]
    notes: tuple[Message, ...]  # on the resamples, and on what they did not repeat

    def as_json(self, lang: str) -> dict[str, Any]:
        size, moved = self.sample_size, self.instability
        ranges = [{"predicted": risk, "low": low, "high": high} for risk, low, high in moved.ranges]
        return {
            "performance": {"bootstrap": self.bootstrap.as_json()},
            "sample_size": {"required": size.required, "required_events": size.required_events, **asdict(size)},
            "shrinkage": self.shrinkage and self.shrinkage.factor,
            "instability": vars(moved) | {"ranges": ranges},
            "points": self.points.as_json() if isinstance(self.points, PointsScore) else None,
            "subgroup_performance": [
                {"variable": it.variable.name, "level": it.level, "events": it.events, "individuals": it.individuals}
                | (it.performance.as_json() if it.performance else {})
                for it in self.subgroups
            ],
            "added_value": [
                {
                    "model": number,
                    "added": list(map(term_name, it.added)),
                    "auc": it.auc,
                    **bounded("auc_change", it.auc_change),
                    "net_benefit": [{"threshold": at, "net_benefit": benefit} for at, benefit in it.net_benefits],
                }
                for number, it in enumerate(self.gains)
            ],
        }
