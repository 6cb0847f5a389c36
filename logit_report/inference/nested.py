"""Nested models: their fits, the comparisons in each, and the test of one against another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..design.terms import Term
from ..models.distributions import chi_square_p
from ..models.engine.kernel import solve
from ..models.fit import Fit, FitStatistics
from ..results.fit import TermTest
from ..results.predictors import Comparison
from .contrasts import Planned
from .hypotheses import Hypothesis
from .intervals import infer, term_tests


def nested_fits(fit: Fit) -> list[Fit]:
    """The crude or base model first and `fit` last, all of the same rows and by the same method."""
    return [*(fit.like(terms) for terms in fit.spec.nested[:-1]), fit]


def lacking(terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    """The terms that are not among the others, in whichever order their components are written."""
    known = {frozenset(term) for term in others}
    return [term for term in terms if frozenset(term) not in known]


def estimated(
    fit: Fit, plans: Sequence[Planned], hypotheses: Sequence[Hypothesis] = ()
) -> tuple[list[Comparison], list[TermTest]]:
    """The comparisons with their `adjusted` estimates by the fit's usual interval, and the tests."""
    contrasts = {at: plan.contrast for at, plan in enumerate(plans) if plan.contrast is not None}
    found, tests = solve(infer(fit, contrasts, hypotheses))
    return [replace(plan.comparison, adjusted=found.get(at)) for at, plan in enumerate(plans)], tests


def against_smaller(fit: Fit, smaller: Fit, statistics: tuple[FitStatistics, FitStatistics]) -> TermTest | None:
    """The test of what `fit` adds. `statistics` are those of the two fits, in that order.

    Two maxima of one likelihood are compared as they are, which also counts a level that separation sends to infinity.
    """
    added, (own, other) = lacking(fit.spec.terms, smaller.spec.terms), statistics
    if not added:
        return None
    if fit.inference.likelihood_tests and own.aic is not None:
        assert own.loglik is not None and other.loglik is not None
        df, statistic = fit.design.rank - smaller.design.rank, max(0.0, 2 * (own.loglik - other.loglik))
        return TermTest(added[0], df, "lr", statistic, chi_square_p(statistic, df)) if df > 0 else None
    # A test of coefficients would leave out any level that has none because it is separated.
    if lacking(smaller.spec.terms, fit.spec.terms) or set(fit.design.separated) - set(smaller.design.separated):
        return None
    (test,) = term_tests(fit, [added])
    return None if test.p is None else test
