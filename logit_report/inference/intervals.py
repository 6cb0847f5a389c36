"""Intervals, p-values and term tests. An interval and its p always come from the same method."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.special import fdtrc

from ..core.parts import Floats
from ..models.engine.kernel import Task, together
from ..models.engine.profile import drop_in_fit, limit
from ..models.fitted import NO_VARIANCE, Fitted, chi_square_p, scaled, variance_ratios
from ..results.fit import Estimate, TermTest
from .hypotheses import Hypothesis

T = TypeVar("T")
# How many Hessian entries Firth's refits may hold at once.
_HESSIAN_CELLS = 10_000_000
# A chi-square needs fewer digits than a limit, whose error is measured in standard errors.
_TEST_SLACK = 30


def infer(
    fitted: Fitted, contrasts: Sequence[Floats], hypotheses: Sequence[Hypothesis], tolerance: float
) -> Task[tuple[list[Estimate | None], list[TermTest]]]:
    """An estimate of each contrast, and a test of each hypothesis. Whatever two of them share is fitted once.

    An estimate is None where its profile likelihood gives no interval that can be trusted.
    """
    leads = [float(contrast[np.argmax(abs(contrast).round(12))]) or 1.0 for contrast in contrasts]
    keys = [_key(contrast / lead) for contrast, lead in zip(contrasts, leads, strict=True)]
    directions = {key: contrast / lead for key, contrast, lead in zip(keys, contrasts, leads, strict=True)}
    tested = {_key(held): held for it in hypotheses for held in (it.relatives, it.with_term) if len(held)}
    profiled = directions if fitted.errors.profiled else {}
    drops, limits = yield from _refits(fitted, tested if fitted.errors.likelihood_tests else {}, profiled, tolerance)
    if not fitted.errors.likelihood_tests:
        drops |= {key: _wald(fitted, held) for key, held in tested.items()}
    drops[_key(np.empty(0))] = 0.0

    estimates: dict[Hashable, Estimate | None] = {key: fitted.contrast(it) for key, it in directions.items()}
    for key, direction in profiled.items():
        low, high = limits[key, -1], limits[key, 1]
        estimates[key] = _profiled(fitted.contrast(direction), low, high, drops[key], fitted.critical)
    tests = [_test(fitted, it, drops[_key(it.with_term)], drops[_key(it.relatives)]) for it in hypotheses]
    found = [estimates[key] for key in keys]
    return [scaled(it, lead) if it else None for it, lead in zip(found, leads, strict=True)], tests


def _refits(
    fitted: Fitted, tested: dict[Hashable, Floats], profiled: dict[Hashable, Floats], tolerance: float
) -> Task[tuple[dict[Hashable, float | None], dict[tuple[Hashable, int], float | None]]]:
    """The chi-square lost by holding each set of contrasts or each direction at zero, and each direction's limits."""
    likelihood, best, size = fitted.likelihood, fitted.best, len(fitted.best.beta)
    held = tested | {key: direction[None] for key, direction in profiled.items()}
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


def _test(fitted: Fitted, hypothesis: Hypothesis, with_term: float | None, relatives: float | None) -> TermTest:
    """What dropping the term costs, beyond what dropping the terms that contain it does."""
    term, df = hypothesis.term, hypothesis.df
    if with_term is None or relatives is None or not df:
        return TermTest(term, df, None, None, None)
    statistic = max(0.0, with_term - relatives)
    if fitted.t_df is not None:
        return TermTest(term, df, "f", statistic / df, float(fdtrc(df, fitted.t_df, statistic / df)))
    return TermTest(
        term, df, "lr" if fitted.errors.likelihood_tests else "wald", statistic, chi_square_p(statistic, df)
    )


def _key(contrasts: Floats) -> Hashable:
    """Equal for equal contrasts, so that a coefficient's own test and that of its term are one refit."""
    return (contrasts.round(13) + 0.0).tobytes()


def _in_waves(tasks: list[Task[T]], wave: int) -> Task[list[T]]:
    results: list[T] = []
    for start in range(0, len(tasks), wave):
        results += yield from together(tasks[start : start + wave])
    return results


def _wald(fitted: Fitted, held: Floats) -> float | None:
    if fitted.covariance is None:
        return None
    values, covariance = held @ fitted.best.beta, held @ fitted.covariance @ held.T
    # A few clusters cannot estimate the covariance of many coefficients.
    if variance_ratios(covariance, held @ fitted.best.cov_unscaled @ held.T)[0][0] < NO_VARIANCE:
        return None
    return float(values @ np.linalg.solve(covariance, values))
