"""One pass over the raw cells, and from it one rule for reading each column, the same in every part."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Mask
from ..core.places import Places
from ..core.tally import Earliest
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold
from ..io.sheet import Sheet, Source
from . import vocabulary as known
from .cells import NOT_KNOWN, NUMBER_KINDS, Cells, Kind, marked_numbers, plain_numbers

_SAMPLES = 10
_PADDED = r"^0\d+$"


class Evidence(NamedTuple):
    """What one column's cells look like. Decorations are "percent", "bare", "bracket", "trailing" and "padded"."""

    counts: Counter[Kind | str]
    first: dict[Kind | str, Earliest]
    marks: Counter[tuple[Kind, str]]
    numbers: set[str]  # a few distinct ones of each
    words: set[str]
    currencies: set[str]

    @property
    def not_known(self) -> dict[str, int]:
        """The cells that say in words that a number is not known, with their counts."""
        marks = sorted((text, count) for (kind, text), count in self.marks.items() if kind != Kind.MISSING)
        return {text: count for text, count in marks if fold(text) in map(fold, NOT_KNOWN)}


class CellScan(NamedTuple):
    rows: int
    blank_rows: int
    footer_lines: list[int]
    header_lines: list[int]
    columns: dict[str, Evidence]


@dataclass(frozen=True)
class ReadingRule:
    """How to read a column. A `problem` is raised only if the column is then used."""

    kind: Literal["number", "text", "date"]
    decimal: str = "."
    percent: bool = False
    problem: Message | None = None
    not_numeric: Message | None = None  # why --numeric cannot apply


def scan(sheet: Sheet, marks: Mapping[str, Sequence[str]], places: Places) -> CellScan:
    columns = {name: _evidence(sheet, name, marks[name], places) for name in marks}
    return CellScan(len(sheet), sheet.blank_rows, list(sheet.footer_lines), list(sheet.header_lines), columns)


def _evidence(sheet: Sheet, name: str, marks: Sequence[str], places: Places) -> Evidence:
    column, evidence = sheet.table[name], Evidence(Counter(), {}, Counter(), set(), set(), set())

    def note(kind: Kind | str, rows: Mask) -> None:
        if count := int(np.count_nonzero(rows)):
            row = int(rows.argmax())
            evidence.counts[kind] += count
            evidence.first[kind] = Earliest(int(sheet.lines[row]), str(column[row].as_py()).strip())

    if plain := plain_numbers(column):
        sheet.converted[name] = plain.numbers
        finite, infinite = np.isfinite(plain.numbers), np.isinf(plain.numbers)
        for number in marked_numbers(marks):
            if (marked := plain.numbers == number).any():
                evidence.marks[Kind.MISSING, exact(number)] = int(marked.sum())
                finite, infinite = finite & ~marked, infinite & ~marked
        note(plain.kind, finite)
        note("bare", finite & (plain.numbers != 0))
        note(Kind.INFINITE, infinite)
        if plain.kind == Kind.WHOLE and pa.types.is_string(column.type) and _may_be_padded(name, column):
            note("padded", pc.match_substring_regex(column, _PADDED).fill_null(False).to_numpy())
        if plain.kind != Kind.WHOLE and finite.any():
            row = max(0, pc.index(pc.match_substring(column.slice(0, 1000), "."), True).as_py())
            evidence.first[plain.kind] = Earliest(int(sheet.lines[row]), column[row].as_py())
        evidence.marks.update({(Kind.MISSING, mark.strip()): count for mark, count in plain.marks.items()})
        seen = np.unique(plain.numbers[:1000][finite[:1000]])
        evidence.numbers.update(f"{number:.17g}" for number in seen[-_SAMPLES:])
        return evidence

    cells = Cells.in_sheet(sheet, name, marks)
    if (long := pc.utf8_length(cells.texts).to_numpy() > limits.CELL_CHARACTERS).any():
        place = places.of(sheet.lines[long[cells.codes].argmax()])
        raise DataError("limit.cell", place=place, limit=limits.CELL_CHARACTERS)
    for kind in map(Kind, np.unique(cells.kinds)):
        note(kind, (cells.kinds == kind)[cells.codes])
    numeric = np.isin(cells.kinds, NUMBER_KINDS)
    if numeric.any():
        percent = numeric & cells.has("%")
        note("percent", percent[cells.codes])
        note("bare", (numeric & ~percent & cells.has("[1-9]"))[cells.codes])
        note("bracket", (numeric & cells.has(r"^\(\d+\)$"))[cells.codes])
        note("trailing", (numeric & cells.has(r"\d ?[-−]$"))[cells.codes])
        note("padded", (numeric & cells.has(_PADDED))[cells.codes])
        evidence.currencies.update(cells.currencies(numeric))
    absent = cells.kinds <= Kind.MISSING_AMONG_NUMBERS
    for decimal in ".," if marked_numbers(marks) else "":
        absent |= np.isin(cells.numbers(decimal), marked_numbers(marks))
    if absent.any():
        frequency = np.bincount(cells.codes, minlength=len(cells.texts))
        for code in np.flatnonzero(absent):
            kind = Kind.MISSING_AMONG_NUMBERS if cells.kinds[code] == Kind.MISSING_AMONG_NUMBERS else Kind.MISSING
            evidence.marks[kind, cells.texts[code].as_py()] += int(frequency[code])
    evidence.numbers.update(cells.bare.filter(pa.array(numeric))[:_SAMPLES].to_pylist())
    evidence.words.update(cells.texts.filter(pa.array(cells.kinds >= Kind.DATE))[:_SAMPLES].to_pylist())
    return evidence


def _may_be_padded(name: str, column: pa.ChunkedArray) -> bool:
    """The first cells spare most columns a search for leading zeros."""
    return known.names_label(name) or bool(pc.any(pc.match_substring_regex(column.slice(0, 1000), _PADDED)).as_py())


def proven_marks(columns: Collection[Evidence]) -> set[str]:
    """The decimal marks that the columns of numbers prove."""
    numeric = [evidence for evidence in columns if _numbers(evidence) > _words(evidence)]
    proofs = {".": Kind.POINT, ",": Kind.COMMA}
    return {mark for mark, kind in proofs.items() if any(evidence.counts[kind] for evidence in numeric)}


def _numbers(evidence: Evidence) -> int:
    return sum(evidence.counts[kind] for kind in (*NUMBER_KINDS, Kind.INFINITE))


def _words(evidence: Evidence) -> int:
    return evidence.counts[Kind.WORD] + evidence.counts[Kind.DATE]


def decide(name: str, evidence: Evidence, source: Source, proven: set[str], decimal: str | None) -> ReadingRule:
    counts, numbers, words = evidence.counts, _numbers(evidence), _words(evidence)

    def example(*kinds: Kind | str) -> dict[str, object]:
        first = min((evidence.first[kind] for kind in kinds if counts[kind]), key=lambda found: found.line)
        return {"value": first.value, "place": source.places.of(first.line)}

    def pair(key: str, one: Sequence[Kind | str], other: Sequence[Kind | str]) -> Message:
        return Message(
            key, column=name, one=Message("data.at", **example(*one)), other=Message("data.at", **example(*other))
        )

    if words:
        if counts[Kind.DATE] >= 0.8 * (words + numbers):
            return ReadingRule("date")
        first = example(Kind.WORD, Kind.DATE)
        stray = Message("data.text_in_numbers", column=name, count=words, recode=f"{name}:{first['value']}=…", **first)
        return ReadingRule("text", problem=stray if _is_spoilt(name, evidence) else None, not_numeric=stray)
    # A long identifier would lose digits as a number, and its neighbours would seem to repeat it.
    long = known.names_identifier(name) and any(abs(it) >= 1e15 for it in marked_numbers(list(evidence.numbers)))
    if not numbers or counts["bracket"] == numbers or long:
        return ReadingRule("text")
    # A minus behind a number also opens a band: 20-, 30- and 40-, or 0, 1, 2 and 3-.
    if counts["trailing"] == numbers or (counts["trailing"] and len(evidence.numbers) < 7):
        return ReadingRule("text")

    mark, problem = decimal_mark(evidence, source.separator, proven, decimal), None
    points, commas = (Kind.POINT, Kind.POINT_OR_THOUSANDS), (Kind.COMMA, Kind.COMMA_OR_THOUSANDS)
    contrary = {".": Kind.COMMA, ",": Kind.POINT}.get(mark or "")
    if counts[Kind.INFINITE]:
        problem = Message("data.infinite", column=name, **example(Kind.INFINITE))
    elif decimal and contrary and counts[contrary]:
        problem = Message("data.contrary_decimal", column=name, decimal=decimal, **example(contrary))
    elif mark is None and any(counts[kind] for kind in points) and any(counts[kind] for kind in commas):
        problem = pair("data.mixed_decimals", *([kinds[not counts[kinds[0]]]] for kinds in (points, commas)))
    elif mark is None:
        problem = Message("data.ambiguous_decimal", column=name, **example(*points, *commas))
    elif counts["percent"] and counts["bare"]:
        problem = pair("data.mixed_percent", ["percent"], ["bare"])
    elif len(evidence.currencies) > 1:
        problem = Message("data.mixed_currencies", column=name, signs=sorted(evidence.currencies))
    if problem:
        return ReadingRule("text", problem=problem, not_numeric=problem)
    return ReadingRule("number", mark or ".", percent=bool(counts["percent"]))


def _is_spoilt(name: str, evidence: Evidence) -> bool:
    """Whether a column of numbers and words is an amount with stray text, and not a set of categories."""
    words, numbers, distinct = _words(evidence), _numbers(evidence), len(evidence.numbers)
    share = words / (words + numbers)
    if distinct >= 7:
        return share <= 0.2 or (len(evidence.words) <= 5 and share < 0.5) or all(map(_is_censored, evidence.words))
    if distinct >= 4 and share < 0.5 and (name in known.FREQUENCY or name in known.EVENTS or name in known.TRIALS):
        return True
    open_ended = all(re.fullmatch(r"[>≥]=? ?\d+|\d+ ?(\+|以上|or more)", word) for word in evidence.words)
    return (share < 0.05 or (words == 1 and numbers >= 4)) and not open_ended


def _is_censored(word: str) -> bool:
    return bool(re.fullmatch(r"[<>≤≥＜＞]=? ?[\d.,]+", word))


def decimal_mark(evidence: Evidence, separator: str | None, proven: set[str], given: str | None) -> str | None:
    """A column's decimal mark: by its own cells, by the other columns, or by the separator. None if in doubt."""
    counts = evidence.counts
    point, comma = counts[Kind.POINT_OR_THOUSANDS], counts[Kind.COMMA_OR_THOUSANDS]
    if not (point or comma or counts[Kind.POINT] or counts[Kind.COMMA]):
        return "."
    if given:
        return given
    if counts[Kind.POINT] or counts[Kind.COMMA]:
        return None if counts[Kind.POINT] and counts[Kind.COMMA] else "." if counts[Kind.POINT] else ","
    if point and comma:
        return None
    # A cell such as "1,2" may list two answers. It is too weak to turn 1.234 into 1234 in a comma-separated file.
    if point and separator == "," and proven == {","}:
        return None
    if len(proven) == 1:
        return next(iter(proven))
    # Where commas separate cells, or prices are in dollars or yen, the decimal mark is a point.
    if separator == "," or evidence.currencies & set("$¥£") or (point and separator != ";" and not proven):
        return "."
    return None
