"""Predictors that give the outcome away: by their values, by one level, or by where they are missing."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.parts import Floats
from ...core.tally import Tally
from ...i18n.messages import Message
from ...i18n.numbers import exact
from ...results.findings import Finding
from ..outcome import Outcome
from ..roles import Decision, LeaveOut, Roles
from ..table import ColumnSummary, Frame, Words
from .given import Given, events_and_individuals, tallies

_SUSPECT_AUC, _LEAK_AUC = 0.98, 0.999
_FEWEST_OF_EACH = 20
# A level of nothing but events is ordinary separation, unless chance would give one more seldom than this.
_PURE_BY_CHANCE = 1e-6


def missing_for_one_outcome(given: Given, roles: Roles) -> Iterator[Decision]:
    """A date of death, or a reason for leaving, is recorded only once the outcome has happened."""
    gappy = [it.name for it in given.summaries(roles.predictors) if it.missing >= 5 and it.distinct]
    gappy = [name for name in gappy if name not in given.names.as_is]
    if roles.outcome.grouped or not gappy:
        return
    everyone, missing = given.table.frames.sum(_missing_by_outcome, gappy, roles.outcome, roles.weights)
    for name in gappy if everyone.min() >= 5 else ():
        shares = missing[name] / everyone
        if shares.max() >= 0.98 and shares.min() <= 0.5:
            counts = {"events": missing[name][0], "of_events": everyone[0], "others": missing[name][1]}
            evidence = Message("finding.missing_by_outcome", column=name, of_others=everyone[1], **counts)
            if name in roles.free:
                yield LeaveOut(name, Message("role.missing_by_outcome"))
                yield Finding("leak", (name,), Message("finding.so_left_out", evidence=evidence))
            else:
                yield Finding("leak", (name,), evidence, Message("remedy.remove", column=name))


def _missing_by_outcome(
    frame: Frame, columns: list[str], outcome: Outcome, weights: str | None
) -> tuple[Floats, dict[str, Floats]]:
    """The events and non-events: in all, and where each column is missing."""
    events, trials = events_and_individuals(frame, outcome, weights)
    counts, missing = np.array([events, trials - events]), {}
    for name in columns:
        column = frame.columns[name]
        missing[name] = counts @ (column.codes < 0 if isinstance(column, Words) else np.isnan(column)).astype(float)
    return counts.sum(axis=1), missing


def leaks(given: Given, roles: Roles) -> Iterator[Decision]:
    if roles.outcome.grouped or len(roles.predictors) < 2:
        return
    frames, outcome = given.table.frames, roles.outcome
    summaries = [it for it in given.summaries(roles.predictors) if it.numeric or it.levels]
    summaries = [it for it in summaries if it.name not in given.names.as_is]
    amounts = [it for it in summaries if it.numeric and it.name not in roles.categories and it.distinct > 6]
    halves = frames.sum(_halves, amounts, outcome, roles.weights)
    summaries = [it for it in summaries if it.name not in halves or _may_leak(*halves[it.name])]
    for name, tally in frames.sum(tallies, summaries, outcome, roles.weights).items():
        if min(tally.events.sum(), tally.others.sum()) < _FEWEST_OF_EACH:
            continue
        summary, advice = given.table.columns[name], Message("remedy.leak", column=name)
        ranked = tally if summary.numeric else Tally.of(tally.events / tally.trials, tally.events, tally.trials)
        auc = max(ranked.auc(), 1 - ranked.auc())
        if auc >= _LEAK_AUC and name not in roles.named:
            yield LeaveOut(name, Message("role.leak"))
            yield Finding(
                "leak",
                (name,),
                Message("finding.leak_left_out", column=name, auc=auc),
                Message("remedy.keep", column=name),
            )
        elif auc >= _SUSPECT_AUC:
            yield Finding("leak", (name,), Message("finding.leak", column=name, auc=auc), advice)
        elif evidence := _amount_of_events(name, tally) if name in halves else _level_of_events(summary, tally):
            yield Finding("leak", (name,), evidence, advice)


def _level_of_events(summary: ColumnSummary, tally: Tally) -> Message | None:
    pure = tally.events * (tally.others == 0)
    if not _are_many(count := float(pure.max()), tally):
        return None
    value = tally.values[pure.argmax()]
    level = exact(value) if summary.numeric else summary.levels[int(value)]
    return Message("finding.level_of_events", column=summary.name, level=level, count=count, events=tally.events.sum())


def _amount_of_events(name: str, tally: Tally) -> Message | None:
    """A refund's size is 0 for all who stayed."""
    usual = np.flatnonzero(tally.others)
    if len(usual) > 1 or not _are_many(count := float(tally.events.sum() - tally.events[usual[0]]), tally):
        return None
    value = float(tally.values[usual[0]])
    return Message("finding.amount_of_events", column=name, value=value, count=count, events=tally.events.sum())


def _are_many(count: float, tally: Tally) -> bool:
    events = float(tally.events.sum())
    return count >= max(_FEWEST_OF_EACH, events / 10) and (events / tally.trials.sum()) ** count < _PURE_BY_CHANCE


def _halves(
    frame: Frame, summaries: list[ColumnSummary], outcome: Outcome, weights: str | None
) -> dict[str, tuple[Floats, Floats]]:
    """The events and non-events on each side of a column's mean."""
    events, trials = events_and_individuals(frame, outcome, weights)
    counts, halves = np.array([events, trials - events]), {}
    for it in summaries:
        values, mean = frame.numbers(it.name), it.measures.total / max(1, it.rows - it.missing)
        halves[it.name] = counts @ (values <= mean).astype(float), counts @ (values > mean).astype(float)
    return halves


def _may_leak(below: Floats, above: Floats) -> bool:
    """Spares ranking most columns: pairs that straddle the mean the wrong way count against the AUC."""
    pairs = float(np.prod(below + above))
    return bool(pairs and 1 - min(below[0] * above[1], above[0] * below[1]) / pairs >= _SUSPECT_AUC)
