"""Uniform shrinkage: every slope times one factor, and the intercept fitted again."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..core.parts import Floats
from .binomial import BinomialFit
from .engine.kernel import Task, solve
from .engine.solver import Likelihood
from .firth import with_refitted_intercept


def shrunk(likelihood: Likelihood, beta: Floats, factor: float) -> Task[Floats]:
    start = beta * factor
    start[0] = beta[0]
    return with_refitted_intercept(likelihood, start)


@dataclass(frozen=True, kw_only=True)
class ShrunkFit(BinomialFit):
    """Only its predictions are shrunk. Its `params` and their covariance stay those of the fit."""

    factor: float

    @property
    def shrinkage(self) -> float:
        return self.factor

    @cached_property
    def prediction_params(self) -> Floats:
        return solve(shrunk(self.likelihood, self.params, self.factor))
