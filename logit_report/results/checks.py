"""The verdicts of the model's checks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..i18n.messages import Message

CheckName = Literal["events", "separation", "linearity", "collinearity", "influence", "calibration", "dispersion"]


CheckResult = Literal["passed", "failed", "unchecked"]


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
