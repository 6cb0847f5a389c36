"""Maximum likelihood."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.errors import FitError
from ..i18n.messages import Message
from ..results.findings import choice
from .binomial import BinomialEstimator, BinomialFit, Solution, described
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.solver import Maximum
from .existence import checked, likelihood_of
from .fit import Description, Fit, InferenceSpec
from .glm import is_affordable, stock_fit
from .inference_choice import choose_inference, is_overdispersed
from .separation import Separation


@dataclass(frozen=True)
class MaximumLikelihood(BinomialEstimator):
    name = "ml"
    maximises_likelihood = True

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        if isinstance(found, Separation):
            raise FitError("fit.separated", evidence=found.evidence, method=self.name)
        # Further models of a settled analysis are refits, which our solver makes.
        return Solution(likelihood_of(design), checked(found)) if self.inference else reported_maximum(design, found)

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        return choose_inference(design, groups)

    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        fit = super().fit_from(design, found)
        turned = self.inference is None and is_overdispersed(design, fit.groups)
        return replace(fit, choices=(choice("quasi", "--dispersion"),)) if turned else fit

    def describe(self, fit: Fit) -> Description:
        return described(fit, Message("estimator.ml"), Message("estimation.ml"))


def reported_maximum(design: Design, guard: Maximum) -> Solution:
    """statsmodels' fit where that is affordable and reaches our solver's maximum; otherwise that maximum."""
    likelihood, guard = likelihood_of(design), checked(guard)
    if is_affordable(design) and (stock := stock_fit(design, guard)):
        return Solution(likelihood, stock.best, software="statsmodels", history=stock.history)
    return Solution(likelihood, guard)
