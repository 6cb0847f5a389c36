"""Identifiers: counting their distinct values, and numbering the clusters that they define."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core import limits
from ..core.parts import Floats
from .table import CleanTable, ColumnSummary, Frame, Words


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
    from pandas.util import hash_array

    column = frame.columns[summary.name]
    if not isinstance(column, Words):
        return np.where(np.isnan(column), np.nan, (hash_array(column + 0.0) >> 11) / 2.0**53)
    texts = column.texts.to_numpy(zero_copy_only=False)
    # Thousands of identifiers were made by a program, to which case can matter.
    keys = np.array([summary.key(text) for text in texts], dtype=object) if summary.levels else texts
    return np.append((hash_array(keys, categorize=False) >> 11) / 2.0**53, np.nan)[column.codes]


def distinct_hashes(table: CleanTable, name: str) -> Hashes:
    return table.frames.sum(
        _hashes, table.columns[name], None if table.frames.local else limits.CLUSTER_DISTINCT_VALUES
    )


def _hashes(frame: Frame, summary: ColumnSummary, most: int | None) -> Hashes:
    hashes = row_hashes(frame, summary)
    return Hashes(np.unique(hashes[~np.isnan(hashes)])[:most], most)
