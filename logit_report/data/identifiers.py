"""Identifiers: how they repeat, what is constant within them, and the clusters that they define."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core import limits
from ..core.parts import Floats
from ..core.tally import Keyed
from .table import CleanTable, ColumnSummary, Frame, Words, as_words, level_codes

_FEWEST_TURNS, _BY_CHANCE = 6, 1e-8
_FIRST_ROWS = 2_000


@dataclass(frozen=True)
class Hashes:
    """The smallest hashes of a column's distinct values: all of them, unless there are more than `most`."""

    values: Floats
    most: int | None

    def __add__(self, other: Hashes) -> Hashes:
        return Hashes(np.union1d(self.values, other.values)[: self.most], self.most)

    @property
    def complete(self) -> bool:
        return self.most is None or len(self.values) < self.most

    @property
    def count(self) -> float:
        """Exact if complete. Otherwise, hashes are uniform on 0 to 1, so the largest kept shows the share kept."""
        return len(self.values) if self.complete else len(self.values) / float(self.values[-1])


def row_hashes(frame: Frame, summary: ColumnSummary) -> Floats:
    """A number in 0 to 1 for each row's value, the same in every part; NaN where it is missing."""
    import pandas as pd  # whole: threads that first import one of its parts can deadlock

    column = frame.columns[summary.name]
    if not isinstance(column, Words):
        return np.where(np.isnan(column), np.nan, (pd.util.hash_array(column + 0.0) >> 11) / 2.0**53)
    texts = column.texts.to_numpy(zero_copy_only=False)
    # Thousands of identifiers were made by a program, to which case can matter.
    keys = np.array([summary.key(text) for text in texts], dtype=object) if summary.levels else texts
    return np.append((pd.util.hash_array(keys, categorize=False) >> 11) / 2.0**53, np.nan)[column.codes]


def distinct_hashes(table: CleanTable, name: str) -> Hashes:
    return table.frames.sum(
        _hashes, table.columns[name], None if table.frames.local else limits.CLUSTER_DISTINCT_VALUES
    )


def _hashes(frame: Frame, summary: ColumnSummary, most: int | None) -> Hashes:
    hashes = row_hashes(frame, summary)
    return Hashes(np.unique(hashes[~np.isnan(hashes)])[:most], most)


class Repetition(NamedTuple):
    share: float  # of the rows with a value, those whose value another row has too
    average: float  # rows to a value


def repetition(table: CleanTable, summary: ColumnSummary) -> Repetition:
    if summary.counts_rows:
        return Repetition(0, 1)
    if summary.levels:
        counts = np.array([summary.count(level) for level in summary.levels], float)
    else:
        counts = table.frames.sum(_rows_by_value, summary, _hash_limit(table)).sums[0]
    return Repetition(float(counts[counts > 1].sum() / counts.sum()), float(counts.mean()))


def _hash_limit(table: CleanTable) -> float:
    """Workers send only the values that hash below this, which are a fair sample of the values."""
    return 1 if table.frames.local else limits.CLUSTER_DISTINCT_VALUES / table.rows


def _rows_by_value(frame: Frame, summary: ColumnSummary, below: float) -> Keyed:
    hashes = row_hashes(frame, summary)
    hashes = hashes[hashes <= below]
    return Keyed.of(hashes, (np.ones(len(hashes)),))


def constant_within(table: CleanTable, group: ColumnSummary, columns: Sequence[ColumnSummary]) -> list[str]:
    """The columns that never vary among the rows that share a value of `group`."""
    below = 1 if group.levels else _hash_limit(table)
    found = table.frames.collect(_value_by_group, group, columns, below) if columns else []
    constant = []
    for name in (it.name for it in columns if all(it.name in part for part in found)):
        keys, values = (np.concatenate(pieces) for pieces in zip(*(part[name] for part in found), strict=True))
        if _one_value_each(keys, values):
            constant.append(name)
    return constant


def _value_by_group(
    frame: Frame, group: ColumnSummary, columns: Sequence[ColumnSummary], below: float
) -> dict[str, tuple[Floats, Floats]]:
    """For each column that is constant within this part's groups: the groups' hashes, and its value in each."""
    hashes, found = row_hashes(frame, group), {}
    for it in columns:
        values = frame.numbers(it.name) if it.numeric else row_hashes(frame, it)
        used = (hashes <= below) & ~np.isnan(values)
        # Most columns show in their first rows that they vary, which spares sorting the rest.
        head = used[:_FIRST_ROWS]
        if _one_value_each(hashes[:_FIRST_ROWS][head], values[:_FIRST_ROWS][head]) and (
            pairs := _one_value_each(hashes[used], values[used])
        ):
            found[it.name] = pairs
    return found


def describes_groups(table: CleanTable, group: ColumnSummary, columns: Sequence[ColumnSummary]) -> bool:
    """Whether a column has one value for each of `group`'s whole numbers, and rises and falls as they go up.

    What is worked out from an amount, such as its bands or its square, turns once or twice at most.
    """
    found = table.frames.collect(_value_by_number, group, columns)
    sizes = np.array([group.count(level) for level in group.levels])
    for name in (it.name for it in columns if all(it.name in part for part in found)):
        by_part = np.array([part[name] for part in found])
        least, most = np.fmin.reduce(by_part), np.fmax.reduce(by_part)
        values = least[~np.isnan(least)]
        if len(values) < len(sizes) / 2 or (least < most).any():
            continue
        # A rare value can fall on groups of one by chance: this is how often a row would agree with its group's first.
        agreeing = float(((np.unique(values, return_counts=True)[1] / len(values)) ** 2).sum())
        steps = np.sign(np.diff(values))
        turns = np.count_nonzero(np.diff(steps[steps != 0]))
        if turns >= _FEWEST_TURNS and agreeing ** ((sizes - 1).mean() * len(values)) < _BY_CHANCE:
            return True
    return False


def _value_by_number(frame: Frame, group: ColumnSummary, columns: Sequence[ColumnSummary]) -> dict[str, Floats]:
    """For each column that is constant within this part's groups, its value at each number from the least."""
    numbers, found = frame.numbers(group.name), {}

    def by_number(column: ColumnSummary, rows: slice) -> Floats | None:
        if column.numeric:
            values = frame.numbers(column.name)[rows]
        else:
            words = as_words(frame.columns[column.name])
            codes = level_codes(Words(words.codes[rows], words.texts), column.levels, column.match_case)
            values = np.where(codes < 0, np.nan, codes)
        known = ~np.isnan(numbers[rows] + values)
        positions = (numbers[rows][known] - group.span.low).astype(np.intp)
        each = np.full(int(group.span.high - group.span.low) + 1, np.nan)
        each[positions] = values[known]
        return each if (each[positions] == values[known]).all() else None

    for it in columns:
        if by_number(it, slice(_FIRST_ROWS)) is not None and (each := by_number(it, slice(None))) is not None:
            found[it.name] = each
    return found


def _one_value_each(keys: Floats, values: Floats) -> tuple[Floats, Floats] | None:
    distinct, first, positions = np.unique(keys, return_index=True, return_inverse=True)
    return (distinct, values[first]) if (values[first][positions] == values).all() else None
