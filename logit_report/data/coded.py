"""The predictors as the model sees them, and the rows in their terms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import OptionError
from ..core.parts import Parts
from ..core.tally import Grid
from ..design.terms import Term, TermComponent, Variable
from ..i18n.messages import Message
from ..results.findings import Finding
from ..sample.observations import Observations
from ..sample.sample import Sample
from .coding import coding_choices
from .described import described
from .naming import INDICATOR, Names
from .notes import total_levels, unused_marks
from .preparation.grouping import group_medians
from .preparation.remarks import Remarks
from .preparation.slips import settle_slips
from .roles import Roles
from .rows import Rows
from .rules import Given
from .table import CleanTable, ColumnSummary
from .variables import check_domains, fill_values, ordered_levels, renumbered, renumbering, with_knots


@dataclass(frozen=True)
class Coded:
    terms: tuple[Term, ...]
    variables: dict[str, Variable]  # the predictors, the companions, and then any indicators of gaps
    imputed: tuple[str, ...]  # whose gaps await multiple imputation, and meanwhile hold a typical value
    offset: Variable | None
    sample: Sample
    test: Sample | None
    whole: frozenset[str]  # the variables that hold only whole numbers
    remarks: Remarks  # on the values of every column that is used


def code_variables(given: Given, roles: Roles, terms: list[Term], rows: Rows) -> Coded:
    """Levels, ranges, fill values and knots come from the training rows."""
    table, names = given.table, given.names
    training, test, levels, spans = rows.training, rows.test, rows.levels, rows.spans
    remarks, count, variables = _remarks_on_used(table, names, roles), training.sum(len), {}
    for name in roles.variables:
        variable = described(given, name)
        if name in levels:
            summary, wanted = table.columns[name], names.reference.get(name)
            ordered = ordered_levels(summary, levels[name], wanted)
            variables[name] = replace(variable, levels=ordered, scores=_scores(table, summary, ordered, training))
        else:
            variables[name] = replace(variable, low=spans[name].low, high=spans[name].high)
    renumberings = {name: renumbering(table.columns[name], variables[name].levels) for name in levels}
    training = training.map(renumbered, renumberings)
    fills = fill_values(training, count, names.impute, variables, table.columns)
    imputed = [name for name in rows.needs.imputed if name not in names.impute]
    typical_values = {name: "mode" if name in levels else "median" for name in imputed}
    held = fills | fill_values(training, count, typical_values, variables, table.columns)
    training = training.map(Observations.filled, held).keep()
    test = test.map(renumbered, renumberings).map(Observations.filled, held).keep() if test else None
    for parts in filter(None, (training, test)):
        check_domains(terms, parts, table.places)

    indicators = _indicators(table, names, variables, training)
    if indicators:
        training = training.map(_with_indicators, indicators).keep()
        test = test.map(_with_indicators, indicators).keep() if test else None
    for it in indicators:
        variables[it.name] = it
        terms = [*terms, (TermComponent(it.name, "level"),)]
        remarks += Remarks(methods=(Message("prepared.indicator", column=it.indicates, indicator=it.name),))

    sample = Sample(training, {name: Grid.over(it.span, count) for name, it in variables.items()}, table.places)
    for name, variable in variables.items():
        typical = None if variable.levels else sample.tallies[name].quantile(0.5)
        variables[name] = replace(variable, typical=typical, fill=fills.get(name))
        if name in table.columns:
            choices = tuple(coding_choices(table.columns[name], variable, names, roles))
            remarks += Remarks(choices, tuple(total_levels(variable, sample.tallies[name])))
    offset = None
    if roles.offset:
        span, typical = table.columns[roles.offset].span, training.sum(_offset_sum) / sample.totals.weighted_trials
        offset = replace(described(given, roles.offset), low=span.low, high=span.high, typical=typical)
    knotted = tuple(with_knots(terms, training, count, variables))
    whole = frozenset(name for name, it in variables.items() if it.indicates or table.columns[name].whole)
    return Coded(
        knotted,
        variables,
        tuple(name for name in imputed if rows.gaps[name]),
        offset,
        sample,
        replace(sample, parts=test) if test else None,
        whole,
        remarks,
    )


def _remarks_on_used(table: CleanTable, names: Names, roles: Roles) -> Remarks:
    """Nothing is asked or said of an unused column, unless its missing codes are why it was left out."""
    used = [it for it in (*roles.outcome.columns, *roles.variables, roles.weights, roles.offset) if it]
    summaries = [table.columns[name] for name in dict.fromkeys(used)]
    unnamed_counts = (roles.weights and not names.weights) or (
        roles.outcome.grouped and len(names.sizes) <= bool(names.weights)
    )
    for summary in summaries:
        if summary.learned and unnamed_counts:
            raise OptionError("prepare.name_the_counts", column=summary.name)
    slips: list[Finding] = settle_slips(it for it in summaries if it.name not in (*names.as_is, *roles.withheld))
    emptied = [it for name in roles.left_out if (it := table.columns[name]).missing > table.rows / 2]
    remarks = sum((it.remarks for it in summaries), Remarks(findings=(*slips, *unused_marks(table, names))))
    return sum((Remarks(it.remarks.choices) for it in emptied), remarks)


def _scores(
    table: CleanTable, summary: ColumnSummary, levels: tuple[str, ...], training: Parts[Observations]
) -> tuple[float, ...]:
    if not summary.ordered or not set(levels) <= set(summary.levels):
        return ()
    if summary.preparation.cut:
        medians = group_medians(table, summary.name, training)
        return tuple(medians[level] for level in levels)
    scale = [level for level in summary.levels if level in levels]
    return tuple(scale.index(level) + 1.0 for level in levels)


def _indicators(
    table: CleanTable, names: Names, variables: Mapping[str, Variable], training: Parts[Observations]
) -> list[Variable]:
    """For --impute with an indicator: one for each such column that has gaps in the training rows."""
    indicators = []
    for name, how in names.impute.items():
        if how.lower() == INDICATOR and training.sum(_gap_count, name):
            new = f"{name}_missing"
            while new in table.columns:
                new += "_"
            label = Message("prepared.indicator_label", label=variables[name].label).text(names.lang)
            indicators.append(Variable(new, label, ("0", "1"), indicates=name))
    return indicators


def _gap_count(observations: Observations, name: str) -> int:
    return int(observations.gaps[name].sum())


def _with_indicators(observations: Observations, indicators: list[Variable]) -> Observations:
    return observations.with_values(
        {it.name: observations.gaps[it.indicates or ""].astype(np.int16) for it in indicators}
    )


def _offset_sum(observations: Observations) -> float:
    return 0.0 if observations.offset is None else float(observations.offset @ observations.trials)
