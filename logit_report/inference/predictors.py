"""Everything that is said about each predictor and each coefficient."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..design.terms import DesignColumn, terms_alone, variables_of
from ..models.design_matrix import Design
from ..models.engine.kernel import solve, together
from ..models.fit import Fit
from ..results.fit import Coefficient, Estimate, TermTest
from ..results.predictors import MOST_PLOTTED, Comparison, Predictor, Spread
from ..sample.observations import Observations
from .adjusted import Adjusted, adjust
from .coefficients import tabulate
from .contrasts import Planned, plan_comparisons, replanned
from .crude import Crude, crude_models
from .hypotheses import Hypothesis, type_two
from .inflation import inflation
from .intervals import IrregularProfileError, infer
from .survey_rates import observed_rates


class Described(NamedTuple):
    coefficients: tuple[Coefficient, ...]
    terms: tuple[TermTest, ...]
    predictors: tuple[Predictor, ...]


class _Estimated(NamedTuple):
    coefficients: list[Estimate]
    crude_coefficients: dict[DesignColumn, Estimate]
    tests: list[TermTest]
    comparisons: dict[str, tuple[Comparison, ...]]
    crude_tests: dict[str, TermTest]


def describe(fit: Fit) -> Described:
    design, terms, names = fit.design, fit.design_info.terms, fit.spec.variables
    plans = {name: plan_comparisons(design, name) for name in names}
    # Beside an exposure the others are there for adjustment, and their own associations are not told.
    told = [name for name in names if fit.spec.exposure in (None, name)]
    crude = crude_models(fit, told)
    alone = terms_alone(terms, names)
    groups = list(dict.fromkeys([*((term,) for term in terms), *(tuple(own) for own in alone.values() if own)]))
    planned = {name: it for name, (it, _) in plans.items()}
    estimates, unadjusted, found, comparisons, crude_tests = _estimate(
        fit, crude, planned, type_two(fit.design_info, groups)
    )
    by_group, gvifs = dict(zip(groups, found, strict=True)), inflation(fit, terms)
    tests = [replace(by_group[term,], gvif=gvifs.get(term)) for term in terms]
    tests_of: dict[str, list[TermTest]] = {name: [] for name in names}
    for test in tests:
        for name in variables_of([test.term]):
            tests_of[name].append(test)
    wholes = {name: by_group.get(tuple(alone[name])) for name in names}
    strengths = {
        name: max((_strength(test, fit) for test in filter(None, [*own, wholes[name]])), default=-1e9)
        for name, own in tests_of.items()
    }
    plotted = sorted(told, key=lambda name: -strengths[name])[:MOST_PLOTTED]
    adjusted, spreads = adjust(fit, {name: comparisons[name] for name in told}, plotted), _spreads(design)
    predictors, level = [], fit.level
    for name, variable in design.spec.variables.items():
        averaged, own = adjusted.get(name, Adjusted()), tests_of[name]
        with_event, without_event = spreads.get(name, (None, None))
        predictors.append(
            Predictor(
                variable=variable,
                comparisons=comparisons[name],
                tests=tuple(test for test in own if variables_of([test.term]) == [name]),
                whole=wholes[name],
                crude_whole=crude_tests.get(name),
                interactions=tuple(test for test in own if variables_of([test.term]) != [name]),
                observed=observed_rates(design.sample, variable, level),
                adjusted=averaged.predictions,
                curve=averaged.curve,
                with_event=with_event,
                without_event=without_event,
                ame=None if variable.levels else averaged.effects.get(0),
                strength=strengths[name],
                settings_cut=plans[name][1],
            )
        )
    return Described(tuple(tabulate(fit, estimates, unadjusted, adjusted)), tuple(tests), tuple(predictors))


def _estimate(
    fit: Fit, crude: dict[str, Crude], plans: dict[str, list[Planned]], hypotheses: list[Hypothesis]
) -> _Estimated:
    """The coefficients, comparisons and tests, both adjusted and crude, all in the same passes."""
    # A coefficient is known by its position, and a comparison by its variable and itself.
    contrasts: dict[Hashable, Floats] = dict(enumerate(fit.design_info.to_own_units()))
    for name, planned in plans.items():
        contrasts |= {(name, it.comparison): it.contrast for it in planned if it.contrast is not None}
    tasks = [infer(fit, contrasts, hypotheses)]
    tasks += [
        infer(model.fit, _crude_contrasts(model, name, plans[name]), _crude_hypotheses(model, name))
        for name, model in crude.items()
    ]
    (found, tests), *found_alone = solve(together(tasks))
    adjusted = {key: estimate for key, estimate in found.items() if estimate}
    if len(adjusted) < len(found):
        raise IrregularProfileError("fit.no_profile")
    unadjusted = {key: estimate for its, _ in found_alone for key, estimate in its.items()}

    def completed(name: str, comparison: Comparison) -> Comparison:
        return replace(comparison, adjusted=adjusted.get((name, comparison)), crude=unadjusted.get((name, comparison)))

    comparisons = {name: tuple(completed(name, it.comparison) for it in planned) for name, planned in plans.items()}
    alone = {key: it for key, it in unadjusted.items() if it and isinstance(key, DesignColumn)}
    crude_tests = {name: own[0] for name, (_, own) in zip(crude, found_alone, strict=True) if own}
    return _Estimated([adjusted[index] for index in range(fit.design.size)], alone, tests, comparisons, crude_tests)


def _crude_hypotheses(model: Crude, name: str) -> list[Hypothesis]:
    """That all its coefficients are zero. One has its own test already, and a separated level would be left out."""
    if len(model.columns) < 3 or name in model.fit.design.separated_variables:
        return []
    held = np.eye(len(model.columns))[1:]
    return [Hypothesis(model.fit.design_info.columns[model.columns[1]].term, held[:0], held)]


def _crude_contrasts(model: Crude, name: str, planned: list[Planned]) -> dict[Hashable, Floats]:
    """Those of the model's own coefficients, by their column, and those of the comparisons."""
    info, positions = model.fit.design_info, np.eye(len(model.columns))
    coefficients: dict[Hashable, Floats] = {
        info.columns[index]: position / info.scales[index]
        for index, position in zip(model.columns, positions, strict=True)
        if index
    }
    return coefficients | {
        (name, it.comparison): it.contrast[model.columns]
        for it in replanned(model.fit.design_info, name, planned)
        if it.contrast is not None and not it.comparison.given
    }


def _spreads(design: Design) -> dict[str, tuple[Spread | None, Spread | None]]:
    """Each amount's mean and SD of recorded values, among those with the event and among those without."""
    centres = {name: it.typical or 0.0 for name, it in design.spec.variables.items() if not it.levels}
    return {
        name: (_spread(with_event, centres[name]), _spread(without, centres[name]))
        for name, (with_event, without) in design.sample.parts.sum(_moments_by_outcome, centres).items()
    }


def _moments_by_outcome(observations: Observations, centres: dict[str, float]) -> dict[str, Floats]:
    moments = {}
    weights = np.array([observations.events, observations.trials - observations.events])
    people = weights if observations.sampling_weights is None else weights / observations.sampling_weights
    for name, centre in centres.items():
        recorded, counts = weights, people
        if name in observations.gaps:
            recorded, counts = weights * ~observations.gaps[name], people * ~observations.gaps[name]
        gap = observations.values[name] - centre
        moments[name] = np.column_stack(
            [counts.sum(axis=1), recorded.sum(axis=1), recorded @ gap, recorded @ (gap * gap)]
        )
    return moments


def _spread(moments: Floats, centre: float) -> Spread | None:
    count, weight, total, squares = moments.tolist()
    if not count:
        return None
    sd = math.sqrt(max(0.0, squares - total**2 / weight) / weight * count / (count - 1)) if count > 1.5 else None
    return Spread(centre + total / weight, sd)


def _strength(test: TermTest, fit: Fit) -> float:
    """The test as a normal deviate (Wilson and Hilferty), which still orders tests whose p rounds to zero."""
    if fit.vcov is None:
        return float(abs(fit.params[fit.design_info.terms[test.term]]).max())
    if test.statistic is None:
        return 0.0
    per_df, variance = test.statistic / (1 if test.test == "f" else test.df), 2 / (9 * test.df)
    return (math.cbrt(per_df) - 1 + variance) / math.sqrt(variance)
