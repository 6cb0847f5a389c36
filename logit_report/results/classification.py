"""What follows from flagging everyone at or beyond a cut-off."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .fit import Estimate

_COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
_ESTIMATES = "flagged sensitivity specificity ppv npv positive_lr negative_lr lift net_benefit accuracy"


def bounded(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """An estimate's four fields in the JSON."""
    fields = {name: "value", f"{name}_se": "se", f"{name}_low": "low", f"{name}_high": "high"}
    return {key: getattr(estimate, field, None) for key, field in fields.items()}


@dataclass(frozen=True)
class Classification:
    """A measure is None where it does not exist, such as a predictive value when nobody is flagged."""

    threshold: float | None  # None where a sample chosen by outcome gives it no meaning
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float
    sensitivity: Estimate
    specificity: Estimate
    positive_lr: Estimate | None
    negative_lr: Estimate | None
    flagged: Estimate | None  # the share of everyone
    ppv: Estimate | None
    npv: Estimate | None
    accuracy: Estimate | None
    lift: Estimate | None  # the positive predictive value over the overall rate
    net_benefit: Estimate | None  # only where the threshold is a probability

    def given_outcome(self) -> Classification:
        """Only the measures that do not depend on how many cases and controls were chosen."""
        return replace(self, flagged=None, ppv=None, npv=None, accuracy=None, lift=None, net_benefit=None)

    def as_json(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in ("threshold", *_COUNTS)}
        for name in _ESTIMATES.split():
            row |= bounded(name, getattr(self, name))
        return row


@dataclass(frozen=True)
class NetBenefit:
    """One point of a decision curve. Flagging nobody has a net benefit of 0."""

    threshold: float
    model: float
    everyone: float
