"""Everything that is said about each predictor and each coefficient."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases import Study
from ..model.links import LINKS
from ..model.terms import Piece, variables_of
from ..parts import Floats
from ..results import Coefficient, Comparison, Estimate, Prediction, Predictor, Spread, TermTest
from .contrasts import Planned, forms_of, plan_comparisons, quartiles, sole_form, unit_of
from .crude import crude_models
from .design import Block, Design
from .estimators import Estimation
from .fitted import Fitted, scaled
from .inference import infer
from .kernel import solve, together
from .margins import Averages, as_probability, averages, on_logit_scale
from .rates import grouped_rates, level_rates

_CURVE_POINTS = 33
# Beyond this many rows a curve is computed at a few points, and drawn through them on the logit scale.
_FULL_CURVE_ROWS = 5_000


def describe(
    study: Study, design: Design, estimation: Estimation, fitted: Fitted
) -> tuple[list[Coefficient], list[TermTest], list[Predictor]]:
    encoding = design.encoding
    plans = {name: plan_comparisons(study, encoding, name) for name in study.variables}
    crude = crude_models(study, design, estimation, fitted.errors)
    usable = {name: [it for it in planned if it.contrast is not None] for name, (planned, _) in plans.items()}
    contrasts = [it.contrast for planned in usable.values() for it in planned if it.contrast is not None]
    tasks = [infer(fitted, [*encoding.to_own_units(), *contrasts], encoding.terms, design.tolerance)]
    for name, model in crude.items():
        columns = list(model.likelihood.rows.columns or ())
        alone = [it.contrast[columns] for it in usable[name] if it.contrast is not None and not it.comparison.given]
        tasks.append(infer(model, alone, {}, design.tolerance))
    (estimates, tests), *alone_results = solve(together(tasks))
    adjusted = iter(estimates[design.size :])
    unadjusted = {name: iter(found) for name, (found, _) in zip(crude, alone_results, strict=True)}

    def completed(name: str, plan: Planned) -> Comparison:
        if plan.contrast is None:
            return plan.comparison
        return replace(plan.comparison, adjusted=next(adjusted), crude=next(unadjusted.get(name, iter(())), None))

    points = {name: _points(study, name) for name in study.variables if usable[name]}
    means = averages(design, fitted.best.beta, {name: nodes for name, (nodes, _) in points.items()})
    spreads = design.blocks.sum(
        _moments_by_outcome, {name: it.typical for name, it in study.variables.items() if not it.levels}
    )
    predictors, effects = [], {}
    for name, (planned, cut) in plans.items():
        variable, tally = study.variables[name], study.tallies[name]
        comparisons = tuple(completed(name, plan) for plan in planned)
        own = [test for test in tests if name in variables_of([test.term])]
        predictor = Predictor(
            variable=variable,
            comparisons=comparisons,
            tests=tuple(test for test in own if variables_of([test.term]) == [name]),
            interactions=tuple(test for test in own if variables_of([test.term]) != [name]),
            observed=level_rates(tally, variable, fitted.errors.level)
            if variable.levels
            else grouped_rates(tally, fitted.errors.level),
            adjusted=(),
            curve=(),
            with_event=None if variable.levels else _spread(spreads[name][0], variable.typical),
            without_event=None if variable.levels else _spread(spreads[name][1], variable.typical),
            ame=None,
            strength=max((_strength(test, fitted, encoding.terms[test.term]) for test in own), default=-1e9),
            settings_cut=cut,
        )
        # An average over the sample would have to guess at any cell that cannot be estimated.
        if name in means and not any(it.given and it.adjusted is None for it in comparisons):
            predictor, effects[name] = _with_margins(study, fitted, predictor, means[name], *points[name])
        predictors.append(predictor)
    return _coefficients(study, design, estimation, fitted, estimates, crude, effects), tests, predictors


def _points(study: Study, name: str) -> tuple[NDArray[Any], Floats]:
    """Where to average the model, and for an amount the finer grid on which to draw it."""
    variable, tally = study.variables[name], study.tallies[name]
    if variable.levels:
        return np.arange(len(variable.levels)), np.empty(0)
    seen = [float(rate.at) for rate in grouped_rates(tally, 0.95)]
    low, high = min(tally.quantile(0.005), seen[0]), max(tally.quantile(0.995), seen[-1])
    grid = np.linspace(low, high, _CURVE_POINTS)
    bends = sole_form(study, name) in (None, "spline", "power")
    drawn = grid if bends or study.totals.rows <= _FULL_CURVE_ROWS else [low, high]
    return np.union1d(drawn, quartiles(tally)), grid


def _with_margins(
    study: Study, fitted: Fitted, predictor: Predictor, means: Averages, nodes: NDArray[Any], grid: Floats
) -> tuple[Predictor, dict[int, Estimate]]:
    """The predictor with its adjusted probabilities, and its marginal effects by level (0 for an amount)."""
    variable, (logits, gradients) = predictor.variable, on_logit_scale(means)

    def prediction(at: str | float, weights: Floats) -> Prediction:
        return Prediction(at, as_probability(fitted, LINKS["logit"], float(weights @ logits), weights @ gradients))

    picks = np.eye(len(nodes))
    if variable.levels:
        lost = {it.to for it in predictor.comparisons if it.adjusted is None}
        known = [index for index, level in enumerate(variable.levels) if level not in lost]
        p, slopes = means.probabilities, means.gradients
        effects = {index: fitted.wald(float(p[index] - p[0]), slopes[index] - slopes[0]) for index in known[1:]}
        return replace(predictor, adjusted=tuple(prediction(variable.levels[it], picks[it]) for it in known)), effects
    bends = sole_form(study, variable.name) in (None, "spline", "power")
    scale = Piece(forms_of(study, variable.name)[0])
    along, known_at = (grid, nodes) if bends else (scale.value(grid), scale.value(nodes))
    between = np.array([np.interp(along, known_at, pick) for pick in picks]).T
    finite = np.isfinite(logits).all() and np.isfinite(gradients).all()
    if not finite:
        return predictor, {}
    adjusted = tuple(
        prediction(at, picks[np.searchsorted(nodes, at)]) for at in quartiles(study.tallies[variable.name])
    )
    curve = tuple(prediction(float(at), weights) for at, weights in zip(grid, between, strict=True))
    ame = fitted.wald(float(means.slope), means.slope_gradient) if np.isfinite(means.slope) else None
    return replace(predictor, adjusted=adjusted, curve=curve, ame=ame), {0: ame} if ame else {}


def _moments_by_outcome(block: Block, centres: dict[str, float]) -> dict[str, Floats]:
    cases, moments = block.cases, {}
    weights = np.array([cases.events, cases.trials - cases.events])
    counts = weights.sum(axis=1)
    for name, centre in centres.items():
        gap = cases.values[name] - centre
        moments[name] = np.column_stack([counts, weights @ gap, weights @ (gap * gap)])
    return moments


def _spread(moments: Floats, centre: float | None) -> Spread:
    count, total, squares = moments.tolist()
    sd = math.sqrt(max(0.0, squares - total**2 / count) / (count - 1)) if count > 1 else None
    return Spread((centre or 0.0) + total / count, sd)


def _strength(test: TermTest, fitted: Fitted, columns: list[int]) -> float:
    """The test as a normal deviate (Wilson and Hilferty), which still orders tests whose p rounds to zero."""
    if test.statistic is None:
        return float(abs(fitted.best.beta[columns]).max()) if fitted.covariance is None else 0.0
    per_df, variance = test.statistic / (1 if test.test == "f" else test.df), 2 / (9 * test.df)
    return (math.cbrt(per_df) - 1 + variance) / math.sqrt(variance)


def _coefficients(
    study: Study,
    design: Design,
    estimation: Estimation,
    fitted: Fitted,
    estimates: list[Estimate],
    crude: dict[str, Fitted],
    effects: dict[str, dict[int, Estimate]],
) -> list[Coefficient]:
    encoding, coefficients, told = design.encoding, [], set()
    alone = {
        index: float(value / encoding.scales[index])
        for model in crude.values()
        for index, value in zip(model.likelihood.rows.columns or (), model.best.beta, strict=True)
        if index
    }
    ml = replace(fitted, best=estimation.ml, covariance=estimation.ml.inverse) if estimation.ml else None
    for index, (column, contrast, estimate) in enumerate(
        zip(encoding.columns, encoding.to_own_units(), estimates, strict=False)
    ):
        wald, unit, ame = fitted.contrast(contrast), unit_of(study, column), None
        if len(column.pieces) == 1:
            # A variable's marginal effect runs through all its terms, and is given once, beside its first column.
            piece = column.pieces[0]
            key = (piece.factor.variable, piece.index if piece.factor.transform == "level" else 0)
            ame = None if key in told else effects.get(key[0], {}).get(key[1])
            told.add(key)
        log_ratio = estimate.value * unit
        coefficients.append(
            Coefficient(
                column=column,
                estimate=estimate,
                z=wald.value / wald.se if wald.se else None,
                p_wald=wald.p,
                unit=unit,
                odds_ratio=math.exp(log_ratio) if design.link.name == "logit" and log_ratio < 700 else None,
                standardised=scaled(estimate, encoding.scales[index])
                if index
                else fitted.contrast(np.eye(1, design.size)[0]),
                crude=alone.get(index),
                ame=ame,
                ml=ml.contrast(contrast) if ml else None,
            )
        )
    return coefficients
