"""What a check concludes: a verdict with its number and its action, and a finding if the reader must be warned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..i18n.messages import Message
from ..results.checks import CheckResult

# With fewer cases of the rarer outcome, a test of the model's shape has no power.
FEWEST_FOR_SHAPE = 15


@dataclass(frozen=True)
class Verdict:
    outcome: CheckResult
    evidence: Message
    action: Message | None = None
    code: str | None = None  # of the finding, if there is one
    columns: tuple[str, ...] = ()


def passed(evidence: Message) -> Verdict:
    return Verdict("passed", evidence)


def unchecked(evidence: Message, action: Message | None = None) -> Verdict:
    return Verdict("unchecked", evidence, action)


def failed(code: str | None, evidence: Message, action: Message, columns: Sequence[str] = ()) -> Verdict:
    return Verdict("failed", evidence, action, code, tuple(columns))
