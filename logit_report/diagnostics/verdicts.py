"""What a check is: what it examines, what it needs, and what it concludes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core.tally import Tally
from ..i18n.messages import Message
from ..inference.predictors import Described
from ..models.fit import Fit
from ..results.checks import CheckResult, InfluentialRow


@dataclass(frozen=True)
class Examined:
    """A fit, with what has already been worked out from it."""

    fit: Fit
    described: Described
    influential: Sequence[InfluentialRow]
    scores: Tally | None  # of the linear predictor; None where the model gives no probabilities


@dataclass(frozen=True)
class Verdict:
    outcome: CheckResult
    evidence: Message
    caveat: Message | None = None  # what it means for whoever reads the results
    advice: Message | None = None  # what the analyst can do: only this may name an option or a place in the file
    code: str | None = None  # of the finding, if the reader must be warned
    columns: tuple[str, ...] = ()
    brief: Message | None = None  # the warning without its statistics, for a first screen


class CheckSpec(NamedTuple):
    """A check, as `checks.CHECKS` registers it. Each of its `needs` gives the reason why it cannot run, or None."""

    name: str  # as the JSON has it
    title: Message
    run: Callable[[Examined], Verdict]
    needs: tuple[Callable[[Fit], Message | None], ...] = ()


def passed(evidence: Message) -> Verdict:
    return Verdict("passed", evidence)


def unchecked(evidence: Message, caveat: Message | None = None, advice: Message | None = None) -> Verdict:
    return Verdict("unchecked", evidence, caveat, advice)


def failed(
    code: str | None,
    evidence: Message,
    caveat: Message,
    advice: Message | None = None,
    columns: Sequence[str] = (),
    brief: Message | None = None,
) -> Verdict:
    return Verdict("failed", evidence, caveat, advice, code, tuple(columns), brief)
