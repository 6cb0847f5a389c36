"""The rows that an analysis is about: those read, less those that a condition or a rule drops before all else."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..core.parts import Mask, Parts
from ..i18n.messages import Message
from ..io.sheet import Sheet


@dataclass(frozen=True)
class Drop:
    """One step that drops rows."""

    kind: Literal["condition", "sums"]
    keeps: Callable[[Sheet], Mask]
    rows: int
    reason: Message  # a few words
    method: Message  # a whole sentence


@dataclass(frozen=True)
class Subset:
    read: Parts[Sheet]
    drops: tuple[Drop, ...] = ()

    def without(self, drop: Drop) -> Subset:
        return Subset(self.read, (*self.drops, drop))

    @cached_property
    def kept(self) -> Parts[Sheet]:
        return self.read.map(rows_kept, self.drops).keep() if self.drops else self.read

    def dropped(self) -> Iterator[tuple[Drop, Parts[Sheet]]]:
        """Each step's rows, with all their columns. A survey's variance needs their strata and sampling units."""
        for at, drop in enumerate(self.drops):
            yield drop, self.read.map(_dropped, self.drops[:at], drop)


def outside(lines: tuple[int, ...], sheet: Sheet) -> Mask:
    return ~np.isin(sheet.lines, lines)


def rows_kept(sheet: Sheet, drops: tuple[Drop, ...]) -> Sheet:
    for drop in drops:
        sheet = selected(sheet, drop.keeps(sheet))
    return sheet


def _dropped(sheet: Sheet, before: tuple[Drop, ...], drop: Drop) -> Sheet:
    sheet = rows_kept(sheet, before)
    return selected(sheet, ~drop.keeps(sheet))


def selected(sheet: Sheet, rows: Mask) -> Sheet:
    typed = {name: column.filter(rows) for name, column in sheet.typed.items()}
    table, lines = sheet.table.filter(rows), sheet.lines[rows]
    return replace(sheet, table=table, lines=lines, typed=typed, converted={}, sorted_cells={})
