"""How well the model predicts."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from ..i18n.messages import Message
from ..spec.threshold import ThresholdRule
from .classification import Classification, NetBenefit, bounded
from .fit import Estimate
from .predictors import Prediction, Rate

FoldUnit = Literal["clusters", "groups"]


@dataclass(frozen=True)
class ClassReport:
    precision: float | None  # None where nobody was put in the class
    recall: float | None
    f1: float | None
    support: float


@dataclass(frozen=True)
class RiskHistogram:
    """How many with the event, and how many without, have a predicted probability between each pair of edges."""

    edges: tuple[float, ...]
    events: tuple[float, ...]
    others: tuple[float, ...]


@dataclass(frozen=True)
class Performance:
    """Per individual. Over repeated cross-validation, counts are means and need not be whole.

    With sampling weights, counts are weighted, and scaled to add up to the sample size.
    """

    individuals: float
    events: float
    auc: Estimate
    auc_method: Message  # how its interval was found: a sentence of the methods
    average_precision: float
    brier: float
    brier_baseline: float  # of predicting the overall rate for everyone
    calibration_slope: Estimate | None
    calibration_intercept: Estimate | None  # with the slope held at 1
    recalibration_intercept: float | None  # with the slope free too: the two would recalibrate the linear predictor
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
    weighted: bool  # by sampling weights
    observed_expected: Estimate  # the events that occurred, over the sum of the predicted probabilities
    calibration_curve: tuple[Prediction, ...]  # the smoothed observed share at each predicted one; empty if too few
    risks: RiskHistogram
    decision_curve: tuple[NetBenefit, ...]
    threshold_rule: ThresholdRule | None  # what chose `threshold` from these same rows, unless `cut_from_training`
    at_threshold: Classification
    at_youden: Classification
    thresholds: tuple[Classification, ...]  # ascending: round ones that suit the risks, and `at_threshold`
    cut_from_training: bool = False  # Youden's cut was chosen before these rows were seen

    def classifications(self, shows_risk: bool = True) -> tuple[Classification, ...]:
        """In a sample chosen by outcome no probability is a risk, and only Youden's cut keeps its meaning."""
        return self.thresholds if shows_risk else (replace(self.at_youden.given_outcome(), threshold=None),)

    def as_json(self) -> dict[str, Any]:
        return {
            **bounded("auc", self.auc),
            **{name: value for name, value in vars(self).items() if isinstance(value, float)},
            **bounded("calibration_slope", self.calibration_slope),
            **bounded("calibration_intercept", self.calibration_intercept),
            **bounded("observed_expected", self.observed_expected),
            "event_class": asdict(self.event_class),
            "other_class": asdict(self.other_class),
            "gains": self.gains,
        }

    def curves_as_json(self, shows_risk: bool = True) -> dict[str, Any]:
        """The JSON's own keys for the performance that a report leads with."""
        smoothed = [{"predicted": it.at, **bounded("observed", it.probability)} for it in self.calibration_curve]
        return {
            "thresholds": [it.as_json() for it in self.classifications(shows_risk)],
            "calibration_curve": smoothed if shows_risk else [],
            "decision_curve": [asdict(it) for it in self.decision_curve] if shows_risk else [],
        }


@dataclass(frozen=True)
class Validation:
    apparent: Performance
    cross_validated: Performance | None
    test: Performance | None
    folds: int
    repeats: int
    whole: FoldUnit | None  # what the folds kept whole; otherwise they were stratified
    notes: tuple[Message, ...]  # whole sentences, such as why there is no validation
    dependent: bool = False  # binomial intervals do not hold: clusters, overdispersed groups or sampling weights

    @property
    def validated(self) -> Performance | None:
        return self.test or self.cross_validated

    @property
    def lead(self) -> Performance:
        """The least flattering that there is."""
        return self.validated or self.apparent

    @property
    def predicts_nothing(self) -> bool:
        """Whether the validated AUC cannot be told from a coin's."""
        lead = self.validated
        return lead is not None and (lead.auc.value if lead.auc.low is None else lead.auc.low) <= 0.5
