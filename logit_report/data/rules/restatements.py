"""Beside grouped counts, a column of shares or of non-events is the outcome again."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.parts import Floats
from ...i18n.messages import Message
from .. import vocabulary as known
from ..outcome import Outcome, last_digit
from ..roles import Decision, LeaveOut, Roles
from ..table import Frame
from .given import Given


def outcome_again(given: Given, roles: Roles) -> Iterator[Decision]:
    table, outcome, suspects = given.table, roles.outcome, []
    if not outcome.grouped:
        return
    for it in given.summaries(roles.optional):
        if it.numeric and known.counts_outcome(it.name, outcome.column.name):
            yield LeaveOut(it.name, Message("role.another_count"))
        # Two values can match two shares by chance, unless their name or form says share.
        elif it.numeric and (it.distinct > 2 or it.rule.percent or known.SHARE.within(it.name)):
            suspects.append(it.name)
    loosely = table.frames.sum(_misfits, dict.fromkeys(suspects, 1.0), outcome)
    # Any small numbers lie near the share of a rare outcome, so they must match it as far as they go.
    digits = {name: last_digit(table, name) for name, counts in loosely.items() if not counts.all()}
    for name, counts in (table.frames.sum(_misfits, digits, outcome) if digits else {}).items():
        if not counts.all():
            yield LeaveOut(name, Message("role.restates"))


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
