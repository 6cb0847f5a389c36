"""Weighted least squares on empirical logits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import OptionError
from ..core.parts import Floats
from ..i18n.messages import Message
from .binomial import BinomialEstimator, Solution, described
from .covariance import ModelBased
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.blocks import DesignBlock
from .engine.kernel import solve, together
from .engine.solver import Likelihood, Maximum, invert
from .existence import likelihood_of
from .fit import Description, Fit, InferenceSpec
from .maximum_likelihood import reported_maximum
from .separation import Separation


@dataclass(frozen=True)
class WeightedLeastSquares(BinomialEstimator):
    name = "wls"
    fits_tallies = False
    separation_caveat = Message("check.separation_wls")

    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        if not design.totals.has_groups:
            raise OptionError("fit.wls_needs_groups")
        likelihood = likelihood_of(design)
        (best,) = _least_squares(design, [likelihood])
        if isinstance(found, Separation):
            return Solution(likelihood, best, found)
        return Solution(likelihood, best, ml=reported_maximum(design, found).best)

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        return InferenceSpec(ModelBased())

    def refit(
        self,
        design: Design,
        likelihoods: Sequence[Likelihood],
        starts: Sequence[Floats],
        tolerance: float,
        cov_unscaled: Floats | None = None,
    ) -> list[Maximum]:
        return _least_squares(design, likelihoods)

    def describe(self, fit: Fit) -> Description:
        wald = described(fit, Message("estimator.wls"), Message("estimation.wls"))
        return wald._replace(interval_note=Message("interval_note.wls"))


def _least_squares(design: Design, likelihoods: Sequence[Likelihood]) -> list[Maximum]:
    """Each model's estimates with their covariance, (XᵀWX)⁻¹, and the likelihood that they reach."""
    equations = design.blocks.sum(_equations, [(it.rows.columns, it.rows.fold) for it in likelihoods])
    covs_unscaled = [
        invert(left + it.ridge * np.eye(len(left)))[0] for it, (left, _) in zip(likelihoods, equations, strict=True)
    ]
    betas = [cov_unscaled @ right for cov_unscaled, (_, right) in zip(covs_unscaled, equations, strict=True)]
    points = solve(together(it.at(beta, curvature=False) for it, beta in zip(likelihoods, betas, strict=True)))
    return [
        Maximum(point.beta, point.value, cov_unscaled, point, 0 * point.beta, converged=True)
        for point, cov_unscaled in zip(points, covs_unscaled, strict=True)
    ]


def _equations(
    block: DesignBlock, models: list[tuple[tuple[int, ...] | None, int | None]]
) -> tuple[tuple[Floats, Floats], ...]:
    observations, equations = block.observations, []
    for columns, fold in models:
        x = block.x_in(fold)[slice(None) if columns is None else list(columns)]
        events, trials = observations.training(fold)
        half = ((events == 0) | (events == trials)) * (
            0.5 if observations.freq_weights is None else 0.5 * observations.freq_weights
        )
        hits, misses = events + half, trials - events + half
        weighted = x * (hits * misses / (hits + misses) * (trials > 0))
        logit = np.log(hits / misses) - (0 if observations.offset is None else observations.offset)
        equations.append((weighted @ x.T, weighted @ logit))
    return tuple(equations)
