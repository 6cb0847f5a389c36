"""What an analysis found: numbers, and messages not yet put into a language."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .model.saved import SavedModel
from .model.terms import Column, Term, Variable
from .options import Options
from .text.messages import Message

Method = Literal["ml", "firth", "wls", "ridge", "gradient"]
CovarianceKind = Literal["model", "quasi", "robust", "cluster", "none"]
CheckName = Literal["events", "separation", "linearity", "collinearity", "influence", "calibration", "dispersion"]
CheckResult = Literal["passed", "failed", "unchecked"]
FoldUnit = Literal["clusters", "groups"]


@dataclass(frozen=True)
class Finding:
    """Something that the reader must know. Its message gives the column, evidence, consequence and remedy."""

    code: str
    columns: tuple[str, ...]
    message: Message


@dataclass(frozen=True)
class Choice:
    """Something decided for the user: a whole sentence, a few words for the first screen, and what changes it."""

    message: Message
    brief: Message
    option: str


def choice(name: str, option: str, **values: object) -> Choice:
    return Choice(Message(f"choice.{name}", **values), Message(f"brief.{name}", **values), option)


@dataclass(frozen=True)
class Fate:
    """What became of one column of the input."""

    column: str
    role: Message
    missing: int


@dataclass(frozen=True)
class DataSummary:
    """rows_read = rows_incomplete + rows_empty + rows_test + rows_used, unless weights split a row in two."""

    files: tuple[str, ...]  # empty for a data frame
    digest: str  # SHA-256; empty for a data frame
    outcome: str
    outcome_label: str
    event: str  # the modelled level; for grouped data, the outcome column's name
    other_levels: tuple[str, ...]  # empty for grouped data
    case_control: bool  # the outcome's words are case and control
    grouped: bool
    weights: str | None
    offset: str | None
    cluster: str | None
    rows_read: int
    rows_incomplete: int
    rows_empty: int  # no trials, or a weight of 0
    rows_test: int
    rows_used: int
    events: int  # individuals with the event, in the rows used
    trials: int  # individuals, in the rows used
    missing: dict[str, int]  # by column, the gaps that cost rows; one row can have several
    imputed: tuple[Message, ...]  # one sentence for each filled column
    fates: tuple[Fate, ...]
    cleaning: tuple[Message, ...]  # whole sentences: encoding, separator, marks, merged levels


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
    method: Method
    link: str
    engine: Literal["statsmodels", "kernel"]  # kernel: on a cluster, for other methods, or beyond statsmodels' range
    covariance: CovarianceKind
    ci: Literal["profile", "wald", "none"]  # Firth's profile is of the penalised likelihood
    level: float
    t_df: float | None  # where Wald results use t in place of z
    clusters: int | None
    penalty: float | None
    loglik: float
    aic: float | None
    bic: float | None
    deviance: float
    null_deviance: float
    df_resid: int
    dispersion: float  # 1 unless quasi-binomial
    r2_mcfadden: float
    r2_nagelkerke: float
    r2_tjur: float


@dataclass(frozen=True)
class Coefficient:
    """One estimated coefficient, per one unit of its design column. The first is the intercept."""

    column: Column  # Encoding.name_of gives its name
    estimate: Estimate  # with the chosen interval and its matching p
    z: float | None
    p_wald: float | None
    unit: float  # the step of the design column that `odds_ratio` is per
    odds_ratio: float | None
    standardised: Estimate
    crude: float | None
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


Setting = tuple[str, str | float]  # a variable's name, and a level or a number


@dataclass(frozen=True)
class Comparison:
    """One odds ratio, on the link scale: exp(value) is the ratio, for the logit link.

    level: `to` against the level `start`.             step: an increase of `to` units.
    fold: a multiplication by `to` (2 is a doubling).  span: the value `to` against the value `start`, on a curve.
    """

    kind: Literal["level", "step", "fold", "span"]
    start: str | float | None
    to: str | float
    given: tuple[Setting, ...]  # where the variable interacts: the other variables' values
    adjusted: Estimate | None  # None: not estimable, because a column is aliased or a cell is empty
    crude: Estimate | None  # None where `given` is set, for ridge, and where not estimable


@dataclass(frozen=True)
class Rate:
    """Observed events among individuals, at a level or a mean value, with a Wilson interval for the share."""

    at: str | float
    events: float
    trials: float
    low: float
    high: float


@dataclass(frozen=True)
class Prediction:
    """A probability at a level or a value."""

    at: str | float
    probability: Estimate


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None


@dataclass(frozen=True)
class Predictor:
    variable: Variable
    comparisons: tuple[Comparison, ...]  # empty where every column of the variable is aliased
    tests: tuple[TermTest, ...]  # of the terms that hold this variable alone
    whole: TermTest | None  # of those terms together
    interactions: tuple[TermTest, ...]  # of the terms that it shares with others
    observed: tuple[Rate, ...]  # each level, or up to ten groups of a number
    adjusted: tuple[Prediction, ...]  # averaged over the sample: at each estimable level, or at the quartiles
    curve: tuple[Prediction, ...]  # a number's adjusted probabilities on a fine grid
    with_event: Spread | None  # numbers only
    without_event: Spread | None
    ame: Estimate | None  # numbers only: the average slope of the probability, per one unit
    strength: float  # orders the predictors: larger is clearer evidence (for ridge, a larger coefficient)
    settings_cut: bool  # there were too many combinations of the other variables to list them all


@dataclass(frozen=True)
class EffectiveDose:
    """On the data's own scale. Limits are Fieller's, and None where no finite ones exist."""

    probability: float
    dose: float | None  # None where the curve is flat
    se: float | None
    low: float | None
    high: float | None
    extrapolated: bool


@dataclass(frozen=True)
class DoseCurve:
    given: tuple[Setting, ...]  # the levels of the factors
    observed: tuple[Rate, ...]
    fitted: tuple[Prediction, ...]
    doses: tuple[EffectiveDose, ...]


@dataclass(frozen=True)
class DoseResponse:
    variable: Variable
    logarithmic: bool
    held: tuple[Setting, ...]  # other numbers, and the offset, are held at their means
    curves: tuple[DoseCurve, ...]


@dataclass(frozen=True)
class Check:
    """`evidence` gives the number or why there is none. `action` says what to do, unless the check passed."""

    name: CheckName
    verdict: CheckResult
    evidence: Message
    action: Message | None = None


@dataclass(frozen=True)
class InfluentialRow:
    place: Message
    events: float
    trials: float
    fitted: float
    cooks_distance: float
    shift: float  # the most that leaving it out would move any estimate, in standard errors
    flagged: bool


@dataclass(frozen=True)
class ClassReport:
    precision: float | None  # None where nobody was put in the class
    recall: float | None
    f1: float | None
    support: float


@dataclass(frozen=True)
class Performance:
    """Per individual. Over repeated cross-validation, counts are means and need not be whole."""

    individuals: float
    events: float
    auc: Estimate
    average_precision: float
    brier: float
    brier_baseline: float  # of predicting the overall rate for everyone
    calibration_slope: Estimate | None
    calibration_intercept: Estimate | None  # with the slope held at 1
    threshold: float
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float
    event_class: ClassReport
    other_class: ClassReport
    accuracy: float
    majority_accuracy: float
    roc: tuple[tuple[float, float], ...]  # (false positive rate, true positive rate)
    precision_recall: tuple[tuple[float, float], ...]  # (recall, precision)
    gains: tuple[tuple[float, float], ...]  # (share of individuals, their share of events), from 0 in steps of 0.05
    calibration: tuple[Rate, ...]  # `at` is the mean predicted probability
    auc_bound: float  # the most that binning the scores can have moved the AUC; 0 if they were not binned


@dataclass(frozen=True)
class Validation:
    apparent: Performance
    cross_validated: Performance | None
    test: Performance | None
    folds: int
    repeats: int
    whole: FoldUnit | None  # what the folds kept whole; otherwise they were stratified
    notes: tuple[Message, ...]  # whole sentences, such as why there is no validation

    @property
    def validated(self) -> Performance | None:
        return self.test or self.cross_validated

    @property
    def predicts_nothing(self) -> bool:
        """Whether the validated AUC cannot be told from a coin's."""
        lead = self.validated
        return lead is not None and (lead.auc.value if lead.auc.low is None else lead.auc.low) <= 0.5


@dataclass(frozen=True)
class Climb:
    """The course of gradient ascent."""

    learning_rate: float
    logliks: tuple[float, ...]  # at the start, and after each step
    maximum: float  # the log-likelihood of the maximum-likelihood fit
    distance: float  # the largest gap from that fit's coefficients, in standard errors


@dataclass(frozen=True)
class Results:
    options: Options  # as the user gave them
    command: tuple[str, ...]  # the words of a command that reproduces the analysis; empty for a data frame
    versions: dict[str, str]
    distributed: bool
    binned: bool  # quantiles and scores were read from bins, each under 1/512 of its distance from a centre
    data: DataSummary
    fit: FitSummary
    model: SavedModel
    coefficients: tuple[Coefficient, ...]
    terms: tuple[TermTest, ...]
    predictors: tuple[Predictor, ...]
    dose: DoseResponse | None
    checks: tuple[Check, ...]
    influential: tuple[InfluentialRow, ...]
    validation: Validation
    climb: Climb | None
    findings: tuple[Finding, ...] = field(default=())  # the gravest first
    choices: tuple[Choice, ...] = field(default=())
