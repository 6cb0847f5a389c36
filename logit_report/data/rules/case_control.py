"""Whether the rows were chosen by their outcome."""

from __future__ import annotations

from collections.abc import Iterator

from ...results.findings import choice
from .. import vocabulary as known
from ..preparation.words import are_case_and_control, are_patients_and_controls
from ..roles import Decision, Roles, SampledByOutcome
from .given import Given


def case_control(given: Given, roles: Roles) -> Iterator[Decision]:
    outcome, name = roles.outcome, roles.outcome.column.name
    if given.options.case_control or given.options.prevalence:
        yield SampledByOutcome()
        return
    if outcome.grouped:
        worded = are_case_and_control(outcome.columns)
    else:
        declared = list(given.source.value_labels.get(name, {}).values())
        words = (outcome.column.levels, list(known.legend(name).values()), declared)
        worded = name in known.CASE_STATUS or any(
            are_case_and_control(it) or are_patients_and_controls(it) for it in words
        )
    if worded and name not in given.names.as_is:
        yield SampledByOutcome()
        yield choice("case_control", "--prevalence, --as-is", column=name)
