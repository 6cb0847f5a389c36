"""Matched sets that no option names, and the columns that the sets were matched on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.errors import OptionError, QuestionError
from ...core.parts import Floats
from ...core.tally import Keyed
from ...design.terms import variables_of
from ...i18n.messages import Message
from ...results.findings import choice
from .. import vocabulary as known
from ..identifiers import constant_within, row_hashes
from ..outcome import Outcome
from ..roles import Assign, Decision, DesignRole, LeaveOut, Roles
from ..table import ColumnSummary, Frame
from .given import Given

_NAMED_SETS = known.Vocabulary(
    "pair pairs pairid set sets setid stratum strata match matched matchid matching subclass riskset triplet",
    "ペア 組 マッチ セット",
)
# By chance a set has exactly one case at most half the time, so ten such sets are a thousand to one.
_FEWEST_SETS, _FEWEST_NAMED_SETS = 10, 5
# Sets lose members, and some gain a second case. So many whole sets make up for each that is not.
_SETS_PER_MISFIT = 9
# A long table is judged by the sets that hash lowest, which hold about this many rows.
_ROWS_JUDGED = 20_000


def matched_sets(given: Given, roles: Roles) -> Iterator[Decision]:
    """A column whose values each mark one case and its controls."""
    if roles.counted or roles.strata or roles.survey_weights or roles.cluster:
        return
    cases = sum(map(roles.outcome.column.count, roles.outcome.events))
    found = [it for it in given.summaries(roles.free) if _could_be_sets(it, cases) and _are_sets(given, roles, it)]
    if not found:
        return
    # Where one column merges some of another's sets, the finer is the matching.
    finest = [it for it in found if len(constant_within(given.table, it, found)) == len(found)]
    if not finest:
        names = [it.name for it in found]
        raise QuestionError(Message("ask.matched", columns=names), [{"matched": [name]} for name in names])
    name = max(finest, key=lambda it: _NAMED_SETS.within(it.name)).name
    yield Assign(name, DesignRole.MATCHED)
    yield choice("matched", "--matched, --cluster", column=name)


def _could_be_sets(summary: ColumnSummary, cases: int) -> bool:
    """From the summary alone: there is about one set to a case."""
    if (summary.numeric and not summary.whole) or summary.counts_rows or summary.rule.kind == "date":
        return False
    if summary.levels:
        return _FEWEST_NAMED_SETS <= summary.distinct <= 2 * cases <= 4 * summary.distinct
    return cases > 500 and summary.missing < summary.rows


def _are_sets(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    cases, sizes = given.table.frames.sum(_cases_by_value, summary, roles.outcome, _ROWS_JUDGED / summary.rows).sums
    whole = int(np.count_nonzero((cases == 1) & (sizes > 1)))
    misfits = len(sizes) - whole
    if _NAMED_SETS.within(summary.name):
        # Where no set has a second case, the misfits have only lost members.
        lost = misfits if cases.max(initial=0) == 1 and whole > misfits else 0
        return whole >= _FEWEST_NAMED_SETS + _SETS_PER_MISFIT * (misfits - lost) + lost // 2
    if whole < _FEWEST_SETS + _SETS_PER_MISFIT * misfits:
        return False
    return not (np.ptp(sizes) and _followed_until_event(given, roles, summary))


def _cases_by_value(frame: Frame, summary: ColumnSummary, outcome: Outcome, below: float) -> Keyed:
    hashes, (events, _) = row_hashes(frame, summary), outcome.counts(frame)
    used = (hashes <= below) & ~np.isnan(events)
    return Keyed.of(hashes[used], (events[used], np.ones(np.count_nonzero(used))))


def _followed_until_event(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    """Visits that end with the event give each person one too: on the row where some clock stands highest."""
    clocks = [
        it.name
        for it in given.table.columns.values()
        if it.numeric and it is not summary and it.name not in roles.outcome.columns and not given.labels_rows(it)
    ]
    keys, events, *values = np.hstack(given.table.frames.collect(_columns, summary, roles.outcome, clocks))
    for value in values:
        order = np.lexsort((value, keys))
        same = np.diff(keys[order]) == 0
        if (np.diff(value[order])[same] > 0).all() and not (events[order][:-1][same] == 1).any():
            return True
    return False


def _columns(frame: Frame, summary: ColumnSummary, outcome: Outcome, names: list[str]) -> Floats:
    return np.array([row_hashes(frame, summary), outcome.counts(frame)[0], *map(frame.numbers, names)])


def matched_on(given: Given, roles: Roles) -> Iterator[Decision]:
    """A column that is the same throughout each set has no odds ratio, though it may modify another's."""
    if (sets := roles.design.get(DesignRole.MATCHED)) is None:
        return
    interacting = variables_of(it for it in roles.formula_terms or () if len(variables_of([it])) > 1)
    columns = [it for it in given.summaries(dict.fromkeys([*roles.predictors, *roles.free])) if it.missing < it.rows]
    constant = constant_within(given.table, given.table.columns[sets], columns)
    for name in constant:
        if name in (given.names.nesting.exposure, *given.names.pairwise):
            raise OptionError("matched.no_contrast", column=name, sets=sets)
    if set(roles.predictors) <= set(constant) and roles.predictors:
        raise OptionError("matched.no_contrast", column=roles.predictors[0], sets=sets)
    yield from (LeaveOut(name, Message("role.constant_in_sets")) for name in constant if name not in interacting)
