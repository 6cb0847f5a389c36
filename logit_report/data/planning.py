"""The first step from end to end: raw cells in, a `Plan` out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..core.parts import Parts
from ..design.terms import Term, variables_of
from ..i18n.messages import Message
from ..io.sheet import Sheet, Source
from ..results.findings import choice
from ..sample.plan import Plan
from ..spec.analysis import AnalysisSpec
from ..spec.features import check_features
from ..spec.options import Options
from .account import account, left_out, single_imputation
from .assay import dose_of, set_controls_aside
from .coded import code_variables
from .coding import model_terms
from .described import outcome_coding
from .designs import design_sentences, with_survey
from .missing import lost_to_companions, notable_loss
from .naming import FILLS, Names
from .preparation.prepared import prepared_table
from .roles import DesignRole, LeaveOut, Roles
from .rows import Rows, select_rows
from .rules import Given, decide_roles
from .subset import Drop, Subset, outside
from .where import drop_where


def make_plan(sheets: Parts[Sheet], source: Source, options: Options) -> Plan:
    names = Names(options, source)
    subset = Subset(sheets)
    if options.where is not None:
        subset = subset.without(drop_where(options.where, sheets, source, names, options.decimal))
    given, roles = _roles(subset, source, names, options)
    aside = set_controls_aside(given, roles, model_terms(given.table, names, roles))
    given = replace(given, table=aside.table)
    table, outcome = given.table, roles.outcome
    roles, terms, rows = _rows(given, roles)
    coded = code_variables(given, roles, terms, rows)
    nested = names.nesting.nested(coded.terms, coded.variables)
    in_model = variables_of(coded.terms)
    variables = {name: it for name, it in coded.variables.items() if name in in_model}
    dose = dose_of(given, roles, terms, variables, aside.controls)
    summary = account(given, roles, rows, coded.variables)
    summary = replace(aside.told(summary), preparation=(*summary.preparation, *coded.remarks.methods))
    spec = AnalysisSpec(
        options=options,
        outcome=outcome.column.name,
        grouped=outcome.grouped,
        terms=nested[-1] if nested else coded.terms,
        variables=variables,
        units=names.unit,
        curve_references=names.curve_reference,
        whole=coded.whole,
        learned_fills={
            name: how.lower() for name, how in names.impute.items() if how.lower() in FILLS and name in in_model
        },
        outcome_coding=outcome_coding(given, roles),
        weights=roles.weights,
        offset=coded.offset,
        cluster=roles.cluster,
        dose=dose,
        controls=aside.controls,
        exposure=names.nesting.exposure,
        nested=nested,
        subgroups=tuple(names.subgroups),
        pairwise=tuple(names.pairwise),
        markers=tuple(names.markers),
        auxiliary=tuple(names.auxiliary),
        companions={name: it for name, it in coded.variables.items() if name not in in_model},
        imputed=coded.imputed,
        matched=roles.design.get(DesignRole.MATCHED),
        survey_weights=roles.survey_weights,
        strata=roles.design.get(DesignRole.STRATA),
        case_control=roles.case_control,
    )
    check_features(spec, coded.sample.parts.local)
    sample = with_survey(coded.sample, given, roles, rows.needs)
    weighted_share = sample.totals.rate if sample.survey else None
    summary = replace(summary, design=design_sentences(sample, roles), weighted_share=weighted_share)
    findings = (
        *source.findings,
        *roles.findings,
        *coded.remarks.findings,
        *notable_loss(table, roles, rows.needs, rows.losses),
        *lost_to_companions(roles, rows.losses),
        *single_imputation(summary),
    )
    chosen_dose = [choice("dose", "--dose", column=dose)] if dose != names.dose else []
    choices = (*source.choices, *roles.choices, *coded.remarks.choices, *chosen_dose, *left_out(roles))
    return Plan(spec, sample, coded.test, summary, findings, choices)


def _roles(subset: Subset, source: Source, names: Names, options: Options) -> tuple[Given, Roles]:
    """The cleaned table and its roles. Where a rule drops rows, the rest are cleaned and judged afresh."""
    given = Given(prepared_table(subset.kept, source, names, options), names, source, options, subset)
    roles = decide_roles(given)
    if roles.dropping is None:
        return given, roles
    lines, told = roles.dropping.lines, roles.dropping.choice
    drop = Drop("sums", partial(outside, lines), len(lines), Message("excluded.sums"), told.message)
    given, roles = _roles(subset.without(drop), source, names, options)
    return given, roles.after(told)


def _rows(given: Given, roles: Roles) -> tuple[Roles, list[Term], Rows]:
    """The terms and the rows to fit. A chosen predictor that is constant in them goes, which can bring rows back."""
    terms = model_terms(given.table, given.names, roles)
    rows = select_rows(given.table, given.names, roles, terms, given.options)
    if rows.constant:
        return _rows(given, roles.after(*(LeaveOut(name, Message("role.constant_in_rows")) for name in rows.constant)))
    return roles, terms, rows
