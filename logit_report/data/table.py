"""The cleaned table: typed columns in parts, and a summary of each column over all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats, Integers, Parts
from ..core.places import Places
from ..core.tally import Span
from ..design.steps import Cut, Preparation, ValueLabel
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold, natural_order, squeeze
from .cells import marked_numbers
from .preparation.recode import is_genotype, recoded_text, value_key
from .preparation.remarks import Remarks
from .preparation.scales import are_bands, graded
from .preparation.words import ANSWERS, is_remainder
from .type_inference import CellScan, ReadingRule

# More distinct values than this could never be levels, so they are not listed.
MOST_LISTED = 2 * limits.COEFFICIENTS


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
class DistinctValues:
    """The distinct values with their counts, or None once there are too many."""

    counts: Counter[Any] | None

    def __add__(self, other: DistinctValues) -> DistinctValues:
        if self.counts is None or other.counts is None:
            return DistinctValues(None)
        counts = self.counts + other.counts
        return DistinctValues(counts if len(counts) <= MOST_LISTED else None)


class ColumnMeasures(NamedTuple):
    missing: int
    listing: DistinctValues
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
    measures: ColumnMeasures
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

    @cached_property
    def distinct(self) -> float:
        counts = self.measures.listing.counts
        if counts is None:
            return float("inf")
        # An amount's levels are seldom wanted, and take far longer to list than to count.
        return len(set(map(exact, counts))) if self.numeric else len(self.levels)

    @property
    def ticked(self) -> bool:
        """Whether it has one value, and blanks."""
        return self.distinct == 1 and self.missing > 0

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
        return any(is_genotype(text) and text not in (text.lower(), text.upper()) for text in spellings)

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
        if fold(text) in ANSWERS:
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
