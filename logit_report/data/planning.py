"""The first step from end to end: raw cells in, a `Plan` out."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..core.errors import DataError
from ..core.parts import Parts
from ..core.tally import Span, Tally
from ..design.terms import Term, Variable
from ..i18n.messages import Message
from ..io.sheet import Sheet, Source
from ..results.findings import Choice, choice
from ..sample.observations import Observations, Totals
from ..sample.plan import Plan
from ..sample.sample import tallies_of
from ..spec.analysis import AnalysisSpec
from ..spec.options import Options
from . import vocabulary as known
from .account import account
from .cells import marked_numbers
from .coded import blank_level, code_variables, described
from .coding import model_terms
from .naming import Names
from .notes import outcome_slips, unused_marks
from .outcome import choose_outcome
from .roles import Roles, assign_roles
from .screening import screen
from .selection import Losses, complete_cases, split
from .table import CleanTable, clean_table
from .variables import (
    LEARNED,
    spans_of,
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


def make_plan(sheets: Parts[Sheet], source: Source, options: Options) -> Plan:
    names = Names(options, source.names, source.codes)
    table = clean_table(sheets, source, names, options.decimal)
    choices: list[Choice] = []
    roles = assign_roles(table, names, choose_outcome(table, names, next(iter(options.event), None), choices), choices)
    screen(table, roles)
    rows = _rows(table, names, roles, options)
    coded = code_variables(table, names, source, roles, rows.terms, rows.training, rows.test, rows.levels, rows.spans)
    roles.findings.extend([*outcome_slips(roles.outcome), *unused_marks(table, names)])
    sample, variables, outcome = coded.sample, coded.variables, roles.outcome
    tested = rows.test.sum(len) if rows.test else 0
    label = described(table, outcome.column.name, names, source).label
    dose = names.dose or _dose(roles, variables, rows.terms)
    summary = account(table, source, names, roles, variables, label, rows.losses, rows.totals, tested, rows.gaps)
    spec = AnalysisSpec(
        options=options,
        outcome=outcome.column.name,
        grouped=outcome.grouped,
        terms=coded.terms,
        variables=variables,
        units=names.unit,
        whole=frozenset(name for name in variables if table.columns[name].whole),
        learned_fills={name: how.lower() for name, how in names.impute.items() if how.lower() in LEARNED},
        weights=roles.weights,
        offset=coded.offset,
        cluster=roles.cluster,
        dose=dose,
        case_control=summary.case_control,
    )
    return Plan(spec, sample, coded.test, summary, tuple(roles.findings), tuple(roles.choices))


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
            if name in levels and len(levels[name].values) < 2 and not (gaps[name] and blank_level(table, names, name))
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


def _gaps(observations: Observations) -> Counter[str]:
    return Counter({name: int(rows.sum()) for name, rows in observations.gaps.items()})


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
