"""What became of the input's rows and columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..i18n.messages import Message


@dataclass(frozen=True)
class ColumnDisposition:
    """What became of one column of the input."""

    column: str
    role: Message
    missing: int


@dataclass(frozen=True)
class Exclusion:
    """One step on the way from the rows read to the rows used."""

    kind: Literal["condition", "sums", "controls", "incomplete", "empty", "test"]
    reason: Message  # a few words, for a box of the flow diagram
    rows: int
    individuals: int | None  # None where they are not known


@dataclass(frozen=True)
class Fill:
    """The gaps of one column, and what was put in them."""

    column: str
    how: str  # median, mean or mode; or value, for one that the user gave
    value: str  # as it is shown
    count: int


@dataclass(frozen=True)
class DataSummary:
    """rows_read = the rows of `exclusions` + rows_used, unless weights split a row between training and test."""

    files: tuple[str, ...]  # empty for a data frame
    digest: str  # SHA-256; empty for a data frame
    outcome: str
    outcome_label: str
    event: str  # the modelled level, or several joined by " / "; for grouped data, the outcome column's name
    other_levels: tuple[str, ...]  # empty for grouped data
    case_control: bool  # the rows were chosen by their outcome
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
    dispositions: tuple[ColumnDisposition, ...]
    cleaning: tuple[Message, ...]  # whole sentences: encoding, separator, marks, merged levels
    event_levels: tuple[str, ...] = ()  # empty for grouped data
    exclusions: tuple[Exclusion, ...] = ()  # in order, and only those that took rows
    fills: tuple[Fill, ...] = ()
    preparation: tuple[Message, ...] = ()  # whole sentences for the methods, one to a step, in order
    design: tuple[Message, ...] = ()  # whole sentences for the first screen, on matched sets or a survey
    weighted_share: float | None = None  # with the event, under sampling weights

    @property
    def share(self) -> float:
        """Of the individuals with the event, by any sampling weights."""
        return self.events / self.trials if self.weighted_share is None else self.weighted_share
