"""Rows of a table of counts that are the sums of other rows, and would count everyone twice.

Two layouts are known: a margin, which is a level of one column that sums that column's other levels; and subtotals,
each of which sums the block of rows next to it. A label such as "total" helps, but the numbers decide.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.errors import QuestionError
from ...core.parts import Floats, Integers, Mask
from ...i18n.messages import Message
from ...results.findings import choice
from ..condition import excluding
from ..outcome import Outcome
from ..preparation.words import is_total
from ..roles import Decision, DropRows, Roles
from ..table import ColumnSummary, Frame
from .given import Given

_TABLE_ROWS = 5_000
# How easily chance could give such sums: below the first the rows go, and below the second the run asks.
_CLEAR, _DOUBTFUL = 0.005, 0.15


@dataclass(frozen=True)
class _Table:
    labels: list[ColumnSummary]
    codes: Integers  # (labels, rows), with −1 for a blank
    counts: Floats  # (rows, counts): events and trials, or the frequency alone


# For each row that is a sum, the rows that it sums.
_Sums = dict[int, Integers]


def rows_that_are_sums(given: Given, roles: Roles) -> Iterator[Decision]:
    if not roles.counted or not 3 <= given.table.rows <= _TABLE_ROWS:
        return
    counts = [*(roles.outcome.columns if roles.outcome.grouped else ()), roles.weights]
    labels = [it for it in given.table.columns.values() if it.name not in counts and it.levels]
    labels = [it for it in labels if not it.numeric or it.distinct <= max(2, given.table.rows / 2)]
    if not labels:
        return
    parts = given.table.frames.collect(_read, labels, roles.outcome, roles.weights)
    lines, codes, numbers = (np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True))
    table, question = _Table(labels, codes, numbers.T), None
    for index, sums in (*_margins(table), *_subtotals(table)):
        column, rows = labels[index], list(sums)
        if column.name in given.names.as_is:
            continue
        levels = [column.levels[code] for code in dict.fromkeys(codes[index, rows]) if code >= 0]
        chance = _chance(table, sums)
        if chance < _CLEAR or all(map(is_total, levels)):
            shown = levels or [Message("data.blank")]
            told = choice("sums", "--as-is", count=len(rows), column=column.name, levels=shown)
            yield DropRows(tuple(lines[rows].tolist()), told)
            return
        if chance < _DOUBTFUL and not column.numeric:
            answers = [{"where": [excluding(column.name, levels, given.options.where)]}, {"as_is": [column.name]}]
            question = QuestionError(Message("ask.sums", column=column.name, levels=levels), answers)
    if question:
        raise question


def _read(
    frame: Frame, labels: list[ColumnSummary], outcome: Outcome, weights: str | None
) -> tuple[Integers, Integers, Floats]:
    counts = np.array(outcome.counts(frame)) if outcome.grouped else np.ones((1, len(frame.lines)))
    counts = counts * frame.numbers(weights) if weights else counts
    return frame.lines, np.array([it.codes(frame) for it in labels]), np.nan_to_num(counts)


def _margins(table: _Table) -> Iterator[tuple[int, _Sums]]:
    """Each label column that has a level whose every row is a sum over its other levels."""
    sizes = table.counts[:, -1]
    for index, codes in enumerate(table.codes):
        # Numbers label no margin, though a blank among them can.
        for code in np.unique(codes[codes < 0] if table.labels[index].numeric else codes):
            marked = codes == code
            large = sizes[marked].sum() >= sizes.sum() / 10
            if large and marked.mean() <= 0.5 and (sums := _margin(table, marked)):
                yield index, sums


def _margin(table: _Table, marked: Mask) -> _Sums:
    others = np.flatnonzero(~marked)
    codes, sums = table.codes[:, others], {}
    for row in np.flatnonzero(marked).tolist():
        own = table.codes[:, row, None]
        # A label that is blank, or that no other row has, stands for all of its column.
        same = codes == own
        parts = others[same[same.any(axis=1)].all(axis=0)]
        if not _is_sum(table, row, parts):
            parts = others[same[same.any(axis=1) & (own[:, 0] >= 0)].all(axis=0)]
            if not _is_sum(table, row, parts):
                return {}
        sums[row] = parts
    return sums if any(np.count_nonzero(table.counts[parts, -1]) > 1 for parts in sums.values()) else {}


def _is_sum(table: _Table, row: int, parts: Integers) -> bool:
    return bool((table.counts[parts].sum(axis=0) == table.counts[row]).all())


def _subtotals(table: _Table) -> Iterator[tuple[int, _Sums]]:
    """Sums of blocks that cover the table, or each level of one column, under labels that no other row has."""
    everything = np.arange(len(table.counts))
    layouts = [[everything]]
    for column, codes in zip(table.labels, table.codes, strict=True):
        if 1 < column.distinct <= 10:
            layouts.append([everything[codes == code] for code in np.unique(codes)])
    for layout in layouts:
        for step in (1, -1):
            found = [_blocks(table, rows[::step]) for rows in layout]
            sums = dict(sorted((row, parts) for blocks in found for row, parts in blocks.items()))
            marked = np.isin(everything, list(sums))
            for index, codes in enumerate(table.codes if all(found) else ()):
                own = not np.isin(codes[marked], codes[~marked]).any()
                if own and (not table.labels[index].numeric or (codes[marked] < 0).all()):
                    yield index, sums


def _blocks(table: _Table, rows: Integers) -> _Sums:
    """Walks down the rows, closing a block at each row that equals the block's sum. A grand total may come last."""
    sums, start, running = {}, 0, np.zeros(table.counts.shape[1])
    for at, row in enumerate(rows):
        if at - start > 1 and running[-1] and (running == table.counts[row]).all():
            sums[int(row)], start, running = rows[start:at], at + 1, 0 * running
        else:
            running = running + table.counts[row]
    if sums and start == len(rows) - 1 and _is_sum(table, rows[-1], subtotals := np.array(list(sums))):
        return sums | {int(rows[-1]): subtotals}
    return sums if start == len(rows) else {}


def _chance(table: _Table, sums: _Sums) -> float:
    """Roughly how likely real groups are to match so well.

    A count with variance v hits a given value with a chance of at most 1/√(2πv), and a row's difference from its
    parts has twice a count's variance. Sizes can match by design, as when controls are twice as many as each arm.
    """
    chance, by_design = 1.0, 1.0
    for row, parts in sums.items():
        size = table.counts[row, -1]
        variances = []
        if np.ptp(table.counts[parts, -1]) or size % 5:
            variances.append(size)
        elif len(parts) > 2:
            by_design = 0.05
        if table.counts.shape[1] > 1 and size:
            variances.append(table.counts[row, 0] * (1 - table.counts[row, 0] / size))
        chance /= math.prod(max(1, math.sqrt(4 * math.pi * variance)) for variance in variances)
    return chance * by_design
