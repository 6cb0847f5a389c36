"""Inputs whose columns have types: Parquet files and data frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..core import limits
from ..core.errors import DataError
from ..i18n.messages import Message
from ..i18n.numbers import exact
from .sheet import Loaded, Sheet, Source, column_names, file_digest, numbered, working_bytes

if TYPE_CHECKING:
    import pandas as pd

_PIECE_ROWS = 250_000
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def plain_table(table: pa.Table, names: list[str]) -> pa.Table:
    """Every column as numbers or as text, which is all that cleaning needs to know."""
    return pa.table([_plain(column) for column in table.columns], names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
        return column
    if pa.types.is_float32(kind):
        # By way of text, 0.1 stays 0.1 and does not become 0.10000000149.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64(), safe=False)
    if pa.types.is_duration(kind):
        return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), float(_PER_DAY[kind.unit]))
    if getattr(kind, "extension_name", "").startswith("pandas."):
        # Periods and intervals are stored as numbers that mean nothing alone.
        series = kind.to_pandas_dtype().__from_arrow__(column)
        return pa.chunked_array([pa.array(list(map(str, series)), pa.string(), mask=series.isna())])
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    if pa.types.is_dictionary(kind) and not pa.types.is_string(kind.value_type):
        return _plain(column.cast(kind.value_type)).cast(pa.string())
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.chunked_array([[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string())


def _level_text(level: Any) -> str:
    return exact(level) if isinstance(level, float) else str(level).encode(errors="replace").decode()


def declared_orders(frame: pd.DataFrame, names: list[str]) -> dict[str, list[str]]:
    """The columns declared as categories, each with its order if somebody chose one: pandas sorts when nobody does."""
    return {
        name: [_level_text(level) for level in kind.categories]
        if kind.ordered or not kind.categories.is_monotonic_increasing
        else []
        for name, kind in zip(names, frame.dtypes, strict=True)
        if hasattr(kind, "categories")
    }


def frame_sheet(frame: pd.DataFrame, names: list[str], first_row: int = 1) -> Sheet:
    columns = []
    for _, series in frame.items():
        if hasattr(series.dtype, "categories"):
            texts = pa.array([_level_text(level) for level in series.cat.categories], pa.string())
            codes = series.cat.codes.to_numpy()
            columns.append(texts.take(pa.array(codes, mask=codes < 0)))
            continue
        try:
            columns.append(pa.array(series, from_pandas=True))
        except (pa.ArrowException, TypeError, ValueError, OverflowError):
            cells = zip(series, series.isna(), strict=True)
            texts = [None if gap else _level_text(cell) for cell, gap in cells]
            columns.append(pa.array(texts, pa.string()))
    return Sheet(plain_table(pa.table(columns, names), names), numbered(first_row, len(frame)))


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index is data: grouping by dose puts the doses there."""
    index = [level for level, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    return frame.reset_index(index, allow_duplicates=True) if index else frame


def open_frame(frame: pd.DataFrame) -> Source:
    frame = with_named_index(frame)
    names, unnamed = column_names(list(frame.columns))
    if not names:
        raise DataError("read.empty")
    pieces = [Loaded(frame_sheet(frame, names))]
    return Source(names, pieces, has_lines=False, unnamed=unnamed, orders=declared_orders(frame, names))


def open_parquet(path: Path) -> Source:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            schema, metadata = file.schema_arrow, file.metadata
            names, unnamed = column_names(["" if name.startswith("__index_level_") else name for name in schema.names])
            categories = [field.name for field in schema if pa.types.is_dictionary(field.type)]
            orders = {}
            if categories and metadata.num_rows:
                declared = [name for name in categories if schema.pandas_metadata or schema.field(name).type.ordered]
                sample = next(file.iter_batches(1024, columns=declared)).to_pandas(ignore_metadata=True)
                orders = declared_orders(sample, [name.strip() for name in sample.columns])
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError("read.damaged", path=path.name, format="Parquet") from error
    sizes = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
    pieces = [_RowGroups(path, names, groups, row) for groups, row in _batches(sizes)]
    return Source(names, pieces, has_lines=False, unnamed=unnamed, orders=orders, digest=file_digest(path))


def parquet_bytes(path: Path) -> int:
    """About how much memory it takes to analyse the file."""
    import pyarrow.parquet

    try:
        metadata = pyarrow.parquet.read_metadata(path)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError("read.damaged", path=path.name, format="Parquet") from error
    stored = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
    return working_bytes(stored, metadata.num_rows * metadata.num_columns)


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
    path: Path
    names: list[str]
    groups: list[int]
    first_row: int

    def __call__(self) -> Sheet:
        import pyarrow.parquet

        try:
            # Text is first read as its distinct values: a long one that repeats can unpack to gigabytes.
            texts = [it.name for it in pyarrow.parquet.read_schema(self.path) if it.type in _TEXT_TYPES]
            with pyarrow.parquet.ParquetFile(self.path, read_dictionary=texts) as file:
                table = file.read_row_groups(self.groups, use_threads=False)
            table.validate(full=True)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise DataError("read.damaged", path=self.path.name, format="Parquet") from error
        limits.check_memory(working_bytes(sum(map(self._text_bytes, table.columns)), 0))
        plain = plain_table(table, self.names)
        typed = {
            name: column
            for name, column in zip(self.names, table.columns, strict=True)
            if column.type != plain[name].type and not pa.types.is_dictionary(column.type)
        }
        return Sheet(plain, numbered(self.first_row, len(table)), typed=typed)

    def _text_bytes(self, column: pa.ChunkedArray) -> int:
        if not (pa.types.is_dictionary(column.type) and column.type.value_type in _TEXT_TYPES):
            return 0
        size, first = 0, self.first_row
        for chunk in column.iterchunks():
            texts = chunk.dictionary
            length = pc.utf8_length if "string" in str(texts.type) else pc.binary_length
            lengths = length(texts).take(chunk.indices)
            if (row := pc.index(pc.greater(lengths, limits.CELL_CHARACTERS), True).as_py()) >= 0:
                place = Message("place.row", number=first + row)
                raise DataError("limit.cell", place=place, limit=limits.CELL_CHARACTERS)
            size, first = size + (pc.sum(lengths).as_py() or 0), first + len(chunk)
        return size
