"""From the sheets' raw cells to the cleaned table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DataError
from ..core.parts import Floats, Parts
from ..core.tally import Span
from ..design.steps import Preparation, Recoding
from ..io.sheet import Sheet, Source
from .cells import Cells, Kind, marked_numbers, plain_numbers
from .naming import Names
from .preparation.recode import recoded, recoded_text, value_key
from .table import MOST_LISTED, CleanTable, ColumnMeasures, ColumnSummary, DistinctValues, Frame, Words
from .type_inference import Evidence, ReadingRule, decide, proven_marks, scan
from .vocabulary import names_label


class Instructions(NamedTuple):
    """How to read a column's cells: which mean missing, once these recodings are made."""

    marks: tuple[str, ...] = ()
    recodings: tuple[Recoding, ...] = ()


def clean_table(
    sheets: Parts[Sheet],
    source: Source,
    names: Names,
    decimal: str | None,
    instructions: Mapping[str, Instructions],
    earlier: CleanTable | None = None,
    changed: Collection[str] = (),
) -> CleanTable:
    """With an `earlier` reading, only the columns whose instructions have `changed` are studied again."""
    if recodings := {name: it.recodings for name, it in instructions.items() if it.recodings}:
        sheets = sheets.map(_recoded, recodings, names.amounts)
    marks = {name: it.marks for name, it in instructions.items()}
    fresh = [name for name in source.names if earlier is None or name in changed]
    found = sheets.sum(scan, {name: marks[name] for name in fresh}, source.places)
    if not found.rows:
        raise DataError("read.header_only")
    columns = dict(earlier.columns) if earlier else {}
    found = found._replace(columns=(earlier.scan.columns if earlier else {}) | found.columns)
    proven, rules = proven_marks(found.columns.values()), {name: it.rule for name, it in columns.items()}
    for name in fresh:
        rule = decide(name, found.columns[name], source, proven, decimal)
        rules[name] = _as_asked(name, rule, found.columns[name], source, names)
    frames = sheets.map(_clean, rules, marks).keep()
    for name, measures in frames.sum(measured, fresh).items():
        steps = Preparation(instructions[name].recodings)
        order = [recoded_text(level, steps.recodings) for level in source.orders.get(name, ())]
        labels = names.value_labels.get(name, ())
        columns[name] = ColumnSummary(
            name, rules[name], found.rows, measures, order, labels, name in source.labelled, marks[name], steps
        )
    # A column with neither a name nor a value is only a margin.
    margins = source.unnamed - names.mentioned
    columns = {name: it for name, it in columns.items() if name not in margins or it.missing < found.rows}
    return CleanTable(frames, columns, found.rows, source.unnamed, source.places, found)


def _as_asked(name: str, rule: ReadingRule, evidence: Evidence, source: Source, names: Names) -> ReadingRule:
    """The rule that the cells suggest, unless the file or an option says what the column is."""
    if name in names.amounts:
        return ReadingRule("number") if name in source.codes and name not in names.recode else rule
    category = name in names.categorical or name in names.grouped_by_user
    new_words = {it.new for it in names.recode.get(name, ())}
    not_known = set(map(value_key, evidence.not_known))
    meant = not_known if name in names.as_is else not_known & names.values_named(name)
    as_text = (
        name in source.orders
        # An identifier is a label, and a long one would lose digits as a number.
        or (name in (names.cluster, names.matched, names.strata) and name not in names.named and rule.kind != "date")
        or (category and rule.kind != "number")
        or (evidence.words and evidence.words <= new_words and len(evidence.numbers) < 10)
        # The user can keep "unknown" as a level beside numbered ones.
        or (category and not_known)
        or (meant and len(evidence.numbers) < 10)
        # As a number, the postal code 02134 would lose its zero.
        or (evidence.counts["padded"] and rule.kind == "number" and (category or names_label(name)))
    )
    return replace(rule, kind="text", problem=None) if as_text else rule


def _recoded(sheet: Sheet, recodings: Mapping[str, Sequence[Recoding]], amounts: Collection[str]) -> Sheet:
    for name, its in recodings.items():
        sheet = recoded(sheet, name, its, name in amounts)
    return sheet


def _clean(sheet: Sheet, rules: Mapping[str, ReadingRule], marks: Mapping[str, Sequence[str]]) -> Frame:
    columns: dict[str, Floats | Words] = {}
    for name, rule in rules.items():
        read = read_numbers if rule.kind == "number" else read_words
        columns[name] = read(sheet, name, marks[name], rule.decimal)
    return Frame(columns, sheet.lines)


def read_numbers(sheet: Sheet, name: str, marks: Sequence[str], decimal: str) -> Floats:
    """A column as numbers, with NaN for whatever is not one."""
    column = sheet.table[name]
    numbers = None
    if name in sheet.codes:
        cells = Cells.in_sheet(sheet, name, marks)
        codes = np.array([sheet.codes[name].get(label, np.nan) for label in cells.texts.to_pylist()])
        numbers = np.where(cells.kinds == Kind.MISSING, np.nan, codes)[cells.codes]
    elif decimal == "." or not pa.types.is_string(column.type):
        numbers = sheet.converted.get(name)
        if numbers is None and (plain := plain_numbers(column)):
            numbers = plain.numbers
    if numbers is None:
        cells = Cells.in_sheet(sheet, name, marks)
        numbers = cells.numbers(decimal)[cells.codes]
    if marked := marked_numbers(marks):
        numbers = np.where(np.isin(numbers, marked), np.nan, numbers)
    return numbers


def read_words(sheet: Sheet, name: str, marks: Sequence[str], decimal: str = ".") -> Words:
    cells = Cells.in_sheet(sheet, name, marks)
    missing = cells.kinds == Kind.MISSING
    if marked := marked_numbers(marks):
        missing |= np.isin(cells.numbers(decimal), marked)
    return Words(np.where(missing[cells.codes], -1, cells.codes) if missing.any() else cells.codes, cells.texts)


def measured(frame: Frame, names: Sequence[str]) -> dict[str, ColumnMeasures]:
    columns = {name: frame.columns[name] for name in names}
    return {name: _measure_words(it) if isinstance(it, Words) else _measure_numbers(it) for name, it in columns.items()}


def _measure_words(column: Words) -> ColumnMeasures:
    frequency = np.bincount(column.codes + 1, minlength=len(column.texts) + 1)
    counts: Counter[str] | None = None
    if np.count_nonzero(frequency[1:]) <= MOST_LISTED:
        counts = Counter()
        for text, count in zip(column.texts.to_pylist(), frequency[1:].tolist(), strict=True):
            counts[text] += count
    return ColumnMeasures(int(frequency[0]), DistinctValues(counts and +counts), Span(), 0, 0, [])


def _measure_numbers(column: Floats) -> ColumnMeasures:
    gaps = np.isnan(column)
    known = column[~gaps] if gaps.any() else column
    counts = None
    if len(np.unique(known[: 4 * MOST_LISTED])) <= MOST_LISTED:
        found = pc.value_counts(pa.array(known + 0.0))
        if len(found) <= MOST_LISTED:
            counts = Counter(dict(zip(found.field(0).to_pylist(), found.field(1).to_pylist(), strict=True)))
    counts_up = len(column) and column[-1] - column[0] == len(column) - 1 and (np.diff(column) == 1).all()
    runs = [(float(column[0]), float(column[-1])) if counts_up else (np.nan, np.nan)] if len(column) else []
    missing, fractions = len(column) - len(known), int(np.count_nonzero(known != np.rint(known)))
    return ColumnMeasures(missing, DistinctValues(counts), Span.of(known), float(known.sum()), fractions, runs)
