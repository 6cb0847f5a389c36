"""Firth's penalised likelihood, whose maximum is finite even under separation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.findings import Choice
from .binomial import BinomialEstimator, BinomialFit, Solution
from .covariance import ModelBased
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.kernel import Probe, Task, solve
from .engine.profile import Profile
from .engine.solver import Likelihood, Maximum, Point, invert, maximise
from .existence import highest, likelihood_of, null_start
from .firth_profiles import SCREENED_WORK, firth_profile, work
from .fit import Description, Fit, InferenceSpec
from .separation import Separation

# With a coefficient for every two individuals, even noise is separated more often than not (Cover 1965). A small table
# is fitted all the same, since its few wide intervals show that plainly.
_MOST_COEFFICIENTS_IF_SQUARE = 100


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
    return (yield from with_refitted_intercept(likelihood, beta)) if likelihood.firth else beta


def with_refitted_intercept(likelihood: Likelihood, beta: Floats) -> Task[Floats]:
    """These slopes, and the intercept that maximises the plain likelihood beside them."""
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

    @cached_property
    def is_screened(self) -> bool:
        """Whether the model is so large that only the contrasts which need their profile get it."""
        if not self.inference.profiled or self.spec.options.ci or len(self.params) < self.design.size:
            return False
        return work(self.likelihood.rows, len(self.params)) > SCREENED_WORK

    def profile(self) -> Task[Profile]:
        return firth_profile(self.likelihood, self.best, self.design.tolerance, self.is_screened)


@dataclass(frozen=True)
class Firth(BinomialEstimator):
    name = "firth"
    is_penalised = True
    separation_caveat = Message("check.separation_firth")

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        likelihood, start = replace(likelihood_of(design), firth=True), null_start(design, design.size)
        if isinstance(found, Separation):
            too_wide = design.size > max(_MOST_COEFFICIENTS_IF_SQUARE, design.totals.trials / 2)
            if too_wide and not self.is_asked_for(design.spec):
                raise FitError("firth.too_wide", size=design.size, count=design.totals.trials)
            return Solution(likelihood, highest(likelihood, [start]), found)
        # There can be a peak near the maximum-likelihood estimate and another nearer zero.
        return Solution(likelihood, highest(likelihood, [found.beta, start]))

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        if design.spec.options.ci != "wald":
            return InferenceSpec(ModelBased(), profiled=True, likelihood_tests=True)
        return InferenceSpec(
            ModelBased(), likelihood_tests=work(likelihood_of(design).rows, design.size) < SCREENED_WORK
        )

    def with_covariance(self, design: Design, solutions: Sequence[Solution]) -> list[BinomialFit]:
        return [FirthFit.of(fit) for fit in super().with_covariance(design, solutions)]

    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        fit = super().fit_from(design, found)
        assert isinstance(fit, FirthFit)
        screened = Choice(Message("firth.screened_choice"), Message("firth.screened_brief"), "--ci")
        return replace(fit, choices=(screened,)) if fit.is_screened else fit

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, FirthFit)
        estimation = Message("estimation.separated") if fit.separation else Message("estimation.firth")
        if fit.is_screened:
            note, intervals = Message("firth.screened_note"), Message("firth.screened_method", level=fit.level_text)
        elif fit.inference.profiled:
            note = Message("interval_note.firth_profile")
            intervals = Message("interval_method.firth_profile", level=fit.level_text)
        else:
            note, intervals = Message("interval_note.firth_wald"), Message("interval_method.wald", level=fit.level_text)
        name, tests = Message("estimator.firth"), Message("term_tests.firth")
        return Description(name, note, (estimation, intervals), tests, wald_tests=not fit.inference.profiled)
