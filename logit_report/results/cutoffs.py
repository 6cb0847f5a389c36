"""The best cut-off of a marker, in its own units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..design.terms import Variable
from .classification import Classification, bounded
from .fit import Estimate
from .supplement import Supplement


class Corrected(NamedTuple):
    """Less the optimism of having chosen the cut-off from the same rows."""

    sensitivity: float
    specificity: float


@dataclass(frozen=True)
class Cutoff:
    variable: Variable
    value: Estimate  # midway between two observed values; its limits are the bootstrap's percentiles
    flags_high: bool  # whether values above it are flagged, or those below
    auc: Estimate
    roc: tuple[tuple[float, float], ...]
    classification: Classification
    corrected: Corrected | None  # None where individuals are not independent


@dataclass(frozen=True)
class Cutoffs(Supplement):
    markers: tuple[Cutoff, ...]
    weighted: bool  # by sampling weights

    def as_json(self, lang: str) -> dict[str, Any]:
        rows = [
            {
                "variable": it.variable.name,
                "value": it.value.value,
                "value_low": it.value.low,
                "value_high": it.value.high,
                "direction": "above" if it.flags_high else "below",
                **bounded("auc", it.auc),
                **{name: value for name, value in it.classification.as_json().items() if name != "threshold"},
                "sensitivity_corrected": it.corrected and it.corrected.sensitivity,
                "specificity_corrected": it.corrected and it.corrected.specificity,
            }
            for it in self.markers
        ]
        return {"cutoffs": rows}


@dataclass(frozen=True)
class PopulationThreshold(Supplement):
    """A case-control study's cut at a population's probability. Only its four counts are the sample's."""

    prevalence: float
    classification: Classification

    def as_json(self, lang: str) -> dict[str, Any]:
        return {"thresholds": [self.classification.as_json()]}
