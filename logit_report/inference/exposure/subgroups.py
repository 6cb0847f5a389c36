"""The exposure within each level of a subgroup variable, and the test of their interaction."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace

from ...core.errors import FitError
from ...design.terms import Term, TermComponent, Variable
from ...models.fit import Fit
from ...results.exposure import Stratum, Subgroup
from ...results.fit import Estimate, TermTest
from ...results.predictors import Comparison
from ..contrasts import Planned, forms_of, plan_comparisons
from ..hypotheses import type_two
from ..nested import against_smaller, estimated, lacking
from .conditional import as_effects, moved
from .counts import counts_by


def subgroup(fit: Fit, exposure: Variable, name: str) -> Subgroup:
    """From the last model, with this variable and its interaction with the exposure."""
    variable = fit.spec.all_variables[name]
    # Where the model already lets the exposure vary with this variable, each level has its own copy of a comparison.
    plans = {_without(it.comparison, name): it for it in plan_comparisons(fit.design, exposure.name)[0]}
    within = [
        (plan, replace(comparison, given=(*comparison.given, (name, level))))
        for level in variable.levels
        for comparison, plan in plans.items()
    ]
    is_fitted = True
    try:
        comparisons, test = _within_levels(fit, exposure.name, name, within)
    except FitError:
        comparisons, test = _in_each_imputation(fit, exposure.name, name, within), None
        is_fitted = any(it.adjusted for it in comparisons)
    strata = (
        Stratum(level, counts, as_effects(fit, (_without(it, name) for it in comparisons if (name, level) in it.given)))
        for level, counts in zip(variable.levels, counts_by(fit.sample, exposure, variable), strict=True)
    )
    return Subgroup(variable, _in_order(variable, list(strata)), test, is_fitted)


def _in_order(variable: Variable, strata: list[Stratum]) -> tuple[Stratum, ...]:
    """No subgroup is a reference, so ordered and numbered levels go back to their places."""
    places = variable.scores or [float(level) if level.isdecimal() else math.inf for level in variable.levels]
    return tuple(strata[at] for at in sorted(range(len(strata)), key=places.__getitem__))


def _without(comparison: Comparison, name: str) -> Comparison:
    return replace(comparison, given=tuple(setting for setting in comparison.given if setting[0] != name))


def _with_interaction(fit: Fit, exposure: str, name: str) -> list[Term]:
    factor = TermComponent(name, "level")
    products: list[Term] = [(form, factor) for form in forms_of(fit.design, exposure)]
    return [*fit.spec.terms, *lacking([(factor,), *products], fit.spec.terms)]


def _in_each_imputation(
    fit: Fit, exposure: str, name: str, within: list[tuple[Planned, Comparison]]
) -> list[Comparison]:
    """A level that is separated in some imputations only spoils their pooled fit, and not the other levels."""

    def estimates(one: Fit) -> dict[int, Estimate]:
        larger = one.like(_with_interaction(one, exposure, name))
        plans = enumerate(moved(larger, exposure, within))
        return {at: larger.contrast(plan.contrast) for at, plan in plans if plan.contrast is not None}

    found: dict[int, Estimate] = {}
    if len(fit.completed) > 1:
        with suppress(FitError):
            found = fit.pool(estimates)
    return [replace(comparison, adjusted=found.get(at)) for at, (_, comparison) in enumerate(within)]


def _within_levels(
    fit: Fit, exposure: str, name: str, within: list[tuple[Planned, Comparison]]
) -> tuple[list[Comparison], TermTest | None]:
    terms = _with_interaction(fit, exposure, name)
    rest = [term for term in terms if not {exposure, name} <= {it.variable for it in term}]
    larger = fit.like(terms)
    plans = moved(larger, exposure, within)
    if larger.design.rank > larger.design.size:
        # The rows of a cell with one outcome are evidence of interaction, though they inform no finite coefficient.
        smaller = fit.like(rest)
        test = against_smaller(larger, smaller, (larger.statistics(), smaller.statistics()))
        return estimated(larger, plans)[0], test
    comparisons, (test,) = estimated(larger, plans, type_two(larger.design_info, [lacking(terms, rest)]))
    return comparisons, None if test.p is None else test
