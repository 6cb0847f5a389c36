"""Intervals, p-values and term tests. An interval and its p always come from the same method."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..core.progress import counting
from ..design.terms import Term
from ..i18n.messages import Message
from ..models.distributions import chi_square_p, f_p
from ..models.engine.kernel import Task, solve, together
from ..models.engine.profile import Interval
from ..models.fit import Fit, InferenceSpec, LikelihoodFit, scaled
from ..results.findings import choice
from ..results.fit import Estimate, TermTest
from .hypotheses import Hypothesis, type_two

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
# How many Hessian entries Firth's refits may hold at once.
_HESSIAN_CELLS = 2_000_000
# Progress is told after each wave of them.
_LONGEST_WAVE = 24


class IrregularProfileError(FitError):
    """Some profile likelihood gives no interval that can be trusted."""


def estimate_contrasts(fit: Fit, contrasts: Mapping[K, Floats]) -> dict[K, Estimate | None]:
    """By the fit's usual interval. `infer` does the same for several fits in the same passes."""
    return solve(infer(fit, contrasts))[0]


def term_tests(fit: Fit, groups: Sequence[Sequence[Term]]) -> list[TermTest]:
    """The type II test of each group of terms."""
    return solve(infer(fit, {}, type_two(fit.design_info, groups)))[1]


def with_wald_intervals(fit: Fit) -> Fit:
    """The same fit, for when its profile likelihood gives no limits."""
    return replace(
        fit,
        estimator=replace(fit.estimator, inference=InferenceSpec(fit.inference.covariance)),
        choices=(*fit.choices, choice("irregular", "--ci")),
    )


def infer(
    fit: Fit, contrasts: Mapping[K, Floats], hypotheses: Sequence[Hypothesis] = ()
) -> Task[tuple[dict[K, Estimate | None], list[TermTest]]]:
    """An estimate of each contrast, and a test of each hypothesis. Whatever two of them share is fitted once.

    An estimate is None where its profile likelihood gives no interval that can be trusted.
    """
    # Contrasts that are multiples of one another have one direction: each, divided by its largest entry.
    sizes = {name: float(it[np.argmax(abs(it).round(12))]) or 1.0 for name, it in contrasts.items()}
    keys = {name: _key(it / sizes[name]) for name, it in contrasts.items()}
    directions = {keys[name]: it / sizes[name] for name, it in contrasts.items()}
    estimates: dict[Hashable, Estimate | None] = {key: fit.contrast(it) for key, it in directions.items()}
    profiled = directions if fit.inference.profiled else {}
    if fit.inference.likelihood_tests:
        assert isinstance(fit, LikelihoodFit)
        tested = {_key(held): held for it in hypotheses for held in (it.relatives, it.with_term) if len(held)}
        drops, intervals = yield from _refits(fit, tested, profiled)
        for key, interval in intervals.items():
            estimates[key] = _profiled(fit.contrast(directions[key]), interval, fit.critical)
        tests = [
            _likelihood_ratio_test(it, drops) if _was_refitted(it, drops) else _wald_test(fit, it) for it in hypotheses
        ]
    else:
        tests = [_wald_test(fit, it) for it in hypotheses]
    return {name: (it := estimates[key]) and scaled(it, sizes[name]) for name, key in keys.items()}, tests


def _refits(
    fit: LikelihoodFit, tested: dict[Hashable, Floats], profiled: dict[Hashable, Floats]
) -> Task[tuple[dict[Hashable, float | None], dict[Hashable, Interval]]]:
    """The chi-square lost by holding each set of contrasts at zero, and each direction's interval.

    A direction that the profile leaves to Wald has neither.
    """
    if not tested and not profiled:
        return {}, {}
    profile = yield from fit.profile()
    apart = {key: held for key, held in tested.items() if key not in profiled}
    tasks: list[Task[Any]] = [profile.drop(held) for held in apart.values()]
    tasks += [profile.interval(direction, fit.critical) for direction in profiled.values()]
    firths_wave = min(max(4, _HESSIAN_CELLS // len(fit.params) ** 2), _LONGEST_WAVE)
    wave = firths_wave if profile.likelihood.firth else len(tasks)
    found = dict(zip([*apart, *profiled], (yield from _in_waves(tasks, wave)), strict=True))
    intervals = {key: found[key] for key in profiled if found[key]}
    return {key: found[key] for key in apart} | {key: it.drop for key, it in intervals.items()}, intervals


def _profiled(wald: Estimate, interval: Interval, critical: float) -> Estimate | None:
    """The limits and the test come from separate refits, so each is a check on the other."""
    low, high, drop = interval
    if low is None or high is None or not low < wald.value < high:
        return None
    if drop is not None and (drop < critical**2) != (low < 0 < high) and abs(drop - critical**2) > 1e-3:
        return None
    return replace(wald, low=low, high=high, p=None if drop is None else chi_square_p(drop, 1))


def _was_refitted(hypothesis: Hypothesis, drops: dict[Hashable, float | None]) -> bool:
    return all(_key(held) in drops for held in (hypothesis.with_term, hypothesis.relatives) if len(held))


def _likelihood_ratio_test(hypothesis: Hypothesis, drops: dict[Hashable, float | None]) -> TermTest:
    """What dropping the term costs, beyond what dropping the terms that contain it does."""
    term, df = hypothesis.term, hypothesis.df
    with_term, relatives = (drops[_key(it)] if len(it) else 0.0 for it in (hypothesis.with_term, hypothesis.relatives))
    if with_term is None or relatives is None or not df:
        return TermTest(term, df, None, None, None)
    statistic = max(0.0, with_term - relatives)
    return TermTest(term, df, "lr", statistic, chi_square_p(statistic, df))


def _wald_test(fit: Fit, hypothesis: Hypothesis) -> TermTest:
    """Tests the part of the term's contrasts H that is uncorrelated with its relatives' R: H − HVRᵀ(RVRᵀ)⁻¹R."""
    term, df, (own, relatives) = hypothesis.term, hypothesis.df, (hypothesis.with_term, hypothesis.relatives)
    found = None
    if df and fit.vcov is not None and (not len(relatives) or fit.wald_test(relatives)):
        if len(relatives):
            along = relatives @ fit.vcov
            own = np.linalg.svd(own - own @ along.T @ np.linalg.solve(along @ relatives.T, relatives))[2][:df]
        found = fit.wald_test(own)
    if found is None:
        return TermTest(term, df, None, None, None)
    if found.denominator_df is None:
        return TermTest(term, df, "wald", found.chi_square, chi_square_p(found.chi_square, df))
    return TermTest(term, df, "f", found.chi_square / df, f_p(found.chi_square / df, df, found.denominator_df))


def _key(contrasts: Floats) -> Hashable:
    """Equal for equal contrasts, so that a coefficient's own test and that of its term are one refit."""
    return (contrasts.round(13) + 0.0).tobytes()


def _in_waves(tasks: list[Task[T]], wave: int) -> Task[list[T]]:
    if len(tasks) <= wave:
        return (yield from together(tasks))
    results: list[T] = []
    with counting(len(tasks), Message("progress.profiling")) as advance:
        for start in range(0, len(tasks), wave):
            results += yield from together(tasks[start : start + wave])
            advance(len(results) - start)
    return results
