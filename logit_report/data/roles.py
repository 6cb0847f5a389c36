"""The role of each column besides the outcome: weights, cluster, predictor, or left out and why."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..core.errors import OptionError, QuestionError
from ..core.flags import with_flag
from ..core.parts import Floats
from ..design.terms import Term, variables_of
from ..i18n.messages import Message
from ..results.findings import Choice, Finding, choice
from . import vocabulary as known
from .identifiers import distinct_hashes
from .naming import Names
from .outcome import Outcome, require_numbers
from .table import CleanTable, ColumnSummary, Frame

_IDENTIFIER_VALUES = 20
_FREQUENCY_TABLE_ROWS = 100_000


@dataclass
class Roles:
    """The decisions so far. Each step of the data stage adds to them."""

    outcome: Outcome
    choices: list[Choice]
    findings: list[Finding] = field(default_factory=list)
    weights: str | None = None
    offset: str | None = None
    cluster: str | None = None
    predictors: list[str] = field(default_factory=list)
    formula_terms: list[Term] | None = None
    named: frozenset[str] = frozenset()
    left_out: dict[str, Message] = field(default_factory=dict)

    def leave_out(self, name: str, reason: Message) -> None:
        self.predictors.remove(name)
        self.left_out[name] = reason


def assign_roles(table: CleanTable, names: Names, outcome: Outcome, choices: list[Choice]) -> Roles:
    named = frozenset([*names.named, *filter(None, [names.dose])])
    roles = Roles(outcome, choices, weights=names.weights, offset=names.offset, cluster=names.cluster, named=named)
    taken = {*outcome.columns, *names.exclude, names.weights, names.offset, names.cluster}
    free = [summary for name, summary in table.columns.items() if name not in taken and name not in named]
    if roles.weights is None and not outcome.grouped and (weights := _frequencies(table, free, names.exclude)):
        roles.weights = weights.name
        free.remove(weights)
        choices.append(choice("weights", "--weights, --exclude", column=weights.name))
    for name in filter(None, (roles.weights, roles.offset)):
        require_numbers(table.columns[name])

    # Asking for a column's coding is asking for the column.
    coded = {*names.categorical, *names.numeric, *names.reference, *names.unit, *names.impute}
    identifiers = [
        it
        for it in free
        if known.names_identifier(it.name) and it.distinct >= _IDENTIFIER_VALUES and it.name not in coded
    ]
    if roles.cluster is None:
        _cluster_on_repeats(table, identifiers, roles)
    rarer = _rarer_count(table, outcome, roles.weights)
    reasons = {
        it.name: Message("role.identifier")
        if it in identifiers
        else _unusable(it, table, rarer, len(free) + len(named) > 1)
        for it in free
        if it.name not in coded and it.name != roles.cluster
    }
    usable = [it.name for it in free if it.name != roles.cluster and not reasons.get(it.name)]
    # A formula's dot stands for the columns that would be chosen, and for those that it names elsewhere.
    if names.formula:
        everything = [name for name in table.columns if name in usable or (name in named and name not in taken)]
        roles.formula_terms = names.formula.terms(lambda name: names.column(name, "formula"), lambda: everything)
        roles.predictors = variables_of(roles.formula_terms)
    else:
        roles.predictors = list(names.predictors) or [name for name in table.columns if name in usable or name in named]
    if not roles.named.issuperset(roles.predictors) or not named or not (names.formula or names.predictors):
        roles.left_out = {name: reason for name, reason in reasons.items() if reason}
    roles.named |= coded
    if names.dose and names.dose not in roles.predictors:
        raise OptionError("option.not_a_predictor", option="--dose", column=names.dose)
    return roles


def _frequencies(table: CleanTable, free: list[ColumnSummary], excluded: list[str]) -> ColumnSummary | None:
    """A column named like a count, beside categories whose combinations are unique."""
    counts = [it for it in free if it.name in known.FREQUENCY and it.whole and it.span.low >= 0 and it.span.high > 1]
    if len(counts) != 1 or table.rows > _FREQUENCY_TABLE_ROWS:
        return None
    others = [it for name, it in table.columns.items() if it is not counts[0] and not _is_row_label(it, table)]
    # Categories repeat: a column of measurements would make any rows unique.
    measured = [it for it in others if it.distinct > min(200, max(2, table.rows / 2))]
    others = [it for it in others if it not in measured]
    if not others or any(it.name not in excluded for it in measured):
        return None
    combinations = np.hstack(table.frames.collect(_codes, others))
    return counts[0] if np.unique(combinations, axis=1).shape[1] == table.rows else None


def _codes(frame: Frame, summaries: list[ColumnSummary]) -> Floats:
    return np.array([summary.codes(frame) for summary in summaries])


def _is_row_label(summary: ColumnSummary, table: CleanTable) -> bool:
    unnamed = summary.name in table.unnamed or summary.name.lower() in ("rownames", "row.names", "...1")
    numbered = summary.counts_rows and (table.rows >= 30 or summary.name in known.ROW_NUMBER)
    return unnamed or summary.name.startswith("Unnamed: ") or numbered


def _cluster_on_repeats(table: CleanTable, identifiers: list[ColumnSummary], roles: Roles) -> None:
    repeats = {}
    for summary in identifiers:
        if not summary.counts_rows:
            values = summary.distinct if summary.levels else distinct_hashes(table, summary.name).count
            if (average := (table.rows - summary.missing) / values) >= 2:
                repeats[summary.name] = average
    if len(repeats) > 1:
        answers = [*({"cluster": [name]} for name in repeats), {"exclude": list(repeats)}]
        raise QuestionError(Message("ask.cluster", columns=list(repeats)), answers)
    for name, average in repeats.items():
        roles.cluster = name
        roles.choices.append(choice("cluster", "--cluster, --exclude", column=name))
        roles.findings.append(Finding("clustered", (name,), Message("finding.clustered", column=name, average=average)))


def _rarer_count(table: CleanTable, outcome: Outcome, weights: str | None) -> float:
    if outcome.event is not None and weights is None:
        events = outcome.column.count(outcome.event)
        return min(events, table.rows - outcome.column.missing - events)
    return min(table.frames.sum(_outcome_counts, outcome, weights))


def _outcome_counts(frame: Frame, outcome: Outcome, weights: str | None) -> tuple[float, float]:
    events, trials = outcome.counts(frame)
    freq_weights = frame.numbers(weights) if weights else 1
    return float(np.nansum(events * freq_weights)), float(np.nansum((trials - events) * freq_weights))


def _is_numbered_date(summary: ColumnSummary) -> bool:
    """Under a name that says date: 20240131, 202401, or 45322 as a spreadsheet counts its days."""
    low, high = summary.span.low, summary.span.high
    in_range = 19000101 <= low <= high <= 21001231 or 190001 <= low <= high <= 210012 or 3000 <= low <= high <= 73050
    return summary.numeric and in_range and (known.DATE.within(summary.name) or summary.name.endswith("日"))


def _unusable(summary: ColumnSummary, table: CleanTable, rarer: float, has_company: bool) -> Message | None:
    """Why a column is no predictor, if it is not."""
    known_rows = table.rows - summary.missing
    if _is_row_label(summary, table):
        return Message("role.unnamed" if summary.name in table.unnamed and not summary.whole else "role.row_number")
    if summary.distinct == 1 and summary.missing:
        return Message("role.ticked", level=summary.levels[0], option=with_flag("impute", f"{summary.name}=0"))
    if summary.missing > table.rows / 2:
        return Message("role.mostly_missing", share=summary.missing / table.rows)
    if summary.distinct < 2:
        return Message("role.constant")
    if summary.rule.kind == "date" or _is_numbered_date(summary):
        return Message("role.date")
    # With a level for each row, an identifier would fit any outcome.
    if known.names_identifier(summary.name) and summary.distinct == known_rows > 3 and has_company:
        return Message("role.identifier")
    # A spoilt column of numbers stays in, so that the user hears of it.
    if (summary.numeric and not (summary.whole and known.names_code(summary.name))) or summary.rule.problem:
        return None
    if summary.distinct >= 0.9 * known_rows and (known_rows >= _IDENTIFIER_VALUES or (has_company and known_rows > 3)):
        return Message("role.identifier")
    if summary.distinct > max(20, rarer / 10):
        return Message("role.many_levels", count=summary.distinct) if summary.levels else Message("role.free_text")
    return None
