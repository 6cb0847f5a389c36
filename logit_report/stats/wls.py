"""Weighted least squares on empirical logits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..parts import Floats
from .design import Block, Design
from .kernel import solve, together
from .solver import Likelihood, Maximum, invert


def least_squares(design: Design, likelihoods: Sequence[Likelihood]) -> list[Maximum]:
    """Each model's estimates with their covariance, (XᵀWX)⁻¹, and the likelihood that they reach."""
    equations = design.blocks.sum(_equations, [(it.rows.columns, it.rows.fold) for it in likelihoods])
    inverses = [
        invert(left + it.ridge * np.eye(len(left)))[0] for it, (left, _) in zip(likelihoods, equations, strict=True)
    ]
    betas = [inverse @ right for inverse, (_, right) in zip(inverses, equations, strict=True)]
    points = solve(together(it.at(beta, curvature=False) for it, beta in zip(likelihoods, betas, strict=True)))
    return [
        Maximum(point.beta, point.value, inverse, point, 0 * point.beta, converged=True)
        for point, inverse in zip(points, inverses, strict=True)
    ]


def _equations(
    block: Block, models: list[tuple[tuple[int, ...] | None, int | None]]
) -> tuple[tuple[Floats, Floats], ...]:
    cases, equations = block.cases, []
    for columns, fold in models:
        x = block.x_in(fold)[slice(None) if columns is None else list(columns)]
        events, trials = cases.training(fold)
        half = ((events == 0) | (events == trials)) * (0.5 if cases.copies is None else 0.5 * cases.copies)
        hits, misses = events + half, trials - events + half
        weighted = x * (hits * misses / (hits + misses) * (trials > 0))
        logit = np.log(hits / misses) - (0 if cases.offset is None else cases.offset)
        equations.append((weighted @ x.T, weighted @ logit))
    return tuple(equations)
