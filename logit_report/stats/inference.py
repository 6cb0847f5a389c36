"""Intervals, p-values and term tests. An interval and its p always come from the same method."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.special import fdtrc

from ..model.terms import Term
from ..parts import Floats
from ..results import Estimate, TermTest
from .fitted import Fitted, chi_square_p, scaled
from .kernel import Task, together
from .profile import drop_in_fit, limit

T = TypeVar("T")
# How many Hessian entries Firth's refits may hold at once.
_HESSIAN_CELLS = 10_000_000


def infer(
    fitted: Fitted, contrasts: Sequence[Floats], terms: dict[Term, list[int]], tolerance: float
) -> Task[tuple[list[Estimate], list[TermTest]]]:
    """An estimate of each contrast, and a type II test of each term. Whatever two of them share is fitted once."""
    size = len(fitted.best.beta)
    leads = [float(contrast[np.argmax(abs(contrast).round(12))]) or 1.0 for contrast in contrasts]
    directions = [contrast / lead for contrast, lead in zip(contrasts, leads, strict=True)]
    distinct = {_key(direction): direction for direction in directions}
    estimates = {key: fitted.contrast(direction) for key, direction in distinct.items()}
    hypotheses = {term: _hypothesis(term, terms) for term in terms}
    by_likelihood = fitted.errors.likelihood_tests

    held: dict[Hashable, Floats] = {}
    if by_likelihood:
        held |= {columns: _selector(columns, size) for pair in hypotheses.values() for columns in pair if columns}
    limits = [(key, side) for key in distinct for side in (-1, 1)] if fitted.errors.profiled else []
    held |= {key: distinct[key][None] for key, _ in limits}
    likelihood, best = fitted.likelihood, fitted.best
    tasks = [drop_in_fit(likelihood, best, rows, tolerance) for rows in held.values()]
    tasks += [limit(likelihood, best, distinct[key], side * fitted.critical, tolerance) for key, side in limits]
    found = yield from _in_waves(tasks, max(8, _HESSIAN_CELLS // size**2) if likelihood.firth else len(tasks) + 1)
    drops: dict[Hashable, float | None] = {frozenset(): 0.0, **dict(zip(held, found, strict=False))}
    bounds = dict(zip(limits, found[len(held) :], strict=True))
    for key in distinct if fitted.errors.profiled else ():
        p = None if (drop := drops[key]) is None else chi_square_p(drop, 1)
        estimates[key] = replace(estimates[key], low=bounds[key, -1], high=bounds[key, 1], p=p)

    tests = []
    for term, gvif in zip(terms, _inflation(fitted, list(terms.values())), strict=True):
        df, (relatives, with_term) = len(terms[term]), hypotheses[term]
        larger, smaller = (
            drops[columns] if by_likelihood else _wald(fitted, columns) for columns in (with_term, relatives)
        )
        if larger is None or smaller is None:
            tests.append(TermTest(term, df, None, None, None, gvif))
        elif fitted.t_df is not None:
            ratio = max(0.0, larger - smaller) / df
            tests.append(TermTest(term, df, "f", ratio, float(fdtrc(df, fitted.t_df, ratio)), gvif))
        else:
            statistic = max(0.0, larger - smaller)
            tests.append(
                TermTest(term, df, "lr" if by_likelihood else "wald", statistic, chi_square_p(statistic, df), gvif)
            )
    return [scaled(estimates[_key(it)], lead) for it, lead in zip(directions, leads, strict=True)], tests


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
    if not chosen:
        return 0.0
    if fitted.covariance is None:
        return None
    beta, covariance = fitted.best.beta[chosen], fitted.covariance[np.ix_(chosen, chosen)]
    # A few clusters cannot estimate the covariance of many coefficients.
    if np.linalg.matrix_rank(covariance, hermitian=True) < len(chosen):
        return None
    return float(beta @ np.linalg.solve(covariance, beta))


def _inflation(fitted: Fitted, terms: list[list[int]]) -> list[float | None]:
    """Fox and Monette's generalised variance inflation factors."""
    if len(terms) < 2 or fitted.errors.kind == "none":
        return [None] * len(terms)
    covariance = fitted.best.inverse[1:, 1:]
    precision = np.linalg.inv(covariance)
    blocks = [np.ix_(*[np.array(columns) - 1] * 2) for columns in terms]
    logs = [np.linalg.slogdet(covariance[block])[1] + np.linalg.slogdet(precision[block])[1] for block in blocks]
    return [float(np.exp(min(log, 700))) for log in logs]
