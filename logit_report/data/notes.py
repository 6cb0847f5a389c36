"""Telling the reader what was cleaned, and what looks as if it should have been."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import pyarrow as pa

from ..model.terms import Variable
from ..reading.layout import TOTAL_WORDS
from ..results import Finding
from ..tally import Tally
from ..text.messages import Message
from ..text.numbers import exact
from ..text.strings import fold
from .cells import Cells, Kind
from .table import Table

_SENTINEL = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,}|9{2,}[678])|-9")


def cleaning_notes(table: Table, used: Sequence[str], marks: Mapping[str, Sequence[str]]) -> list[Message]:
    """What was done to the rows, and to the cells of the columns that the model uses."""
    notes = []
    if table.survey.blank_rows:
        notes.append(Message("cleaned.blank_rows", count=table.survey.blank_rows))
    if table.survey.footer_lines:
        notes.append(Message("cleaned.footer", places=[table.places.of(line) for line in table.survey.footer_lines]))
    for name in used:
        profile, evidence = table.columns[name], table.survey.columns[name]
        seen = {text for kind, text in evidence.marks if text and (kind == Kind.MISSING or profile.numeric)}
        if profile.missing and (shown := sorted(seen | set(marks[name]))):
            notes.append(Message("cleaned.marks", column=name, marks=shown))
        if profile.numeric:
            if profile.rule.decimal == ",":
                notes.append(Message("cleaned.decimal_comma", column=name))
            thousands = Kind.COMMA_OR_THOUSANDS if profile.rule.decimal == "." else Kind.POINT_OR_THOUSANDS
            if thousands in evidence.first:
                text = evidence.first[thousands].value
                number = Cells.of(pa.chunked_array([[text]])).numbers(profile.rule.decimal)[0]
                notes.append(Message("cleaned.thousands", column=name, text=text, number=number))
            if signs := sorted(evidence.currencies) + ["%"] * profile.rule.percent:
                notes.append(Message("cleaned.signs", column=name, signs=signs))
        for level, spellings in profile.spellings.items():
            if len(spellings) > 1:
                notes.append(Message("cleaned.merged", column=name, spellings=sorted(spellings), level=level))
    return notes


def suspicions(variable: Variable, tally: Tally) -> Iterator[Finding]:
    """Values that are kept as they are, but that the user should look at."""
    name = variable.name
    if not variable.levels:
        for end, inner in ((0, 1), (-1, -2)) if len(tally.values) > 3 else ():
            value, others = float(f"{tally.values[end]:.11g}"), tally.values[1:-1]
            far = abs(value - tally.values[inner]) > (others[-1] - others[0]) / 2
            if far and _SENTINEL.fullmatch(exact(value)):
                yield _sentinel(name, exact(value), tally.trials[end])
        return
    counts = dict(zip(variable.levels, tally.trials, strict=True))
    for level in variable.levels:
        if variable.numbers and _SENTINEL.fullmatch(level):
            yield _sentinel(name, level, counts[level])
        elif fold(level) in TOTAL_WORDS and counts[level] >= 0.45 * tally.trials.sum() and len(counts) > 2:
            yield Finding("total_level", (name,), Message("finding.total_level", column=name, level=level))
    if not variable.numbers and not variable.match_case and len(counts) <= 100:
        for pair in combinations(variable.levels, 2):
            rare, common = sorted(pair, key=counts.__getitem__)
            if _is_near_miss(fold(rare), fold(common), counts[rare] <= counts[common] / 10):
                message = Message("finding.near_miss", column=name, rare=rare, count=counts[rare], common=common)
                yield Finding("near_miss", (name,), message)


def _sentinel(name: str, value: str, count: float) -> Finding:
    message = Message("finding.sentinel", column=name, value=value, count=count, mark=f"{name}={value}")
    return Finding("sentinel", (name,), message)


def _is_near_miss(rare: str, common: str, lopsided: bool) -> bool:
    """Equal but for punctuation; or, for a rare level, a slip of one letter or the initial alone."""
    letters = [re.sub(r"(?<!\d)[.,;:_'\"。、・]|[.,;:。、]$|(?<=[a-z])-(?=[a-z])", "", text) for text in (rare, common)]
    if letters[0] == letters[1]:
        return True
    if not lopsided or not (rare.isalpha() and common.isalpha()):
        return False
    if len(rare) == 1:
        return len(common) > 1 and common.startswith(rare)
    # "Drug A" and "Drug B", or "stage II" and "stage III", differ at the end and on purpose.
    suffixed = (len(rare) == len(common) and rare[:-1] == common[:-1]) or rare.rstrip("iv") == common.rstrip("iv")
    matched = sum(block.size for block in difflib.SequenceMatcher(None, rare, common).get_matching_blocks())
    return len(common) >= 4 and not suffixed and max(len(rare), len(common)) - matched == 1
