"""What every reader returns: an input's description, and its raw cells in pieces."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import DataError
from ..parts import Floats, Integers
from ..places import Places
from ..text.messages import Message

_PART_ROWS = 131_072


@dataclass(frozen=True)
class Sheet:
    """Consecutive rows, whose columns are text or typed numbers."""

    table: pa.Table
    lines: Integers
    blank_rows: int = 0
    footer_lines: tuple[int, ...] = ()
    # Text columns already read as numbers, so that no column is converted twice.
    converted: dict[str, Floats] = field(default_factory=dict, compare=False)

    def __len__(self) -> int:
        return len(self.lines)

    def divided(self, total_rows: int) -> list[Sheet]:
        """Parts for threads to share. Their sizes do not depend on the machine, so neither do the sums."""
        size = min(_PART_ROWS, max(4096, -(-total_rows // 4)))
        step = -(-len(self) // -(-len(self) // size)) if len(self) else 1
        rest = [Sheet(self.table.slice(at, step), self.lines[at : at + step]) for at in range(step, len(self), step)]
        return [replace(self, table=self.table.slice(0, step), lines=self.lines[:step], converted={}), *rest]


@dataclass(frozen=True)
class Source:
    """An input. `pieces` load its rows in order, here or on a cluster's workers."""

    names: list[str]
    pieces: Sequence[Callable[[], Sheet]]
    files: Sequence[str] = ()
    has_lines: bool = True
    separator: str | None = None
    unnamed: frozenset[str] = frozenset()
    labels: dict[str, str] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    notes: Sequence[Message] = ()
    digest: str = ""

    @property
    def places(self) -> Places:
        return Places(tuple(self.files), self.has_lines)


@dataclass(frozen=True)
class Loaded:
    """A piece whose rows are in memory already."""

    sheet: Sheet

    def __call__(self) -> Sheet:
        return self.sheet


def column_names(header: Sequence[Any]) -> tuple[list[str], frozenset[str]]:
    """The names of the columns, and which of them the header left blank."""
    if len(header) > limits.COLUMNS:
        raise DataError("limit.columns", count=len(header), limit=limits.COLUMNS)
    given = [str(cell).strip() for cell in header]
    if any(len(name) > limits.CELL_CHARACTERS for name in given):
        raise DataError("limit.header", limit=limits.CELL_CHARACTERS)
    names = [name or f"(column {index})" for index, name in enumerate(given, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            positions = [index for index, other in enumerate(names, 1) if other == name]
            raise DataError("read.duplicate_header", name=name, positions=positions)
    return names, frozenset(name for name, cell in zip(names, given, strict=True) if not cell)


def numbered(start: int, rows: int) -> Integers:
    return np.arange(start, start + rows, dtype=np.int64)
