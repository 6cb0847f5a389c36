"""What the reader must know, and what was decided for them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..i18n.messages import Message


@dataclass(frozen=True)
class Finding:
    """Something that the reader must know.

    The message is for whoever receives the report: the variable, the evidence and what follows from it. The advice is
    for the analyst, and alone may name options, lines of the file, rows and columns.
    """

    code: str
    columns: tuple[str, ...]
    message: Message
    advice: Message | None = None
    brief: Message | None = None  # the message without its statistics, for a first screen

    @property
    def in_full(self) -> Message:
        return self.message.then(self.advice)


@dataclass(frozen=True)
class Choice:
    """Something decided for the user: a whole sentence, a few words for the first screen, and what changes it."""

    message: Message
    brief: Message
    option: str


def choice(name: str, option: str, **values: object) -> Choice:
    return Choice(Message(f"choice.{name}", **values), Message(f"brief.{name}", **values), option)


# Of findings, the gravest first: those that can overturn the conclusions, then those that qualify them.
CODES = (
    "leak",
    "same_data",
    "case_control",
    "unweighted",
    "outside",
    "sentinel",
    "total_level",
    "separation",
    "overdispersion",
    "clustered",
    "few_clusters",
    "lonely_strata",
    "control_mortality",
    "not_parallel",
    "no_response",
    "unlike_controls",
    "unstable_resamples",
    "near_miss",
    "missing",
    "nonlinearity",
    "influence",
    "few_events",
    "collinearity",
    "miscalibration",
    "imputed",
    "aliased",
    "duplicate",
)


def by_gravity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """A code that is not ranked comes last."""
    ranks = {code: rank for rank, code in enumerate(CODES)}
    return tuple(sorted(findings, key=lambda it: ranks.get(it.code, len(ranks))))
