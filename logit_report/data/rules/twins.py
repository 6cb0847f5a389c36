"""Predictors that repeat one another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats
from ...i18n.messages import Message
from ...results.findings import Finding
from ..preparation.missing_codes import MISSING_CODES
from ..roles import Decision, LeaveOut, Roles
from ..table import CleanTable, ColumnSummary, Frame
from .given import Given

_TWIN_CORRELATION = 0.999
_TRIMMED_CORRELATION = 0.9


class _Products(NamedTuple):
    """Over the rows where both columns of a pair are known: (columns, columns)."""

    rows: Floats
    sums: Floats
    squares: Floats
    products: Floats


def twins(given: Given, roles: Roles) -> Iterator[Decision]:
    table = given.table
    summaries = [it for name in roles.predictors if (it := table.columns[name]).numeric]
    if len(summaries) < 2 or roles.named.issuperset(it.name for it in summaries):
        return
    correlation = _correlations(table, summaries, trimmed=False)
    if not np.tril(alike := abs(correlation) > _TWIN_CORRELATION, -1).any():
        return
    # A few rows with 9999 in both would make any two columns look alike.
    alike &= ~(abs(_correlations(table, summaries, trimmed=True)) < _TRIMMED_CORRELATION)
    pairs, names, gone = [], [], set[str]()
    for later, earlier in np.argwhere(np.tril(alike, -1)):
        kept, twin = summaries[earlier].name, summaries[later].name
        kept, twin = (twin, kept) if twin in roles.named else (kept, twin)
        if twin not in roles.named and not {kept, twin} & gone:
            gone.add(twin)
            yield LeaveOut(twin, Message("role.twin", other=kept))
            pairs.append(Message("finding.twin", column=twin, other=kept, r=float(correlation[later, earlier])))
            names += [twin, kept]
    if pairs:
        message, advice = Message("finding.duplicate", pairs=pairs), Message("remedy.duplicate", other=names[1])
        yield Finding("duplicate", tuple(dict.fromkeys(names)), message, advice)


def _correlations(table: CleanTable, summaries: list[ColumnSummary], trimmed: bool) -> Floats:
    """NaN where undefined. Trimmed, they leave out likely codes, and each amount's least and greatest value."""
    rows, sums, squares, products = table.frames.sum(_products, summaries, trimmed)
    spread = rows * squares - sums**2
    varies = spread > 1e-12 * rows * squares
    return np.where(
        (rows > 2) & varies & varies.T, (rows * products - sums * sums.T) / np.sqrt(spread * spread.T), np.nan
    )


def _products(frame: Frame, summaries: list[ColumnSummary], trimmed: bool) -> _Products:
    values = np.array([frame.numbers(it.name) for it in summaries])
    for line, it in zip(values, summaries, strict=True) if trimmed else ():
        line[np.isin(line, [*MISSING_CODES, *([it.span.low, it.span.high] if it.distinct > 10 else [])])] = np.nan
    values -= np.array([min(max(0, it.span.low), it.span.high) for it in summaries])[:, None]
    # With nothing missing, one row of ones stands for every column's.
    present = np.ones((1, values.shape[1]))
    if trimmed or any(it.missing for it in summaries):
        present = 1.0 - np.isnan(values)
        np.nan_to_num(values, copy=False)
    products, everywhere = values @ values.T, np.ones((len(summaries), len(summaries)))
    sums = values @ present.T
    squares = np.square(values, out=values) @ present.T
    return _Products(present @ present.T * everywhere, sums * everywhere, squares * everywhere, products)
