"""Rewriting a new file's cells as the training file would have held them, whatever the two files' formats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..core.parts import Mask
from ..data.cells import Cells, Kind, marked_numbers
from ..data.preparation.recode import as_shown, distinct_cells, recoded_text, rewritten, translated, value_key
from ..design.steps import ValueLabel
from ..design.terms import Variable
from ..io.sheet import Sheet


def with_training_labels(
    sheet: Sheet, name: str, variable: Variable, own: Sequence[ValueLabel]
) -> tuple[Sheet, Mask | None]:
    """Labels where training had labels, and codes where it had codes; and the rows that could be either.

    `own` are the value labels of the new file.
    """
    if not own and not variable.value_labels:
        return sheet, None
    if variable.numbers or variable.preparation.cut:
        # A labelled file's codes are known; elsewhere, a label that is no number can only be a label.
        labels = [it for it in own or variable.value_labels if name in sheet.labelled or not marked_numbers([it.label])]
        return translated(sheet, name, ((it.label, it.code) for it in labels)), None
    if own:
        as_labels, as_codes = (sum(_is_known(it, variable) for it in texts) for texts in zip(*_pairs(own), strict=True))
        if name in sheet.labelled and as_codes > as_labels:
            return translated(sheet, name, _pairs(own)), None
        if name not in sheet.labelled and as_labels > as_codes:
            return translated(sheet, name, ((it.code, it.label) for it in own)), None
        return sheet, None
    return _by_the_models_labels(sheet, name, variable)


def _pairs(labels: Sequence[ValueLabel]) -> list[tuple[str, str]]:
    return [(it.label, it.code) for it in labels]


def _is_known(text: str, variable: Variable) -> bool:
    steps = variable.preparation
    known = (*variable.levels, *(steps.pool.kept if steps.pool else ()))
    return value_key(recoded_text(text, steps.recodings)) in map(value_key, known)


def _by_the_models_labels(sheet: Sheet, name: str, variable: Variable) -> tuple[Sheet, Mask | None]:
    """The labels 0, 1 and 2+ may have the codes 1, 2 and 3. Then the column's other cells must tell what a 1 is."""
    labels = variable.value_labels
    if sum(_is_known(it.code, variable) for it in labels) > sum(_is_known(it.label, variable) for it in labels):
        return translated(sheet, name, _pairs(labels)), None
    by_code, words = {value_key(it.code): it.label for it in labels}, {value_key(it.label) for it in labels}
    cells = set(map(value_key, distinct_cells(sheet, name)))
    has_codes, has_labels = bool(cells & by_code.keys() - words), bool(cells & words - by_code.keys())
    either = {key for key in cells & words & by_code.keys() if value_key(by_code[key]) != key}
    doubtful = None
    if either and has_codes == has_labels:
        found = Cells.of(sheet.table[name])
        doubtful = np.array([value_key(text) in either for text in found.texts.to_pylist()])[found.codes]
    decoded = {code: label for code, label in by_code.items() if code not in either or (has_codes and not has_labels)}
    return translated(sheet, name, decoded.items()), doubtful


def with_training_percentages(sheet: Sheet, name: str, variable: Variable) -> Sheet:
    """50% is 50, from a workbook too; but 0.5 for a model that was trained on shares."""
    stored = name in sheet.percentages
    if variable.percent or not variable.numbers:
        return as_shown(sheet, [name]) if variable.percent is not None else sheet
    if not stored and not _has_percent_sign(sheet.table[name]):
        return sheet
    cells = Cells.of(sheet.table[name])
    signed = cells.has("%") & (cells.kinds != Kind.WORD)
    if not stored and not signed.any():
        return sheet
    seen = [*marked_numbers(variable.levels), *filter(None, (variable.low, variable.high))]
    reach, numbers = max(map(abs, seen), default=0), abs(cells.numbers(variable.decimal))
    in_shares = reach <= 1
    if variable.percent is None:
        # Version 1 read a workbook's 50% as 0.5 and a text file's as 50. Only cells that cannot be its own are moved.
        largest, middle = np.fmax.reduce(numbers, initial=0), np.nanmedian(np.append(numbers[cells.codes], np.nan))
        in_shares = not (reach > 2 and reach > 10 * largest) if stored else in_shares and middle > 1
    if stored:
        return sheet if in_shares else as_shown(sheet, [name])
    shares = dict(zip(cells.texts.filter(signed).to_pylist(), cells.numbers(variable.decimal)[signed], strict=True))
    shares = {
        text: f"{value / 100:.13g}".replace(".", variable.decimal) for text, value in shares.items() if value == value
    }
    return rewritten(sheet, name, lambda text: shares.get(text.strip(), text)) if in_shares else sheet


def _has_percent_sign(column: pa.ChunkedArray) -> bool:
    """Looks at the bytes, which is far quicker than at each cell."""
    texts = [chunk.buffers()[2] for chunk in column.chunks] if pa.types.is_string(column.type) else []
    return any(b"%" in (data := it.to_pybytes()) or "％".encode() in data for it in texts if it)


def with_training_spellings(sheet: Sheet, name: str, variable: Variable) -> Sheet:
    """A level such as 02134 or 3 also takes the number 2134 or 3.0; and a level called NA is not missing."""
    numbered = {value_key(level): level for level in variable.levels if marked_numbers([level])}
    if numbered and not variable.numbers and len(numbered) == len(marked_numbers(variable.levels)):
        sheet = translated(sheet, name, numbered.items())
    literal = bool(variable.levels) and not variable.numbers and _holds_missing_mark(variable.levels)
    labelled = sheet.labelled | {name} if literal else sheet.labelled - {name}
    return sheet if labelled == sheet.labelled else replace(sheet, labelled=labelled, sorted_cells={})


def _holds_missing_mark(levels: Sequence[str]) -> bool:
    return bool((Cells.of(pa.chunked_array([levels])).kinds == Kind.MISSING).any())
