"""The comparisons that tell each predictor's story, as contrasts of the coefficients."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import OptionError
from ..core.parts import Floats, Mask
from ..core.tally import Tally
from ..design.terms import LOG_BASES, DesignColumn, DesignInfo, TermComponent, Values, Variable, matrix, variables_of
from ..models.design_matrix import Design
from ..results.predictors import Comparison, Setting

_MOST_SETTINGS = 36


@dataclass(frozen=True)
class Planned:
    """A comparison that awaits its estimates. Its contrast is None where it cannot be estimated."""

    move: _Move
    contrast: Floats | None

    @property
    def comparison(self) -> Comparison:
        return self.move.comparison


class _Move(NamedTuple):
    """A comparison, and the two values of its variable between which it is computed."""

    comparison: Comparison
    start: str | float
    end: str | float


def forms_of(design: Design, name: str) -> list[TermComponent]:
    return list(
        dict.fromkeys(component for term in design.spec.terms for component in term if component.variable == name)
    )


def sole_form(design: Design, name: str) -> str | None:
    """The one transform through which the variable enters, if there is only one."""
    forms = forms_of(design, name)
    return forms[0].transform if len(forms) == 1 else None


def step_of(design: Design, name: str) -> float:
    """The user's unit, a doubling, or the largest power of ten within the interquartile range."""
    form = sole_form(design, name)
    if name in design.spec.units:
        if form != "identity" and not (form in LOG_BASES and design.spec.units[name] != 1):
            raise OptionError("option.unit_of_curve", column=name)
        return design.spec.units[name]
    if form in LOG_BASES:
        return 2.0
    tally = design.sample.recorded_tallies[name]
    spreads = (tally.quantile(1 - tail) - tally.quantile(tail) for tail in (0.25, 0.05, 0))
    step = 10.0 ** math.floor(math.log10(next(filter(None, spreads), 1)) + 1e-9)
    return max(step, 1.0) if name in design.spec.whole else step


def reference_of(design: Design, name: str) -> float | None:
    """The value on a curve that the user wants others compared with."""
    reference, span = design.spec.curve_references.get(name), design.spec.variables[name].span
    if reference is not None and not span.low <= reference <= span.high:
        raise OptionError("exposure.reference_outside", column=name, value=reference, low=span.low, high=span.high)
    return reference


def unit_of(design: Design, column: DesignColumn) -> float:
    """The same step, on the scale of a design column."""
    unit = 1.0
    for function in column.functions:
        name, transform = function.component.variable, function.component.transform
        if transform == sole_form(design, name) and (transform == "identity" or transform in LOG_BASES):
            step = step_of(design, name)
            unit *= math.log(step, LOG_BASES[transform]) if transform in LOG_BASES else step
    return unit


def quartiles(tally: Tally) -> list[float]:
    """The quartiles, or wider landmarks where they tie, rounded so that a reader can see what was computed."""
    for tail in (0.25, 0.05, 0):
        points = sorted({tally.quantile(share) for share in (tail, 0.5, 1 - tail)})
        if len(points) > 1:
            break
    gap = min((above - below for below, above in pairwise(points)), default=1)
    decimals = 1 - math.floor(math.log10(gap))
    return [
        round(point, max(decimals, 2 - math.floor(math.log10(abs(point))), 0)) if point else 0.0 for point in points
    ]


def values_at(
    variables: Mapping[str, Variable], settings: Sequence[Mapping[str, str | float]]
) -> dict[str, NDArray[Any]]:
    """One row for each setting. A variable that it omits is at its reference level or its median."""

    def value(variable: Variable, setting: Mapping[str, str | float]) -> float:
        if variable.levels:
            return variable.levels.index(str(setting[variable.name])) if variable.name in setting else 0
        return float(setting.get(variable.name, variable.typical or 0.0))

    return {name: np.array([value(it, setting) for setting in settings]) for name, it in variables.items()}


def plan_comparisons(design: Design, name: str) -> tuple[list[Planned], bool]:
    """The variable's comparisons, and whether its modifiers had too many settings to list."""
    design_info = design.design_info
    if name not in design_info.used:
        return [], False
    choices, moves = modifier_settings(design, name), _moves(design, name)
    settings = islice(product(*choices), _MOST_SETTINGS)
    given = [it._replace(comparison=replace(it.comparison, given=at)) for at in settings for it in moves]
    plans = _planned(design_info, name, given)
    if design.spec.variables[name].levels and not choices:
        plans = _regrouped(design_info, name, plans)
    return plans, math.prod(map(len, choices)) > _MOST_SETTINGS


def replanned(design_info: DesignInfo, name: str, plans: list[Planned]) -> list[Planned]:
    """The same comparisons in another model."""
    return _planned(design_info, name, [plan.move for plan in plans]) if plans else []


def _planned(design_info: DesignInfo, name: str, moves: list[_Move]) -> list[Planned]:
    own = [index for index, column in enumerate(design_info.columns) if name in column.variables]
    columns = [design_info.columns[index] for index in own]
    needed = (*columns, *(alias.column for alias in design_info.binding_aliases))
    variables = {it: design_info.variables[it] for column in needed for it in column.variables}
    starts = values_at(variables, [{**dict(it.comparison.given), name: it.start} for it in moves])
    ends = values_at(variables, [{**dict(it.comparison.given), name: it.end} for it in moves])
    contrasts = np.zeros((len(design_info.columns), len(moves)))
    contrasts[own] = matrix(columns, ends, len(moves)) - matrix(columns, starts, len(moves))
    contrasts /= np.array(design_info.scales)[:, None]
    estimable = _estimable(design_info, starts, ends, contrasts)
    return [Planned(it, contrasts[:, at] if estimable[at] else None) for at, it in enumerate(moves)]


def _regrouped(design_info: DesignInfo, name: str, plans: list[Planned]) -> list[Planned]:
    """Levels that cannot be compared with the reference may be comparable with each other, as cities of one state."""
    by_level = {plan.comparison.to: plan for plan in plans}
    stranded = [level for level, plan in by_level.items() if plan.contrast is None]
    while len(stranded) > 1:
        moves = [_between(stranded[0], level) for level in stranded[1:]]
        found = {it.comparison.to: it for it in _planned(design_info, name, moves) if it.contrast is not None}
        by_level |= found
        stranded = [level for level in stranded[1:] if level not in found]
    return list(by_level.values())


def _between(start: str | float, level: str | float) -> _Move:
    return _Move(Comparison("level", start, level, (), None, None), start, level)


def _moves(design: Design, name: str) -> list[_Move]:
    levels, form = design.spec.variables[name].levels, sole_form(design, name)
    if levels:
        return [_between(levels[0], level) for level in levels[1:]]
    step = step_of(design, name)  # refuses a unit for a curve, which cannot have one
    if form == "identity":
        return [_Move(Comparison("step", None, step, (), None, None), 0.0, step)]
    if form in LOG_BASES:
        return [_Move(Comparison("fold", None, step, (), None, None), 1.0, step)]
    points, reference = quartiles(design.sample.recorded_tallies[name]), reference_of(design, name)
    spans = pairwise(points) if reference is None else [(reference, at) for at in points if at != reference]
    return [_Move(Comparison("span", a, b, (), None, None), a, b) for a, b in spans]


def _estimable(design_info: DesignInfo, starts: Values, ends: Values, contrasts: Floats) -> Mask:
    """Whether each contrast keeps to the relations that made columns aliased, so that the data determine it."""
    estimable = np.asarray(np.isfinite(contrasts).all(axis=0) & contrasts.any(axis=0))
    for alias in design_info.binding_aliases:
        dropped = [matrix([alias.column], values, len(estimable))[0] for values in (starts, ends)]
        gap = (dropped[1] - dropped[0]) / alias.scale - np.array(alias.weights) @ contrasts
        estimable &= abs(gap) <= 1e-6 * abs(contrasts).max(axis=0)
    return estimable


def modifier_settings(design: Design, name: str) -> list[list[Setting]]:
    """The settings of each variable that this one interacts with."""
    shared = [term for term in design.spec.terms if name in variables_of([term])]
    return settings_of(design, [other for other in variables_of(shared) if other != name])


def settings_of(design: Design, names: Sequence[str]) -> list[list[Setting]]:
    """For each variable, its levels or its quartiles."""
    return [
        [(name, at) for at in design.spec.variables[name].levels or quartiles(design.sample.recorded_tallies[name])]
        for name in names
    ]
