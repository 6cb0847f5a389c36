"""The predictors as the model sees them, and the rows in their terms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..core.parts import Parts
from ..core.tally import Grid, Span, Tally
from ..design.terms import Term, Variable
from ..io.sheet import Source
from ..sample.observations import Observations
from ..sample.sample import Sample
from .naming import Names
from .notes import suspicions
from .roles import Roles
from .table import CleanTable
from .variables import LEARNED, check_domains, fill_values, ordered_levels, recode, recoding, with_knots


@dataclass(frozen=True)
class Coded:
    terms: tuple[Term, ...]
    variables: dict[str, Variable]
    offset: Variable | None
    sample: Sample
    test: Sample | None


def code_variables(
    table: CleanTable,
    names: Names,
    source: Source,
    roles: Roles,
    terms: list[Term],
    training: Parts[Observations],
    test: Parts[Observations] | None,
    levels: Mapping[str, Tally],
    spans: Mapping[str, Span],
) -> Coded:
    """Levels, ranges, fill values and knots come from the training rows, of which `levels` and `spans` are."""
    count, variables = training.sum(len), {}
    for name in roles.predictors:
        variable = described(table, name, names, source)
        if name in levels:
            summary, wanted = table.columns[name], names.reference.get(name)
            ordered = ordered_levels(summary, levels[name], wanted, blank_level(table, names, name), roles.choices)
            variables[name] = replace(variable, levels=ordered)
        else:
            variables[name] = replace(variable, low=spans[name].low, high=spans[name].high)
    recodings = {name: recoding(table.columns[name], variables[name].levels) for name in levels}
    training = training.map(recode, recodings)
    fills = fill_values(training, count, names.impute, variables, table.columns)
    training = training.map(Observations.filled, fills).keep()
    test = test.map(recode, recodings).map(Observations.filled, fills).keep() if test else None
    for parts in filter(None, (training, test)):
        check_domains(terms, parts, table.places)

    sample = Sample(training, {name: Grid.over(it.span, count) for name, it in variables.items()}, table.places)
    for name, variable in variables.items():
        typical = None if variable.levels else sample.tallies[name].quantile(0.5)
        variables[name] = replace(variable, typical=typical, fill=fills.get(name))
        roles.findings.extend(suspicions(variable, sample.tallies[name]))
    offset = None
    if roles.offset:
        span, typical = table.columns[roles.offset].span, training.sum(_offset_sum) / sample.totals.weighted_trials
        offset = replace(described(table, roles.offset, names, source), low=span.low, high=span.high, typical=typical)
    knotted = tuple(with_knots(terms, training, count, variables))
    return Coded(knotted, variables, offset, sample, replace(sample, parts=test) if test else None)


def described(table: CleanTable, name: str, names: Names, source: Source) -> Variable:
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


def blank_level(table: CleanTable, names: Names, name: str) -> str | None:
    """For a column of ticks and blanks, the second level that --impute gives it."""
    summary, fill = table.columns[name], names.impute.get(name)
    return fill if fill and summary.distinct == 1 and fill.lower() not in LEARNED and not summary.find(fill) else None


def _offset_sum(observations: Observations) -> float:
    return 0.0 if observations.offset is None else float(observations.offset @ observations.trials)
