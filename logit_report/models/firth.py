"""Firth's penalised likelihood, whose maximum is finite even under separation."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..i18n.messages import Message
from ..results.findings import choice
from ..spec.features import Feature
from .binomial import OTHER_LINKS, SANDWICHES, BinomialEstimator, BinomialFit, Solution
from .covariance import ModelBased
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.solver import Maximum
from .existence import highest, likelihood_of, null_start
from .fit import Description, Fit, InferenceSpec
from .separation import Separation

# Its profile needs a Hessian at every step of every limit. Past this many rows × coefficients³, that is hours.
_PROFILE_WORK = 5e11


@dataclass(frozen=True)
class Firth(BinomialEstimator):
    name = "firth"
    supports = frozenset(Feature) - SANDWICHES - OTHER_LINKS
    is_penalised = True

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
        return Description(Message("estimator.firth"), note, (estimation, intervals), Message("term_tests.firth"))
