"""Firth's penalised likelihood, whose maximum is finite even under separation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.findings import choice
from ..spec.features import Feature
from .binomial import OTHER_LINKS, SANDWICHES, BinomialEstimator, BinomialFit, Solution
from .covariance import ModelBased
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.kernel import Probe, Task, solve
from .engine.solver import Likelihood, Maximum, Point, invert, maximise
from .existence import highest, likelihood_of, null_start
from .fit import Description, Fit, InferenceSpec
from .separation import Separation

# Its profile needs a Hessian at every step of every limit. Past this many rows × coefficients³, that is hours.
_PROFILE_WORK = 5e11


@dataclass(frozen=True, kw_only=True)
class _OfIntercept(Likelihood):
    """The plain likelihood as a function of the intercept alone, the other coefficients being `slopes`."""

    slopes: Floats

    def at(self, beta: Floats, curvature: bool) -> Task[Point]:
        ((loglik, gradient, information),) = yield [Probe(self.rows, np.append(beta, self.slopes), curvature)]
        cov_unscaled = None if information is None else invert(information[:1, :1])[0]
        rounding = 1e-14 * self.individuals * (1 + float(abs(beta[0]) + abs(self.slopes).sum()))
        return Point(beta, loglik, loglik, gradient[:1], cov_unscaled, rounding)


def for_prediction(likelihood: Likelihood, beta: Floats) -> Task[Floats]:
    """The coefficients that give a fit's probabilities: its own, unless it is Firth's.

    Firth's penalty pulls probabilities towards ½. So the intercept is estimated again without it, which makes them
    average to the observed rate: FLIC (Puhr, Heinze, Nold, Lusa and Geroldinger 2017, Stat Med 36:2302).
    """
    if not likelihood.firth:
        return beta
    of_intercept = _OfIntercept(likelihood.rows, likelihood.individuals, slopes=beta[1:])
    found = yield from maximise(of_intercept, beta[:1], 1e-14)
    if not found.converged:
        raise FitError("fit.not_converged")
    return np.append(found.beta, beta[1:])


@dataclass(frozen=True, kw_only=True)
class FirthFit(BinomialFit):
    @cached_property
    def prediction_params(self) -> Floats:
        return solve(for_prediction(self.likelihood, self.params))

    @property
    def probability_note(self) -> Message:
        return Message("firth.corrected_intercept")


@dataclass(frozen=True)
class Firth(BinomialEstimator):
    name = "firth"
    supports = frozenset(Feature) - SANDWICHES - OTHER_LINKS
    is_penalised = True
    separation_caveat = Message("check.separation_firth")

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        likelihood, start = replace(likelihood_of(design), firth=True), null_start(design, design.size)
        if isinstance(found, Separation):
            return Solution(likelihood, highest(likelihood, [start]), found)
        # There can be a peak near the maximum-likelihood estimate and another nearer zero.
        return Solution(likelihood, highest(likelihood, [found.beta, start]))

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        asked = design.spec.options.ci
        by_likelihood = asked == "profile" or design.totals.rows * design.size**3 < _PROFILE_WORK
        return InferenceSpec(ModelBased(), by_likelihood and asked != "wald", by_likelihood)

    def with_covariance(self, design: Design, solutions: Sequence[Solution]) -> list[BinomialFit]:
        return [FirthFit(**vars(fit)) for fit in super().with_covariance(design, solutions)]

    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        fit = super().fit_from(design, found)
        gave_way = self.inference is None and not fit.inference.profiled and design.spec.options.ci is None
        return replace(fit, choices=(choice("firth_wald", "--ci"),)) if gave_way else fit

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, BinomialFit)
        estimation = Message("estimation.separated") if fit.solution.separation else Message("estimation.firth")
        if fit.inference.profiled:
            note = Message("interval_note.firth_profile")
            intervals = Message("interval_method.firth_profile", level=fit.level_text)
        else:
            note, intervals = Message("interval_note.firth_wald"), Message("interval_method.wald", level=fit.level_text)
        name, tests = Message("estimator.firth"), Message("term_tests.firth")
        return Description(name, note, (estimation, intervals), tests, wald_tests=not fit.inference.profiled)
