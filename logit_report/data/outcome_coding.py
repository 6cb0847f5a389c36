"""The record of how the outcome was read."""

from __future__ import annotations

from dataclasses import replace

from ..design.outcome_coding import OutcomeCoding
from ..design.terms import Variable
from .coded import described
from .roles import Roles
from .rules import Given


def outcome_coding(given: Given, roles: Roles) -> OutcomeCoding:
    def variable(name: str) -> Variable:
        return described(given.table, name, given.names, given.source)

    outcome = roles.outcome
    trials, failures, weights, survey_weights = (
        variable(name) if name else None
        for name in (outcome.trials, outcome.failures, roles.weights, roles.survey_weights)
    )
    return OutcomeCoding(
        replace(variable(outcome.column.name), levels=() if outcome.grouped else tuple(outcome.column.levels)),
        outcome.events,
        trials,
        failures,
        outcome.scale if outcome.grouped else None,
        weights,
        survey_weights,
        roles.cluster,
    )
