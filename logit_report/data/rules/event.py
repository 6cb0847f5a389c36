"""Which level of the outcome is the event."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...core.errors import DataError, OptionError, QuestionError
from ...core.parts import Floats
from ...i18n.messages import Message
from ...i18n.numbers import exact
from ...i18n.strings import fold
from ...io.encoding import check_legible
from ...results.findings import choice
from .. import vocabulary as known
from ..cells import marked_numbers
from ..preparation.recode import no_such_level
from ..preparation.words import YES, death_among, denies, meaning
from ..roles import Decision, Roles, TakeAsEvent
from ..table import ColumnSummary, Frame
from .candidates import MOST_ANSWERS
from .given import Given
from .outcome import scale_of


def event(given: Given, roles: Roles) -> Iterator[Decision]:
    if roles.outcome.grouped:
        return
    summary, wanted = roles.outcome.column, given.options.event
    _require_levels(summary, bool(wanted))
    # Stray text among numbers would be counted as a non-event, or even as the event.
    if not wanted or marked_numbers(wanted):
        summary.check_usable()
    if wanted:
        yield TakeAsEvent(_named_levels(summary, wanted))
        return
    name, levels = summary.name, summary.levels
    counts = _individuals_by_level(given, roles)
    if len(levels) > 2:
        question = Message("ask.event", column=name, count=len(levels), levels=_counted(counts))
        if summary.whole and summary.span.high > len(levels):
            question = Message("ask.or_counts", question=question)
        raise QuestionError(question, [{"event": [level]} for level in levels[:MOST_ANSWERS]])
    check_legible(given.source.encodings, name, levels)
    level, reason = _default_event(given, summary, counts)
    yield TakeAsEvent((level,))
    yield choice(reason, "--event", column=name, event=level, other=levels[levels[0] == level])


def _require_levels(summary: ColumnSummary, event_named: bool) -> None:
    name, levels = summary.name, summary.levels
    if summary.distinct < 2:
        raise (
            DataError("outcome.constant", column=name, level=levels[0], recode=f"{name}:=0")
            if levels
            else DataError("data.all_missing", column=name)
        )
    if summary.numeric and summary.distinct > 2 and not (event_named and levels):
        if (
            not summary.whole
            and summary.span.low >= 0
            and summary.span.high <= (1 if scale_of(summary) != "percent" else 100)
        ):
            raise OptionError("outcome.share_needs_trials", column=name, low=summary.span.low, high=summary.span.high)
        if summary.distinct > 10:
            raise OptionError("outcome.amount", column=name, low=summary.span.low, high=summary.span.high)
    if not levels:
        summary.check_usable()
        raise OptionError("outcome.free_text", column=name)


def _named_levels(summary: ColumnSummary, wanted: Sequence[str]) -> tuple[str, ...]:
    """In the column's order. A list may also be typed with commas."""
    name, levels, found = summary.name, summary.levels, set()
    for text in (it for typed in wanted for it in ([typed] if summary.find(typed) else typed.split(","))):
        if (level := summary.find(text)) is None:
            raise no_such_level("--event", name, text, levels)
        found.add(level)
    if len(found) == len(levels):
        raise OptionError("outcome.all_events", column=name, levels=levels)
    return tuple(level for level in levels if level in found)


def _individuals_by_level(given: Given, roles: Roles) -> dict[str, float]:
    summary = roles.outcome.column
    if roles.weights is None:
        return {level: summary.count(level) for level in summary.levels}
    sums = given.table.frames.sum(_weight_by_level, summary, roles.weights)
    return dict(zip(summary.levels, sums.tolist(), strict=True))


def _weight_by_level(frame: Frame, summary: ColumnSummary, weights: str) -> Floats:
    freq_weights = np.nan_to_num(frame.numbers(weights))
    return np.bincount(summary.codes(frame) + 2, freq_weights, len(summary.levels) + 2)[2:].astype(float)


def _counted(counts: Mapping[str, float]) -> list[Message]:
    return [Message("outcome.level", level=level, count=count) for level, count in counts.items()]


def _default_event(given: Given, summary: ColumnSummary, counts: Mapping[str, float]) -> tuple[str, str]:
    """The event of two levels, and the name of the choice that tells why."""
    name, levels = summary.name, summary.levels
    if summary.preparation.cut:
        return levels[-1], "event_larger"
    if len(marked_numbers(levels)) < 2 or "−" in "".join(levels):
        if affirmed := _affirmed(name, levels):
            return affirmed, "event_word"
        return min(reversed(levels), key=counts.__getitem__), "event_rarer"
    declared = given.source.value_labels.get(name, {})
    told = known.legend(name) | {it if isinstance(it, str) else exact(it): label for it, label in declared.items()}
    if told.keys() >= set(levels) and (affirmed := _affirmed(name, [told[level] for level in levels])):
        return next(level for level in levels if told[level] == affirmed), "event_word"
    if sorted(map(float, levels)) == [1, 2] and name not in given.names.as_is:
        question = Message("ask.one_or_two", column=name, levels=_counted(counts))
        raise QuestionError(question, [{"event": [level]} for level in levels])
    return max(levels, key=float), "event_larger"


def _affirmed(header: str, levels: Sequence[str]) -> str | None:
    """Of two words, the one that says that something happened."""

    def affirms(level: str) -> int:
        # A level that repeats the header, "survived" under "Survived", affirms it more than any other word does.
        word = meaning(level)
        happened = word in YES or level == death_among(levels)
        return 3 * (word == fold(header)) + happened - denies(level, levels)

    return max(levels, key=affirms) if affirms(levels[0]) != affirms(levels[1]) else None
