"""The search for the interaction that a badly fitting model lacks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..design.links import Link
from ..design.terms import Term
from ..models.covariance import design_effect
from ..models.distributions import chi_square_p
from ..models.engine.blocks import DesignBlock
from ..models.fit import Fit
from ..results.predictors import Predictor
from .departures import AddedSums, score_test

_STRONGEST = 6  # the predictors whose pairs are tried
_WIDEST = 16  # an interaction with more coefficients is no mend
_ALPHA = 0.01


class Interaction(NamedTuple):
    first: str
    second: str
    term: Term
    p: float  # allowing for the number tried


def missing_interaction(fit: Fit, predictors: Sequence[Predictor]) -> Interaction | None:
    """The pair with the clearest score test, if it is clear."""
    columns, present = fit.design_info.terms, {frozenset(it.variable for it in term) for term in fit.spec.terms}
    # Of a variable's own terms, such as x and x², the first stands for it.
    own = {term[0].variable: term for term in reversed(columns) if len(term) == 1}
    strongest = [it.variable.name for it in sorted(predictors, key=lambda it: -it.strength)][:_STRONGEST]
    pairs = {
        (first, second): (columns[own[first]], columns[own[second]])
        for first, second in combinations([name for name in strongest if name in own], 2)
        if {first, second} not in present and len(columns[own[first]]) * len(columns[own[second]]) <= _WIDEST
    }
    if not pairs:
        return None
    sums, score, information = fit.design.blocks.sum(_sums, fit.design.link, fit.params, pairs)
    cov_unscaled, inflation = np.linalg.pinv(information, hermitian=True).astype(float), design_effect(fit)
    tests = {pair: score_test(added, score, cov_unscaled) for pair, added in sums.items()}
    # Where p rounds to zero, the larger statistic decides.
    ranked = [(chi_square_p(it / inflation, df), df - it, pair) for pair, (it, df) in tests.items() if df]
    if not ranked or min(ranked)[0] * len(ranked) >= _ALPHA:
        return None
    p, _, (first, second) = min(ranked)
    return Interaction(first, second, own[first] + own[second], p * len(ranked))


def _sums(
    block: DesignBlock, link: Link, beta: Floats, pairs: dict[tuple[str, str], tuple[list[int], list[int]]]
) -> tuple[dict[tuple[str, str], AddedSums], Floats, Floats]:
    observations, x = block.observations, block.x
    _, residual, weight = link.derivatives(block.eta(beta, x), observations.events, observations.trials, weighted=True)
    assert weight is not None
    sums = {}
    for pair, (first, second) in pairs.items():
        added = np.array([x[one] * x[other] for one in first for other in second])
        weighted = added * weight
        sums[pair] = AddedSums(added @ residual, weighted @ added.T, weighted @ x.T)
    return sums, x @ residual, (x * weight) @ x.T
