"""Applying --where to the cells as they were read.

A test gives each row 1, 0, or ½ where a missing value leaves it unknown. `and` is then the least, `or` the greatest
and `not` the complement (Kleene's logic, as in SQL), and only rows at 1 are kept.
"""

from __future__ import annotations

import operator
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Integers, Mask, Parts
from ..i18n.messages import Message
from ..i18n.strings import fold, squeeze
from ..io.sheet import Sheet, Source
from ..spec.options import suggestion
from .cells import marked_numbers
from .cleaning import read_numbers, read_words
from .condition import Condition, IsMissing, Joined, Not, Operand, Relation, parse, readable
from .naming import Names
from .preparation.dates import read_whole_date
from .preparation.recode import as_shown, is_genotype
from .subset import Drop
from .type_inference import ReadingRule, decide, proven_marks, scan

_Test: TypeAlias = Callable[[Sheet], Floats]
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_LISTED = 1_000


@dataclass(frozen=True)
class _Column:
    name: str
    rule: ReadingRule
    marks: Sequence[str]
    labelled: bool  # its words have numbers behind them

    def numbers(self, sheet: Sheet) -> Floats:
        """A date is the number of its day."""
        if self.rule.kind == "date":
            return self.by_text(sheet, self.day)
        return read_numbers(sheet, self.name, self.marks, self.rule.decimal)

    def by_text(self, sheet: Sheet, value_of: Callable[[str], float]) -> Floats:
        """Each row's value, worked out once for each distinct text; NaN where it is missing."""
        codes, texts = read_words(sheet, self.name, self.marks, self.rule.decimal)
        values, used = np.full(len(texts) + 1, np.nan), np.unique(codes[codes >= 0])
        values[used] = [value_of(text) for text in texts.take(used).to_pylist()]
        return values.take(codes)

    def day(self, text: str) -> float:
        if (day := read_whole_date(text)) is None:
            raise DataError("where.date", column=self.name, value=text)
        return day.toordinal()


def drop_where(text: str, sheets: Parts[Sheet], source: Source, names: Names, decimal: str | None) -> Drop:
    condition = parse(text, lambda name: names.find(name) is not None)
    test = partial(_as_shown, _Reader(sheets.map(_shown), source, names, decimal).test(condition))
    failed, unknown, kept = sheets.sum(_count_rows, test).tolist()
    if not kept:
        raise DataError("where.no_rows", condition=text, rows=failed + unknown)
    method = Message("where.method", condition=readable(text), kept=kept, rows=failed + unknown + kept)
    if unknown:
        method = Message("where.unknown", method=method, count=unknown)
    reason = Message("excluded.condition", condition=readable(text))
    return Drop("condition", partial(_passes, test), failed + unknown, reason, method)


class _Reader:
    """Turns a parsed condition into a test, refusing what cannot be meant for this table."""

    def __init__(self, sheets: Parts[Sheet], source: Source, names: Names, decimal: str | None) -> None:
        self.sheets, self.source, self.names, self.decimal = sheets, source, names, decimal
        self.evidence = sheets.sum(scan, names.marks, source.places).columns

    def test(self, condition: Condition) -> _Test:
        match condition:
            case Joined(word, conditions):
                return partial(_joined, np.minimum if word == "and" else np.maximum, [*map(self.test, conditions)])
            case Not(inner):
                return partial(_complement, self.test(inner))
            case IsMissing(operand):
                return partial(_is_missing, self._column(operand))
            case Relation(left, sign, right):
                if not self._is_column(left) and self._is_column(right):
                    left, sign, right = right, _MIRRORED.get(sign, sign), left
                column = self._column(left)
                # A shell takes the quotes off `arm == 'control'`, and there may be a column of that name too.
                is_level = right.kind == "word" and column.rule.kind == "text" and not column.rule.problem
                if self._is_column(right) and not (is_level and self._spellings(column, right.text)[0]):
                    return self._between(column, sign, self._column(right))
                return self._against(column, sign, right.text)

    def _is_column(self, operand: Operand) -> bool:
        bare = operand.kind == "word" and not _as_number(operand.text)
        return operand.kind == "column" or (bare and self.names.find(operand.text) is not None)

    def _column(self, operand: Operand) -> _Column:
        name = self.names.column(operand.text, "where")
        rule = decide(name, self.evidence[name], self.source, proven_marks(self.evidence.values()), self.decimal)
        return _Column(name, rule, self.names.marks[name], name in self.source.codes)

    def _between(self, left: _Column, sign: str, right: _Column) -> _Test:
        if left.rule.kind != right.rule.kind:
            raise OptionError("where.unlike", first=left.name, second=right.name)
        if left.rule.kind == "text" and sign not in _MIRRORED:
            return partial(_compared, partial(_hashed, left), sign, partial(_hashed, right))
        for column in (left, right):
            _require_order(column, sign)
        return partial(_compared, left.numbers, sign, right.numbers)

    def _against(self, column: _Column, sign: str, text: str) -> _Test:
        kind, number = column.rule.kind, _as_number(text)
        if kind == "number" and column.rule.percent:
            # A workbook's user may think of 50% as 0.5, which every row would then exceed.
            if number and 0 < number[0] < 1:
                raise OptionError("where.percent", column=column.name, value=text, percent=100 * number[0])
            number = _as_number(text.rstrip("%％"))
        if kind == "date":
            return partial(_compared, column.numbers, sign, column.day(text))
        if kind == "number" or (number and (column.labelled or sign in _MIRRORED)):
            _require_order(column, sign)
            if not number:
                raise OptionError("where.not_number", column=column.name, value=text)
            return partial(_compared, column.numbers, sign, number[0])
        if sign in _MIRRORED:
            raise OptionError("where.no_order", column=column.name, sign=sign)
        spellings, levels = self._spellings(column, text)
        labels = {it.code: it.label for it in self.names.value_labels.get(column.name, ())}
        if not spellings and text in labels:
            spellings = self._spellings(column, labels[text])[0]
        if not spellings:
            hint = suggestion(text, levels)
            raise OptionError("where.no_level", column=column.name, level=text, levels=levels, hint=hint)
        return partial(_compared, partial(column.by_text, value_of=spellings.__contains__), sign, 1.0)

    def _spellings(self, column: _Column, text: str) -> tuple[set[str], list[str]]:
        """The cells that this text means, and some of the column's values. Case counts only in genotypes."""
        alike, levels = self.sheets.sum(_alike, column, text)
        if is_genotype(text):
            alike = {it for it in alike if squeeze(it) == squeeze(text)} or alike
        return alike, sorted(levels)


def _require_order(column: _Column, sign: str) -> None:
    if column.rule.problem:
        raise DataError(column.rule.problem)
    if column.rule.kind == "text" and not column.labelled:
        raise OptionError("where.no_order", column=column.name, sign=sign)


def _as_number(text: str) -> list[float]:
    return [it for it in marked_numbers([unicodedata.normalize("NFKC", text)]) if np.isfinite(it)]


def _alike(sheet: Sheet, column: _Column, text: str) -> tuple[set[str], set[str]]:
    codes, texts = read_words(sheet, column.name, column.marks, column.rule.decimal)
    present = texts.take(np.unique(codes[codes >= 0])).to_pylist()
    key = fold(text)
    return {it for it in present if fold(it) == key}, set(present[:_LISTED])


def _hashed(column: _Column, sheet: Sheet) -> Floats:
    return column.by_text(sheet, lambda text: hash(fold(text)) % 2**53)


def _compared(left: _Test, sign: str, right: _Test | float, sheet: Sheet) -> Floats:
    first, second = left(sheet), right(sheet) if callable(right) else right
    return np.where(np.isnan(first + second), 0.5, _COMPARE[sign](first, second))


def _is_missing(column: _Column, sheet: Sheet) -> Floats:
    values = column.numbers(sheet) if column.rule.kind == "number" else column.by_text(sheet, len)
    return np.isnan(values).astype(float)


def _joined(join: Callable[[Floats, Floats], Floats], tests: list[_Test], sheet: Sheet) -> Floats:
    return reduce(join, (test(sheet) for test in tests))


def _complement(test: _Test, sheet: Sheet) -> Floats:
    return 1 - test(sheet)


def _shown(sheet: Sheet) -> Sheet:
    return as_shown(sheet, sheet.percentages) if sheet.percentages else sheet


def _as_shown(test: _Test, sheet: Sheet) -> Floats:
    return test(_shown(sheet))


def _passes(test: _Test, sheet: Sheet) -> Mask:
    passes: Mask = test(sheet) == 1
    return passes


def _count_rows(sheet: Sheet, test: _Test) -> Integers:
    """How many rows fail, are unknown, and pass."""
    return np.bincount((2 * test(sheet)).astype(int), minlength=3)
