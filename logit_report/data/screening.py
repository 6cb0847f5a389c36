"""Predictors that give the outcome away, or repeat one another."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats
from ..core.tally import Grid, Tally
from ..i18n.messages import Message
from ..results.findings import Finding
from . import vocabulary as known
from .outcome import Outcome, last_digit
from .roles import Roles
from .table import CleanTable, ColumnSummary, Frame

_SUSPECT_AUC, _LEAK_AUC, _TWIN_CORRELATION = 0.98, 0.999, 0.999
_TRIMMED_CORRELATION = 0.9
_FEWEST_OF_EACH = 20


def screen(table: CleanTable, roles: Roles) -> None:
    # Comparing every pair of so many columns would take gigabytes, only to be refused afterwards.
    if len(roles.predictors) >= limits.COEFFICIENTS:
        raise DataError("limit.predictors", count=len(roles.predictors), limit=limits.COEFFICIENTS)
    for name in roles.predictors:
        table.columns[name].check_usable()
    if roles.outcome.grouped:
        _restatements(table, roles)
        _group_names(table, roles)
    elif len(roles.predictors) > 1:
        _follow_up(table, roles)
        _leaks(table, roles)
    _twins(table, roles)


def _follow_up(table: CleanTable, roles: Roles) -> None:
    """How long someone was followed is a result of the outcome."""
    for name in [it for it in roles.predictors if it not in roles.named and known.names_follow_up(it)]:
        if table.columns[name].numeric and table.columns[name].distinct > 10:
            roles.leave_out(name, Message("role.follow_up"))
            roles.findings.append(Finding("leak", (name,), Message("finding.follow_up", column=name)))


def _leaks(table: CleanTable, roles: Roles) -> None:
    summaries = [it for name in roles.predictors if (it := table.columns[name]).numeric or it.levels]
    halves = table.frames.sum(_halves, [it for it in summaries if it.numeric], roles.outcome, roles.weights)
    summaries = [it for it in summaries if it.name not in halves or _most_auc(*halves[it.name]) >= _SUSPECT_AUC]
    for name, tally in table.frames.sum(_tallies, summaries, roles.outcome, roles.weights).items():
        if min(tally.events.sum(), tally.others.sum()) < _FEWEST_OF_EACH:
            continue
        if not table.columns[name].numeric:
            tally = Tally.of(tally.events / tally.trials, tally.events, tally.trials)
        auc = max(tally.auc(), 1 - tally.auc())
        if auc >= _LEAK_AUC and name not in roles.named:
            roles.leave_out(name, Message("role.leak"))
            roles.findings.append(Finding("leak", (name,), Message("finding.leak_left_out", column=name, auc=auc)))
        elif auc >= _SUSPECT_AUC:
            roles.findings.append(Finding("leak", (name,), Message("finding.leak", column=name, auc=auc)))


def _individuals(frame: Frame, outcome: Outcome, weights: str | None) -> tuple[Floats, Floats]:
    events, trials = outcome.counts(frame)
    freq_weights = np.nan_to_num(frame.numbers(weights) if weights else 1.0) * ~np.isnan(events)
    return np.nan_to_num(events) * freq_weights, trials * freq_weights


def _halves(
    frame: Frame, summaries: list[ColumnSummary], outcome: Outcome, weights: str | None
) -> dict[str, tuple[Floats, Floats]]:
    """The events and non-events on each side of a column's mean."""
    events, trials = _individuals(frame, outcome, weights)
    counts, halves = np.array([events, trials - events]), {}
    for it in summaries:
        values, mean = frame.numbers(it.name), it.measures.total / max(1, it.rows - it.missing)
        halves[it.name] = counts @ (values <= mean).astype(float), counts @ (values > mean).astype(float)
    return halves


def _most_auc(below: Floats, above: Floats) -> float:
    """A bound that spares ranking most columns: pairs that straddle the mean the wrong way count against the AUC."""
    pairs = float(np.prod(below + above))
    return 1 - float(min(below[0] * above[1], above[0] * below[1])) / pairs if pairs else 0


def _tallies(frame: Frame, summaries: list[ColumnSummary], outcome: Outcome, weights: str | None) -> dict[str, Tally]:
    events, trials = _individuals(frame, outcome, weights)
    return {
        it.name: Tally.of(frame.numbers(it.name), events, trials, Grid.over(it.span, it.rows))
        if it.numeric
        else Tally.of(it.codes(frame), events, trials)
        for it in summaries
    }


def _restatements(table: CleanTable, roles: Roles) -> None:
    """Beside grouped counts, a column of shares or of non-events is the outcome again."""
    summaries = [it for name in roles.predictors if name not in roles.named and (it := table.columns[name]).numeric]
    for it in summaries:
        if known.counts_outcome(it.name, roles.outcome.column.name):
            roles.leave_out(it.name, Message("role.another_count"))
    # Two values can match two shares by chance, unless their name or form says share.
    summaries = [
        it
        for it in summaries
        if it.name in roles.predictors and (it.distinct > 2 or it.rule.percent or known.SHARE.within(it.name))
    ]
    loosely = table.frames.sum(_misfits, {it.name: 1.0 for it in summaries}, roles.outcome)
    # Any small numbers lie near the share of a rare outcome, so they must match it as far as they go.
    digits = {name: last_digit(table, name) for name, counts in loosely.items() if not counts.all()}
    for name, counts in (table.frames.sum(_misfits, digits, roles.outcome) if digits else {}).items():
        if not counts.all():
            roles.leave_out(name, Message("role.restates"))


def _group_names(table: CleanTable, roles: Roles) -> None:
    """Where nothing else tells a few groups apart, their names are what is being compared."""
    names = [name for name, why in roles.left_out.items() if why.key == "role.identifier"]
    if not roles.predictors and len(names) == 1 and table.columns[names[0]].distinct < 20:
        del roles.left_out[names[0]]
        roles.predictors.append(names[0])


def _misfits(frame: Frame, last_digits: dict[str, float], outcome: Outcome) -> dict[str, Floats]:
    """For each column and each way of restating the outcome, the rows that it does not fit."""
    events, trials = outcome.counts(frame)
    forms = [(trials, 0.0)] if outcome.failures else []
    for count in (events, trials - events):
        forms += [(count, 0.0), (count / trials, 0.0051), (100 * count / trials, 0.51)]

    def misfits(name: str, form: Floats, slack: float) -> int:
        rounding = np.minimum(slack, np.maximum(1.01 * last_digits[name], 0.05 * form))
        return int((abs(frame.numbers(name) - form) > rounding).sum())

    return {name: np.array([misfits(name, *form) for form in forms]) for name in last_digits}


class _Products(NamedTuple):
    """Over the rows where both columns of a pair are known: (columns, columns)."""

    rows: Floats
    sums: Floats
    squares: Floats
    products: Floats


def _twins(table: CleanTable, roles: Roles) -> None:
    summaries = [it for name in roles.predictors if (it := table.columns[name]).numeric]
    if len(summaries) < 2 or roles.named.issuperset(it.name for it in summaries):
        return
    correlation = _correlations(table, summaries, trimmed=False)
    if not np.tril(alike := abs(correlation) > _TWIN_CORRELATION, -1).any():
        return
    # A few rows with 9999 in both would make any two columns look alike.
    alike &= ~(abs(_correlations(table, summaries, trimmed=True)) < _TRIMMED_CORRELATION)
    pairs, names = [], []
    for later, earlier in np.argwhere(np.tril(alike, -1)):
        kept, twin = summaries[earlier].name, summaries[later].name
        kept, twin = (twin, kept) if twin in roles.named else (kept, twin)
        if twin not in roles.named and {kept, twin} <= set(roles.predictors):
            roles.leave_out(twin, Message("role.twin", other=kept))
            pairs.append(Message("finding.twin", column=twin, other=kept, r=float(correlation[later, earlier])))
            names += [twin, kept]
    if pairs:
        message = Message("finding.duplicate", pairs=pairs, other=names[1])
        roles.findings.append(Finding("duplicate", tuple(dict.fromkeys(names)), message))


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
        line[np.isin(line, [*known.MISSING_CODES, *([it.span.low, it.span.high] if it.distinct > 10 else [])])] = np.nan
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
