"""What became of the input's rows and columns."""

from __future__ import annotations

from dataclasses import dataclass

from ..i18n.messages import Message


@dataclass(frozen=True)
class ColumnDisposition:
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
    dispositions: tuple[ColumnDisposition, ...]
    cleaning: tuple[Message, ...]  # whole sentences: encoding, separator, marks, merged levels
