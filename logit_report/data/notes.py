"""Telling the reader what was cleaned, and what looks as if it should have been."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ..core.tally import Tally
from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.strings import fold
from ..io.body import TOTAL_WORDS
from ..results.findings import Finding
from .cells import Cells, Kind, marked_numbers
from .naming import Names
from .table import CleanTable


def cleaning_notes(table: CleanTable, used: Sequence[str]) -> list[Message]:
    """What was done to the rows, and to the cells of the columns that the model uses."""
    notes = []
    if table.scan.blank_rows:
        notes.append(Message("cleaned.blank_rows", count=table.scan.blank_rows))
    if table.scan.footer_lines:
        notes.append(Message("cleaned.footer", places=[table.places.of(line) for line in table.scan.footer_lines]))
    if table.scan.header_lines:
        notes.append(Message("cleaned.headers", places=[table.places.of(line) for line in table.scan.header_lines]))
    for name in (it for it in used if it in table.columns):
        summary, evidence = table.columns[name], table.scan.columns[name]
        seen = {text for kind, text in evidence.marks if text and (kind == Kind.MISSING or summary.numeric)}
        if summary.missing and seen:
            notes.append(Message("cleaned.marks", column=name, marks=sorted(seen)))
        if summary.numeric and summary.labelled:
            notes.append(Message("cleaned.label_codes", column=name))
        if summary.numeric or summary.preparation.cut:
            if summary.rule.decimal == ",":
                notes.append(Message("cleaned.decimal_comma", column=name))
            thousands = Kind.COMMA_OR_THOUSANDS if summary.rule.decimal == "." else Kind.POINT_OR_THOUSANDS
            if thousands in evidence.first:
                text = evidence.first[thousands].value
                number = float(Cells.of(pa.chunked_array([[text]])).numbers(summary.rule.decimal)[0])
                notes.append(Message("cleaned.thousands", column=name, text=text, number=number))
            if signs := sorted(evidence.currencies) + ["%"] * summary.rule.percent:
                notes.append(Message("cleaned.signs", column=name, signs=signs))
        for level, spellings in () if summary.numeric else summary.spellings.items():
            if len(spellings) > 1:
                notes.append(Message("cleaned.merged", column=name, spellings=sorted(spellings), level=level))
    return notes


def unused_marks(table: CleanTable, names: Names) -> Iterator[Finding]:
    """A mark that matches nothing is likely mistyped (999,888 or agee=999), and the codes are then still in use."""
    for given, (column, mark) in names.missing.items():
        within = [it for it in ([column] if column else table.columns) if it in table.columns]
        texts = {text for name in within for _, text in table.scan.columns[name].marks}
        codes = [it.code for name in within for it in table.columns[name].value_labels]
        numbers = set(marked_numbers([*codes, *(text.replace(",", ".") for text in texts)]))
        if mark.strip() and fold(mark) not in map(fold, [*texts, *codes]) and not numbers & set(marked_numbers([mark])):
            yield Finding("sentinel", (), Message("finding.unused_mark", mark=given), Message("advice.unused_mark"))


def total_levels(variable: Variable, tally: Tally) -> Iterator[Finding]:
    name = variable.name
    for level, count in zip(variable.levels, tally.trials, strict=False):
        if fold(level) in TOTAL_WORDS and count >= 0.45 * tally.trials.sum() and len(variable.levels) > 2:
            message = Message("finding.total_level", column=name, level=level)
            yield Finding("total_level", (name,), message, Message("advice.total_level"))
