"""The input's own columns, as they go out again beside the scores."""

from __future__ import annotations

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..io.sheet import Sheet


class Form(NamedTuple):
    """A column's type in one piece of the input."""

    type: pa.DataType
    fits_float: bool


def own_columns(sheet: Sheet, types: dict[str, pa.DataType] | None = None) -> pa.Table:
    """In the types that the file gave them, or in these."""
    columns = {name: sheet.typed.get(name, sheet.table[name]) for name in sheet.table.column_names}
    for name, wanted in (types or {}).items():
        # Any column has a plain form that can be text, but a long decimal's has lost digits.
        plain = wanted == pa.string() and not pa.types.is_decimal(columns[name].type)
        columns[name] = (sheet.table[name] if plain else columns[name]).cast(wanted)
    return pa.table(columns)


def forms(sheet: Sheet) -> dict[str, set[Form]]:
    table = own_columns(sheet)
    return {name: {Form(table[name].type, _fits_float(table[name]))} for name in table.column_names}


def _fits_float(column: pa.ChunkedArray) -> bool:
    if pa.types.is_integer(column.type):
        return all(abs(end or 0) < 2**53 for end in pc.min_max(column).as_py().values())
    return bool(pa.types.is_floating(column.type))


def common_types(found: dict[str, set[Form]]) -> dict[str, pa.DataType]:
    """Files can disagree on a column's type. Where no number holds all their values exactly, text does."""
    types = {}
    for name, its in found.items():
        filled = [form for form in its if form.type != pa.null()] or list(its)
        if len({form.type for form in filled}) == 1:
            types[name] = filled[0].type
        else:
            types[name] = pa.float64() if all(form.fits_float for form in filled) else pa.string()
    return types


def plain_number_columns(sheet: Sheet, amounts: set[str], *, has_points: bool) -> dict[str, pa.ChunkedArray]:
    """The text columns that lose nothing as numbers. 007 and a long code stay text; so does 1.10, unless an amount."""
    found = {}
    for name, column in zip(sheet.table.column_names, sheet.table.columns, strict=True):
        # A folder of text files may also hold some that have types.
        if name in sheet.typed or not pa.types.is_string(column.type):
            continue
        decimals = "" if not has_points else r"(\.\d+)?" if name in amounts else r"(\.\d{0,3}[1-9])?"
        if pc.all(pc.match_substring_regex(column, rf"^(-?(0|[1-9]\d{{0,10}}){decimals})?$")).as_py():
            found[name] = pc.if_else(pc.equal(column, ""), None, column).cast(pa.float64())
    return found
