"""Telling the reader what was cleaned, and what looks as if it should have been."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import pyarrow as pa

from ..core.parts import Floats
from ..core.tally import Tally
from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold
from ..io.body import TOTAL_WORDS
from ..results.findings import Finding
from .cells import Cells, Kind, marked_numbers
from .naming import Names
from .outcome import Outcome
from .table import CleanTable
from .vocabulary import SPELLINGS

_SENTINEL = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,}|9{2,}[678])|-?9|-1")


def cleaning_notes(table: CleanTable, used: Sequence[str]) -> list[Message]:
    """What was done to the rows, and to the cells of the columns that the model uses."""
    notes = []
    if table.scan.blank_rows:
        notes.append(Message("cleaned.blank_rows", count=table.scan.blank_rows))
    if table.scan.footer_lines:
        notes.append(Message("cleaned.footer", places=[table.places.of(line) for line in table.scan.footer_lines]))
    if table.scan.header_lines:
        notes.append(Message("cleaned.headers", places=[table.places.of(line) for line in table.scan.header_lines]))
    for name in used:
        summary, evidence = table.columns[name], table.scan.columns[name]
        seen = {text for kind, text in evidence.marks if text and (kind == Kind.MISSING or summary.numeric)}
        if summary.missing and seen:
            notes.append(Message("cleaned.marks", column=name, marks=sorted(seen)))
        if summary.numeric and summary.label_codes:
            notes.append(Message("cleaned.label_codes", column=name))
        if summary.numeric:
            if summary.rule.decimal == ",":
                notes.append(Message("cleaned.decimal_comma", column=name))
            thousands = Kind.COMMA_OR_THOUSANDS if summary.rule.decimal == "." else Kind.POINT_OR_THOUSANDS
            if thousands in evidence.first:
                text = evidence.first[thousands].value
                number = float(Cells.of(pa.chunked_array([[text]])).numbers(summary.rule.decimal)[0])
                notes.append(Message("cleaned.thousands", column=name, text=text, number=number))
            if signs := sorted(evidence.currencies) + ["%"] * summary.rule.percent:
                notes.append(Message("cleaned.signs", column=name, signs=signs))
        for level, spellings in summary.spellings.items():
            if len(spellings) > 1:
                notes.append(Message("cleaned.merged", column=name, spellings=sorted(spellings), level=level))
    return notes


def unused_marks(table: CleanTable, names: Names) -> Iterator[Finding]:
    """A mark that matches nothing is likely mistyped (999,888 or agee=999), and the codes are then still in use."""
    for given, (column, mark) in names.missing.items():
        within = [it for it in ([column] if column else table.columns) if it in table.columns]
        texts = {text for name in within for _, text in table.scan.columns[name].marks}
        codes = [code for name in within for code in table.columns[name].label_codes.values()]
        numbers = {*marked_numbers([text.replace(",", ".") for text in texts]), *codes}
        if mark.strip() and fold(mark) not in map(fold, texts) and not numbers & set(marked_numbers([mark])):
            yield Finding("sentinel", (), Message("finding.unused_mark", mark=given))


def outcome_slips(outcome: Outcome) -> Iterator[Finding]:
    """With one level against the rest, a slip for that level is counted among the rest."""
    column = outcome.column
    if outcome.event is not None and column.distinct > 2 and not column.numeric and not column.match_case:
        counts = {level: column.count(level) for level in column.levels}
        pairs = [(outcome.event, level) for level in counts if level != outcome.event]
        yield from _near_misses(column.name, counts, pairs)


def suspicions(variable: Variable, tally: Tally) -> Iterator[Finding]:
    """Values that are kept as they are, but that the user should look at."""
    name = variable.name
    if not variable.levels:
        for index in _codes_among(tally.values):
            yield _sentinel(name, _shown(tally.values[index]), tally.trials[index])
        return
    counts = dict(zip(variable.levels, tally.trials, strict=True))
    for level in variable.levels:
        if variable.numbers and _SENTINEL.fullmatch(level) and level not in ("9", "-1"):
            yield _sentinel(name, level, counts[level])
        elif fold(level) in TOTAL_WORDS and counts[level] >= 0.45 * tally.trials.sum() and len(counts) > 2:
            yield Finding("total_level", (name,), Message("finding.total_level", column=name, level=level))
    if not variable.numbers and not variable.match_case and len(counts) <= 100:
        yield from _near_misses(name, counts, combinations(variable.levels, 2))


def _codes_among(values: Floats) -> list[int]:
    """The positions of the values at either end that are written like codes, and stand apart from the rest."""
    low, high = 0, len(values)
    while high - low > 2 and values[high - 1] > 0 and _SENTINEL.fullmatch(_shown(values[high - 1])):
        high -= 1
    while high - low > 2 and values[low] < 0 and _SENTINEL.fullmatch(_shown(values[low])):
        low += 1
    least, most = values[low], values[high - 1]
    # A 9 stands out only among a few small codes, and a −1 only below amounts that keep well clear of zero.
    above = [at for at in range(high, len(values)) if values[at] - most > (most - least) / 2]
    above = [at for at in above if values[at] > 9 or (most <= 5 and not (values % 1).any())]
    below = [at for at in range(low) if least >= 0 or least - values[at] > (most - least) / 2]
    return [at for at in below if values[at] < -1 or least >= 2] + above


def _shown(value: float) -> str:
    return exact(float(f"{value:.11g}"))


def _near_misses(name: str, counts: Mapping[str, float], pairs: Iterable[tuple[str, str]]) -> Iterator[Finding]:
    for pair in pairs:
        rare, common = sorted(pair, key=counts.__getitem__)
        if _is_near_miss(fold(rare[:200]), fold(common[:200]), counts[rare] <= counts[common] / 10):
            message = Message("finding.near_miss", column=name, rare=rare, count=float(counts[rare]), common=common)
            yield Finding("near_miss", (name,), message)


def _sentinel(name: str, value: str, count: float) -> Finding:
    message = Message("finding.sentinel", column=name, value=value, count=float(count), mark=f"{name}={value}")
    return Finding("sentinel", (name,), message)


def _is_near_miss(rare: str, common: str, lopsided: bool) -> bool:
    """Equal but for punctuation; or, for a rare level, a slip of one letter or the initial alone."""
    letters = [re.sub(r"(?<!\d)[.,;:_'\"。、・]|[.,;:。、]$|(?<=[a-z])-(?=[a-z])", "", text) for text in (rare, common)]
    if letters[0] == letters[1] or any({rare, common} <= set(word.split()) for word in SPELLINGS):
        return True
    if not lopsided or not (rare.isalpha() and common.isalpha()):
        return False
    if len(rare) == 1:
        return len(common) > 1 and common.startswith(rare)
    # "Drug A" and "Drug B", or "stage II" and "stage III", differ at the end and on purpose.
    suffixed = (len(rare) == len(common) and rare[:-1] == common[:-1]) or rare.rstrip("iv") == common.rstrip("iv")
    matched = sum(block.size for block in difflib.SequenceMatcher(None, rare, common).get_matching_blocks())
    return len(common) >= 4 and not suffixed and max(len(rare), len(common)) - matched == 1
