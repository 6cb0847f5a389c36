"""The verdicts of the model's checks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..i18n.messages import Message

CheckResult = Literal["passed", "failed", "unchecked"]


@dataclass(frozen=True)
class Check:
    name: str  # as the JSON has it
    title: Message
    verdict: CheckResult
    evidence: Message  # the number, or why there is none
    caveat: Message | None = None  # what it means for whoever reads the results
    advice: Message | None = None  # what the analyst can do: only this names an option or a place in the file
    code: str | None = None  # of the finding that tells the same, if there is one

    @property
    def action(self) -> Message | None:
        """The caveat and the advice together."""
        return self.caveat.then(self.advice) if self.caveat else self.advice


@dataclass(frozen=True)
class InfluentialRow:
    place: Message
    events: float
    trials: float
    fitted: float
    cooks_distance: float
    shift: float  # the most that leaving it out would move any estimate, in standard errors
    flagged: bool
