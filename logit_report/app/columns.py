"""Each column as the data stage understands it, for the page to show even when no plan can be made."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import LogitReportError
from ..core.parts import Floats, Integers, numerics
from ..data.naming import Names
from ..data.preparation.prepared import prepared_table
from ..data.table import CleanTable, ColumnSummary, Frame
from ..io.sheet import Source
from ..io.source import load_locally
from ..spec.options import Options

_BARS = 16
_MOST_LEVELS = 50  # more are not listed


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # number, text or date
    missing: int
    levels: Mapping[str, int]  # with the rows that have each; empty if there are too many
    span: tuple[float, float] | None
    bars: tuple[int, ...]


@dataclass(frozen=True)
class Overview:
    rows: int
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def overview_of(source: Source, keywords: Mapping[str, Any], reading: Options) -> Overview:
    """Of all rows. They are prepared as the keywords ask or, if that is refused, only read."""
    with numerics():
        sheets = load_locally(source)
        with suppress(LogitReportError):
            options = Options.of(keywords)
            return _described(prepared_table(sheets, source, Names(options, source), options))
        return _described(prepared_table(sheets, source, Names(reading, source), reading))


def _described(table: CleanTable) -> Overview:
    spread = [it for it in table.columns.values() if it.numeric and it.distinct > _BARS]
    # Weighted ends, since the width of a span can overflow.
    shares = np.linspace(0, 1, _BARS + 1)
    edges = {it.name: np.sort(it.span.low * (1 - shares) + it.span.high * shares) for it in spread}
    histograms = table.frames.sum(_histograms, edges) if edges else {}
    return Overview(table.rows, tuple(_column(it, histograms.get(name)) for name, it in table.columns.items()))


def _histograms(frame: Frame, edges: Mapping[str, Floats]) -> dict[str, Integers]:
    return {name: np.histogram(frame.numbers(name), bins)[0] for name, bins in edges.items()}


def _column(summary: ColumnSummary, histogram: Integers | None) -> Column:
    levels = {it: summary.count(it) for it in summary.levels} if summary.distinct <= _MOST_LEVELS else {}
    bars = list(levels.values())[:_BARS] if histogram is None else histogram.tolist()
    span = (summary.span.low, summary.span.high) if summary.numeric and summary.missing < summary.rows else None
    return Column(summary.name, summary.rule.kind, summary.missing, levels, span, tuple(bars))
