"""What a cell of text is: a missing mark, a number in one of its spellings, a date or a word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.parts import Floats, Integers, Mask
from ..io.sheet import Sheet


class Kind(IntEnum):
    MISSING = 0
    MISSING_AMONG_NUMBERS = 1
    WHOLE = 2
    POINT = 3  # 12.5 or 1,234.5: the decimal mark must be a point
    COMMA = 4
    POINT_OR_THOUSANDS = 5  # 1.234
    COMMA_OR_THOUSANDS = 6
    INFINITE = 7
    DATE = 8
    WORD = 9


NUMBER_KINDS = (Kind.WHOLE, Kind.POINT, Kind.COMMA, Kind.POINT_OR_THOUSANDS, Kind.COMMA_OR_THOUSANDS)

_MISSING = ("", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n", "欠損", "欠測", "欠損値", "欠測値")
_EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#n/a n/a")
# Among words these are levels: a negative test, or sodium.
_MISSING_AMONG_NUMBERS = ("-", "--", "---", "−", "–", "—", "―", "‐", "ー", "..", "...", "Na")
# So are these, in any letter case. "ND" may be not detected, and 未施行 a dose of 0, so they are not here.
NOT_KNOWN = (
    *("unknown", "unk", "missing", "not known", "not measured", "not tested", "not recorded", "not available"),
    *("no data", "不明", "不詳", "未測定", "測定なし", "測定せず", "未検", "未検査", "検査なし", "未記入", "未記載"),
    *("未入力", "記載なし", "記録なし", "データなし", "無回答", "未回答"),
)
_COMMON_MARKS = ("", " ", "NA", "?", ".", "N/A", "#N/A", "NULL")

_CURRENCY = r"[$€£¥₩₹円歳\\]"
_EXPONENT = r"([eE][-+]?\d{1,3})?"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATES = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})",
    r"(19|20)\d\d[-/](0[1-9]|1[0-2])",
    r"(明治|大正|昭和|平成|令和|[mtshr])?(\d{1,4}|元)年\d{1,2}月(\d{1,2}日)?",
    r"[mtshr]\d{1,2}[./]\d{1,2}[./]\d{1,2}",
    rf"\d{{1,2}}(st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}",
    rf"([a-z]+day,? )?{_MONTH} \d{{1,2}}(st|nd|rd|th)?,? \d{{4}}",
)


def _decimal_pattern(mark: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{thousands}]\d\d)*([{thousands}]\d{{3}})+([{mark}]\d*)?"
    return rf"[-+]?((\d+[{mark}]\d*|[{mark}]\d+){_EXPONENT}|{grouped})"


# The first pattern that a cell matches decides.
_PATTERNS = {
    Kind.WHOLE: rf"[-+]?\d+{_EXPONENT}",
    Kind.POINT_OR_THOUSANDS: r"[-+]?[1-9]\d{0,2}\.\d{3}",
    Kind.COMMA_OR_THOUSANDS: r"[-+]?[1-9]\d{0,2},\d{3}",
    Kind.COMMA: _decimal_pattern(",", "."),
    Kind.POINT: _decimal_pattern(".", ","),
    Kind.INFINITE: r"(?i)[-+]?(inf|infinity|∞)",
    Kind.DATE: rf"(?i)({'|'.join(_DATES)})([ t,]+\d{{1,2}}:\d\d.*)?",
}


def _flags(answer: pa.Array) -> Mask:
    return np.asarray(answer.fill_null(False).to_numpy(zero_copy_only=False))


def _matches(texts: pa.Array, pattern: str) -> Mask:
    return _flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def _one_of(texts: pa.Array, choices: Sequence[str]) -> Mask:
    return _flags(pc.is_in(texts, pa.array(choices, pa.string())))


def _narrow(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC"))


def _floats(column: pa.Array | pa.ChunkedArray) -> Floats:
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


class Plain(NamedTuple):
    """A column that needed no cleaning. `kind` is the strongest evidence of a decimal mark in it."""

    numbers: Floats
    kind: Kind
    marks: Counter[str]


def plain_numbers(column: pa.ChunkedArray) -> Plain | None:
    """The quick way, for a column that is typed or holds only numbers as a program writes them."""
    if not pa.types.is_string(column.type):
        return Plain(_floats(column), Kind.WHOLE, Counter())
    usual = pa.array(_COMMON_MARKS)
    try:
        # A failing cast is slow, so try it on a few cells first.
        head = column.slice(0, 200)
        unmarked = head.filter(pc.invert(pc.is_in(head, usual))).cast(pa.float64())
        numbers, marks = None, Counter[str]()
        if len(unmarked) == len(head):
            with suppress(pa.ArrowInvalid):
                numbers = _floats(column)
        if numbers is None:
            marked = pc.is_in(column, usual)
            marks.update({row["values"]: row["counts"] for row in column.filter(marked).value_counts().to_pylist()})
            column = pc.if_else(marked, None, column)
            numbers = _floats(column)
    except pa.ArrowInvalid:
        return None
    for cells in (head, column):
        pointed = cells.filter(pc.match_substring(cells, ".")).combine_chunks()
        if not _matches(pointed, _PATTERNS[Kind.POINT_OR_THOUSANDS] + r"|\.").all():
            return Plain(numbers, Kind.POINT, marks)
    return Plain(numbers, Kind.POINT_OR_THOUSANDS if len(pointed) else Kind.WHOLE, marks)


def marked_numbers(marks: Sequence[str]) -> list[float]:
    """Those of the user's missing marks that are numbers: 999 also marks 999.0."""
    numbers = []
    for mark in marks:
        with suppress(ValueError):
            numbers.append(float(mark.replace("−", "-")))
    return numbers


@dataclass(frozen=True)
class Cells:
    """A text column, by its distinct values. `codes` gives each row's position among them."""

    codes: Integers
    texts: pa.Array
    bare: pa.Array  # without currency, percent signs and spaces between digits
    kinds: Integers

    @classmethod
    def of(cls, column: pa.ChunkedArray, marks: Sequence[str] = (), labels: bool = False) -> Cells:
        """Among value `labels`, "NA" is a level like any other."""
        encoded = column.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
        texts = pc.utf8_trim(pc.utf8_trim_whitespace(encoded.dictionary), "\u200b\ufeff")
        # Programs write ="007" so that a spreadsheet leaves the cell as it is.
        if _flags(pc.starts_with(texts, '="')).any():
            texts = pc.replace_substring_regex(texts, '^="(.*)"$', r"\1")
        narrow = _narrow(texts)
        bare = narrow if _matches(narrow, r"[-+]?[\d.,]*|[A-Za-z_ ?/#]*").all() else _undecorated(narrow)
        kinds = np.full(len(texts), Kind.WORD, np.int8)
        undecided = np.arange(len(texts))
        for kind, pattern in _PATTERNS.items():
            found = _matches((narrow if kind == Kind.DATE else bare).take(undecided), pattern)
            kinds[undecided[found]], undecided = kind, undecided[~found]
        # Narrowing would turn 10² into 102.
        kinds[_flags(pc.match_substring_regex(texts, "[²³¹⁰-₉]"))] = Kind.WORD
        typed = pa.array([mark.encode(errors="replace").decode() for mark in marks], pa.string())
        given = pc.utf8_lower(_narrow(typed)).to_pylist()
        lower = pc.utf8_lower(narrow)
        kinds[_one_of(lower, [""] if labels else [*_MISSING, *_EXCEL_ERRORS])] = Kind.MISSING
        kinds[_one_of(narrow, _MISSING_AMONG_NUMBERS) | _one_of(lower, NOT_KNOWN)] = Kind.MISSING_AMONG_NUMBERS
        kinds[_one_of(lower, given)] = Kind.MISSING
        return cls(encoded.indices.to_numpy(), texts, bare, kinds)

    @classmethod
    def in_sheet(cls, sheet: Sheet, name: str, marks: Sequence[str]) -> Cells:
        key = (name, *marks)
        cells: Cells = sheet.sorted_cells.get(key) or cls.of(sheet.table[name], marks, name in sheet.labelled)
        sheet.sorted_cells[key] = cells
        return cells

    def has(self, pattern: str) -> Mask:
        return _flags(pc.match_substring_regex(_narrow(self.texts), pattern))

    def currencies(self, among: Mask) -> set[str]:
        found = pc.extract_regex(_narrow(self.texts.filter(among)), f"(?P<sign>{_CURRENCY})").drop_null()
        return {"¥" if sign in "円\\" else sign for sign in found.field(0).unique().to_pylist()}

    def numbers(self, decimal: str) -> Floats:
        """Each distinct value as a number, or NaN where it is not one under this decimal mark."""
        thousands, contrary = (",", Kind.COMMA) if decimal == "." else (".", Kind.POINT)
        readable = np.isin(self.kinds, NUMBER_KINDS) & (self.kinds != contrary)
        digits = pc.replace_substring(pc.replace_substring(self.bare.filter(readable), thousands, ""), decimal, ".")
        numbers = np.full(len(self.texts), np.nan)
        numbers[readable] = _floats(pc.utf8_ltrim(digits, "+"))
        return numbers


def _undecorated(texts: pa.Array) -> pa.Array:
    for pattern, replacement in (
        (r"^[−–‐▲△] ?", "-"),
        (rf"^([-+(]?) ?{_CURRENCY} *([^%]*)$", r"\1\2"),
        (rf"^([^%]*\d) ?(?:{_CURRENCY}|%)(\)?)$", r"\1\2"),
        (r"^\(([\d.,]+)\)$", r"-\1"),
        (r"^−", "-"),
        (r"^([\d.,]*\d) ?[-−]$", r"-\1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    spaced = _matches(texts, r"[-+]?[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?")
    return pc.if_else(spaced, pc.replace_substring_regex(texts, "[ '’]", ""), texts) if spaced.any() else texts
