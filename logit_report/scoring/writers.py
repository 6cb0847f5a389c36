"""The formats of a scored file, but for Excel's, which is among the report's writers."""

from __future__ import annotations

import codecs
from typing import Any, BinaryIO, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet runs a cell that starts like this, unless it is a number or a lone sign.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^ *([-+]+|[-+][$€£¥]?[\d., ]+([eE][-+]?\d+)?[%€]?) *$"


class TableWriter(Protocol):
    def write_table(self, table: pa.Table) -> None: ...
    def close(self) -> None: ...


class ParquetWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._writer: Any = None

    def write_table(self, table: pa.Table) -> None:
        import pyarrow.parquet

        self._writer = self._writer or pyarrow.parquet.ParquetWriter(self._file, table.schema)
        self._writer.write_table(table.cast(self._writer.schema))

    def close(self) -> None:
        if self._writer:
            self._writer.close()


class DelimitedWriter:
    """Takes each table as the lines that a worker made of it."""

    def __init__(self, file: BinaryIO, names: list[str], separator: str, lang: str) -> None:
        self._file, self._lang = file, lang
        self._header = bytes(as_lines(pa.table([[it] for it in names], list(map(str, range(len(names))))), separator))

    def write_table(self, table: pa.Buffer) -> None:
        if header := self._header:
            # Without this mark, Excel reads UTF-8 as the local code page.
            plain = header.isascii() and self._lang == "en" and np.frombuffer(table, np.uint8).max(initial=0) < 128
            self._file.write(header if plain else codecs.BOM_UTF8 + header)
            self._header = b""
        self._file.write(table)

    def close(self) -> None:
        pass


def as_lines(table: pa.Table, separator: str, numbers: set[str] | None = None) -> pa.Buffer:
    """The rows as delimited text. `numbers` names text columns that need neither quotes nor guarding."""
    fields = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_string(column.type):
            text = column.cast(pa.string())
            # Those who separate with semicolons write decimal commas.
            fields.append(pc.replace_substring(text, ".", ",") if separator == ";" else text)
        else:
            fields.append(column if name in (numbers or ()) else _guarded(column, separator))
    wide = [field.cast(pa.large_string()).combine_chunks() for field in fields]
    mark, nothing, end = (pa.scalar(text, pa.large_string()) for text in (separator, "", "\n"))
    wide[-1] = pc.binary_join_element_wise(wide[-1], nothing, end, null_handling="replace")
    lines = pc.binary_join_element_wise(*wide, mark, null_handling="replace")
    length = np.frombuffer(lines.buffers()[1], np.int64)[len(lines)] if len(lines) else 0
    return lines.buffers()[2].slice(0, length) if length else pa.py_buffer(b"")


def _guarded(column: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    encoded = column.combine_chunks().dictionary_encode()
    texts = encoded.dictionary
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    needs_quotes = pc.match_substring_regex(texts, '["\r\n,;\t]' if separator == "," else f'["\r\n{separator}]')
    if not pc.any(pc.or_(runs, needs_quotes)).as_py():
        return column
    texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pa.chunked_array([pc.if_else(needs_quotes, quoted, texts).take(encoded.indices)])
