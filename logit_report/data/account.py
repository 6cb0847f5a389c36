"""The account of what became of each row and column."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.numbers import amount
from ..io.sheet import Source
from ..results.account import ColumnDisposition, DataSummary, Exclusion, Fill
from ..results.findings import Finding, choice
from ..sample.observations import Totals
from . import vocabulary as known
from .naming import Names
from .notes import cleaning_notes
from .roles import Roles
from .selection import Losses
from .table import CleanTable
from .variables import LEARNED

_NOTABLE_LOSS = 0.05


def account(
    table: CleanTable,
    source: Source,
    names: Names,
    roles: Roles,
    variables: Mapping[str, Variable],
    outcome_label: str,
    losses: Losses,
    totals: Totals,
    rows_test: int,
    gaps: Mapping[str, int],
) -> DataSummary:
    """The summary. The findings and choices that it gives rise to are added to `roles`."""
    outcome, name = roles.outcome, roles.outcome.column.name
    others = () if outcome.grouped else tuple(level for level in outcome.column.levels if level != outcome.event)
    missing = dict(sorted(losses.by_column.items(), key=lambda item: (-item[1], item[0])))
    roles.findings.extend(_loss(table.rows, losses, missing, counted=outcome.grouped or bool(roles.weights)))
    if roles.left_out:
        reasons = [Message("data.because", column=column, reason=why) for column, why in roles.left_out.items()]
        roles.choices.append(choice("left_out", "--predictors", columns=list(roles.left_out), reasons=reasons))
    filled = [column for column in names.impute if gaps[column]]
    fills = [_fill(variables[column], names.impute[column].lower(), gaps[column]) for column in filled]
    imputed = [Message(f"note.filled_{it.how}", column=it.column, count=it.count, value=it.value) for it in fills]
    exclusions = [
        Exclusion("incomplete", Message("excluded.incomplete"), losses.incomplete, round(losses.individuals)),
        Exclusion("empty", Message("excluded.empty"), losses.empty, 0),
        Exclusion("test", Message("excluded.test"), rows_test, round(losses.kept - totals.trials)),
    ]
    if filled:
        roles.findings.append(Finding("imputed", tuple(filled), Message("finding.imputed", columns=filled)))
    parts = _parts(roles, variables)
    unused = {column: Message("role.excluded") for column in names.exclude} | roles.left_out
    dispositions = [
        ColumnDisposition(column, parts.get(column) or unused.get(column, Message("role.not_asked")), summary.missing)
        for column, summary in table.columns.items()
    ]
    words = outcome.columns if outcome.grouped else outcome.column.levels
    return DataSummary(
        files=tuple(source.files),
        digest=source.digest,
        outcome=name,
        outcome_label=outcome_label,
        event=name if outcome.event is None else outcome.event,
        other_levels=others,
        case_control=all(word in known.CASE_CONTROL for word in words)
        or (name in known.CASE_CONTROL and not outcome.grouped),
        grouped=outcome.grouped,
        weights=roles.weights,
        offset=roles.offset,
        cluster=roles.cluster,
        rows_read=table.rows,
        rows_incomplete=losses.incomplete,
        rows_empty=losses.empty,
        rows_test=rows_test,
        rows_used=totals.rows,
        events=round(totals.events),
        trials=round(totals.trials),
        missing=missing,
        imputed=tuple(imputed),
        dispositions=tuple(dispositions),
        cleaning=(*source.notes, *cleaning_notes(table, list(parts))),
        event_levels=() if outcome.event is None else (outcome.event,),
        exclusions=tuple(it for it in exclusions if it.rows),
        fills=tuple(fills),
    )


def _loss(rows: int, losses: Losses, missing: dict[str, int], counted: bool) -> Iterator[Finding]:
    """One row of a table of counts can hold most of the sample."""
    everyone = losses.individuals + losses.kept
    share, of_everyone = losses.incomplete / rows, losses.individuals / everyone if counted else 0
    if max(share, of_everyone) > _NOTABLE_LOSS:
        gaps = [Message("data.gaps", column=column, count=count) for column, count in missing.items()]
        held = {"lost": losses.individuals, "everyone": everyone, "part": of_everyone}
        key = "finding.missing_counts" if of_everyone > share else "finding.missing"
        yield Finding(
            "missing", tuple(missing), Message(key, count=losses.incomplete, rows=rows, share=share, gaps=gaps, **held)
        )


def _parts(roles: Roles, variables: Mapping[str, Variable]) -> dict[str, Message]:
    """The part that each used column plays."""
    outcome = roles.outcome
    parts = {
        outcome.column.name: Message("role.outcome"),
        outcome.trials: Message("role.trials"),
        outcome.failures: Message("role.failures"),
        roles.weights: Message("role.weights"),
        roles.offset: Message("role.offset"),
        roles.cluster: Message("role.cluster"),
    }
    for name, variable in variables.items():
        parts[name] = (
            Message("role.category", count=len(variable.levels)) if variable.levels else Message("role.amount")
        )
    return {name: part for name, part in parts.items() if name is not None}


def _fill(variable: Variable, how: str, count: int) -> Fill:
    assert variable.fill is not None
    value = variable.levels[int(variable.fill)] if variable.levels else amount(variable.fill, 6)
    return Fill(variable.name, how if how in LEARNED else "value", value, count)
