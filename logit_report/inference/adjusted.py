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
from ..models.fitted import Fitted
from ..results.fit import Estimate
from ..results.predictors import Comparison, Prediction
from ..sample.study import Study
from .contrasts import forms_of, quartiles, sole_form
from .margins import Averages, as_probability, averages, on_logit_scale
from .rates import grouped_rates

_CURVE_POINTS = 33
# Beyond this many rows a curve is computed at a few points, and drawn through them on the logit scale.
_FULL_CURVE_ROWS = 5_000


@dataclass(frozen=True)
class Adjusted:
    predictions: tuple[Prediction, ...] = ()
    curve: tuple[Prediction, ...] = ()
    effects: dict[int, Estimate] = field(default_factory=dict)  # by level; an amount's slope is at 0


def adjust(
    study: Study, design: Design, fitted: Fitted, comparisons: dict[str, tuple[Comparison, ...]]
) -> dict[str, Adjusted]:
    """By variable, for those whose averages the data determine."""
    tied = design.design_info.tied_variables
    points = {
        name: _points(study, name) for name, told in comparisons.items() if name not in tied and _can_average(told)
    }
    return {
        name: _of_levels(study.variables[name], fitted, means, comparisons[name])
        if study.variables[name].levels
        else _of_amount(study, name, fitted, means, points[name])
        for name, means in averages(design, fitted.best.beta, points).items()
    }


def _can_average(comparisons: tuple[Comparison, ...]) -> bool:
    """An average over the sample would have to guess at any cell of an interaction that cannot be estimated."""
    return any(it.adjusted for it in comparisons) and all(it.adjusted for it in comparisons if it.given)


def _bends(study: Study, name: str) -> bool:
    return sole_form(study, name) in (None, "spline", "power")


def _grid(study: Study, name: str) -> Floats:
    """Where an amount's curve is drawn: across the observed rates, and all but the most extreme values."""
    tally = study.tallies[name]
    seen = [float(rate.at) for rate in grouped_rates(tally, 0.95)]
    return np.linspace(min(tally.quantile(0.005), seen[0]), max(tally.quantile(0.995), seen[-1]), _CURVE_POINTS)


def _points(study: Study, name: str) -> NDArray[Any]:
    """Where the model is averaged."""
    if levels := study.variables[name].levels:
        return np.arange(len(levels))
    grid, everywhere = _grid(study, name), _bends(study, name) or study.totals.rows <= _FULL_CURVE_ROWS
    return np.union1d(grid if everywhere else grid[[0, -1]], quartiles(study.tallies[name]))


def _of_levels(variable: Variable, fitted: Fitted, means: Averages, comparisons: tuple[Comparison, ...]) -> Adjusted:
    lost = {it.to for it in comparisons if it.adjusted is None}
    known = [index for index, level in enumerate(variable.levels) if level not in lost]
    logits, logit_gradients = on_logit_scale(means)
    p, gradients = means.probabilities, means.gradients
    return Adjusted(
        tuple(_prediction(fitted, variable.levels[it], logits[it], logit_gradients[it]) for it in known),
        effects={it: fitted.wald(float(p[it] - p[0]), gradients[it] - gradients[0]) for it in known[1:]},
    )


def _of_amount(study: Study, name: str, fitted: Fitted, means: Averages, points: Floats) -> Adjusted:
    logits, gradients = on_logit_scale(means)
    if not (np.isfinite(logits).all() and np.isfinite(gradients).all()):
        return Adjusted()
    scale = np.asarray if _bends(study, name) else BasisFunction(forms_of(study, name)[0]).value

    def predictions(values: Floats) -> tuple[Prediction, ...]:
        weights = np.array([np.interp(scale(values), scale(points), pick) for pick in np.eye(len(points))]).T
        rows = zip(values.tolist(), weights @ logits, weights @ gradients, strict=True)
        return tuple(_prediction(fitted, *row) for row in rows)

    effects = {0: fitted.wald(float(means.slope), means.slope_gradient)} if np.isfinite(means.slope) else {}
    return Adjusted(predictions(np.array(quartiles(study.tallies[name]))), predictions(_grid(study, name)), effects)


def _prediction(fitted: Fitted, at: str | float, logit: float, gradient: Floats) -> Prediction:
    return Prediction(at, as_probability(fitted, LINKS["logit"], float(logit), gradient))
