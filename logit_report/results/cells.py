"""The cells of crossed factors: what was observed in each, and its probability under the model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .fit import Estimate
from .supplement import Supplement


@dataclass(frozen=True)
class FactorCell:
    levels: tuple[str, ...]  # one for each factor
    events: int  # individuals whose levels were recorded, with no sampling weights
    trials: int
    share: float | None  # with any sampling weights; None for an empty cell
    probability: Estimate | None  # None where it is not estimable


@dataclass(frozen=True)
class Crossing:
    factors: tuple[str, ...]
    cells: tuple[FactorCell, ...]  # the last factor varies fastest
    averaged: bool  # over the sample's values of the model's other variables
    interacts: bool  # the model has the interaction of all these factors


@dataclass(frozen=True, kw_only=True)
class Crossings(Supplement):
    crossings: tuple[Crossing, ...]

    def as_json(self, lang: str) -> dict[str, Any]:
        rows = [
            {
                "levels": dict(zip(crossing.factors, cell.levels, strict=True)),
                "events": cell.events,
                "trials": cell.trials,
                "probability": cell.probability and cell.probability.value,
                "low": cell.probability and cell.probability.low,
                "high": cell.probability and cell.probability.high,
            }
            for crossing in self.crossings
            for cell in crossing.cells
        ]
        return {"cells": rows}
