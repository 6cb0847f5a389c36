"""Everything that is said about each predictor and each coefficient."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..design.terms import variables_of
from ..models.design_matrix import Design, DesignBlock
from ..models.engine.kernel import solve, together
from ..models.estimators import Estimation
from ..models.fitted import Fitted
from ..results.fit import Coefficient, Estimate, TermTest
from ..results.predictors import Comparison, Predictor, Spread
from ..sample.study import Study
from .adjusted import Adjusted, adjust
from .coefficients import tabulate
from .contrasts import Planned, plan_comparisons, replanned
from .crude import Crude, crude_models
from .hypotheses import Hypothesis, type_two
from .inflation import inflation
from .intervals import infer
from .rates import grouped_rates, level_rates


class IrregularProfileError(FitError):
    """Some profile likelihood gives no interval that can be trusted."""


def describe(
    study: Study, design: Design, estimation: Estimation, fitted: Fitted
) -> tuple[list[Coefficient], list[TermTest], list[Predictor]]:
    plans = {name: plan_comparisons(study, design.design_info, name) for name in study.variables}
    crude = crude_models(study, design, estimation, fitted.errors)
    terms = design.design_info.terms
    alone = {name: [term for term in terms if variables_of([term]) == [name]] for name in study.variables}
    groups = list(dict.fromkeys([*((term,) for term in terms), *(tuple(own) for own in alone.values() if own)]))
    hypotheses = type_two(design.design_info, groups)
    planned = {name: it for name, (it, _) in plans.items()}
    estimates, found, comparisons = _estimate(design, fitted, crude, planned, hypotheses)
    by_group, gvifs = dict(zip(groups, found, strict=True)), inflation(fitted, terms)
    tests = [replace(by_group[term,], gvif=gvifs.get(term)) for term in terms]
    adjusted, spreads = adjust(study, design, fitted, comparisons), _spreads(study, design)
    predictors, level = [], fitted.errors.level
    for name, variable in study.variables.items():
        tally, averaged = study.tallies[name], adjusted.get(name, Adjusted())
        own = [test for test in tests if name in variables_of([test.term])]
        whole = by_group.get(tuple(alone[name]))
        with_event, without_event = spreads.get(name, (None, None))
        predictors.append(
            Predictor(
                variable=variable,
                comparisons=comparisons[name],
                tests=tuple(test for test in own if variables_of([test.term]) == [name]),
                whole=whole,
                interactions=tuple(test for test in own if variables_of([test.term]) != [name]),
                observed=level_rates(tally, variable, level) if variable.levels else grouped_rates(tally, level),
                adjusted=averaged.predictions,
                curve=averaged.curve,
                with_event=with_event,
                without_event=without_event,
                ame=None if variable.levels else averaged.effects.get(0),
                strength=max((_strength(test, design, fitted) for test in filter(None, [*own, whole])), default=-1e9),
                settings_cut=plans[name][1],
            )
        )
    return tabulate(study, design, fitted, estimates, crude.values(), adjusted, estimation.ml), tests, predictors


def _estimate(
    design: Design,
    fitted: Fitted,
    crude: dict[str, Crude],
    plans: dict[str, list[Planned]],
    hypotheses: list[Hypothesis],
) -> tuple[list[Estimate], list[TermTest], dict[str, tuple[Comparison, ...]]]:
    """The coefficients, the term tests, and each comparison both adjusted and crude, all in the same passes."""
    design_info = design.design_info
    contrasts = [it.contrast for planned in plans.values() for it in planned if it.contrast is not None]
    tasks = [infer(fitted, [*design_info.to_own_units(), *contrasts], hypotheses, design.tolerance)]
    alone = {
        name: {
            it.comparison: it.contrast[model.columns]
            for it in replanned(model.design_info, name, plans[name])
            if it.contrast is not None and not it.comparison.given
        }
        for name, model in crude.items()
    }
    tasks += [infer(model.fitted, list(alone[name].values()), [], design.tolerance) for name, model in crude.items()]
    (found, tests), *found_alone = solve(together(tasks))
    estimates = [it for it in found if it is not None]
    if len(estimates) < len(found):
        raise IrregularProfileError("fit.no_profile")
    adjusted = iter(estimates[design.size :])
    unadjusted = {
        (name, comparison): estimate
        for (name, planned), (its, _) in zip(alone.items(), found_alone, strict=True)
        for comparison, estimate in zip(planned, its, strict=True)
    }

    def completed(name: str, plan: Planned) -> Comparison:
        estimate = None if plan.contrast is None else next(adjusted)
        return replace(plan.comparison, adjusted=estimate, crude=unadjusted.get((name, plan.comparison)))

    comparisons = {name: tuple(completed(name, plan) for plan in planned) for name, planned in plans.items()}
    return estimates[: design.size], tests, comparisons


def _spreads(study: Study, design: Design) -> dict[str, tuple[Spread, Spread]]:
    """Each amount's mean and SD among those with the event, and among those without."""
    centres = {name: it.typical or 0.0 for name, it in study.variables.items() if not it.levels}
    return {
        name: (_spread(with_event, centres[name]), _spread(without, centres[name]))
        for name, (with_event, without) in design.blocks.sum(_moments_by_outcome, centres).items()
    }


def _moments_by_outcome(block: DesignBlock, centres: dict[str, float]) -> dict[str, Floats]:
    observations, moments = block.observations, {}
    weights = np.array([observations.events, observations.trials - observations.events])
    counts = weights.sum(axis=1)
    for name, centre in centres.items():
        gap = observations.values[name] - centre
        moments[name] = np.column_stack([counts, weights @ gap, weights @ (gap * gap)])
    return moments


def _spread(moments: Floats, centre: float) -> Spread:
    count, total, squares = moments.tolist()
    sd = math.sqrt(max(0.0, squares - total**2 / count) / (count - 1)) if count > 1 else None
    return Spread(centre + total / count, sd)


def _strength(test: TermTest, design: Design, fitted: Fitted) -> float:
    """The test as a normal deviate (Wilson and Hilferty), which still orders tests whose p rounds to zero."""
    if fitted.covariance is None:
        return float(abs(fitted.best.beta[design.design_info.terms[test.term]]).max())
    if test.statistic is None:
        return 0.0
    per_df, variance = test.statistic / (1 if test.test == "f" else test.df), 2 / (9 * test.df)
    return (math.cbrt(per_df) - 1 + variance) / math.sqrt(variance)
