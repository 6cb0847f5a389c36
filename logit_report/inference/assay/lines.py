"""A model's straight lines in the dose, one for each combination of its factors, and Fieller's limits along them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...design.terms import BasisFunction, TermComponent
from ...models.fit import Fit
from ...results.predictors import Setting
from ..contrasts import values_at


class Line(NamedTuple):
    """Standardised rows of the design, at K doses."""

    x: Floats  # (k, K)
    slope: Floats  # (k,): how they change for each unit on the dose's scale


class Distance(NamedTuple):
    """Along the dose's scale, with Fieller's limits. What does not exist is NaN."""

    distance: float = math.nan
    se: float = math.nan
    low: float = math.nan
    high: float = math.nan


def line_of(fit: Fit, scale: TermComponent, settings: Sequence[Setting], doses: Floats) -> Line | None:
    """None where the data do not determine it."""
    info, along = fit.design_info, BasisFunction(scale).value(doses)
    values = values_at(info.variables, [{**dict(settings), scale.variable: dose} for dose in doses])
    x = info.standardised(values, len(doses))
    if (abs(info.alias_gaps(info.aliases, values, x)) > 1e-5).any():
        return None
    return Line(x, (x[:, -1] - x[:, 0]) / (along[-1] - along[0]))


def distance_to(fit: Fit, start: Floats, slope: Floats, target: float) -> Distance:
    """The distance d at which (start + d·slope)·β reaches the target (Fieller 1954, JRSS B 16:175)."""
    steepness = float(slope @ fit.params)
    if not abs(steepness) > 1e-12 * abs(slope).max():
        return Distance()
    distance = (target - float(start @ fit.params)) / steepness
    there, critical = start + distance * slope, fit.critical**2
    if fit.vcov is None or fit.contrast(there).se is None:
        return Distance(distance)
    variance, shared = float(there @ fit.vcov @ there), float(there @ fit.vcov @ slope)
    # The limits are the offsets d at which (steepness·d)² equals the critical value times the variance there.
    leading = steepness**2 - critical * float(slope @ fit.vcov @ slope)
    se = float(np.sqrt(variance)) / abs(steepness)
    if not leading > 0:
        return Distance(distance, se)
    root = float(np.sqrt((critical * shared) ** 2 + leading * critical * variance))
    return Distance(distance, se, *(distance + (critical * shared + side * root) / leading for side in (-1, 1)))
