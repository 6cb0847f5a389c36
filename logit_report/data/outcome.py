"""Which column is the outcome, which level is the event, and how grouped rows give their counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.errors import DataError, OptionError, QuestionError
from ..core.parts import Floats, Mask
from ..core.places import Places
from ..i18n.messages import Message
from ..i18n.strings import fold
from ..results.findings import Choice, choice
from ..spec.options import suggestion
from . import vocabulary as known
from .candidates import MOST_ANSWERS, binary_column, count_pairs
from .cells import marked_numbers
from .naming import Names
from .table import CleanTable, ColumnSummary, Frame


@dataclass(frozen=True)
class Outcome:
    column: ColumnSummary
    places: Places
    event: str | None = None  # for a binary outcome
    trials: str | None = None
    failures: str | None = None
    scale: Literal["count", "proportion", "percent"] = "count"
    rounding: float = 0  # how far a share may lie from the true one

    @property
    def grouped(self) -> bool:
        return self.event is None

    @property
    def columns(self) -> list[str]:
        return [self.column.name, *filter(None, (self.trials, self.failures))]

    def counts(self, frame: Frame) -> tuple[Floats, Floats]:
        """Each row's events and trials, with NaN events where anything is missing."""
        if self.event is not None:
            codes = self.column.codes(frame)
            return np.where(codes < 0, np.nan, codes == self.column.levels.index(self.event)), np.ones(len(codes))
        name, given = self.column.name, frame.numbers(self.column.name)
        size = whole_counts(frame, self.columns[1], self.places)
        if self.scale == "count":
            events = whole_counts(frame, name, self.places)
            trials = events + size if self.failures else size
            self._refuse("outcome.too_many", events > trials, frame, given, trials)
            return events + 0 * trials, trials
        top = 100 if self.scale == "percent" else 1
        self._refuse("outcome.share_range", (given < 0) | (given > top), frame, given, size)
        events = np.rint(given / top * size)
        self._refuse("outcome.share_misfit", abs(events / size * top - given) > self.rounding, frame, given, size)
        return events, size

    def _refuse(self, key: str, wrong: Mask, frame: Frame, given: Floats, trials: Floats) -> None:
        if wrong.any():
            row, scale = int(wrong.argmax()), Message(f"outcome.{self.scale}")
            place, size = self.places.of(frame.lines[row]), self.columns[1]
            raise DataError(
                key, column=self.column.name, value=given[row], place=place, size=size, trials=trials[row], scale=scale
            )


def whole_counts(frame: Frame, name: str, places: Places, key: str = "outcome.not_count") -> Floats:
    counts = frame.numbers(name)
    if (wrong := (counts < 0) | (counts > 1e15) | (abs(counts - np.rint(counts)) > 1e-9)).any():
        row = int(wrong.argmax())
        raise DataError(key, column=name, value=counts[row], place=places.of(frame.lines[row]))
    return np.rint(counts)


def require_numbers(summary: ColumnSummary) -> None:
    summary.check_usable()
    if summary.missing == summary.rows:
        raise DataError("data.all_missing", column=summary.name)
    if not summary.numeric:
        raise DataError(summary.rule.not_numeric or Message("data.not_numbers", column=summary.name))


def choose_outcome(table: CleanTable, names: Names, event: str | None, choices: list[Choice]) -> Outcome:
    taken = {*names.named, *names.exclude, names.weights, names.offset, names.cluster, names.dose}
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
        return Outcome(summary, table.places, _event(summary, event, choices))
    require_numbers(summary)
    require_numbers(table.columns[trials or failures or ""])
    if failures:
        return Outcome(summary, table.places, failures=failures)
    scale = _scale(summary)
    if scale == "count":
        return Outcome(summary, table.places, trials=trials)
    choices.append(choice("share", "--outcome", column=name, trials=trials, scale=Message(f"outcome.{scale}")))
    return Outcome(summary, table.places, trials=trials, scale=scale, rounding=1.001 * last_digit(table, name))


def _scale(summary: ColumnSummary) -> Literal["count", "proportion", "percent"]:
    if summary.rule.percent or known.PERCENT.within(summary.name):
        return "percent"
    return "count" if summary.whole else "proportion" if summary.span.high <= 1 else "percent"


def last_digit(table: CleanTable, name: str) -> float:
    """What a column was rounded to."""
    return 10.0 ** -max(table.frames.collect(_decimals, name))


def _decimals(frame: Frame, name: str) -> int:
    """How many decimals the shares were rounded to, up to six."""
    shares = frame.numbers(name)
    return next((digits for digits in range(6) if not (abs(shares.round(digits) - shares) > 1e-9).any()), 6)


def _event(summary: ColumnSummary, wanted: str | None, choices: list[Choice]) -> str:
    name, levels = summary.name, summary.levels
    if summary.distinct < 2:
        raise (
            DataError("outcome.constant", column=name, level=levels[0])
            if levels
            else DataError("data.all_missing", column=name)
        )
    if summary.numeric and summary.distinct > 2 and (wanted is None or not levels):
        if (
            not summary.whole
            and summary.span.low >= 0
            and summary.span.high <= (1 if _scale(summary) != "percent" else 100)
        ):
            raise OptionError("outcome.share_needs_trials", column=name, low=summary.span.low, high=summary.span.high)
        if summary.distinct > 10:
            raise OptionError("outcome.amount", column=name, low=summary.span.low, high=summary.span.high)
    if not levels:
        summary.check_usable()
        raise OptionError("outcome.free_text", column=name)
    # Stray text among numbers would be counted as a non-event, or even as the event.
    if wanted is None or marked_numbers([wanted]):
        summary.check_usable()
    if wanted is not None:
        if found := summary.find(wanted):
            return found
        raise OptionError(
            "option.no_level",
            option="--event",
            column=name,
            level=wanted,
            levels=levels,
            hint=suggestion(wanted, levels),
        )
    if len(levels) > 2:
        counted = [Message("outcome.level", level=level, count=summary.count(level)) for level in levels]
        question = Message("ask.event", column=name, count=len(levels), levels=counted)
        if summary.whole and summary.span.high > len(levels):
            question = Message("ask.or_counts", question=question)
        raise QuestionError(question, [{"event": [level]} for level in levels[:MOST_ANSWERS]])
    event, reason = _default_event(summary)
    choices.append(choice(reason, "--event", column=name, event=event, other=levels[levels[0] == event]))
    return event


def _default_event(summary: ColumnSummary) -> tuple[str, str]:
    levels = summary.levels
    if len(marked_numbers(levels)) == 2 and "−" not in "".join(levels):
        told = known.legend(summary.name)
        if told.keys() == set(levels) and len(yes := [level for level in levels if told[level] in known.YES]) == 1:
            return yes[0], "event_word"
        return max(levels, key=float), "event_one_two" if sorted(levels) == ["1", "2"] else "event_larger"

    def affirms(level: str) -> int:
        # A level that repeats the header, "survived" under "Survived", affirms it more than any other word does.
        word = known.meaning(level)
        return 2 * (word == fold(summary.name)) + (word in known.YES) - known.denies(level, levels)

    if affirms(levels[0]) != affirms(levels[1]):
        return max(levels, key=affirms), "event_word"
    return min(reversed(levels), key=summary.count), "event_rarer"
