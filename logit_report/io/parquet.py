"""Parquet files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ..core import limits
from ..core.errors import DataError
from ..i18n.messages import Message
from .dates import duration_choices
from .files import InputFile
from .sheet import Sheet, Source, column_names, numbered, working_bytes
from .typed import declared_orders, plain_table

_PIECE_ROWS = 250_000
_DAY_MILLISECONDS = 86_400_000
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


@contextmanager
def _opened(file: InputFile, as_dictionary: list[str] | None = None) -> Iterator[pyarrow.parquet.ParquetFile]:
    stored = file.path if file.content is None else pa.BufferReader(file.content)
    try:
        with pyarrow.parquet.ParquetFile(stored, read_dictionary=as_dictionary) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, ValueError) as error:
        raise file.damaged() from error


def open_parquet(file: InputFile) -> Source:
    with _opened(file) as parquet:
        schema, metadata = parquet.schema_arrow, parquet.metadata
        names, unnamed = column_names(["" if name.startswith("__index_level_") else name for name in schema.names])
        categories = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        declared = [name for name in categories if schema.pandas_metadata or schema.field(name).type.ordered]
        orders = {}
        if declared and metadata.num_rows:
            sample = next(parquet.iter_batches(1024, columns=declared)).to_pandas(ignore_metadata=True)
            orders = declared_orders(sample, [name.strip() for name in sample.columns])
        intervals = [name.strip() for name in _intervals(parquet)]
    sizes = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
    pieces = [_RowGroups(file, names, groups, row) for groups, row in _batches(sizes)]
    durations = [name for name, kind in zip(names, schema.types, strict=True) if pa.types.is_duration(kind)]
    return Source(
        names, pieces, has_lines=False, unnamed=unnamed, orders=orders, choices=duration_choices(durations + intervals)
    )


def parquet_bytes(file: InputFile) -> int:
    """About how much memory it takes to analyse the file."""
    with _opened(file) as parquet:
        metadata = parquet.metadata
    stored = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
    return working_bytes(stored, metadata.num_rows * metadata.num_columns)


def _intervals(parquet: pyarrow.parquet.ParquetFile) -> list[str]:
    """The columns in which DuckDB and others store durations. Arrow passes them on as bytes."""
    return [it.name for it in parquet.schema if it.converted_type == "INTERVAL" and it.path == it.name]


def _as_durations(column: pa.ChunkedArray) -> pa.Array:
    """Each cell holds months, days and milliseconds. A month is 30 days, as it is in SQL's own arithmetic."""
    parts = np.frombuffer(b"".join(column.fill_null(bytes(12)).to_pylist()), "<u4").reshape(-1, 3)
    milliseconds = parts.astype(np.int64) @ [30 * _DAY_MILLISECONDS, _DAY_MILLISECONDS, 1]
    return pa.array(milliseconds, pa.duration("ms"), mask=column.is_null().to_numpy())


def _batches(sizes: list[int]) -> Iterator[tuple[list[int], int]]:
    """Runs of row groups of a handy size, each with the number of its first row."""
    groups: list[int] = []
    first, rows = 1, 0
    for index, size in enumerate(sizes):
        if groups and rows + size > _PIECE_ROWS:
            yield groups, first
            groups, first, rows = [], first + rows, 0
        groups.append(index)
        rows += size
    yield groups, first


@dataclass(frozen=True)
class _RowGroups:
    file: InputFile
    names: list[str]
    groups: list[int]
    first_row: int

    def __call__(self) -> Sheet:
        with _opened(self.file, self._repeating_texts()) as parquet:
            # Arrow cannot always join the row groups of a nested column as it reads them.
            nested = any(pa.types.is_nested(kind) for kind in parquet.schema_arrow.types)
            runs = [[group] for group in self.groups] if nested and self.groups else [self.groups]
            table = pa.concat_tables(parquet.read_row_groups(run, use_threads=False) for run in runs)
            table.validate(full=True)
            for name in _intervals(parquet):
                table = table.set_column(table.column_names.index(name), name, _as_durations(table[name]))
        limits.check_memory(working_bytes(sum(map(self._text_bytes, table.columns)), 0))
        plain = plain_table(table, self.names)
        typed = {
            name: column
            for name, column in zip(self.names, table.columns, strict=True)
            if column.type != plain[name].type and not pa.types.is_dictionary(column.type)
        }
        return Sheet(plain, numbered(self.first_row, len(table)), typed=typed)

    def _repeating_texts(self) -> list[str]:
        """These are first read as their distinct values: a long one that repeats can unpack to gigabytes.

        Arrow cannot read delta-encoded text in that way.
        """
        with _opened(self.file) as parquet:
            groups = map(parquet.metadata.row_group, self.groups)
            chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
            delta = {it.path_in_schema for it in chunks if any(name.startswith("DELTA") for name in it.encodings)}
            return [it.name for it in parquet.schema_arrow if it.type in _TEXT_TYPES and it.name not in delta]

    def _text_bytes(self, column: pa.ChunkedArray) -> int:
        coded = pa.types.is_dictionary(column.type)
        if (column.type.value_type if coded else column.type) not in _TEXT_TYPES:
            return 0
        size, first = 0, self.first_row
        for chunk in column.iterchunks():
            texts = chunk.dictionary if coded else chunk
            length = pc.utf8_length if "string" in str(texts.type) else pc.binary_length
            lengths = length(texts).take(chunk.indices) if coded else length(texts)
            if (row := pc.index(pc.greater(lengths, limits.CELL_CHARACTERS), True).as_py()) >= 0:
                place = Message("place.row", number=first + row)
                raise DataError("limit.cell", place=place, limit=limits.CELL_CHARACTERS)
            size, first = size + (pc.sum(lengths).as_py() or 0), first + len(chunk)
        return size
