"""What every reader returns: an input's description, and its raw cells in pieces."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats, Integers
from ..core.places import Places
from ..i18n.messages import Message
from ..results.findings import Choice, Finding

_PART_ROWS = 131_072
_SMALL_ROWS = 4096
# Raw cells, cleaned columns and the design, as multiples of the input's unpacked size.
_WORKING_COPIES = 3
_TYPICAL_CELL_BYTES = 12


@dataclass(frozen=True)
class Sheet:
    """Consecutive rows, whose columns are text or typed numbers."""

    table: pa.Table
    lines: Integers
    blank_rows: int = 0
    footer_lines: tuple[int, ...] = ()
    header_lines: tuple[int, ...] = ()
    codes: dict[str, dict[str, float]] = field(default_factory=dict)  # the number behind each value label
    typed: dict[str, pa.ChunkedArray] = field(default_factory=dict)  # as the file has them, where `table` differs
    labelled: frozenset[str] = frozenset()  # the columns of value labels, in which "NA" is a level like any other
    percentages: frozenset[str] = frozenset()  # the columns that a workbook shows as 50%, and whose cells are 0.5
    ragged_lines: tuple[int, ...] = ()  # rows with too few or too many cells, if the reader was told to keep them
    # Columns already read as numbers or sorted into distinct cells, so that neither is done twice.
    converted: dict[str, Floats] = field(default_factory=dict, compare=False)
    sorted_cells: dict[tuple[str, ...], Any] = field(default_factory=dict, compare=False)

    def __len__(self) -> int:
        return len(self.lines)

    def divided(self, total_rows: int) -> list[Sheet]:
        """Parts for threads to share. Their sizes do not depend on the machine, so neither do the sums."""
        size = min(_PART_ROWS, max(_SMALL_ROWS, -(-total_rows // 4)))
        count = math.ceil(len(self) / size)
        # An even number of them leaves neither of two cores idle.
        step = math.ceil(len(self) / max(1, count - count % 2)) or 1
        starts = range(0, len(self) or 1, step)
        parts = [
            Sheet(
                self.table.slice(at, step),
                self.lines[at : at + step],
                codes=self.codes,
                labelled=self.labelled,
                percentages=self.percentages,
                ragged_lines=self.ragged_lines,
                typed={name: it.slice(at, step) for name, it in self.typed.items()},
            )
            for at in starts
        ]
        skipped = replace(parts[0], blank_rows=self.blank_rows, footer_lines=self.footer_lines)
        return [replace(skipped, header_lines=self.header_lines), *parts[1:]]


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
    codes: dict[str, dict[str, float]] = field(default_factory=dict)
    # Every value label that the file declares, by its code, whether or not the cells show the labels.
    value_labels: dict[str, dict[float | str, str]] = field(default_factory=dict)
    labelled: frozenset[str] = frozenset()  # the columns whose cells are value labels, in place of the codes
    percentages: frozenset[str] = frozenset()  # the columns that a workbook shows as 50%, and whose cells are 0.5
    stored_times: dict[str, Floats] = field(default_factory=dict)  # dates and durations, in the file's own unit
    weights: str | None = None  # the column that the file itself declares as its case weight
    encodings: tuple[str, ...] = ()  # where a code page was guessed: that guess, and then its rivals, if it is unsure
    notes: Sequence[Message] = ()
    choices: tuple[Choice, ...] = ()
    findings: tuple[Finding, ...] = ()
    memory: int = 0  # the bytes that analysing it in one process takes, where the file's size does not show them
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


def joined(sheets: Sequence[Sheet]) -> list[Sheet]:
    """Runs of sheets of one kind as single sheets, which can then be divided into equal parts."""

    def kind(sheet: Sheet) -> tuple[Any, ...]:
        stored = {name: column.type for name, column in sheet.typed.items()}
        return len(sheet) < _SMALL_ROWS, sheet.table.schema, stored, sheet.codes, sheet.labelled, sheet.percentages

    found = []
    for (small, *_), group in groupby(sheets, kind):
        run = list(group)
        if len(run) == 1:
            found += run
            continue
        table = pa.concat_tables([sheet.table for sheet in run])
        whole = replace(
            run[0],
            # Every later step costs something for each chunk, but large ones are not worth a copy.
            table=table.combine_chunks() if small else table,
            lines=np.concatenate([sheet.lines for sheet in run]),
            typed={
                name: pa.chunked_array([chunk for sheet in run for chunk in sheet.typed[name].chunks], column.type)
                for name, column in run[0].typed.items()
            },
            blank_rows=sum(sheet.blank_rows for sheet in run),
            footer_lines=tuple(line for sheet in run for line in sheet.footer_lines),
            header_lines=tuple(line for sheet in run for line in sheet.header_lines),
            ragged_lines=tuple(line for sheet in run for line in sheet.ragged_lines),
        )
        found.append(whole)
    return found


def column_names(header: Sequence[Any]) -> tuple[list[str], frozenset[str]]:
    """The names of the columns, and which of them the header left blank."""
    limits.check_columns(len(header))
    given = [_name(cell) for cell in header]
    if any(len(name) > limits.CELL_CHARACTERS for name in given):
        raise DataError("limit.header", limit=limits.CELL_CHARACTERS)
    names = [name or f"(column {index})" for index, name in enumerate(given, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            positions = [index for index, other in enumerate(names, 1) if other == name]
            raise DataError("read.duplicate_header", name=name, positions=positions)
    return names, frozenset(name for name, cell in zip(names, given, strict=True) if not cell)


def _name(label: Any) -> str:
    """A data frame's label can be anything. One of several levels, ("dead", "sum"), is told in words."""
    text = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
    return text.encode(errors="replace").decode().strip()


def working_bytes(size: int, cells: int) -> int:
    return _WORKING_COPIES * max(size, cells * _TYPICAL_CELL_BYTES)


def numbered(start: int, rows: int) -> Integers:
    return np.arange(start, start + rows, dtype=np.int64)
