"""Probabilities for new rows. A row that cannot be scored gets a note, and never stops the others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Mask
from ..core.tally import Tally
from ..data.naming import find_column, value_labels
from ..data.preparation.dates import reference_date
from ..design.links import LINKS
from ..design.steps import ValueLabel
from ..design.terms import LOG_BASES, BasisFunction, TermComponent, Variable
from ..i18n.messages import Message
from ..io.sheet import Sheet, Source
from ..results.saved_model import SavedModel
from ..spec.options import Options, suggestion
from .notes import RowNotes
from .ranking import Cuts, added_columns, ranked
from .reading import NewColumn, read_columns

_PROBABILITIES = ("probability", "probability_low", "probability_high")
_CHUNK_ROWS = 4096
_BROKEN_ALIAS = 1e-5
_NO_RESPONSE = 1e-100


class Inputs(NamedTuple):
    values: dict[str, NDArray[Any]]
    gaps: dict[str, Mask]  # of the variables that are columns of the new rows
    offset: Floats | None


class Predicted(NamedTuple):
    inputs: Inputs
    eta: Floats
    variance: Floats


@dataclass(frozen=True)
class Scorer:
    """A model matched to the columns of one input."""

    model: SavedModel
    columns: dict[str, str]  # from the model's names to the input's
    source: Source
    options: Options
    labels: dict[str, tuple[ValueLabel, ...]]  # the input's own

    @classmethod
    def of(cls, model: SavedModel, source: Source, options: Options) -> Scorer:
        if model.no_probabilities == "case_control":
            raise DataError("predict.case_control")
        if model.no_probabilities == "matched":
            raise DataError("predict.matched")
        columns = {variable.name: find_column(variable.name, source.names) for variable in _columns(model)}
        if absent := [name for name, found in columns.items() if found is None]:
            hint = suggestion(absent[0], set(source.names) - set(columns.values()))
            raise DataError("predict.missing_columns", columns=absent, hint=hint)
        if options.as_of and not any(it.preparation.days_before for it in model.inputs):
            raise OptionError("prepare.no_dates")
        # Without its pieces, which would be sent to a cluster with every job.
        about = Source(source.names, (), source.files, source.has_lines, source.separator, source.unnamed)
        about = replace(about, stored_times=source.stored_times)
        found = {name: column for name, column in columns.items() if column}
        return cls(model, found, about, options, value_labels(source))

    def added(self) -> dict[str, str]:
        """From each added column's usual name to its name here. The input's own columns are never overwritten."""
        added = {}
        for usual in (*_PROBABILITIES, *added_columns(self.options), "note"):
            added[usual] = usual
            while added[usual] in self.source.names:
                added[usual] += "_new"
        return added

    def read(self, sheet: Sheet, rows: RowNotes) -> Inputs:
        """The variables' values and the offset, with what is wrong with a row noted in `rows`."""
        model = self.model
        wanted = [self.new_column(it) for it in (*_columns(model), *filter(None, [model.offset]))]
        read = read_columns(sheet, wanted, self.source, self.options.decimal, rows)
        offset = read.pop().values if model.offset else None
        by_name = dict(zip((it.name for it in _columns(model)), read, strict=True))
        values = {name: it.values for name, it in by_name.items()}
        values |= {it.name: by_name[it.indicates].missing.astype(np.int16) for it in model.inputs if it.indicates}
        for component in _components(model):
            if component.transform not in ("identity", "level"):
                given = values[component.variable]
                undefined = ~np.isfinite(BasisFunction(component).value(given)) & ~np.isnan(given)
                rows.note(undefined, Message("predict.undefined", term=component.text()), fatal=True)
        return Inputs(values, {name: it.missing for name, it in by_name.items()}, offset)

    def predicted(self, sheet: Sheet, rows: RowNotes) -> Predicted:
        inputs = self.read(sheet, rows)
        eta, variance = self.linear_predictor(inputs.values, rows)
        eta += 0.0 if inputs.offset is None else inputs.offset
        rows.note(~np.isfinite(eta + variance) & rows.scorable, Message("predict.too_large"), fatal=True)
        if (controls := self._controls(inputs)) is not None:
            # So far down the curve, only the controls' own share is left.
            eta[controls], variance[controls] = LINKS[self.model.link].of(np.array([_NO_RESPONSE])), 0
            rows.excuse(controls)
        rows.overrule(np.isin(sheet.lines, sheet.ragged_lines), Message("predict.ragged"))
        return Predicted(inputs, eta, variance)

    def _controls(self, inputs: Inputs) -> Mask | None:
        """A bioassay's rows at dose 0, whose other cells may be blank. The dose is the one variable that is logged."""
        logged = {it.variable for it in _components(self.model) if it.transform in LOG_BASES}
        return inputs.values[logged.pop()] == 0 if self.model.control_mortality and len(logged) == 1 else None

    def rank(self, sheet: Sheet) -> Tally:
        rows = RowNotes(len(sheet), self.options.lang)
        return ranked(self._probabilities(self.predicted(sheet, rows))[0][rows.scorable])

    def _probabilities(self, predicted: Predicted) -> tuple[Floats, Floats, Floats]:
        """Each row's, and its limits."""
        model, (inputs, eta, variance), link = self.model, predicted, LINKS[self.model.link]
        if model.control_mortality:
            x = np.nan_to_num(model.design_info.standardised(inputs.values, len(eta)), posinf=0, neginf=0)
            return model.control_mortality.probabilities(link, eta, variance, x, model.critical)
        half = model.critical * np.sqrt(np.maximum(variance, 0))
        return link.probability(eta), link.probability(eta - half), link.probability(eta + half)

    def score(self, sheet: Sheet, cuts: Cuts) -> pa.Table:
        """The added columns, for these rows."""
        model, rows = self.model, RowNotes(len(sheet), self.options.lang)
        probabilities, *ends = self._probabilities(self.predicted(sheet, rows))
        bounded = rows.scorable & (model.covariance is not None)
        limits = [pa.array(end, mask=~bounded) for end in ends]
        columns = [pa.array(probabilities, mask=~rows.scorable), *limits, *cuts.columns(probabilities, rows.scorable)]
        return pa.table([*columns, rows.notes()], list(self.added().values()))

    def new_column(self, variable: Variable) -> NewColumn:
        """With this run's --missing and --as-of beside what the model holds."""
        name, steps = self.columns[variable.name], variable.preparation
        marks = [str(mark).removeprefix(f"{variable.name}=") for mark in self.options.missing]
        if steps.days_before and self.options.as_of:
            date = reference_date(self.options.as_of).isoformat()
            steps = replace(steps, days_before=replace(steps.days_before, date=date))
        variable = replace(variable, missing_marks=(*variable.missing_marks, *marks), preparation=steps)
        return NewColumn(name, variable, self.labels.get(name, ()))

    def linear_predictor(self, values: dict[str, NDArray[Any]], notes: RowNotes) -> tuple[Floats, Floats]:
        """η without the offset, and its variance. The rows that lie where the model says nothing are noted."""
        count = len(notes.scorable)
        model, design_info, constraints = self.model, self.model.design_info, self.model.design_info.binding_aliases
        beta, covariance = np.array(model.beta), None if model.covariance is None else np.array(model.covariance)
        eta, variance, broken = np.empty(count), np.zeros(count), np.zeros(count, bool)
        separated, of_separation = np.zeros(count, bool), [alias.separated for alias in constraints]
        for start in range(0, count, _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            part = {name: column[rows] for name, column in values.items()}
            x = design_info.standardised(part, len(eta[rows]))
            eta[rows] = beta @ x
            if covariance is not None:
                variance[rows] = np.einsum("ij,ij->j", covariance @ x, x)
            if constraints:
                strays = abs(design_info.alias_gaps(constraints, part, x)) > _BROKEN_ALIAS
                broken[rows], separated[rows] = strays.any(axis=0), strays[of_separation].any(axis=0)
        notes.note(separated & notes.scorable, Message("predict.separated"), fatal=True)
        notes.note(broken & notes.scorable, Message("predict.unseen_combination"), fatal=True)
        return eta, variance


def _components(model: SavedModel) -> set[TermComponent]:
    return {function.component for column in model.design_info.columns for function in column.functions}


def _columns(model: SavedModel) -> list[Variable]:
    return [variable for variable in model.inputs if not variable.indicates]
