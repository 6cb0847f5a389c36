"""The data stage from end to end: raw cells in, a `Study` out."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import DataError
from ..core.parts import Parts
from ..core.tally import Grid, Span, Tally
from ..design.terms import Term, Variable
from ..i18n.messages import Message
from ..io.sheet import Sheet, Source
from ..results.findings import Choice, choice
from ..sample.observations import Observations, Totals, clusters_in
from ..sample.study import Study
from ..spec.options import Options
from . import vocabulary as known
from .account import account
from .cells import marked_numbers
from .coding import model_terms
from .naming import Names
from .notes import outcome_slips, suspicions, unused_marks
from .outcome import choose_outcome
from .roles import Roles, assign_roles
from .screening import screen
from .selection import Losses, complete_cases, split
from .table import CleanTable, clean_table
from .variables import (
    LEARNED,
    check_domains,
    fill_values,
    ordered_levels,
    recode,
    recoding,
    spans_of,
    tallies_of,
    with_knots,
)

_LARGEST = 1e100


@dataclass(frozen=True)
class _Rows:
    terms: list[Term]
    training: Parts[Observations]
    test: Parts[Observations] | None
    losses: Losses
    totals: Totals
    spans: dict[str, Span]
    levels: dict[str, Tally]
    gaps: Counter[str]  # that will be filled


def prepare(sheets: Parts[Sheet], source: Source, options: Options) -> Study:
    names = Names(options, source.names, source.codes)
    table = clean_table(sheets, source, names, options.decimal)
    choices: list[Choice] = []
    roles = assign_roles(table, names, choose_outcome(table, names, next(iter(options.event), None), choices), choices)
    screen(table, roles)
    rows = _rows(table, names, roles, options)
    count = rows.totals.rows

    variables = {}
    for name in roles.predictors:
        variable = _variable(table, name, names, source)
        if name in rows.levels:
            summary, wanted = table.columns[name], names.reference.get(name)
            levels = ordered_levels(summary, rows.levels[name], wanted, _blank(table, names, name), roles.choices)
            variables[name] = replace(variable, levels=levels)
        else:
            variables[name] = replace(variable, low=rows.spans[name].low, high=rows.spans[name].high)
    recodings = {name: recoding(table.columns[name], variables[name].levels) for name in rows.levels}
    training = rows.training.map(recode, recodings)
    fills = fill_values(training, count, names.impute, variables, table.columns)
    training = training.map(Observations.filled, fills).keep()
    test = rows.test.map(recode, recodings).map(Observations.filled, fills).keep() if rows.test else None
    for observations in filter(None, (training, test)):
        check_domains(rows.terms, observations, table.places)

    grids = {name: Grid.over(variable.span, count) for name, variable in variables.items()}
    tallies = training.sum(tallies_of, grids)
    for name, variable in variables.items():
        typical = None if variable.levels else tallies[name].quantile(0.5)
        variables[name] = replace(variable, typical=typical, fill=fills.get(name))
        roles.findings.extend(suspicions(variable, tallies[name]))
    roles.findings.extend([*outcome_slips(roles.outcome), *unused_marks(table, names)])
    offset = None
    if roles.offset:
        span = table.columns[roles.offset].span
        typical = training.sum(_offset_sum) / rows.totals.trials
        offset = replace(_variable(table, roles.offset, names, source), low=span.low, high=span.high, typical=typical)
    tested = rows.test.sum(len) if rows.test else 0
    label = _variable(table, roles.outcome.column.name, names, source).label
    dose = names.dose or _dose(roles, variables, rows.terms)
    return Study(
        observations=training,
        test=test,
        totals=rows.totals,
        terms=with_knots(rows.terms, training, count, variables),
        variables=variables,
        tallies=tallies,
        units=names.unit,
        whole=frozenset(name for name in variables if table.columns[name].whole),
        learned_fills={name: how.lower() for name, how in names.impute.items() if how.lower() in LEARNED},
        offset=offset,
        clusters=len(clusters_in(training)) if roles.cluster else None,
        dose=dose,
        test_unseen=tested - test.sum(len) if test else 0,
        summary=account(table, source, names, roles, variables, label, rows.losses, rows.totals, tested, rows.gaps),
        findings=roles.findings,
        choices=roles.choices,
        places=table.places,
    )


def _rows(table: CleanTable, names: Names, roles: Roles, options: Options) -> _Rows:
    """The rows to fit. A chosen predictor that is constant in them goes, which can bring rows back."""
    settled = len(roles.choices)
    while True:
        del roles.choices[settled:]
        terms = model_terms(table, names, roles)
        categories = {component.variable for term in terms for component in term if component.transform == "level"}
        training, losses = complete_cases(table, roles, categories, names.impute)
        test, gaps = None, training.sum(_gaps) if names.impute else Counter[str]()
        if options.test_size:
            training, test = split(training, options.test_size, options.seed)
        amounts = [name for name in roles.predictors if name not in categories]
        totals, spans, levels = training.sum(_overview, amounts, categories)
        if not totals.rarer:
            raise _no_contrast(roles, losses, totals)
        for name, span in spans.items():
            if (largest := max(-span.low, span.high)) > _LARGEST:
                raise DataError("data.huge", column=name, value=f"{largest:g}")
        # A column of ones and blanks varies once the blanks are filled with 0.
        for name in spans.keys() & +gaps:
            spans[name] += Span.of(np.array(marked_numbers([names.impute[name]]), float))
        constant = [name for name, span in spans.items() if not span.low < span.high]
        constant += [
            name
            for name in roles.predictors
            if name in levels and len(levels[name].values) < 2 and not (gaps[name] and _blank(table, names, name))
        ]
        if not constant:
            return _Rows(terms, training, test, losses, totals, spans, levels, gaps)
        for name in constant:
            if name in roles.named:
                raise DataError("data.constant", column=name, rows=totals.rows)
            roles.leave_out(name, Message("role.constant_in_rows"))


def _overview(
    observations: Observations, amounts: list[str], categories: set[str]
) -> tuple[Totals, dict[str, Span], dict[str, Tally]]:
    return Totals.of(observations), spans_of(observations, amounts), tallies_of(observations, dict.fromkeys(categories))


def _no_contrast(roles: Roles, losses: Losses, totals: Totals) -> DataError:
    gaps = [Message("data.gaps", column=name, count=count) for name, count in losses.by_column.most_common()]
    cause = Message("data.lost", count=losses.incomplete, gaps=gaps) if gaps else ""
    if not totals.rows:
        return DataError("data.no_rows", cause=cause)
    key = "data.only_events" if totals.events else "data.no_events"
    return DataError(key, column=roles.outcome.column.name, rows=totals.rows, cause=cause)


def _variable(table: CleanTable, name: str, names: Names, source: Source) -> Variable:
    summary = table.columns[name]
    # Two columns may share a label in the file, and must still be told apart.
    declared = source.labels.get(name) if list(source.labels.values()).count(source.labels.get(name, "")) == 1 else None
    return Variable(
        name,
        names.label.get(name) or declared or name,
        numbers=summary.numeric,
        decimal=summary.rule.decimal,
        match_case=summary.match_case,
        missing_marks=tuple(names.marks[name]),
    )


def _blank(table: CleanTable, names: Names, name: str) -> str | None:
    """For a column of ticks and blanks, the second level that --impute gives it."""
    summary, fill = table.columns[name], names.impute.get(name)
    return fill if fill and summary.distinct == 1 and fill.lower() not in LEARNED and not summary.find(fill) else None


def _gaps(observations: Observations) -> Counter[str]:
    return Counter({name: int(rows.sum()) for name, rows in observations.gaps.items()})


def _offset_sum(observations: Observations) -> float:
    return 0.0 if observations.offset is None else float(observations.offset @ observations.trials)


def _dose(roles: Roles, variables: dict[str, Variable], terms: list[Term]) -> str | None:
    """Grouped data whose only amount is named like a dose, and enters in one form, is a dose-response."""
    amounts = [name for name, variable in variables.items() if not variable.levels]
    curves = math.prod(len(variable.levels) or 1 for variable in variables.values())
    if not roles.outcome.grouped or len(amounts) != 1 or not known.DOSE.within(amounts[0]) or curves > 8:
        return None
    forms = {component for term in terms for component in term if component.variable == amounts[0]}
    if len(forms) > 1 or forms.pop().transform in ("spline", "power", "sqrt"):
        return None
    roles.choices.append(choice("dose", "--dose", column=amounts[0]))
    return amounts[0]
