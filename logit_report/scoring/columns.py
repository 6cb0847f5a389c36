"""The input's own columns, as they go out again beside the scores."""

from __future__ import annotations

from collections.abc import Iterable

import pyarrow as pa

from ..reading.sheet import Sheet


def own_columns(sheet: Sheet, schema: pa.Schema | None = None) -> pa.Table:
    """In the types that the file gave them, or in those of the schema."""
    columns = {name: sheet.typed.get(name, sheet.table[name]) for name in sheet.table.column_names}
    for field in schema or ():
        given = sheet.table[field.name] if field.type == pa.string() else columns[field.name]
        columns[field.name] = given.cast(field.type, safe=False)
    return pa.table(columns)


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Files can disagree on a column's type. Where no type holds them all, text does."""
    fields = []
    for versions in zip(*schemas, strict=True):
        try:
            fields += pa.unify_schemas([pa.schema([it]) for it in versions], promote_options="permissive")
        except pa.ArrowException:
            fields.append(versions[0].with_type(pa.string()))
    return pa.schema(fields)
