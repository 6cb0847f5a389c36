"""The exposure's odds ratios in one model, or under another link its differences."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ...design.terms import Term, variables_of
from ...models.fit import Fit
from ...results.exposure import Effect
from ...results.fit import TermTest
from ...results.predictors import Comparison
from ..contrasts import Planned, plan_comparisons, replanned
from ..estimands import LINK_DIFFERENCE, ODDS_RATIO
from ..hypotheses import type_two
from ..nested import estimated


def terms_with(fit: Fit, name: str) -> list[Term]:
    return [term for term in fit.spec.terms if name in variables_of([term])]


def as_effects(fit: Fit, comparisons: Iterable[Comparison]) -> tuple[Effect, ...]:
    estimand = ODDS_RATIO if fit.design.link.is_logit else LINK_DIFFERENCE
    return tuple(
        Effect(
            estimand.name,
            estimand.null,
            replace(it, adjusted=None, crude=None),
            it.adjusted and estimand.reported(it.adjusted),
        )
        for it in comparisons
    )


def conditional_effects(fit: Fit, name: str) -> tuple[tuple[Effect, ...], TermTest | None]:
    """With the joint test of all the terms that hold the exposure, unless that would omit a separated level."""
    plans, _ = plan_comparisons(fit.design, name)
    comparisons, (test,) = estimated(fit, plans, type_two(fit.design_info, [terms_with(fit, name)]))
    return as_effects(fit, comparisons), None if name in fit.design.separated_variables else test


def moved(fit: Fit, name: str, changes: Iterable[tuple[Planned, Comparison]]) -> list[Planned]:
    """Each plan, changed into another comparison. A step or a fold keeps its two values."""

    def changed(plan: Planned, comparison: Comparison) -> Planned:
        move = plan.move._replace(comparison=comparison)
        if comparison.start is not None:
            move = move._replace(start=comparison.start, end=comparison.to)
        return Planned(move, None)

    return replanned(fit.design_info, name, [changed(*change) for change in changes])
