"""Each predictor's adjusted probabilities, its curve, and its average marginal effects."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats
from ..design.links import LINKS
from ..design.terms import BasisFunction
from ..models.design_matrix import Design
from ..models.fit import Fit, inverse_linked
from ..results.fit import Estimate
from ..results.predictors import Comparison, Prediction
from .contrasts import forms_of, quartiles, sole_form
from .margins import Averages, averages, on_logit_scale
from .population import population_fit
from .rates import grouped_rates

_CURVE_POINTS = 33
# Beyond this many rows a curve is computed at a few points, and drawn through them on the logit scale.
_FULL_CURVE_ROWS = 5_000

# A variable, a field of `Adjusted`, and a level's position or an amount's value.
_Key = tuple[str, Literal["predictions", "curve", "effects"], float]


@dataclass(frozen=True)
class Adjusted:
    predictions: tuple[Prediction, ...] = ()
    curve: tuple[Prediction, ...] = ()
    effects: dict[int, Estimate] = field(default_factory=dict)  # by level; an amount's slope is at 0


def adjust(fit: Fit, comparisons: dict[str, tuple[Comparison, ...]], plotted: Collection[str]) -> dict[str, Adjusted]:
    """By variable, for those whose averages the data determine. Only an amount that is `plotted` gets a curve."""
    if (population := population_fit(fit)) is None:
        return {}
    design = population.design
    tied = design.design_info.tied_variables | design.separated_variables
    names = [name for name, told in comparisons.items() if name not in tied and _can_average(told)]
    amounts = [name for name in names if not design.spec.variables[name].levels]
    grids = {name: _grid(design, name) if name in plotted else np.empty(0) for name in amounts}
    points = {name: _points(design, name, grids.get(name)) for name in names}

    def estimates(one: Fit) -> dict[_Key, Estimate]:
        found: dict[_Key, Estimate] = {}
        for name, means in averages(one.design, one.params, points).items():
            if design.spec.variables[name].levels:
                found.update(_of_levels(name, one, means, comparisons[name]))
            else:
                found.update(_of_amount(design, name, one, means, points[name], grids[name]))
        return found

    by_name: dict[str, dict[_Key, Estimate]] = {name: {} for name in points}
    for key, estimate in population.pool(estimates).items():
        by_name[key[0]][key] = estimate
    return {name: _adjusted(design.spec.variables[name].levels, own) for name, own in by_name.items()}


def _adjusted(levels: tuple[str, ...], found: Mapping[_Key, Estimate]) -> Adjusted:
    """Probabilities come on the logit scale."""

    def predictions(wanted: str) -> tuple[Prediction, ...]:
        return tuple(
            Prediction(levels[int(at)] if levels else at, inverse_linked(estimate, LINKS["logit"]))
            for (_, kind, at), estimate in found.items()
            if kind == wanted
        )

    effects = {int(at): estimate for (_, kind, at), estimate in found.items() if kind == "effects"}
    return Adjusted(predictions("predictions"), predictions("curve"), effects)


def _can_average(comparisons: tuple[Comparison, ...]) -> bool:
    """An average over the sample would have to guess at any cell of an interaction that cannot be estimated."""
    return any(it.adjusted for it in comparisons) and all(it.adjusted for it in comparisons if it.given)


def _bends(design: Design, name: str) -> bool:
    return sole_form(design, name) in (None, "spline", "power")


def _grid(design: Design, name: str) -> Floats:
    """Where an amount's curve is drawn: across the observed rates, and all but the most extreme values."""
    tally = design.sample.recorded_tallies[name]
    seen = [float(rate.at) for rate in grouped_rates(tally, 0.95)]
    return np.linspace(min(tally.quantile(0.005), seen[0]), max(tally.quantile(0.995), seen[-1]), _CURVE_POINTS)


def _points(design: Design, name: str, grid: Floats | None) -> NDArray[Any]:
    """Where the model is averaged. A category has no grid."""
    if grid is None:
        return np.arange(len(design.spec.variables[name].levels))
    everywhere = not len(grid) or _bends(design, name) or design.totals.rows <= _FULL_CURVE_ROWS
    return np.union1d(grid if everywhere else grid[[0, -1]], quartiles(design.sample.recorded_tallies[name]))


def _of_levels(
    name: str, fit: Fit, means: Averages, comparisons: tuple[Comparison, ...]
) -> Iterator[tuple[_Key, Estimate]]:
    lost = {it.to for it in comparisons if it.adjusted is None}
    known = [index for index, level in enumerate(fit.spec.variables[name].levels) if level not in lost]
    logits, logit_gradients = on_logit_scale(means)
    p, gradients = means.probabilities, means.gradients
    for it in known:
        yield (name, "predictions", it), fit.wald(float(logits[it]), logit_gradients[it])
    for it in known[1:]:
        yield (name, "effects", it), fit.wald(float(p[it] - p[0]), gradients[it] - gradients[0])


def _of_amount(
    design: Design, name: str, fit: Fit, means: Averages, points: Floats, grid: Floats
) -> Iterator[tuple[_Key, Estimate]]:
    logits, gradients = on_logit_scale(means)
    if not (np.isfinite(logits).all() and np.isfinite(gradients).all()):
        return
    scale = np.asarray if _bends(design, name) else BasisFunction(forms_of(design, name)[0]).value

    def interpolated(values: Floats) -> Iterator[tuple[float, Estimate]]:
        weights = np.array([np.interp(scale(values), scale(points), pick) for pick in np.eye(len(points))]).T
        return zip(values.tolist(), map(fit.wald, (weights @ logits).tolist(), weights @ gradients), strict=True)

    for at, logit in interpolated(np.array(quartiles(design.sample.recorded_tallies[name]))):
        yield (name, "predictions", at), logit
    for at, logit in interpolated(grid):
        yield (name, "curve", at), logit
    if np.isfinite(means.slope):
        yield (name, "effects", 0), fit.wald(float(means.slope), means.slope_gradient)
