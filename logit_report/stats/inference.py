"""Intervals, p-values and term tests. An interval and its p always come from the same method."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np
from scipy.special import fdtrc

from ..model.terms import Term
from ..parts import Floats
from ..results import Estimate, TermTest
from .fitted import NO_VARIANCE, Fitted, chi_square_p, scaled, variance_ratios
from .kernel import Task, together
from .profile import drop_in_fit, limit

T = TypeVar("T")
# How many Hessian entries Firth's refits may hold at once.
_HESSIAN_CELLS = 10_000_000
# A chi-square needs fewer digits than a limit, whose error is measured in standard errors.
_TEST_SLACK = 30


def infer(
    fitted: Fitted, contrasts: Sequence[Floats], terms: dict[Term, list[int]], tolerance: float
) -> Task[tuple[list[Estimate | None], list[TermTest]]]:
    """An estimate of each contrast, and a type II test of each term. Whatever two of them share is fitted once.

    An estimate is None where its profile likelihood gives no interval that can be trusted.
    """
    leads = [float(contrast[np.argmax(abs(contrast).round(12))]) or 1.0 for contrast in contrasts]
    keys = [_key(contrast / lead) for contrast, lead in zip(contrasts, leads, strict=True)]
    directions = {key: contrast / lead for key, contrast, lead in zip(keys, contrasts, leads, strict=True)}
    hypotheses = {term: _hypothesis(term, terms) for term in terms}
    tested = list(dict.fromkeys(columns for pair in hypotheses.values() for columns in pair if columns))
    profiled = directions if fitted.errors.profiled else {}
    drops, limits = yield from _refits(fitted, tested if fitted.errors.likelihood_tests else [], profiled, tolerance)
    if not fitted.errors.likelihood_tests:
        drops |= {columns: _wald(fitted, columns) for columns in tested}
    drops[frozenset()] = 0.0

    estimates: dict[Hashable, Estimate | None] = {key: fitted.contrast(it) for key, it in directions.items()}
    for key, direction in profiled.items():
        low, high = limits[key, -1], limits[key, 1]
        estimates[key] = _profiled(fitted.contrast(direction), low, high, drops[key], fitted.critical)
    tests = [
        _test(fitted, term, len(terms[term]), drops[with_term], drops[relatives], gvif)
        for (term, (relatives, with_term)), gvif in zip(hypotheses.items(), _inflation(fitted, terms), strict=True)
    ]
    found = [estimates[key] for key in keys]
    return [scaled(it, lead) if it else None for it, lead in zip(found, leads, strict=True)], tests


def _refits(
    fitted: Fitted, tested: list[frozenset[int]], profiled: dict[Hashable, Floats], tolerance: float
) -> Task[tuple[dict[Hashable, float | None], dict[tuple[Hashable, int], float | None]]]:
    """The chi-square lost by holding each set of columns or each direction at zero, and each direction's limits."""
    likelihood, best, size = fitted.likelihood, fitted.best, len(fitted.best.beta)
    held: dict[Hashable, Floats] = {columns: _selector(columns, size) for columns in tested}
    held |= {key: direction[None] for key, direction in profiled.items()}
    ends = [(key, side) for key in profiled for side in (-1, 1)]
    tasks = [drop_in_fit(likelihood, best, rows, _TEST_SLACK * tolerance) for rows in held.values()]
    tasks += [limit(likelihood, best, profiled[key], side * fitted.critical, tolerance) for key, side in ends]
    found = yield from _in_waves(tasks, max(8, _HESSIAN_CELLS // size**2) if likelihood.firth else len(tasks) + 1)
    return dict(zip(held, found[: len(held)], strict=True)), dict(zip(ends, found[len(held) :], strict=True))


def _profiled(
    wald: Estimate, low: float | None, high: float | None, drop: float | None, critical: float
) -> Estimate | None:
    """The limits and the test come from separate refits, so each is a check on the other."""
    if low is None or high is None or not low < wald.value < high:
        return None
    if drop is not None and (drop < critical**2) != (low < 0 < high) and abs(drop - critical**2) > 1e-3:
        return None
    return replace(wald, low=low, high=high, p=None if drop is None else chi_square_p(drop, 1))


def _test(
    fitted: Fitted, term: Term, df: int, with_term: float | None, relatives: float | None, gvif: float | None
) -> TermTest:
    """What dropping the term costs, beyond what dropping the terms that contain it does."""
    if with_term is None or relatives is None:
        return TermTest(term, df, None, None, None, gvif)
    statistic = max(0.0, with_term - relatives)
    if fitted.t_df is not None:
        return TermTest(term, df, "f", statistic / df, float(fdtrc(df, fitted.t_df, statistic / df)), gvif)
    test: Literal["lr", "wald"] = "lr" if fitted.errors.likelihood_tests else "wald"
    return TermTest(term, df, test, statistic, chi_square_p(statistic, df), gvif)


def _key(direction: Floats) -> Hashable:
    """Equal for equal directions; for a single coefficient, equal to the key of the test that drops it."""
    rounded = direction.round(13) + 0.0
    used = np.flatnonzero(rounded)
    return frozenset(used.tolist()) if len(used) == 1 else rounded.tobytes()


def _hypothesis(term: Term, terms: dict[Term, list[int]]) -> tuple[frozenset[int], frozenset[int]]:
    """The columns of the terms that contain this one, without its own and with them."""
    relatives = frozenset(index for other, columns in terms.items() if set(term) < set(other) for index in columns)
    return relatives, relatives | frozenset(terms[term])


def _selector(columns: frozenset[int], size: int) -> Floats:
    return np.asarray(np.array(sorted(columns))[:, None] == np.arange(size), dtype=float)


def _in_waves(tasks: list[Task[T]], wave: int) -> Task[list[T]]:
    results: list[T] = []
    for start in range(0, len(tasks), wave):
        results += yield from together(tasks[start : start + wave])
    return results


def _wald(fitted: Fitted, columns: Iterable[int]) -> float | None:
    chosen = sorted(columns)
    if fitted.covariance is None:
        return None
    beta, block = fitted.best.beta[chosen], np.ix_(chosen, chosen)
    # A few clusters cannot estimate the covariance of many coefficients.
    if variance_ratios(fitted.covariance[block], fitted.best.inverse[block])[0][0] < NO_VARIANCE:
        return None
    return float(beta @ np.linalg.solve(fitted.covariance[block], beta))


def _inflation(fitted: Fitted, terms: dict[Term, list[int]]) -> list[float | None]:
    """Fox and Monette's generalised variance inflation factors."""
    if len(terms) < 2 or fitted.errors.kind == "none":
        return [None] * len(terms)
    covariance = fitted.best.inverse[1:, 1:]
    precision = np.linalg.inv(covariance)
    blocks = [np.ix_(*[np.array(columns) - 1] * 2) for columns in terms.values()]
    logs = [np.linalg.slogdet(covariance[block])[1] + np.linalg.slogdet(precision[block])[1] for block in blocks]
    return [float(np.exp(min(log, 700))) for log in logs]
