"""Each predictor's adjusted probabilities, its curve, and its average marginal effects."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats
from ..design.links import LINKS
from ..design.terms import BasisFunction, Variable
from ..models.design_matrix import Design
from ..models.fit import Fit
from ..results.fit import Estimate
from ..results.predictors import Comparison, Prediction
from .contrasts import forms_of, quartiles, sole_form
from .margins import Averages, as_probability, averages, on_logit_scale
from .population import population_fit
from .rates import grouped_rates

_CURVE_POINTS = 33
# Beyond this many rows a curve is computed at a few points, and drawn through them on the logit scale.
_FULL_CURVE_ROWS = 5_000


@dataclass(frozen=True)
class Adjusted:
    predictions: tuple[Prediction, ...] = ()
    curve: tuple[Prediction, ...] = ()
    effects: dict[int, Estimate] = field(default_factory=dict)  # by level; an amount's slope is at 0


def adjust(fit: Fit, comparisons: dict[str, tuple[Comparison, ...]]) -> dict[str, Adjusted]:
    """By variable, for those whose averages the data determine."""
    if (population := population_fit(fit)) is None:
        return {}
    fit, design = population, population.design
    tied = design.design_info.tied_variables | design.separated_variables
    points = {
        name: _points(design, name) for name, told in comparisons.items() if name not in tied and _can_average(told)
    }
    return {
        name: _of_levels(design.spec.variables[name], fit, means, comparisons[name])
        if design.spec.variables[name].levels
        else _of_amount(design, name, fit, means, points[name])
        for name, means in averages(design, fit.params, points).items()
    }


def _can_average(comparisons: tuple[Comparison, ...]) -> bool:
    """An average over the sample would have to guess at any cell of an interaction that cannot be estimated."""
    return any(it.adjusted for it in comparisons) and all(it.adjusted for it in comparisons if it.given)


def _bends(design: Design, name: str) -> bool:
    return sole_form(design, name) in (None, "spline", "power")


def _grid(design: Design, name: str) -> Floats:
    """Where an amount's curve is drawn: across the observed rates, and all but the most extreme values."""
    tally = design.sample.tallies[name]
    seen = [float(rate.at) for rate in grouped_rates(tally, 0.95)]
    return np.linspace(min(tally.quantile(0.005), seen[0]), max(tally.quantile(0.995), seen[-1]), _CURVE_POINTS)


def _points(design: Design, name: str) -> NDArray[Any]:
    """Where the model is averaged."""
    if levels := design.spec.variables[name].levels:
        return np.arange(len(levels))
    grid, everywhere = _grid(design, name), _bends(design, name) or design.totals.rows <= _FULL_CURVE_ROWS
    return np.union1d(grid if everywhere else grid[[0, -1]], quartiles(design.sample.tallies[name]))


def _of_levels(variable: Variable, fit: Fit, means: Averages, comparisons: tuple[Comparison, ...]) -> Adjusted:
    lost = {it.to for it in comparisons if it.adjusted is None}
    known = [index for index, level in enumerate(variable.levels) if level not in lost]
    logits, logit_gradients = on_logit_scale(means)
    p, gradients = means.probabilities, means.gradients
    return Adjusted(
        tuple(_prediction(fit, variable.levels[it], logits[it], logit_gradients[it]) for it in known),
        effects={it: fit.wald(float(p[it] - p[0]), gradients[it] - gradients[0]) for it in known[1:]},
    )


def _of_amount(design: Design, name: str, fit: Fit, means: Averages, points: Floats) -> Adjusted:
    logits, gradients = on_logit_scale(means)
    if not (np.isfinite(logits).all() and np.isfinite(gradients).all()):
        return Adjusted()
    scale = np.asarray if _bends(design, name) else BasisFunction(forms_of(design, name)[0]).value

    def predictions(values: Floats) -> tuple[Prediction, ...]:
        weights = np.array([np.interp(scale(values), scale(points), pick) for pick in np.eye(len(points))]).T
        rows = zip(values.tolist(), weights @ logits, weights @ gradients, strict=True)
        return tuple(_prediction(fit, *row) for row in rows)

    effects = {0: fit.wald(float(means.slope), means.slope_gradient)} if np.isfinite(means.slope) else {}
    return Adjusted(
        predictions(np.array(quartiles(design.sample.tallies[name]))), predictions(_grid(design, name)), effects
    )


def _prediction(fit: Fit, at: str | float, logit: float, gradient: Floats) -> Prediction:
    return Prediction(at, as_probability(fit, LINKS["logit"], float(logit), gradient))
