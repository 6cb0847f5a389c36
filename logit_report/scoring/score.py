"""Probabilities for new rows. A row that cannot be scored gets a note, and never stops the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.errors import DataError
from ..core.parts import Floats, Mask
from ..data.cells import Cells, Kind, marked_numbers
from ..data.naming import find_column
from ..data.table import level_codes, read_numbers, read_words
from ..data.type_inference import decimal_mark, proven_marks, scan
from ..design.links import LINKS
from ..design.terms import BasisFunction, Variable
from ..i18n.messages import Message
from ..i18n.numbers import amount
from ..io.sheet import Sheet, Source
from ..results.saved_model import SavedModel
from ..spec.options import Options, suggestion

ADDED = ("probability", "probability_low", "probability_high", "note")
_CHUNK_ROWS = 4096
_BROKEN_ALIAS = 1e-5


@dataclass(frozen=True)
class Scorer:
    """A model matched to the columns of one input."""

    model: SavedModel
    columns: dict[str, str]  # from the model's names to the input's
    added: tuple[str, ...]
    source: Source
    options: Options

    @classmethod
    def of(cls, model: SavedModel, source: Source, options: Options) -> Scorer:
        if model.no_probabilities == "case_control":
            raise DataError("predict.case_control")
        if model.no_probabilities == "matched":
            raise DataError("predict.matched")
        columns = {variable.name: find_column(variable.name, source.names) for variable in model.inputs}
        if absent := [name for name, found in columns.items() if found is None]:
            hint = suggestion(absent[0], set(source.names) - set(columns.values()))
            raise DataError("predict.missing_columns", columns=absent, hint=hint)
        # The input's own columns are never overwritten.
        added = []
        for name in ADDED:
            while name in source.names:
                name += "_new"
            added.append(name)
        about = Source(source.names, (), source.files, source.has_lines, source.separator, source.unnamed)
        return cls(model, {name: found for name, found in columns.items() if found}, tuple(added), about, options)

    def score(self, sheet: Sheet) -> pa.Table:
        """The added columns, for these rows."""
        model, rows = self.model, _Rows(len(sheet), self.options.lang)
        decimals = self._decimals(sheet)
        values = {it.name: self._read(sheet, it, decimals.get(it.name), rows) for it in model.inputs}
        offset = self._read(sheet, model.offset, decimals[model.offset.name], rows) if model.offset else 0.0
        for component in {function.component for column in model.design_info.columns for function in column.functions}:
            if component.transform not in ("identity", "level"):
                undefined = ~np.isfinite(BasisFunction(component).value(values[component.variable])) & ~np.isnan(
                    values[component.variable]
                )
                rows.note(undefined, Message("predict.undefined", term=component.text()), fatal=True)
        eta, variance, broken, separated = self._linear_predictor(values, len(sheet))
        rows.note(separated & rows.scorable, Message("predict.separated"), fatal=True)
        rows.note(broken & rows.scorable, Message("predict.unseen_combination"), fatal=True)
        eta += offset
        rows.note(~np.isfinite(eta + variance) & rows.scorable, Message("predict.too_large"), fatal=True)
        half, link = model.critical * np.sqrt(np.maximum(variance, 0)), LINKS[model.link]
        bounded = rows.scorable & (model.covariance is not None)
        limits = [pa.array(link.probability(eta + side * half), mask=~bounded) for side in (-1, 1)]
        return pa.table([pa.array(link.probability(eta), mask=~rows.scorable), *limits, rows.notes()], self.added)

    def _decimals(self, sheet: Sheet) -> dict[str, str]:
        """By the cells, as in training; and where they leave it open, the mark that training used."""
        numeric = [it for it in (*self.model.inputs, self.model.offset) if it and it.numbers]
        marks = {self.columns[it.name]: self._marks(it) for it in numeric}
        part = Sheet(sheet.table.select(list(marks)), sheet.lines, converted=sheet.converted)
        found = scan(part, marks, self.source.places).columns
        proven, separator, given = proven_marks(found.values()), self.source.separator, self.options.decimal
        # Beside commas as separators, what training used says nothing about this file.
        return {
            it.name: decimal_mark(
                found[self.columns[it.name]], separator, proven or (set() if separator == "," else {it.decimal}), given
            )
            or it.decimal
            for it in numeric
        }

    def _marks(self, variable: Variable) -> list[str]:
        prefix = f"{variable.name}="
        return [*variable.missing_marks, *(str(mark).removeprefix(prefix) for mark in self.options.missing)]

    def _read(self, sheet: Sheet, variable: Variable, decimal: str | None, rows: _Rows) -> NDArray[Any]:
        name, marks = self.columns[variable.name], self._marks(variable)
        if variable.numbers:
            values: NDArray[Any] = read_numbers(sheet, name, marks, decimal or ".")
            unread = _unreadable(sheet, name, marks, decimal or ".", values)
            rows.note(unread, Message("predict.not_number", column=name), fatal=True)
            missing = np.isnan(values) & ~unread
            values = np.where(unread, np.nan, values) if unread.any() else values
        if variable.levels:
            codes = level_codes(
                values if variable.numbers else read_words(sheet, name, marks), variable.levels, variable.match_case
            )
            rows.note(codes == -2, Message("predict.unseen_level", column=name), fatal=True)
            values, missing = codes, missing if variable.numbers else codes == -1
        else:
            span = variable.span
            outside = (values < span.low) | (values > span.high)
            rows.note(outside, Message("predict.outside", column=name, low=span.low, high=span.high))
        if variable.fill is None:
            rows.note(missing, Message("predict.missing", column=name), fatal=True)
            return values
        shown = variable.levels[int(variable.fill)] if variable.levels else amount(variable.fill, 6)
        rows.note(missing, Message("predict.filled", column=name, value=shown))
        return np.where(missing, variable.fill, values)

    def _linear_predictor(self, values: dict[str, NDArray[Any]], count: int) -> tuple[Floats, Floats, Mask, Mask]:
        """η without the offset, its variance, the rows where the model says nothing, and the separated among them."""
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
        return eta, variance, broken, separated


def _unreadable(sheet: Sheet, name: str, marks: Sequence[str], decimal: str, numbers: Floats) -> Mask:
    """The cells that hold something, but not a finite number."""
    unread = np.isinf(numbers)
    if (name not in sheet.converted or decimal != ".") and len(gaps := np.flatnonzero(np.isnan(numbers))):
        cells = Cells.of(sheet.table[name].take(gaps), marks)
        marked = np.isin(cells.numbers(decimal), marked_numbers(marks))
        unread[gaps] = ((cells.kinds > Kind.MISSING_AMONG_NUMBERS) & ~marked)[cells.codes]
    return unread


class _Rows:
    """The notes gathered so far, and which rows can still be scored."""

    def __init__(self, count: int, lang: str) -> None:
        self.scorable = np.ones(count, bool)
        self._lang = lang
        self._notes: dict[str, Mask] = {}

    def note(self, rows: Mask, message: Message, fatal: bool = False) -> None:
        if rows.any():
            self._notes[message.text(self._lang)] = rows
            self.scorable = self.scorable & ~rows if fatal else self.scorable

    def notes(self) -> pa.Array:
        """Each row's notes as one text, made once for each combination that occurs."""
        combination, texts = np.zeros(len(self.scorable), np.int32), [""]
        for text, rows in sorted(self._notes.items(), key=lambda item: item[0]):
            earlier, index = np.unique(combination[rows], return_inverse=True)
            combination[rows] = len(texts) + index
            texts += [f"{texts[code]} {text}".lstrip() for code in earlier]
        return pa.array(texts, pa.string()).take(combination)
