"""Dose-response curves and effective doses."""

from __future__ import annotations

from dataclasses import dataclass

from ..design.terms import Variable
from .predictors import Prediction, Rate, Setting


@dataclass(frozen=True)
class EffectiveDose:
    """On the data's own scale. Limits are Fieller's, and None where no finite ones exist."""

    probability: float
    dose: float | None  # None where the curve is flat
    se: float | None
    low: float | None
    high: float | None
    extrapolated: bool


@dataclass(frozen=True)
class DoseCurve:
    given: tuple[Setting, ...]  # the levels of the factors
    observed: tuple[Rate, ...]
    fitted: tuple[Prediction, ...]
    doses: tuple[EffectiveDose, ...]


@dataclass(frozen=True)
class DoseResponse:
    variable: Variable
    logarithmic: bool
    held: tuple[Setting, ...]  # other numbers, and the offset, are held at their means
    curves: tuple[DoseCurve, ...]
