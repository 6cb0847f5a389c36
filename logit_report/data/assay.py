"""A bioassay's dose, and its controls: the rows with a dose of 0 under a logarithm."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Mask
from ..design.controls import ControlGroup, Controls
from ..design.terms import LOG_BASES, Term, Variable, variables_of
from ..i18n.messages import Message
from ..results.account import DataSummary, Exclusion
from ..spec.effective_doses import probabilities_asked
from . import vocabulary as known
from .outcome import Outcome, whole_counts
from .roles import Roles
from .rules import Given
from .table import CleanTable, Frame, Words

_MOST_CURVES = 8
# An experiment gives each of a few doses to many individuals.
_MOST_DOSES, _FEWEST_TO_A_DOSE = 40, 5


class SetAside(NamedTuple):
    table: CleanTable  # without the controls
    controls: Controls | None = None
    rows: int = 0

    def told(self, summary: DataSummary) -> DataSummary:
        if self.controls is None:
            return summary
        step = Exclusion("controls", Message("assay.counted_apart"), self.rows, round(self.controls.trials))
        before = [it for it in summary.exclusions if it.kind in ("condition", "sums")]
        return replace(summary, exclusions=(*before, step, *summary.exclusions[len(before) :]))


def set_controls_aside(given: Given, roles: Roles, terms: Sequence[Term]) -> SetAside:
    """A control needs only its outcome: its other cells may be blank, or say "control"."""
    table, name = given.table, given.names.dose or _candidate(given, roles, terms)
    if name is None or _sole_form(terms, name) not in LOG_BASES or table.columns[name].span.low != 0:
        return SetAside(table)
    counts = table.frames.sum(_control_counts, name, roles.outcome, roles.weights)
    groups = tuple(ControlGroup(y, n, times * rows) for (y, n, times), rows in sorted(counts.items()))
    if not groups:
        return SetAside(table)
    frames = table.frames.map(_without_controls, name, roles.outcome, roles.weights).keep()
    return SetAside(replace(table, frames=frames), Controls(groups), counts.total())


def dose_of(
    given: Given, roles: Roles, terms: Sequence[Term], variables: Mapping[str, Variable], controls: Controls | None
) -> str | None:
    """The dose, if there is one. The options of a bioassay are refused where there is nothing for them to act on."""
    options, dose = given.options, given.names.dose
    asked = "--ed" if options.ed else "--control-mortality" if options.control_mortality else None
    if dose is None:
        curves = math.prod(len(variable.levels) or 1 for variable in variables.values())
        dose = _candidate(given, roles, terms) if asked or controls or curves <= _MOST_CURVES else None
    if asked and dose is None:
        raise OptionError("assay.needs_dose", option=asked)
    if options.control_mortality not in (None, "none") and controls is None:
        raise OptionError("assay.needs_controls", column=dose)
    if controls and controls.events == controls.trials and options.control_mortality != "none":
        raise DataError("assay.all_controls", column=dose)
    probabilities_asked(options)
    return dose


def _candidate(given: Given, roles: Roles, terms: Sequence[Term]) -> str | None:
    """The model's only amount, if it enters as a straight line and its name or an option says that it is a dose."""
    options = given.options
    amounts = variables_of([tuple(it for it in term if it.transform != "level") for term in terms])
    if len(amounts) != 1 or _sole_form(terms, name := amounts[0]) not in ("identity", *LOG_BASES):
        return None
    is_confounder = given.names.nesting.exposure not in (None, name)
    if (options.ed or options.control_mortality) and (known.DOSE.within(name) or not is_confounder):
        return name
    if not known.DOSE.within(name):
        return None
    if roles.outcome.grouped:
        return name
    summary = given.table.columns[name]
    designed = summary.distinct <= _MOST_DOSES and (
        roles.counted or summary.rows >= _FEWEST_TO_A_DOSE * summary.distinct
    )
    other_study = roles.case_control or roles.strata or roles.survey_weights or options.imputes_multiply
    return name if designed and not other_study else None


def _sole_form(terms: Sequence[Term], name: str) -> str | None:
    forms = {component for term in terms for component in term if component.variable == name}
    return forms.pop().transform if len(forms) == 1 else None


def _counts(frame: Frame, name: str, outcome: Outcome, weights: str | None) -> tuple[Mask, Floats]:
    """Which rows are controls, and each row's events, trials and frequency: (rows, 3)."""
    times = whole_counts(frame, weights, outcome.places, "data.fractional_weights") if weights else 1.0
    counts = np.column_stack(np.broadcast_arrays(*outcome.counts(frame), times))
    # A row with a gap in its counts, or with nobody, stays to be left out and counted like any other such row.
    return (frame.numbers(name) == 0) & (counts[:, 0] >= 0) & (counts[:, 1] * counts[:, 2] > 0), counts


def _control_counts(
    frame: Frame, name: str, outcome: Outcome, weights: str | None
) -> Counter[tuple[float, float, float]]:
    is_control, counts = _counts(frame, name, outcome, weights)
    distinct, rows = np.unique(counts[is_control], axis=0, return_counts=True)
    return Counter(dict(zip(map(tuple, distinct.tolist()), rows.tolist(), strict=True)))


def _without_controls(frame: Frame, name: str, outcome: Outcome, weights: str | None) -> Frame:
    kept = ~_counts(frame, name, outcome, weights)[0]
    columns = {
        column: it._replace(codes=it.codes[kept]) if isinstance(it, Words) else it[kept]
        for column, it in frame.columns.items()
    }
    return Frame(columns, frame.lines[kept])
