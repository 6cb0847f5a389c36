"""Inputs whose columns have types: data frames and Arrow tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DataError
from ..i18n.numbers import exact
from .dates import duration_choices
from .sheet import Loaded, Sheet, Source, column_names, numbered

if TYPE_CHECKING:
    import pandas as pd

_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def plain_table(table: pa.Table, names: list[str]) -> pa.Table:
    """Every column as numbers or as text, which is all that cleaning needs to know."""
    return pa.table([_plain(column) for column in table.columns], names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
        return column
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        # By way of text, 0.1 stays 0.1 and does not become 0.10000000149.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(kind):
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
        levels = (_plain(pa.chunked_array([chunk.dictionary])).cast(pa.string()) for chunk in column.chunks)
        parts = (texts.take(chunk.indices) for texts, chunk in zip(levels, column.chunks, strict=True))
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.chunked_array([[_printed(cell) for cell in column]], pa.string())


def _printed(cell: pa.Scalar) -> str | None:
    """A list, a record or bytes. Arrow can hold dates and times that Python cannot."""
    try:
        return str(cell.as_py()) if cell.is_valid else None
    except (OverflowError, ValueError):
        return " ".join(pa.repeat(cell, 1).to_string().split())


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
    choices = duration_choices([name for name, kind in zip(names, frame.dtypes, strict=True) if kind.kind == "m"])
    return Source(
        names, pieces, has_lines=False, unnamed=unnamed, orders=declared_orders(frame, names), choices=choices
    )


def open_table(table: pa.Table) -> Source:
    names, unnamed = column_names(table.column_names)
    if not names:
        raise DataError("read.empty")
    sheet = Sheet(plain_table(table, names), numbered(1, len(table)))
    orders: dict[str, list[str]] = {
        name: _plain(pa.chunked_array([column.combine_chunks().dictionary])).cast(pa.string()).to_pylist()
        if column.type.ordered
        else []
        for name, column in zip(names, table.columns, strict=True)
        if pa.types.is_dictionary(column.type)
    }
    choices = duration_choices(
        [it for it, kind in zip(names, table.schema.types, strict=True) if pa.types.is_duration(kind)]
    )
    return Source(names, [Loaded(sheet)], has_lines=False, unnamed=unnamed, orders=orders, choices=choices)


def open_in_memory(data: Any) -> Source:
    """A pandas frame, a mapping of columns, or whatever offers the Arrow stream interface, as a polars frame does."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return open_frame(data)
    if isinstance(data, Mapping):
        return open_frame(_frame_of(data))
    if not hasattr(data, "__arrow_c_stream__"):
        raise DataError("read.not_a_table", kind=type(data).__name__)
    try:
        table = pa.RecordBatchReader.from_stream(data).read_all()
    except pa.ArrowException as error:
        raise DataError("read.not_a_table", kind=type(data).__name__) from error
    return open_table(table)


def _frame_of(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """Columns are matched by position, unless all have an index. Single values alone make one row."""
    import pandas as pd

    indexed = all(isinstance(cells, pd.Series | Mapping) for cells in columns.values())
    try:
        if indexed:
            return pd.DataFrame(dict(columns))
        series = {name: pd.Series(cells).reset_index(drop=True) for name, cells in columns.items()}
    except (TypeError, ValueError) as error:
        raise DataError("read.not_a_table", kind=type(columns).__name__) from error
    first, *others = series
    for name in others:
        if len(series[name]) != len(series[first]):
            counts = {"expected": len(series[first]), "found": len(series[name])}
            raise DataError("read.unequal_columns", first=first, other=name, **counts)
    return pd.DataFrame(series)
