"""How well the model predicts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..i18n.messages import Message
from .fit import Estimate
from .predictors import Rate

FoldUnit = Literal["clusters", "groups"]


@dataclass(frozen=True)
class ClassReport:
    precision: float | None  # None where nobody was put in the class
    recall: float | None
    f1: float | None
    support: float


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
    dependent: bool = False  # binomial intervals do not hold: clusters, overdispersed groups or sampling weights

    @property
    def validated(self) -> Performance | None:
        return self.test or self.cross_validated

    @property
    def predicts_nothing(self) -> bool:
        """Whether the validated AUC cannot be told from a coin's."""
        lead = self.validated
        return lead is not None and (lead.auc.value if lead.auc.low is None else lead.auc.low) <= 0.5
