"""The record of how each column was read, so that new rows can be read alike."""

from __future__ import annotations

from dataclasses import replace

from ..design.outcome_coding import OutcomeCoding
from ..design.terms import Variable
from .roles import Roles
from .rules import Given


def described(given: Given, name: str) -> Variable:
    summary, names, source = given.table.columns[name], given.names, given.source
    # Two columns may share a label in the file, and must still be told apart.
    declared = source.labels.get(name) if list(source.labels.values()).count(source.labels.get(name, "")) == 1 else None
    return Variable(
        name,
        names.label.get(name) or declared or name,
        numbers=summary.numeric,
        decimal=summary.rule.decimal,
        match_case=summary.match_case,
        missing_marks=summary.marks,
        percent=summary.rule.percent,
        value_labels=summary.value_labels,
        preparation=summary.preparation,
        unit=names.unit_words.get(name, ""),
    )


def outcome_coding(given: Given, roles: Roles) -> OutcomeCoding:
    outcome = roles.outcome
    trials, failures, weights, survey_weights = (
        described(given, name) if name else None
        for name in (outcome.trials, outcome.failures, roles.weights, roles.survey_weights)
    )
    return OutcomeCoding(
        replace(described(given, outcome.column.name), levels=() if outcome.grouped else tuple(outcome.column.levels)),
        outcome.events,
        trials,
        failures,
        outcome.scale if outcome.grouped else None,
        weights,
        survey_weights,
        roles.cluster,
    )
