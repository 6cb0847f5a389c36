"""What the estimators of the plain binomial model share: their fit, and their batched refits."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.fit import AscentTrace
from ..sample.observations import Observations
from .design_matrix import Design
from .dispersion import Dispersion, measure_dispersion
from .engine.blocks import DesignBlock
from .engine.kernel import ModelRows, Task, solve, together
from .engine.profile import Profile
from .engine.solver import Likelihood, Maximum, maximise
from .existence import maximum_or_separation, null_start
from .fit import Description, Estimator, Fit, FitStatistics, InferenceSpec, LikelihoodFit, Software
from .separation import Separation


class Constants(NamedTuple):
    """The parts of the log-likelihood and the deviance that no coefficient changes."""

    binomial: float = 0
    saturated: float = 0


@dataclass(frozen=True)
class Solution:
    """Where an estimator ended, before any standard error."""

    likelihood: Likelihood
    best: Maximum
    separation: Separation | None = None
    software: Software = "kernel"
    history: Mapping[str, Any] | None = None  # of statsmodels' iterations
    ml: Maximum | None = None  # the maximum-likelihood fit, to show beside another
    ascent: AscentTrace | None = None


@dataclass(frozen=True, kw_only=True)
class BinomialFit(LikelihoodFit):
    estimator: BinomialEstimator
    solution: Solution

    @classmethod
    def of(cls, fit: BinomialFit, **more: Any) -> Self:
        """The same fit as this subclass, with any fields that the subclass adds."""
        return cls(**{it.name: getattr(fit, it.name) for it in fields(BinomialFit)}, **more)

    @property
    def ascent(self) -> AscentTrace | None:
        return self.solution.ascent

    @property
    def shrinkage(self) -> float | None:
        """The factor on its slopes in `prediction_params`, which each resample's model must get too."""
        return None

    @cached_property
    def constants(self) -> Constants:
        return constants_of(self.design)

    @property
    def loglik(self) -> float:
        return self.best.point.loglik + self.constants.binomial

    @property
    def deviance(self) -> float:
        return max(0.0, 2 * (self.constants.saturated - self.best.point.loglik))

    def profile(self) -> Task[Profile]:
        profile, design = (yield from super().profile()), self.design
        plain = not (self.estimator.is_penalised or design.separated or design.spec.offset or design.spec.controls)
        return replace(profile, null=null_loglik(design)) if plain else profile

    def statistics(self) -> FitStatistics:
        design, count, reached = self.design, self.design.totals.weighted_trials, self.best.point.loglik
        null = null_loglik(design)
        comparable = self.estimator.maximises_likelihood and self.dispersion == 1
        return FitStatistics(
            penalty=float(np.max(self.likelihood.ridge)) or None,
            loglik=self.loglik,
            aic=2 * design.rank - 2 * self.loglik if comparable else None,
            bic=math.log(design.totals.trials) * design.rank - 2 * self.loglik if comparable else None,
            deviance=self.deviance,
            null_deviance=max(0.0, 2 * (self.constants.saturated - null)),
            r2_mcfadden=1 - reached / null,
            r2_nagelkerke=math.expm1(min(700, 2 * (null - reached) / count)) / math.expm1(2 * null / count),
        )


@dataclass(frozen=True)
class BinomialEstimator(Estimator):
    maximises_likelihood: ClassVar[bool] = False  # so that its AIC means something
    separation_caveat = Message("check.separation_ml")
    fits_tallies: ClassVar[bool] = True  # whether merging the rows that share their values leaves its fit as it is

    @abstractmethod
    def solve(self, design: Design, found: Maximum | Separation) -> Solution:
        """Given the maximum of the plain likelihood, or why there is none."""

    @abstractmethod
    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec: ...

    def fit(self, design: Design) -> BinomialFit:
        return self.fit_from(design, maximum_or_separation(design))

    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        solution = self.solve(design, found)
        groups = measure_dispersion(design, solution.best) if design.spec.grouped else None
        settled = replace(self, inference=self.inference or self.choose_inference(design, groups))
        (fit,) = settled.with_covariance(design, [solution])
        return replace(fit, groups=groups)

    def with_covariance(self, design: Design, solutions: Sequence[Solution]) -> list[BinomialFit]:
        assert self.inference is not None
        variances = self.inference.covariance.of(design, [(it.likelihood, it.best) for it in solutions])
        return [
            BinomialFit(
                estimator=self,
                design=design,
                params=it.best.beta,
                cov_unscaled=it.best.cov_unscaled,
                likelihood=it.likelihood,
                best=it.best,
                solution=it,
                separation=it.separation,
                **variance._asdict(),
            )
            for it, variance in zip(solutions, variances, strict=True)
        ]

    def refit(
        self,
        design: Design,
        likelihoods: Sequence[Likelihood],
        starts: Sequence[Floats],
        tolerance: float,
        cov_unscaled: Floats | None = None,
    ) -> list[Maximum]:
        """Other models of the design's columns or resamples, all in the same passes."""
        pairs = zip(likelihoods, starts, strict=True)
        return solve(together(maximise(likelihood, start, tolerance, cov_unscaled) for likelihood, start in pairs))


def as_binomial(fit: Fit) -> BinomialFit | None:
    """The fit, if it is of one data set's binomial likelihood, which has residuals and can be resampled."""
    return fit if isinstance(fit, BinomialFit) else None


def described(fit: Fit, name: Message, estimation: Message) -> Description:
    """Of a fit whose intervals are the plain profile's, or Wald's from its covariance."""
    note, intervals = fit.inference.covariance.describe(fit)
    if fit.inference.profiled:
        note, intervals = Message("interval_note.profile"), Message("interval_method.profile", level=fit.level_text)
    software = binomial.solution.software if (binomial := as_binomial(fit)) else "kernel"
    return Description(name, note, (estimation, intervals), Message("term_tests.lr"), software)


def null_loglik(design: Design) -> float:
    """The maximum with an intercept alone. Without an offset, that gives everyone the overall rate."""
    count, rate = design.totals.weighted_trials, design.totals.rate
    if design.spec.offset is None:
        return count * float(xlogy(rate, rate) + xlog1py(1 - rate, -rate))
    intercept_only = Likelihood(ModelRows(design.sample.parts.map(_intercept_only), design.link), count)
    return solve(maximise(intercept_only, null_start(design, 1), 1e-12)).value


def _intercept_only(observations: Observations) -> DesignBlock:
    return DesignBlock(observations, np.ones((1, len(observations))))


def constants_of(design: Design) -> Constants:
    return design.blocks.sum(_constants) if design.spec.grouped else Constants()


def _constants(block: DesignBlock) -> Constants:
    observations = block.observations
    events, trials = observations.row_events, observations.row_trials
    others = trials - events
    ways = gammaln(trials + 1) - gammaln(events + 1) - gammaln(others + 1)
    saturated = xlogy(events, events / trials) + xlogy(others, others / trials)
    return Constants(float(observations.repeated(ways).sum()), float(observations.repeated(saturated).sum()))
