"""The cleaned table: typed columns in parts, and a profile of each column over all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats, Integers, Parts
from ..core.places import Places
from ..core.tally import Span
from ..i18n.numbers import exact
from ..i18n.strings import fold, natural_order, squeeze
from ..io.sheet import Sheet, Source
from .cells import Cells, Kind, marked_numbers, plain_numbers
from .naming import Names
from .type_inference import CellScan, ReadingRule, decide, proven_marks, scan
from .vocabulary import graded

# More distinct values than this could never be levels, so they are not listed.
_LISTED = 2 * limits.COEFFICIENTS


class Words(NamedTuple):
    """A text column: each row's position among `texts`, or −1 where it is missing."""

    codes: Integers
    texts: pa.Array


@dataclass(frozen=True)
class Frame:
    """One part of the cleaned table."""

    columns: dict[str, Floats | Words]
    lines: Integers

    def numbers(self, name: str) -> Floats:
        column = self.columns[name]
        assert not isinstance(column, Words)
        return column


@dataclass(frozen=True)
class Listing:
    """The distinct values with their counts, or None once there are too many."""

    counts: Counter[Any] | None

    def __add__(self, other: Listing) -> Listing:
        if self.counts is None or other.counts is None:
            return Listing(None)
        counts = self.counts + other.counts
        return Listing(counts if len(counts) <= _LISTED else None)


class Measures(NamedTuple):
    missing: int
    listing: Listing
    span: Span
    total: float
    fractions: int
    runs: list[tuple[float, float]]  # each part's first and last value, where it counts up by one


@dataclass(frozen=True)
class ColumnSummary:
    """One column over all rows."""

    name: str
    rule: ReadingRule
    rows: int
    measures: Measures
    order: Sequence[str]  # as the file declares it, if it does
    label_codes: Mapping[str, float]

    @property
    def numeric(self) -> bool:
        return self.rule.kind == "number"

    @property
    def whole(self) -> bool:
        return self.numeric and not self.measures.fractions

    @property
    def span(self) -> Span:
        return self.measures.span

    @property
    def missing(self) -> int:
        return self.measures.missing

    @property
    def distinct(self) -> float:
        return float("inf") if self.measures.listing.counts is None else len(self.levels)

    @property
    def counts_rows(self) -> bool:
        """Whether it goes 1, 2, 3 (or 0, 1, 2) down the table."""
        runs = self.measures.runs
        joined = all(last + 1 == first for (_, last), (first, _) in pairwise(runs))
        return self.whole and joined and self.span.low in (0, 1) and runs[-1][1] - runs[0][0] + 1 == self.rows

    @cached_property
    def match_case(self) -> bool:
        """Case is all that tells the genotypes AA, Aa and aa apart."""
        spellings = [text for text in self.measures.listing.counts or () if isinstance(text, str)]
        return any(
            re.fullmatch(r"(([a-z])/?\2)+", text, re.I) and text not in (text.lower(), text.upper())
            for text in spellings
        )

    def key(self, text: str) -> str:
        return level_key(text, self.match_case)

    @cached_property
    def spellings(self) -> dict[str, Counter[str]]:
        """Each level, under its commonest spelling and in order, with all the ways that it is written."""
        counts = self.measures.listing.counts or Counter()
        if self.numeric:
            levels: dict[str, Counter[str]] = {}
            for value in sorted(counts):
                levels.setdefault(exact(value), Counter())[exact(value)] += counts[value]
            return levels
        groups: dict[str, Counter[str]] = {}
        for text in sorted(counts):
            groups.setdefault(self.key(text), Counter())[text] = counts[text]
        declared = {self.key(text): index for index, text in enumerate(self.order)}
        ordered = sorted(groups, key=lambda key: (declared.get(key, len(declared)), natural_order(key)))
        ordered = ordered if declared else graded(ordered)
        return {groups[key].most_common(1)[0][0]: groups[key] for key in ordered}

    @property
    def levels(self) -> list[str]:
        return list(self.spellings)

    def count(self, level: str) -> int:
        return self.spellings[level].total()

    def find(self, text: str) -> str | None:
        """The level that the user means by this text."""
        numbers = marked_numbers([text])
        labels = [label for label, code in self.label_codes.items() if code in numbers]
        levels = {self.key(level): level for level in self.levels}
        return next(
            (levels[key] for key in map(self.key, [text, *labels, *map(exact, numbers)]) if key in levels), None
        )

    def codes(self, frame: Frame) -> Integers:
        return level_codes(frame.columns[self.name], self.levels, self.match_case)

    def check_usable(self) -> None:
        if self.rule.problem:
            raise DataError(self.rule.problem)


def level_key(text: str, match_case: bool) -> str:
    return squeeze(text) if match_case else fold(text)


def level_codes(column: Floats | Words, levels: Sequence[str], match_case: bool) -> Integers:
    """Each row's position among the levels: −1 where it is missing, and −2 where it is none of them."""
    if not isinstance(column, Words):
        encoded = pa.array(column, from_pandas=True).dictionary_encode()
        texts = pa.array([exact(value) for value in encoded.dictionary.to_pylist()], pa.string())
        column = Words(encoded.indices.fill_null(-1).to_numpy(), texts)
    positions = {level_key(level, match_case): index for index, level in enumerate(levels)}
    found = [positions.get(level_key(text, match_case), -2) for text in column.texts.to_pylist()]
    return np.array([*found, -1], np.int16).take(column.codes)


@dataclass(frozen=True)
class CleanTable:
    frames: Parts[Frame]
    columns: dict[str, ColumnSummary]
    rows: int
    unnamed: frozenset[str]
    places: Places
    scan: CellScan


def clean_table(sheets: Parts[Sheet], source: Source, names: Names, decimal: str | None) -> CleanTable:
    found = sheets.sum(scan, names.marks, source.places)
    if not found.rows:
        raise DataError("read.header_only")
    proven, rules = proven_marks(found.columns.values()), {}
    for name, evidence in found.columns.items():
        rule = decide(name, evidence, source, proven, decimal)
        declared = name in source.orders and name not in names.amounts
        if name in source.codes and name in names.amounts:
            rule = ReadingRule("number")
        # An identifier is a label, and a long one would lose digits as a number.
        elif (
            declared
            or (name == names.cluster and name not in (*names.named, *names.amounts) and rule.kind != "date")
            or (name in names.categorical and rule.kind != "number")
        ):
            rule = replace(rule, kind="text", problem=None)
        rules[name] = rule
    frames = sheets.map(_clean, rules, names.marks).keep()
    measures = frames.sum(_measure)
    columns = {
        name: ColumnSummary(
            name, rules[name], found.rows, measures[name], source.orders.get(name, ()), source.codes.get(name, {})
        )
        for name in source.names
    }
    # A column with neither a name nor a value is only a margin.
    margins = {name for name in source.unnamed - names.mentioned if columns[name].missing == found.rows}
    columns = {name: summary for name, summary in columns.items() if name not in margins}
    return CleanTable(frames, columns, found.rows, source.unnamed, source.places, found)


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


def _measure(frame: Frame) -> dict[str, Measures]:
    return {
        name: _measure_words(column) if isinstance(column, Words) else _measure_numbers(column)
        for name, column in frame.columns.items()
    }


def _measure_words(column: Words) -> Measures:
    frequency = np.bincount(column.codes + 1, minlength=len(column.texts) + 1)
    counts: Counter[str] | None = None
    if np.count_nonzero(frequency[1:]) <= _LISTED:
        counts = Counter()
        for text, count in zip(column.texts.to_pylist(), frequency[1:].tolist(), strict=True):
            counts[text] += count
    return Measures(int(frequency[0]), Listing(counts and +counts), Span(), 0, 0, [])


def _measure_numbers(column: Floats) -> Measures:
    gaps = np.isnan(column)
    known = column[~gaps] if gaps.any() else column
    counts = None
    if len(np.unique(known[: 4 * _LISTED])) <= _LISTED:
        found = pc.value_counts(pa.array(known + 0.0))
        if len(found) <= _LISTED:
            counts = Counter(dict(zip(found.field(0).to_pylist(), found.field(1).to_pylist(), strict=True)))
    counts_up = len(column) and column[-1] - column[0] == len(column) - 1 and (np.diff(column) == 1).all()
    runs = [(float(column[0]), float(column[-1])) if counts_up else (np.nan, np.nan)] if len(column) else []
    fractions = int(np.count_nonzero(known != np.rint(known)))
    return Measures(len(column) - len(known), Listing(counts), Span.of(known), float(known.sum()), fractions, runs)
