"""The account of what became of each row and column."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.numbers import amount
from ..io.sheet import Sheet
from ..results.account import ColumnDisposition, DataSummary, Exclusion, Fill
from ..results.findings import Choice, Finding, choice
from .cleaning import read_numbers
from .described import described
from .naming import FILLS
from .notes import cleaning_notes
from .roles import Roles
from .rows import Rows
from .rules import Given

# A column of counts: its name, missing marks and decimal mark.
_Counts = tuple[str, list[str], str]


def account(given: Given, roles: Roles, rows: Rows, variables: Mapping[str, Variable]) -> DataSummary:
    table, names, source, outcome = given.table, given.names, given.source, roles.outcome
    fills = [_fill(variables[it], names.impute[it].lower(), rows.gaps[it]) for it in names.impute if rows.gaps[it]]
    imputed = [Message(f"note.filled_{it.how}", column=it.column, count=it.count, value=it.value) for it in fills]
    parts = _parts(roles, variables)
    unused = {**dict.fromkeys(names.exclude, Message("role.excluded")), **roles.left_out}
    dispositions = [
        ColumnDisposition(column, parts.get(column) or unused.get(column, Message("role.not_asked")), summary.missing)
        for column, summary in table.columns.items()
    ]
    rows_test = rows.test.sum(len) if rows.test else 0
    return DataSummary(
        files=tuple(source.files),
        digest=source.digest,
        outcome=outcome.column.name,
        outcome_label=described(given, outcome.column.name).label,
        event=outcome.event or outcome.column.name,
        event_levels=outcome.events,
        other_levels=() if outcome.grouped else tuple(it for it in outcome.column.levels if it not in outcome.events),
        case_control=roles.case_control,
        grouped=outcome.grouped,
        weights=roles.weights,
        offset=roles.offset,
        cluster=roles.cluster,
        rows_read=table.rows + sum(drop.rows for drop in given.subset.drops),
        rows_incomplete=rows.losses.incomplete,
        rows_empty=rows.losses.empty,
        rows_test=rows_test,
        rows_used=rows.totals.rows,
        events=round(rows.totals.events),
        trials=round(rows.totals.trials),
        missing=rows.losses.gaps,
        imputed=tuple(imputed),
        dispositions=tuple(dispositions),
        cleaning=(*source.notes, *cleaning_notes(table, [name for name in parts if name not in roles.withheld])),
        exclusions=tuple(it for it in _exclusions(given, roles, rows, rows_test) if it.rows),
        fills=tuple(fills),
        preparation=tuple(drop.method for drop in given.subset.drops),
    )


def left_out(roles: Roles) -> Iterator[Choice]:
    if roles.left_out:
        reasons = [Message("data.because", column=column, reason=why) for column, why in roles.left_out.items()]
        yield choice("left_out", "--predictors", columns=list(roles.left_out), reasons=reasons)


def single_imputation(summary: DataSummary) -> Iterator[Finding]:
    if filled := [fill.column for fill in summary.fills]:
        yield Finding("imputed", tuple(filled), Message("finding.imputed", columns=filled), Message("remedy.imputed"))


def _exclusions(given: Given, roles: Roles, rows: Rows, rows_test: int) -> Iterator[Exclusion]:
    def counts(*columns: str | None) -> list[_Counts]:
        return [(it, given.names.marks[it], given.table.columns[it].rule.decimal) for it in columns if it]

    outcome, losses = roles.outcome, rows.losses
    sizes = counts(*outcome.columns) if outcome.failures else counts(outcome.trials)
    for drop, sheets in given.subset.dropped() if roles.counted else ():
        held = sheets.sum(_individuals, sizes, counts(roles.weights))
        # A row of sums holds nobody of its own.
        known = drop.kind != "sums" and np.isfinite(held)
        yield Exclusion(drop.kind, drop.reason, drop.rows, round(held) if known else None)
    for drop in () if roles.counted else given.subset.drops:
        yield Exclusion(drop.kind, drop.reason, drop.rows, drop.rows)
    yield Exclusion("incomplete", Message("excluded.incomplete"), losses.incomplete, round(losses.lost.individuals))
    yield Exclusion("empty", Message("excluded.empty"), losses.empty, 0)
    yield Exclusion("test", Message("excluded.test"), rows_test, round(losses.kept.individuals - rows.totals.trials))


def _individuals(sheet: Sheet, sizes: list[_Counts], weights: list[_Counts]) -> float:
    trials = sum(read_numbers(sheet, *it) for it in sizes) if sizes else np.ones(len(sheet))
    return float(np.sum(trials * read_numbers(sheet, *weights[0]) if weights else trials))


def _parts(roles: Roles, variables: Mapping[str, Variable]) -> dict[str, Message]:
    """The part that each used column plays."""
    outcome = roles.outcome
    parts = {
        outcome.column.name: Message("role.outcome"),
        outcome.trials: Message("role.trials"),
        outcome.failures: Message("role.failures"),
    }
    parts |= {column: role.label for role, column in roles.design.items()}
    for name, variable in variables.items():
        parts[name] = (
            Message("role.category", count=len(variable.levels)) if variable.levels else Message("role.amount")
        )
    parts |= {name: Message("question.companion") for name in roles.companions if name not in roles.predictors}
    return {name: part for name, part in parts.items() if name is not None}


def _fill(variable: Variable, how: str, count: int) -> Fill:
    assert variable.fill is not None
    value = variable.levels[int(variable.fill)] if variable.levels else amount(variable.fill, 6)
    return Fill(variable.name, how if how in FILLS else "value", value, count)
