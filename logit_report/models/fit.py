"""The interface between estimators and all that is built on them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeVar

import numpy as np

from ..core.parts import Floats
from ..design.controls import ControlMortality
from ..design.links import Link
from ..design.terms import DesignInfo, Term
from ..i18n.messages import Message
from ..i18n.numbers import amount
from ..results.findings import Choice, Finding
from ..results.fit import AscentTrace, Estimate
from ..sample.sample import Sample
from ..spec.analysis import AnalysisSpec
from ..spec.threshold import Threshold, is_given
from .design_matrix import Design, build_design
from .dispersion import Dispersion
from .distributions import critical_value, two_sided
from .engine.kernel import Task
from .engine.profile import Profile
from .engine.solver import Likelihood, Maximum
from .separation import Separation

# Residuals that are zero by construction leave a variance of rounding error: less than this share of the model's.
NO_VARIANCE = 1e-9
# An estimate gets no interval when over this share of its model-based variance is of a kind that cannot be measured.
_MOST_UNMEASURED = 0.1

K = TypeVar("K", bound=Hashable)
Software = Literal["statsmodels", "statsmodels_conditional", "kernel", "users_own"]


class Variance(NamedTuple):
    vcov: Floats | None
    t_df: float | None = None  # where Wald results use t in place of z
    dispersion: float = 1.0
    unmeasured: Floats | None = None


class Covariance(ABC):
    """A way to measure how the estimates would vary from sample to sample."""

    name: ClassVar[str]  # as the JSON has it
    is_model_based: ClassVar[bool] = False  # whether it takes the likelihood at its word, as a profile does
    is_quasi: ClassVar[bool] = False  # whether it is the model's, times the groups' dispersion
    cov_type: ClassVar[str] = "nonrobust"  # as statsmodels names it

    @abstractmethod
    def of(self, design: Design, models: Sequence[tuple[Likelihood, Maximum]]) -> list[Variance]:
        """For several models of the same rows, in one pass."""

    @abstractmethod
    def describe(self, fit: Fit) -> tuple[Message, Message]:
        """What the Wald intervals are: a table's footnote, and a sentence of the methods."""

    def findings(self, fit: Fit) -> list[Finding]:
        """Where this fit has too few independent units for it."""
        return []


class InferenceSpec(NamedTuple):
    """How uncertainty is measured."""

    covariance: Covariance
    profiled: bool = False  # intervals and their p come from the profile likelihood
    likelihood_tests: bool = False  # so do the tests of whole terms


class Description(NamedTuple):
    """An estimator's own account of what ran."""

    name: Message
    interval_note: Message
    methods: tuple[Message, ...]
    likelihood_test: Message  # the sentence for tests of whole terms, if they were by likelihood ratio
    software: Software = "kernel"
    wald_tests: bool = True  # False where z is no guide, and would contradict the profile's p
    f_test: Message = Message("term_tests.f")  # the sentence for tests of whole terms, if they were F tests


class FitStatistics(NamedTuple):
    """None where the estimator has no such thing."""

    penalty: float | None = None
    loglik: float | None = None
    aic: float | None = None
    bic: float | None = None
    deviance: float | None = None
    null_deviance: float | None = None
    r2_mcfadden: float | None = None
    r2_nagelkerke: float | None = None


class WaldTest(NamedTuple):
    chi_square: float
    denominator_df: float | None  # given, the test is F


@dataclass(frozen=True)
class Estimator(ABC):
    """A way to fit a design. With `inference` None it is chosen from the data, and the fit's estimator keeps it."""

    inference: InferenceSpec | None = None

    name: ClassVar[str]  # as the JSON has it
    is_penalised: ClassVar[bool] = False
    separation_caveat: ClassVar[Message | None] = None  # what its estimates then mean; None if it never looks for any

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        return spec.options.method == cls.name

    @abstractmethod
    def fit(self, design: Design) -> Fit: ...

    @abstractmethod
    def describe(self, fit: Fit) -> Description: ...


@dataclass(frozen=True, kw_only=True)
class Fit:
    """What every estimator returns. Coefficients and contrasts belong to the design's standardised columns."""

    estimator: Estimator
    design: Design
    params: Floats  # (k,)
    vcov: Floats | None  # (k, k); None where the method gives no intervals
    cov_unscaled: Floats  # (k, k): the inverse information, which is `vcov` if the model is taken at its word
    t_df: float | None = None
    dispersion: float = 1.0
    unmeasured: Floats | None = None  # (k, k): the part of `cov_unscaled` that single clusters decide, unseen by `vcov`
    groups: Dispersion | None = None  # how grouped data scatter about the fit
    separation: Separation | None = None
    control_mortality: ControlMortality | None = None  # of an assay whose response is corrected for it
    choices: tuple[Choice, ...] = ()

    @property
    def spec(self) -> AnalysisSpec:
        return self.design.spec

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def design_info(self) -> DesignInfo:
        return self.design.design_info

    @property
    def inference(self) -> InferenceSpec:
        assert self.estimator.inference is not None
        return self.estimator.inference

    @property
    def df_resid(self) -> int:
        return self.design.df_resid

    @property
    def level(self) -> float:
        return self.spec.options.level

    @property
    def level_text(self) -> str:
        return amount(self.level * 100, 8) + "%"

    @property
    def critical(self) -> float:
        return critical_value(self.level, self.t_df)

    @property
    def threshold(self) -> Threshold:
        """The one asked for, among the sample's probabilities. With a prevalence, it was meant for the population's."""
        asked, prevalence = self.spec.options.threshold, self.spec.options.prevalence
        if prevalence is None or not isinstance(asked, float) or not is_given(asked):
            return asked
        rate = self.design.totals.rate
        odds = asked / (1 - asked) * rate / (1 - rate) * (1 - prevalence) / prevalence
        return odds / (1 + odds)

    @property
    def prediction_params(self) -> Floats | None:
        """The coefficients that give the sample's probabilities; None where the model has no absolute ones."""
        return self.params

    @property
    def probability_note(self) -> Message | None:
        """Why `prediction_params` differ from `params`, if they do."""
        return None

    @property
    def ascent(self) -> AscentTrace | None:
        return None

    @property
    def informative_events(self) -> float:
        """How many of the rarer outcome bear on the coefficients."""
        return self.design.totals.rarer

    def statistics(self) -> FitStatistics:
        return FitStatistics()

    def like(self, terms: Iterable[Term] | None = None, sample: Sample | None = None) -> Fit:
        """Other terms or other rows, by the same method and with the same kind of interval."""
        spec = self.spec if terms is None else self.spec.with_terms(terms)
        return self.estimator.fit(build_design(sample or self.sample, spec).starting_from(self.design, self.params))

    @property
    def completed(self) -> tuple[Fit, ...]:
        """The fit of each complete data set: of each imputation, or else this one alone."""
        return (self,)

    def with_completed(self, fits: Sequence[Fit]) -> Fit:
        """With another form of each of the `completed` fits in its place."""
        (only,) = fits
        return only

    def pool(self, compute: Callable[[Fit], Mapping[K, Estimate]]) -> dict[K, Estimate]:
        """For whatever depends on the rows' values as well as on the coefficients, such as a mean probability.

        `compute` gives Wald estimates from one complete data set, each on a scale where it is near normal.
        """
        return dict(compute(self))

    def df(self, gradient: Floats) -> float | None:
        """The degrees of freedom of a t interval for a function with this gradient; None for z."""
        return self.t_df

    def wald(self, value: float, gradient: Floats) -> Estimate:
        """A function of the coefficients, by the delta method."""
        if self.vcov is None:
            return Estimate(value)
        variance = float(gradient @ self.vcov @ gradient)
        model_based = self.inference.covariance.is_model_based
        least = 0 if model_based else NO_VARIANCE * float(gradient @ self.cov_unscaled @ gradient)
        if not variance > max(least, 0) or self._is_unmeasured(gradient[None]):
            return Estimate(value)
        return wald_estimate(value, variance, self.level, self.df(gradient))

    def contrast(self, contrast: Floats) -> Estimate:
        return self.wald(float(contrast @ self.params), contrast)

    def wald_test(self, contrasts: Floats) -> WaldTest | None:
        """That all these independent contrasts, (m, k), are zero. None where their covariance is not known."""
        if self.vcov is None or self._is_unmeasured(contrasts):
            return None
        values, covariance = contrasts @ self.params, contrasts @ self.vcov @ contrasts.T
        # A few clusters cannot estimate the covariance of many coefficients.
        if variance_ratios(covariance, contrasts @ self.cov_unscaled @ contrasts.T)[0][0] < NO_VARIANCE:
            return None
        return WaldTest(float(values @ np.linalg.solve(covariance, values)), self.t_df)

    def _is_unmeasured(self, contrasts: Floats) -> bool:
        if self.unmeasured is None:
            return False
        unseen, whole = (contrasts @ it @ contrasts.T for it in (self.unmeasured, self.cov_unscaled))
        return bool(variance_ratios(unseen, whole)[0][-1] > _MOST_UNMEASURED)


@dataclass(frozen=True, kw_only=True)
class LikelihoodFit(Fit):
    """A fit whose likelihood the engine can climb again, for profile limits and likelihood-ratio tests."""

    likelihood: Likelihood
    best: Maximum

    def profile(self) -> Task[Profile]:
        """A task, since an estimator may need passes over the rows to set its profile up."""
        yield from ()
        return Profile(self.likelihood, self.best, self.design.tolerance)


def variance_ratios(covariance: Floats, model: Floats) -> tuple[Floats, Floats]:
    """The ratios of one covariance to the model's, least first, and as columns the moves of the coefficients."""
    variances, axes = np.linalg.eigh(model)
    spread = np.sqrt(np.maximum(variances, 1e-15 * variances[-1]))
    ratios, turn = np.linalg.eigh((axes / spread).T @ covariance @ (axes / spread))
    return ratios, axes * spread @ turn


def wald_estimate(value: float, variance: float, level: float, df: float | None) -> Estimate:
    """With its interval, and the p of its being zero."""
    se = math.sqrt(variance)
    half = critical_value(level, df) * se
    return Estimate(value, se, value - half, value + half, two_sided(value / se, df))


def ratio_estimate(ratio: float, log_variance: float, critical: float) -> Estimate:
    """With limits from the log scale, if it has any variance there."""
    if not log_variance > 1e-20:
        return Estimate(ratio)
    factor = math.exp(critical * math.sqrt(log_variance))
    return Estimate(ratio, ratio * math.sqrt(log_variance), ratio / factor, ratio * factor)


def scaled(estimate: Estimate, factor: float) -> Estimate:
    low, high = (None if bound is None else bound * factor for bound in (estimate.low, estimate.high))
    low, high = (low, high) if factor > 0 else (high, low)
    se = None if estimate.se is None else estimate.se * abs(factor)
    return Estimate(estimate.value * factor, se, low, high, estimate.p)


def exponentiated(estimate: Estimate) -> Estimate:
    """A ratio from its logarithm. A limit too large for a float is infinite."""
    low, high = (None if it is None else float(np.exp(it)) for it in (estimate.low, estimate.high))
    return Estimate(float(np.exp(estimate.value)), None, low, high, estimate.p)


def inverse_linked(estimate: Estimate, link: Link) -> Estimate:
    """A probability from its Wald estimate on the link's scale."""
    if estimate.se is None:
        return Estimate(float(link.probability(np.array(estimate.value))))
    (p, low, high), (slope, _, _) = link.curve(np.array([estimate.value, estimate.low, estimate.high]))
    return Estimate(float(p), float(slope * estimate.se), float(low), float(high))
