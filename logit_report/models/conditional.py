"""Conditional logistic regression, for matched sets."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import DataError, FitError
from ..core.host import no_warnings
from ..design.terms import DesignColumn, variables_of
from ..i18n.messages import Message
from ..sample.matched_sets import MatchedSets
from ..spec.analysis import AnalysisSpec
from .binomial import described
from .conditional_likelihood import ConditionalLikelihood, batches_of
from .covariance import ModelBased
from .design_matrix import Design
from .engine.kernel import ModelRows, solve
from .engine.solver import Maximum, maximise
from .existence import checked
from .fit import Description, Estimator, Fit, FitStatistics, InferenceSpec, LikelihoodFit, Software
from .separation import Separation
from .set_members import Members, within_sets

# The work on a set is its size times the number of its cases, or of its controls if they are fewer.
_LARGE_SET, _MOST_WORK_IN_LARGE_SETS = 100, 5_000_000
# statsmodels recurses through each set in Python, once for each coefficient in each step. This much takes 0.2 s.
_AFFORDABLE_WORK = 3_000
_AGREEMENT = 1e-6  # in standard errors


@dataclass(frozen=True, kw_only=True)
class ConditionalFit(LikelihoodFit):
    sets: MatchedSets
    software: Software
    informative_cases: int

    @property
    def prediction_params(self) -> None:
        return None

    @property
    def informative_events(self) -> float:
        return self.informative_cases

    def statistics(self) -> FitStatistics:
        loglik = self.best.point.loglik
        return FitStatistics(loglik=loglik, aic=2 * (self.design.rank - 1) - 2 * loglik)


@dataclass(frozen=True)
class Conditional(Estimator):
    name = "conditional"
    separation_caveat = Message("matched.separation_caveat")

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        return spec.matched is not None

    def fit(self, design: Design) -> ConditionalFit:
        sets = MatchedSets.of(design.sample)
        work = _checked_work(design, sets)
        design, members = within_sets(design, Members.of(design))
        design, members, likelihood, best = _maximum(design, members, is_refit=self.inference is not None)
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
            separation=_separation(design),
            sets=sets,
            informative_cases=members.informative_cases,
            software="statsmodels_conditional" if stock else "kernel",
        )

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, ConditionalFit)
        count, idle = len(fit.sets.sizes), int(np.count_nonzero(~fit.sets.informative))
        estimation = Message("matched.estimation", sets=count, name=fit.spec.matched)
        if idle:
            estimation = estimation.then(Message("matched.idle", idle=idle))
        if fit.separation:
            estimation = estimation.then(Message("matched.limit", columns=_names(fit.design, _lost(fit.design))))
        return described(fit, Message("estimator.conditional"), estimation)._replace(software=fit.software)


def _checked_work(design: Design, sets: MatchedSets) -> int:
    if not sets.informative.any():
        raise DataError("matched.no_sets", column=design.spec.matched)
    work = sets.sizes * np.minimum(sets.cases, sets.sizes - sets.cases)
    if work[(sets.sizes > _LARGE_SET) & (work > sets.sizes)].sum() > _MOST_WORK_IN_LARGE_SETS:
        raise DataError("matched.too_large", column=design.spec.matched, size=int(sets.sizes.max()))
    return int((sets.sizes * sets.cases)[sets.informative].sum())


def _maximum(
    design: Design, members: Members, *, is_refit: bool
) -> tuple[Design, Members, ConditionalLikelihood, Maximum]:
    """Towards a maximum Newton's steps shrink to nothing. Under separation they gain nothing, and stay long.

    A subgroup's model is then taken to its limit, as is one in which only a confounder's levels run off.
    """
    rows, batches = ModelRows(design.blocks, design.link), tuple(batches_of(*members))
    likelihood = ConditionalLikelihood(rows, len(members.sets), batches=batches)
    rough = solve(maximise(likelihood, np.zeros(design.size), 1e-9))
    moves = abs(rough.step[1:]) * abs(members.x).max(axis=1)
    if moves.sum() < 0.01:
        return design, members, likelihood, checked(solve(maximise(likelihood, checked(rough).beta, 1e-14)))
    running = [design.design_info.columns[at] for at in np.flatnonzero(moves > moves.max() / 20) + 1]
    if not running:
        raise FitError("fit.not_converged")
    rest = members.undecided_by(rough.step[1:])
    if rest and rest.informative_cases:
        limit, rest = within_sets(design, rest, separated=True)
        if limit.size < design.size and (is_refit or _spares_exposure(limit)):
            return _maximum(limit, rest, is_refit=is_refit)
    names = variables_of(column.term for column in running)
    raise FitError("matched.separated", columns=_names(design, running), names=names)


def _spares_exposure(limit: Design) -> bool:
    """Whether only other variables' levels were lost, and each coefficient that is left keeps its meaning."""
    info, exposure = limit.design_info, limit.spec.exposure
    return exposure is not None and all(
        exposure not in alias.column.variables
        and all(it.transform == "level" for it in alias.column.term)
        and not info.repeated_by(alias)
        for alias in info.aliases
        if alias.separated
    )


def _lost(design: Design) -> list[DesignColumn]:
    return [alias.column for alias in design.design_info.aliases if alias.separated]


def _names(design: Design, columns: list[DesignColumn]) -> list[str]:
    return [design.design_info.name_of(column) for column in columns]


def _separation(design: Design) -> Separation | None:
    if not (lost := _lost(design)):
        return None
    evidence = Message("matched.one_way", columns=_names(design, lost))
    return Separation(tuple(variables_of(column.term for column in lost)), evidence)


def _stock_fit(members: Members, guard: Maximum) -> Maximum | None:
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
