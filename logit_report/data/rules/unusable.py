"""Columns from which a model can learn nothing."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import limits
from ...core.errors import DataError
from ...core.flags import with_flag
from ...i18n.messages import Message
from .. import vocabulary as known
from ..preparation.dates import holds_dates
from ..roles import Decision, LeaveOut, Roles
from ..table import ColumnSummary
from .given import Given

_FEW_VALUES = 20


def empty_or_dated(given: Given, roles: Roles) -> Iterator[Decision]:
    for summary in given.summaries(roles.free):
        if reason := _why_unusable(given, roles, summary):
            yield LeaveOut(summary.name, reason)


def _why_unusable(given: Given, roles: Roles, summary: ColumnSummary) -> Message | None:
    table, name = given.table, summary.name
    if given.labels_rows(summary):
        return Message("role.unnamed") if name in table.unnamed and not summary.whole else Message("role.row_number")
    if summary.ticked and name not in roles.withheld:
        return Message("role.ticked", level=summary.levels[0], option=with_flag("impute", f"{name}=0"))
    if summary.missing > table.rows / 2:
        return Message("role.mostly_missing", share=summary.missing / table.rows)
    if summary.distinct < 2:
        return Message("role.constant")
    return Message("role.date") if holds_dates(table, summary) else None


def too_many_values(given: Given, roles: Roles) -> Iterator[Decision]:
    """With a level for each row, a column would fit any outcome."""
    # A spoilt column of numbers stays in, so that the user hears of it.
    labels = [it for it in given.summaries(roles.optional) if not it.rule.problem and it.name not in roles.categories]
    labels = [it for it in labels if not it.numeric or (it.whole and known.names_code(it.name))]
    for summary in labels:
        known_rows = given.table.rows - summary.missing
        if summary.distinct >= 0.9 * known_rows and known_rows > 3 and not names_compared_groups(roles, summary):
            yield LeaveOut(summary.name, Message("role.identifier"))
        elif has_too_many_levels(given, roles, summary):
            many = Message("role.many_levels", count=summary.distinct)
            yield LeaveOut(summary.name, many if summary.levels else Message("role.free_text"))


def has_too_many_levels(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    return summary.distinct > _FEW_VALUES and summary.distinct > given.rarer_count(roles) / 10


def names_compared_groups(roles: Roles, summary: ColumnSummary) -> bool:
    """Where nothing else tells a few rows apart, their names are what is being compared."""
    return summary.distinct < _FEW_VALUES and roles.predictors == (summary.name,)


def readable(given: Given, roles: Roles) -> tuple[Decision, ...]:
    """Refuses predictors that the later rules could not compare."""
    # Comparing every pair of so many columns would take gigabytes, only to be refused afterwards.
    if len(roles.predictors) >= limits.COEFFICIENTS:
        raise DataError("limit.predictors", count=len(roles.predictors), limit=limits.COEFFICIENTS)
    for summary in given.summaries(roles.predictors):
        summary.check_usable()
    return ()
