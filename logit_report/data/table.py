"""The cleaned table: typed columns in parts, and a profile of each column over all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from ..design.steps import Cut, Preparation, Recoding, ValueLabel
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold, natural_order, squeeze
from ..io.sheet import Sheet, Source
from .cells import Cells, Kind, marked_numbers, plain_numbers
from .naming import Names
from .preparation.recode import recoded, recoded_text, value_key
from .preparation.remarks import Remarks
from .preparation.words import YES_AND_NO, are_bands, graded, is_remainder, names_label
from .type_inference import CellScan, Evidence, ReadingRule, decide, proven_marks, scan

# More distinct values than this could never be levels, so they are not listed.
_LISTED = 2 * limits.COEFFICIENTS


class Words(NamedTuple):
    """A text column: each row's position among `texts`, or −1 where it is missing."""

    codes: Integers
    texts: pa.Array


def as_words(column: Floats | Words) -> Words:
    if isinstance(column, Words):
        return column
    encoded = pa.array(column, from_pandas=True).dictionary_encode()
    texts = pa.array([exact(value) for value in encoded.dictionary.to_pylist()], pa.string())
    return Words(encoded.indices.fill_null(-1).to_numpy(), texts)


class Instructions(NamedTuple):
    """How to read a column's cells: which mean missing, once these recodings are made."""

    marks: tuple[str, ...] = ()
    recodings: tuple[Recoding, ...] = ()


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
    order: Sequence[str]  # as the file or the user declares it, if either does
    value_labels: tuple[ValueLabel, ...] = ()
    labelled: bool = False  # its cells are value labels, in place of the codes
    marks: tuple[str, ...] = ()
    preparation: Preparation = field(default_factory=Preparation)
    remarks: Remarks = field(default_factory=Remarks)
    order_given: bool = False  # by --order or --cut
    added_levels: tuple[str, ...] = ()  # by --pool and --impute; they come last
    missing_level: str | None = None
    learned: bool = False  # a step was learned from how many individuals have each value
    uncut_span: Span = field(default_factory=Span)

    def after(self, remarks: Remarks, **steps: Any) -> ColumnSummary:
        """With more to say, and these further steps of its `preparation`."""
        return replace(self, remarks=self.remarks + remarks, preparation=replace(self.preparation, **steps))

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
        groups: dict[str, Counter[str]] = {}
        for value in sorted(counts):
            text = exact(value) if self.numeric else value
            groups.setdefault(text if self.numeric else self.key(text), Counter())[text] += counts[value]
        spelt = {group.most_common(1)[0][0]: group for group in groups.values()}
        if self.numeric and not self.order:
            return spelt
        declared = {self.key(text): index for index, text in reversed(list(enumerate(self.order)))}
        levels = sorted(spelt, key=lambda it: (declared.get(self.key(it), len(declared)), natural_order(self.key(it))))
        if not declared:
            last = [level for level in levels if level in self.added_levels or is_remainder(level)]
            first = [level for level in levels if level not in last]
            levels = [*(graded(first) or first), *last]
        return {level: spelt[level] for level in levels}

    @cached_property
    def ordered(self) -> bool:
        """Whether the levels are the grades of a scale, from one end to the other."""
        levels = self.levels
        if self.order_given:
            return set(map(self.key, levels)) <= set(map(self.key, self.order))
        return not self.numeric and (graded(levels) in (levels, levels[::-1]) or are_bands(levels))

    @property
    def levels(self) -> list[str]:
        return list(self.spellings)

    def count(self, level: str) -> int:
        return self.spellings[level].total()

    def find(self, text: str) -> str | None:
        """The level that the user means by this text."""
        numbers, recodings = marked_numbers([text]), self.preparation.recodings
        meant = [text, *(recoded_text(it.label, recodings) for it in self.value_labels if _same(it.code, text))]
        meant += [*map(exact, numbers), *(it.code for it in self.value_labels if _same(it.label, text))]
        if any(fold(text) in side.split() for sides in YES_AND_NO for side in sides):
            meant.append(recoded_text(text, recodings[-1:]))
        if self.preparation.cut:
            meant += _groups_meant(self.preparation.cut, text)
        levels = {self.key(level): level for level in self.levels}
        return next((levels[key] for key in map(self.key, meant) if key in levels), None)

    def codes(self, frame: Frame) -> Integers:
        return level_codes(frame.columns[self.name], self.levels, self.match_case)

    def check_usable(self) -> None:
        if self.rule.problem:
            raise DataError(self.rule.problem)

    def check_numbers(self) -> None:
        self.check_usable()
        if self.missing == self.rows:
            raise DataError("data.all_missing", column=self.name)
        if self.rule.kind == "date":
            raise DataError("data.date", column=self.name)
        if not self.numeric:
            raise DataError(self.rule.not_numeric or Message("data.not_numbers", column=self.name))


def _same(one: str, other: str) -> bool:
    return value_key(one) == value_key(other)


def _groups_meant(cut: Cut, text: str) -> list[str]:
    """A group's name is hard to type, so >=65, 50-65, 65+ and any number within the group also name it."""
    found = re.fullmatch(r"(?:>=|≥|≧)?(-?[\d.]+)(?:\+|[-–~]<?-?[\d.]+)?", squeeze(text))
    numbers = marked_numbers([found[1]]) if found else []
    named = [it for it in numbers if it in cut.points or marked_numbers([text])]
    return [cut.groups[int(np.searchsorted(cut.points, it, side="right"))] for it in named]


def level_key(text: str, match_case: bool) -> str:
    return squeeze(text) if match_case else fold(text)


def level_codes(column: Floats | Words, levels: Sequence[str], match_case: bool) -> Integers:
    """Each row's position among the levels: −1 where it is missing, and −2 where it is none of them."""
    column = as_words(column)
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

    def with_summary(self, summary: ColumnSummary) -> CleanTable:
        return replace(self, columns=self.columns | {summary.name: summary})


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
    as_text = (
        name in source.orders
        # An identifier is a label, and a long one would lose digits as a number.
        or (name in (names.cluster, names.matched, names.strata) and name not in names.named and rule.kind != "date")
        or (category and rule.kind != "number")
        or (evidence.words and evidence.words <= new_words and len(evidence.numbers) < 10)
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


def measured(frame: Frame, names: Sequence[str]) -> dict[str, Measures]:
    columns = {name: frame.columns[name] for name in names}
    return {name: _measure_words(it) if isinstance(it, Words) else _measure_numbers(it) for name, it in columns.items()}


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
