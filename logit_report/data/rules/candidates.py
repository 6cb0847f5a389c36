"""Which columns could be the outcome, when the user has not said."""

from __future__ import annotations

from ...core.errors import OptionError, QuestionError
from ...i18n.messages import Message
from ...i18n.strings import words
from .. import vocabulary as known
from ..preparation.words import COVARIATE_LEVELS, are_case_and_control, death_among
from ..table import CleanTable, ColumnSummary, Frame

MOST_ANSWERS = 20


def count_pairs(
    table: CleanTable, free: list[ColumnSummary], outcome: str | None, trials: str | None, failures: str | None
) -> list[tuple[str, str, str]]:
    """The (events, role, other column) that both names and values show."""
    counts = [it for it in free if _holds_counts(it)]
    # Beside a two-valued column named like an outcome, counts are more likely to be its predictors.
    binary = any(it.distinct == 2 and it.name in known.OUTCOME and it not in counts for it in free)
    if binary and not (outcome or trials or failures):
        return []
    events = [it.name for it in counts if it.name == outcome or (outcome is None and known.EVENTS.within(it.name))]
    sizes = [trials] if trials else [] if failures else [it.name for it in counts if known.TRIALS.within(it.name)]
    excess = {
        (first, size): table.frames.sum(_exceeds, first, size)
        if table.columns[first].numeric and table.columns[size].numeric
        else 0
        for first in events
        for size in sizes
        if first != size and (trials or _belong_together(first, size))
    }
    pairs = [(first, "trials", size) for (first, size), rows in excess.items() if not rows]
    if not pairs and not trials:
        others = [failures] if failures else [it.name for it in counts if known.FAILURES.within(it.name)]
        pairs = [
            (first, "failures", other)
            for first in events
            for other in others
            if first != other and (failures or known.EVENTS.within(first))
        ]
    # A slip in one row does not unmake a pair that is plainly named: it is taken, and the row is refused.
    slips = [pair for pair, rows in excess.items() if rows <= max(1, table.rows / 20) and min(map(len, pair)) > 1]
    return pairs or [(first, "trials", size) for first, size in slips if trials or known.names_group_size(size)]


def _holds_counts(summary: ColumnSummary) -> bool:
    """A column of numbers with stray text is kept, so that the user hears of it and no other takes its place."""
    if summary.rule.problem:
        return summary.distinct > 3
    percent = summary.rule.percent or known.PERCENT.within(summary.name)
    coded = summary.distinct == 2 and summary.levels == ["1", "2"]
    return summary.whole and summary.span.low >= 0 and summary.span.high > 1 and not percent and not coded


def _belong_together(events: str, size: str) -> bool:
    """`dead` goes with `total_insects`, and `positive_nodes` with `total_nodes`, but `stage` not with `total_cost`."""
    shared = set(words(events)) & set(words(size))
    return known.names_group_size(size) or events in known.EVENTS or bool(shared)


def _exceeds(frame: Frame, events: str, trials: str) -> int:
    return int((frame.numbers(events) > frame.numbers(trials)).sum())


def binary_column(free: list[ColumnSummary], event: str | None) -> str:
    candidates = [it for it in free if it.distinct == 2]
    if event is not None:
        candidates = [it for it in free if 2 <= it.distinct <= 20 and it.find(event)] or candidates
    sampled = [it for it in candidates if are_case_and_control(it.levels)]
    if len(sampled) == 1:
        return sampled[0].name
    named = [it for it in candidates if _names_outcome(it)]
    # A slip or a blank in the true outcome must not hand its place to another column.
    flawed = [it for it in free if it not in candidates and _is_nearly_binary(it)]
    named_flawed = [it for it in flawed if _names_outcome(it)]
    if len(named) == 1 and not named_flawed:
        return named[0].name
    graded = [it for it in free if it.name in known.OUTCOME and 2 < it.distinct <= 6 and it not in candidates]
    rivals = [*named_flawed, *graded, *(it for it in flawed if it.distinct > 2 and not _is_covariate(it))]
    if len(candidates) == 1 and not rivals:
        only = candidates[0]
        if not _is_covariate(only) and only.missing <= only.rows / 2:
            return only.name
    others = sorted([*candidates, *flawed], key=lambda it: _is_covariate(it) or it.missing > it.rows / 2)
    ordered = list(dict.fromkeys(it.name for it in (*named, *rivals, *others)))
    if not ordered:
        raise OptionError("outcome.none", columns=[it.name for it in free])
    raise QuestionError(Message("ask.outcome"), [{"outcome": [name]} for name in ordered[:MOST_ANSWERS]])


def _names_outcome(summary: ColumnSummary) -> bool:
    by_levels = are_case_and_control(summary.levels) or death_among(summary.levels) is not None
    return known.OUTCOME.within(summary.name) or summary.name in known.CASE_STATUS or by_levels


def _is_nearly_binary(summary: ColumnSummary) -> bool:
    """Two values and a few strays; or one value, with blanks for the other."""
    if summary.distinct == 1:
        return summary.ticked and known.OUTCOME.within(summary.name)
    if not 2 < summary.distinct <= 6:
        return False
    counts = sorted(map(summary.count, summary.levels))
    return sum(counts[:-2]) <= max(1, summary.rows / 50) and counts[-2] > 2 * sum(counts[:-2])


def _is_covariate(summary: ColumnSummary) -> bool:
    if _names_outcome(summary):
        return False
    return known.COVARIATE.within(summary.name) or any(level in COVARIATE_LEVELS for level in summary.levels)
