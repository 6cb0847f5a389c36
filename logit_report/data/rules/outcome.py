"""Which column is the outcome, and for grouped data, what its numbers are."""

from __future__ import annotations

from typing import Literal

from ...core.errors import QuestionError
from ...i18n.messages import Message
from ...results.findings import Choice, choice
from .. import vocabulary as known
from ..outcome import Outcome, last_digit
from ..roles import Wishes
from ..table import ColumnSummary
from .candidates import MOST_ANSWERS, binary_column, count_pairs
from .given import Given


def choose_outcome(given: Given) -> tuple[Outcome, list[Choice]]:
    table, names, event = given.table, given.names, next(iter(given.options.event), None)
    taken, choices = Wishes.of(names).taken, []
    free = [summary for name, summary in table.columns.items() if name not in taken and name not in table.unnamed]
    name, trials, failures = names.outcome, names.trials, names.failures
    could_be_grouped = name is None or table.columns[name].distinct > 2
    if event is None and could_be_grouped and not (name and (trials or failures)):
        pairs = count_pairs(table, free, name, trials, failures)
        if len(pairs) > 1:
            answers = [{"outcome": [first], role: [second]} for first, role, second in pairs]
            raise QuestionError(Message("ask.pair"), answers[:MOST_ANSWERS])
        if pairs:
            name, role, second = pairs[0]
            trials, failures = (second, None) if role == "trials" else (None, second)
            choices.append(choice(f"pair_{role}", f"--outcome, --{role}", column=name, second=second))
    if name is None and (trials or failures):
        counts = [it.name for it in free if it.numeric and it.span.low >= 0 and it.name not in (trials, failures)]
        raise QuestionError(Message("ask.counts"), [{"outcome": [it]} for it in counts[:MOST_ANSWERS]])
    if name is None:
        name = binary_column(free, event)
        choices.append(choice("outcome", "--outcome", column=name))
    summary = table.columns[name]
    if not (trials or failures):
        return Outcome(summary, table.places), choices
    summary.check_numbers()
    table.columns[trials or failures or ""].check_numbers()
    if failures:
        return Outcome(summary, table.places, failures=failures), choices
    scale = scale_of(summary)
    if scale == "count":
        return Outcome(summary, table.places, trials=trials), choices
    choices.append(choice("share", "--outcome", column=name, trials=trials, scale=Message(f"outcome.{scale}")))
    return Outcome(summary, table.places, trials=trials, scale=scale, rounding=1.001 * last_digit(table, name)), choices


def scale_of(summary: ColumnSummary) -> Literal["count", "proportion", "percent"]:
    if summary.rule.percent or known.PERCENT.within(summary.name):
        return "percent"
    return "count" if summary.whole else "proportion" if summary.span.high <= 1 else "percent"
