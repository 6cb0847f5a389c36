"""Scoring a file piece by piece, so that its size does not matter."""

from __future__ import annotations

import codecs
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DataError, LogitReportError
from ..core.parts import add, or_refusal
from ..io.sheet import Sheet
from .columns import Form, common_types, forms, own_columns
from .score import Scorer

T = TypeVar("T")
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
# A spreadsheet runs a cell that starts like this, unless it is a number or a lone sign.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^ *([-+]+|[-+][$€£¥]?[\d., ]+([eE][-+]?\d+)?[%€]?) *$"


class Counts(NamedTuple):
    rows: int
    scored: int
    noted: int
    skipped: int  # totals and notes below the table


def score_file(
    scorer: Scorer, pieces: Sequence[Callable[[], Sheet]], path: Path, file: BinaryIO, executor: Executor, width: int
) -> Counts:
    """Write the scored rows to `file`, in the format that `path` names, with `width` pieces in hand at a time."""
    suffix, total, writer = path.suffix.lower(), Counts(0, 0, 0, 0), None
    separator = (
        None if suffix == ".parquet" else "\t" if suffix != ".csv" else ";" if scorer.source.separator == ";" else ","
    )
    names = ["" if name in scorer.source.unnamed else name for name in scorer.source.names] + list(scorer.added)
    types = None
    if separator is None and len(scorer.source.files) > 1:
        types = common_types(reduce(add, _in_order(executor, width, [partial(_forms, piece) for piece in pieces])))
    jobs = [partial(_scored, scorer, piece, separator, types) for piece in pieces]
    try:
        for index, (content, counts) in enumerate(_in_order(executor, width, jobs)):
            total = add(total, counts)
            if separator is None:
                import pyarrow.parquet

                writer = writer or pyarrow.parquet.ParquetWriter(file, content.schema)
                writer.write_table(content.cast(writer.schema))
                continue
            if index == 0:
                header = bytes(
                    _lines(pa.table([[name] for name in names], [str(at) for at in range(len(names))]), separator)
                )
                # Without this mark, Excel reads UTF-8 as the local code page.
                plain = (
                    header.isascii()
                    and scorer.options.lang == "en"
                    and np.frombuffer(content, np.uint8).max(initial=0) < 128
                )
                file.write(header if plain else codecs.BOM_UTF8 + header)
            file.write(content)
    finally:
        if writer:
            writer.close()
    if not total.rows:
        raise DataError("read.header_only")
    return total


def _in_order(executor: Executor, width: int, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    pending: deque[Future[T | LogitReportError]] = deque()
    for index in range(len(jobs) + width):
        if index < len(jobs):
            pending.append(executor.submit(or_refusal, jobs[index]))
        if index >= width:
            if isinstance(answer := pending.popleft().result(), LogitReportError):
                raise answer
            yield answer


def _forms(piece: Callable[[], Sheet]) -> dict[str, set[Form]]:
    return forms(piece())


def _scored(
    scorer: Scorer, piece: Callable[[], Sheet], separator: str | None, types: dict[str, pa.DataType] | None
) -> tuple[Any, Counts]:
    sheet = piece()
    added = scorer.score(sheet)
    noted = pc.sum(pc.not_equal(added.column(3), "")).as_py() or 0
    counts = Counts(len(sheet), len(sheet) - added.column(0).null_count, noted, len(sheet.footer_lines))
    if separator:
        # As a float, a long decimal would lose digits.
        sheet = replace(sheet, typed={name: it for name, it in sheet.typed.items() if pa.types.is_decimal(it.type)})
    own = own_columns(sheet, types)
    table = pa.table([*own.columns, *added.columns], [*own.column_names, *added.column_names])
    return table if separator is None else _lines(table, separator, set(sheet.converted)), counts


def _lines(table: pa.Table, separator: str, numbers: set[str] | None = None) -> pa.Buffer:
    """The rows as delimited text. `numbers` names text columns that need neither quotes nor guarding."""
    fields = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_string(column.type):
            text = column.cast(pa.string())
            # Those who separate with semicolons write decimal commas.
            fields.append(pc.replace_substring(text, ".", ",") if separator == ";" else text)
        else:
            fields.append(column if name in (numbers or ()) else _guarded(column, separator))
    wide = [
        field.cast(pa.large_string()).combine_chunks()
        if isinstance(field, pa.ChunkedArray)
        else field.cast(pa.large_string())
        for field in fields
    ]
    mark, nothing, end = (pa.scalar(text, pa.large_string()) for text in (separator, "", "\n"))
    wide[-1] = pc.binary_join_element_wise(wide[-1], nothing, end, null_handling="replace")
    lines = pc.binary_join_element_wise(*wide, mark, null_handling="replace")
    length = np.frombuffer(lines.buffers()[1], np.int64)[len(lines)] if len(lines) else 0
    return lines.buffers()[2].slice(0, length) if length else pa.py_buffer(b"")


def _guarded(column: pa.ChunkedArray, separator: str) -> pa.Array | pa.ChunkedArray:
    encoded = column.combine_chunks().dictionary_encode()
    texts = encoded.dictionary
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    needs_quotes = pc.match_substring_regex(texts, '["\r\n,;\t]' if separator == "," else f'["\r\n{separator}]')
    if not pc.any(pc.or_(runs, needs_quotes)).as_py():
        return column
    texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, texts).take(encoded.indices)
