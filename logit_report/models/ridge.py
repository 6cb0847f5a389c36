"""Ridge regression: the log-likelihood less (L/2)·Σβ² over the standardised columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..i18n.messages import Message
from .binomial import BinomialEstimator, BinomialFit, Solution, described
from .covariance import NoCovariance
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.solver import Maximum
from .existence import highest, likelihood_of, null_start
from .fit import Description, Fit, InferenceSpec
from .penalty import cross_validated_penalties
from .separation import Separation


@dataclass(frozen=True)
class Ridge(BinomialEstimator):
    name = "ridge"
    is_penalised = True
    separation_caveat = Message("check.separation_ridge")

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        plain, start = likelihood_of(design), null_start(design, design.size)
        slopes = np.append(0, np.ones(design.size - 1))
        penalty = design.spec.options.ridge_penalty or cross_validated_penalties([plain], slopes[None], start)[0]
        likelihood = replace(plain, ridge=penalty * slopes)
        best = highest(likelihood, [start])
        return Solution(likelihood, best, found if isinstance(found, Separation) else None)

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        return InferenceSpec(NoCovariance())

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, BinomialFit)
        estimation = Message("estimation.ridge", penalty=float(np.max(fit.likelihood.ridge)))
        if fit.spec.options.ridge_penalty is None:
            estimation = Message("estimation.ridge_chosen", estimation=estimation)
        return described(fit, Message("estimator.ridge"), estimation)
