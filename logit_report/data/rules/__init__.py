"""What a run decides when the options do not say.

A rule looks at what is given and at the roles so far, and yields decisions. Where it is a toss-up, it raises a
`QuestionError`. To add one, write its module and put it in `RULES`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..roles import Decision, Roles, as_wished
from . import (
    case_control,
    event,
    follow_up,
    frequencies,
    groups,
    leaks,
    matched,
    people,
    replicates,
    restatements,
    stay,
    sums,
    survey,
    twins,
    unusable,
)
from .given import Given
from .outcome import choose_outcome

__all__ = ["Given", "decide_roles"]

Rule = Callable[[Given, Roles], Iterable[Decision]]

RULES: tuple[Rule, ...] = (
    # How many individuals a row holds, and which of them have the event.
    frequencies.declared_weights,
    survey.weights_that_are_not_frequencies,
    survey.design_columns,
    frequencies.frequency_table,
    frequencies.numeric_design,
    sums.rows_that_are_sums,
    event.event,
    case_control.case_control,
    # Columns that cannot be predictors.
    people.peoples_names,
    leaks.missing_for_one_outcome,
    unusable.empty_or_dated,
    restatements.outcome_again,
    matched.matched_sets,
    matched.matched_on,
    replicates.replicates,
    groups.groups,
    unusable.too_many_values,
    unusable.readable,
    # Predictors that would mislead.
    stay.length_of_stay,
    follow_up.follow_up_time,
    leaks.leaks,
    twins.twins,
    groups.categories_kept,
)


def decide_roles(given: Given) -> Roles:
    """The roles after every rule, or after the first that drops rows."""
    outcome, choices = choose_outcome(given)
    roles = as_wished(given.table, given.names, outcome).after(*choices)
    for rule in RULES:
        roles = roles.after(*rule(given, roles))
        if roles.dropping:
            break
    return roles
