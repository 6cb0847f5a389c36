"""The same assay with parallel lines and with separate slopes, and the test of one against the other."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...core.errors import DataError, FitError
from ...design.terms import Term, TermComponent
from ...models.distributions import chi_square_p
from ...models.fit import Fit
from ...results.fit import TermTest
from ..intervals import term_tests


class Lines(NamedTuple):
    """Each model is the reported fit itself, or a refit by its method; None if it has no finite estimate."""

    parallel: Fit | None
    separate: Fit | None
    test: TermTest | None = None


def parallel_and_separate(fit: Fit, scale: TermComponent) -> Lines:
    terms = fit.spec.terms
    written = [term for term in terms if scale in term and len(term) > 1]
    parallel = list(dict.fromkeys([*(term for term in terms if term not in written), (scale,)]))
    slopes = written or [(*term, scale) for term in terms if all(it.transform == "level" for it in term)]
    if not slopes:
        return Lines(fit, fit)
    common, separate = _with_terms(fit, parallel), _with_terms(fit, [*parallel, *slopes])
    return Lines(common, separate, _test(common, separate, slopes) if separate else None)


def _with_terms(fit: Fit, terms: Sequence[Term]) -> Fit | None:
    if set(terms) == set(fit.spec.terms):
        return fit
    with suppress(FitError, DataError):
        return fit.like(terms)
    return None


def _test(parallel: Fit | None, separate: Fit, slopes: Sequence[Term]) -> TermTest | None:
    """As the model's other terms are tested. Above control mortality the likelihood ratio refits c too."""
    (test,) = term_tests(separate, [slopes])
    if test.p is None:
        return None
    if parallel and separate.control_mortality and test.test == "wald":
        own, common = separate.statistics().loglik, parallel.statistics().loglik
        assert own is not None and common is not None
        statistic = max(0.0, 2 * (own - common))
        return TermTest(test.term, test.df, "lr", statistic, chi_square_p(statistic, test.df))
    return test
