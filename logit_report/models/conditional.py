"""Conditional logistic regression, for matched sets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.errors import DataError, FitError
from ..core.host import no_warnings
from ..core.parts import Floats, Integers, Mask
from ..design.terms import Alias, variables_of
from ..i18n.messages import Message
from ..sample.matched_sets import MatchedSets
from ..spec.analysis import AnalysisSpec
from .binomial import described
from .conditional_likelihood import ConditionalLikelihood, batches_of
from .covariance import ModelBased
from .design_matrix import Design, design_with, independent_columns
from .engine.kernel import ModelRows, solve
from .engine.solver import Maximum, maximise
from .existence import checked
from .fit import Description, Estimator, Fit, FitStatistics, InferenceSpec, LikelihoodFit, Software

# The work on a set is its size times the number of its cases, or of its controls if they are fewer.
_LARGE_SET, _MOST_WORK_IN_LARGE_SETS = 100, 5_000_000
# statsmodels recurses through each set in Python, once for each coefficient in each step. This much takes 0.2 s.
_AFFORDABLE_WORK = 3_000
_AGREEMENT = 1e-6  # in standard errors


class _Members(NamedTuple):
    """The rows of the sets that hold a case and a control, without the intercept's column."""

    x: Floats  # (k − 1, rows), less each set's mean
    offset: Floats
    cases: Mask
    sets: Integers  # numbered from 0


@dataclass(frozen=True, kw_only=True)
class ConditionalFit(LikelihoodFit):
    sets: MatchedSets
    software: Software
    informative_cases: int  # the cases, or the controls if fewer, of each set whose members differ in some term

    @property
    def prediction_params(self) -> None:
        return None

    @property
    def informative_events(self) -> float:
        return self.informative_cases

    def statistics(self) -> FitStatistics:
        loglik = self.best.point.loglik
        return FitStatistics(loglik=loglik, aic=2 * (self.design.size - 1) - 2 * loglik)


@dataclass(frozen=True)
class Conditional(Estimator):
    name = "conditional"
    separation_caveat = Message("check.separation_ml")

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        return spec.matched is not None

    def fit(self, design: Design) -> ConditionalFit:
        sets = MatchedSets.of(design.sample)
        work = _checked_work(design, sets)
        design, members = _within_sets(design, _members(design, sets))
        likelihood = ConditionalLikelihood(
            ModelRows(design.blocks, design.link), len(members.sets), batches=tuple(batches_of(*members))
        )
        best = _maximum(design, likelihood, members)
        # Further models of a settled analysis are refits, which our solver makes.
        affordable = self.inference is None and work * (design.size + 1) <= _AFFORDABLE_WORK
        stock = _stock_fit(members, best) if affordable else None
        inference = InferenceSpec(ModelBased(), profiled=design.spec.options.ci != "wald", likelihood_tests=True)
        best = stock or best
        return ConditionalFit(
            estimator=replace(self, inference=self.inference or inference),
            design=design,
            params=best.beta,
            vcov=best.cov_unscaled,
            cov_unscaled=best.cov_unscaled,
            likelihood=likelihood,
            best=best,
            sets=sets,
            informative_cases=_informative_cases(members, sets),
            software="statsmodels_conditional" if stock else "kernel",
        )

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, ConditionalFit)
        count, idle = len(fit.sets.sizes), int(np.count_nonzero(~fit.sets.informative))
        estimation = Message("matched.estimation", sets=count, name=fit.spec.matched)
        if idle:
            estimation = estimation.then(Message("matched.idle", idle=idle))
        return described(fit, Message("estimator.conditional"), estimation)._replace(software=fit.software)


def _checked_work(design: Design, sets: MatchedSets) -> int:
    if not sets.informative.any():
        raise DataError("matched.no_sets", column=design.spec.matched)
    work = sets.sizes * np.minimum(sets.cases, sets.sizes - sets.cases)
    if work[(sets.sizes > _LARGE_SET) & (work > sets.sizes)].sum() > _MOST_WORK_IN_LARGE_SETS:
        raise DataError("matched.too_large", column=design.spec.matched, size=int(sets.sizes.max()))
    return int((sets.sizes * sets.cases)[sets.informative].sum())


def _members(design: Design, sets: MatchedSets) -> _Members:
    rows = design.sample.in_memory()
    assert rows.stratum is not None and design.x is not None
    renumbered = np.full(sets.numbers[-1] + 1, -1)
    renumbered[sets.numbers[sets.informative]] = np.arange(np.count_nonzero(sets.informative))
    used = np.flatnonzero(renumbered[rows.stratum] >= 0)
    x, numbers, sizes = design.x[1:].take(used, axis=1), renumbered[rows.stratum[used]], sets.sizes[sets.informative]
    for column in x:
        column -= (np.bincount(numbers, column) / sizes)[numbers]
    offset = np.zeros(len(used)) if rows.offset is None else rows.offset[used]
    return _Members(x, offset, rows.row_events[used] > 0, numbers)


def _within_sets(design: Design, members: _Members) -> tuple[Design, _Members]:
    """Without the columns that are constant within every set, or differ there only as earlier ones do."""
    products = np.pad(members.x @ members.x.T / len(members.sets), (1, 0))
    products[0, 0] = 1
    kept, relations = independent_columns(products)
    if not relations:
        return design, members
    info = design.design_info
    if len(kept) == 1:
        raise DataError("matched.no_contrast", column=info.columns[1].variables[0], sets=design.spec.matched)
    # Each of the old columns in terms of those that are kept, apart from what is constant within sets.
    old = np.eye(design.size)[:, kept]
    for index, weights in relations.items():
        old[index, : len(weights)] = weights
    aliases = [replace(it, weights=tuple((np.array(it.weights) @ old).tolist())) for it in info.aliases]
    aliases += [Alias(info.columns[at], info.scales[at], tuple(old[at].tolist())) for at in relations]
    info = replace(
        info,
        columns=tuple(info.columns[at] for at in kept),
        centres=tuple(info.centres[at] for at in kept),
        scales=tuple(info.scales[at] for at in kept),
        aliases=tuple(aliases),
    )
    narrowed = members._replace(x=members.x[np.array(kept[1:]) - 1])
    return design_with(design.sample, design.spec, info, design.reach[kept]), narrowed


def _informative_cases(members: _Members, sets: MatchedSets) -> int:
    differs = np.bincount(members.sets, (abs(members.x) > 1e-9).any(axis=0)) > 0
    return int(np.minimum(sets.cases, sets.sizes - sets.cases)[sets.informative][differs].sum())


def _maximum(design: Design, likelihood: ConditionalLikelihood, members: _Members) -> Maximum:
    """Towards a maximum Newton's steps shrink to nothing. Under separation they gain nothing, and stay long."""
    rough = solve(maximise(likelihood, np.zeros(design.size), 1e-9))
    moves = abs(rough.step[1:]) * abs(members.x).max(axis=1)
    if not moves.sum() < 0.01:
        running = np.flatnonzero(moves > moves.max() / 20) + 1
        if not len(running):
            raise FitError("fit.not_converged")
        names = variables_of(design.design_info.columns[at].term for at in running)
        columns = [design.design_info.name_of(design.design_info.columns[at]) for at in running]
        raise FitError("matched.separated", columns=columns, names=names)
    return checked(solve(maximise(likelihood, checked(rough).beta, 1e-14)))


def _stock_fit(members: _Members, guard: Maximum) -> Maximum | None:
    """statsmodels' estimates, if they are the maximum. Its Hessian is a finite difference, so the exact one stays."""
    from statsmodels.discrete.conditional_models import ConditionalLogit

    try:
        with no_warnings():
            model = ConditionalLogit(1.0 * members.cases, members.x.T, groups=members.sets, offset=members.offset)
            params = np.append(0, model.fit(method="newton", maxiter=25).params)
    except (ValueError, RecursionError, np.linalg.LinAlgError):
        return None
    agrees = (abs(params - guard.beta) <= _AGREEMENT * np.sqrt(np.diag(guard.cov_unscaled))).all()
    return replace(guard, beta=params) if agrees else None
