"""Which column, if any, says how many individuals a row stands for."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...core.parts import Floats
from ...i18n.messages import Message
from ...results.findings import choice
from .. import vocabulary as known
from ..roles import Assign, Decision, DesignRole, LeaveOut, Roles
from ..table import ColumnSummary, Frame
from .given import Given

_TABLE_ROWS = 100_000
# A table may omit the combinations that nobody has. Individuals would not fill so many without a repeat.
_FILLED_SHARE, _FEWEST_ROWS_WITH_HOLES = 0.7, 10


def declared_weights(given: Given, roles: Roles) -> Iterator[Decision]:
    """SPSS's WEIGHT BY."""
    column = given.source.weights
    if roles.weights is None and column is not None and column in roles.free:
        yield Assign(column, DesignRole.WEIGHTS)
        yield choice("declared_weights", "--weights, --exclude", column=column)


def frequency_table(given: Given, roles: Roles) -> Iterator[Decision]:
    """Categories whose combinations occur once each, beside one column of whole numbers."""
    table = given.table
    if roles.weights or roles.outcome.grouped or table.rows > _TABLE_ROWS or not roles.outcome.column.levels:
        return
    columns = [it for it in table.columns.values() if not given.labels_rows(it)]
    # Categories repeat: a column of measurements would make any rows unique.
    measured = [it for it in columns if it.distinct > min(200, max(2, table.rows / 2))]
    shares = [it for it in columns if it.name in roles.free and _is_share(it)]
    measured = [it for it in measured if it not in shares]
    found = []
    for count in (it for it in columns if it.name in roles.free and _holds_counts(it) and it not in shares):
        if any(it is not count and it.name not in given.names.exclude for it in measured):
            continue
        categories = [it for it in columns if it is not count and it not in measured and it not in shares]
        # Several scores, each with many values, tell any rows apart.
        scored = sum(it.numeric and it.distinct > 10 for it in categories) > 2
        is_table = (count.name in known.FREQUENCY and not scored) or _are_crossed(categories, count, table.rows)
        if categories and is_table and _occur_once(given, categories):
            found.append(count.name)
    found = [name for name in found if name in known.FREQUENCY] or found
    if len(found) == 1:
        yield Assign(found[0], DesignRole.WEIGHTS)
        yield choice("weights", "--weights, --as-is", column=found[0])
        yield from (LeaveOut(it.name, Message("role.share_of_count")) for it in shares)


def numeric_design(given: Given, roles: Roles) -> tuple[Decision, ...]:
    """Refuses weights or an offset that are not numbers, before any rule counts with them."""
    for summary in given.summaries(filter(None, (roles.weights, roles.offset, roles.survey_weights))):
        summary.check_numbers()
    return ()


def _holds_counts(summary: ColumnSummary) -> bool:
    return summary.whole and summary.span.low >= 0 and summary.span.high > 1


def _is_share(summary: ColumnSummary) -> bool:
    """Named only as a share; or named partly so, as `% of total` is, and adding up to the whole."""
    if not summary.numeric:
        return False
    adds_up = any(math.isclose(summary.measures.total, whole, rel_tol=0.02) for whole in (1, 100))
    return summary.name in known.SHARE or (adds_up and (known.SHARE.within(summary.name) or summary.rule.percent))


def _are_crossed(categories: list[ColumnSummary], count: ColumnSummary, rows: int) -> bool:
    """Whether the rows are about as many as the combinations, and are not people, or pairs of them, with a measure."""
    # Under `患者`, numbers that are scattered count patients, and numbers that follow each other name them.
    scattered = count.name in known.UNITS and count.span.high > 2 * count.span.low + rows
    if known.MEASURE.within(count.name) or (known.names_identifier(count.name) and not scattered):
        return False
    # Beside a total, the numbers are events out of it.
    if any(it.whole and known.names_group_size(it.name) for it in categories):
        return False
    varying = [it for it in categories if it.distinct > 1]
    if len(varying) < 2 or any(known.names_identifier(it.name) or known.SETS.within(it.name) for it in varying):
        return False
    if len(varying) == 2 and any(it.whole and it.distinct > 20 and not known.AMOUNT.within(it.name) for it in varying):
        return False
    combinations = math.prod(it.distinct for it in varying)
    return rows >= (combinations if rows < _FEWEST_ROWS_WITH_HOLES else _FILLED_SHARE * combinations)


def _occur_once(given: Given, categories: list[ColumnSummary]) -> bool:
    combinations = np.hstack(given.table.frames.collect(_codes, categories))
    return bool(np.unique(combinations, axis=1).shape[1] == given.table.rows)


def _codes(frame: Frame, summaries: list[ColumnSummary]) -> Floats:
    return np.array([summary.codes(frame) for summary in summaries])
