"""The fitted model: its summary, coefficients and tests."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..design.terms import DesignColumn, Term
from ..i18n.messages import Message


@dataclass(frozen=True)
class Estimate:
    """A value with its interval. Both limits, and p, are None where the method gives none, or they do not exist."""

    value: float
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class FitSummary:
    """Tell the method by its sentences. `method`, `engine`, `covariance` and `ci` are names for the JSON."""

    name: Message  # of the estimator
    interval_note: Message  # a table's footnote on the intervals and p-values
    methods: tuple[Message, ...]  # sentences on the estimation, the intervals and the tests
    software: Message  # the sentence on what fitted the model
    wald_tests: bool  # whether z and Wald's p are fit to be shown beside the chosen interval's p
    method: str
    link: str
    engine: str
    covariance: str
    ci: Literal["profile", "wald", "none"]  # Firth's profile is of the penalised likelihood
    level: float
    t_df: float | None  # where Wald results use t in place of z
    clusters: int | None
    penalty: float | None
    loglik: float | None
    aic: float | None
    bic: float | None
    deviance: float | None
    null_deviance: float | None
    df_resid: int
    dispersion: float  # 1 unless quasi-binomial
    r2_mcfadden: float | None
    r2_nagelkerke: float | None
    r2_tjur: float | None
    control_mortality: float | None  # of a bioassay that has controls


@dataclass(frozen=True)
class Coefficient:
    """One estimated coefficient, per one unit of its design column. The first is the intercept, if there is one."""

    column: DesignColumn  # DesignInfo.name_of gives its name
    estimate: Estimate  # with the chosen interval and its matching p
    z: float | None
    p_wald: float | None
    unit: float  # the step of the design column that `odds_ratio` is per
    odds_ratio: Estimate | None  # with its limits, per `unit`
    standardised: Estimate
    crude: Estimate | None
    ame: Estimate | None
    ml: Estimate | None  # beside weighted least squares: the maximum-likelihood estimate and SE


@dataclass(frozen=True)
class TermTest:
    """Type II. `test` is None for ridge, and where other terms hold all the same information."""

    term: Term
    df: int
    test: Literal["lr", "wald", "f"] | None
    statistic: float | None
    p: float | None
    gvif: float | None = None


@dataclass(frozen=True)
class AscentTrace:
    """The course of gradient ascent."""

    learning_rate: float
    logliks: tuple[float, ...]  # at the start, and after each step
    maximum: float  # the log-likelihood of the maximum-likelihood fit
    distance: float  # the largest gap from that fit's coefficients, in standard errors
