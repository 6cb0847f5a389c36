"""Dose-response curves, and effective doses with Fieller's limits."""

from __future__ import annotations

import math
from itertools import product

import numpy as np

from ..core.errors import OptionError
from ..core.parts import Floats
from ..core.tally import Grid, Tally
from ..design.terms import LOG_BASES, BasisFunction
from ..models.engine.blocks import DesignBlock
from ..models.fit import Fit
from ..results.dose import DoseCurve, DoseResponse, EffectiveDose
from ..results.predictors import Prediction, Setting
from .contrasts import forms_of, sole_form, values_at
from .margins import as_probability
from .rates import grouped_rates

_PROBABILITIES = (0.1, 0.5, 0.9)
_MOST_CURVES = 24
_CURVE_POINTS = 81


def dose_response(fit: Fit, name: str) -> DoseResponse:
    design = fit.design
    design_info, variable, form = design.design_info, design.spec.variables[name], sole_form(design, name)
    if form != "identity" and form not in LOG_BASES:
        raise OptionError("option.dose_form", column=name)
    factors = [it for it in design.spec.variables.values() if it.levels]
    if (count := math.prod(len(it.levels) for it in factors)) > _MOST_CURVES:
        raise OptionError("option.dose_curves", count=count, limit=_MOST_CURVES, columns=[it.name for it in factors])
    held: list[Setting] = [
        (other, float(np.average(tally.values, weights=tally.trials)))
        for other, tally in design.sample.tallies.items()
        if other != name and not design.spec.variables[other].levels
    ]
    offset = design.spec.mean_offset
    base = LOG_BASES.get(form or "")
    scale, span = BasisFunction(forms_of(design, name)[0]), variable.span
    doses = (np.geomspace if base else np.linspace)(span.low, span.high, _CURVE_POINTS)
    cells = list(product(*(range(len(it.levels)) for it in factors)))
    grid = Grid.over(span, design.totals.rows)
    observed = design.blocks.sum(_tallies, name, [it.name for it in factors], cells, grid)
    curves = []
    for cell, tally in zip(cells, observed, strict=True):
        given = tuple((it.name, it.levels[index]) for it, index in zip(factors, cell, strict=True))
        values = values_at(design_info.variables, [{**dict(given), **dict(held), name: dose} for dose in doses])
        x = design_info.standardised(values, len(doses))
        if not len(tally.values) or (abs(design_info.alias_gaps(design_info.aliases, values, x)) > 1e-5).any():
            continue
        etas, along = fit.params @ x + offset, scale.value(doses)
        slope = (x[:, -1] - x[:, 0]) / (along[-1] - along[0])
        effective = []
        for probability in _PROBABILITIES:
            rise = float(design.link.of(np.array(probability))) - etas[0]
            distances = _crossing(fit, rise, x[:, 0], slope)
            effective.append(_on_own_scale(probability, along[0], distances, base, span.low, span.high))
        points = zip(doses.tolist(), etas.tolist(), x.T, strict=True)
        line = tuple(Prediction(dose, as_probability(fit, design.link, eta, row)) for dose, eta, row in points)
        curves.append(DoseCurve(given, grouped_rates(tally, fit.level, most=30), line, tuple(effective)))
    if design.spec.offset:
        held.append((design.spec.offset.name, offset))
    return DoseResponse(variable, base is not None, tuple(held), tuple(curves))


def _tallies(
    block: DesignBlock, name: str, factors: list[str], cells: list[tuple[int, ...]], grid: Grid | None
) -> tuple[Tally, ...]:
    observations, tallies = block.observations, []
    for cell in cells:
        within = math.prod(
            (observations.values[factor] == index for factor, index in zip(factors, cell, strict=True)),
            start=observations.trials,
        )
        tallies.append(Tally.of(observations.values[name], observations.events, within, grid))
    return tuple(tallies)


def _crossing(fit: Fit, rise: float, start: Floats, slope: Floats) -> tuple[float, float, float, float]:
    """How far along the line has risen this much: the estimate, its SE and Fieller's limits. NaN where none exists."""
    steepness = float(slope @ fit.params)
    if not abs(steepness) > 1e-12 * abs(slope).max():
        return math.nan, math.nan, math.nan, math.nan
    distance = rise / steepness
    there, critical = start + distance * slope, fit.critical**2
    if fit.vcov is None or fit.contrast(there).se is None:
        return distance, math.nan, math.nan, math.nan
    variance, shared = float(there @ fit.vcov @ there), float(there @ fit.vcov @ slope)
    # The limits are the offsets d at which (steepness·d)² equals the critical value times the variance there.
    leading = steepness**2 - critical * float(slope @ fit.vcov @ slope)
    root = float(np.sqrt((critical * shared) ** 2 + leading * critical * variance)) if leading > 0 else math.nan
    low, high = (distance + (critical * shared + side * root) / leading for side in (-1, 1))
    return distance, float(np.sqrt(variance)) / abs(steepness), low, high


def _on_own_scale(
    probability: float,
    origin: float,
    found: tuple[float, float, float, float],
    base: float | None,
    least: float,
    most: float,
) -> EffectiveDose:
    distance, se, *limits = found
    dose, low, high = (np.power(base, origin + it) if base else origin + it for it in (distance, *limits))
    se = se * dose * math.log(base) if base else se
    if not np.isfinite([low, high]).all():
        low = high = math.nan
    outside = math.isfinite(dose) and not least <= dose <= most
    return EffectiveDose(probability, _finite(dose), _finite(se), _finite(low), _finite(high), extrapolated=outside)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
