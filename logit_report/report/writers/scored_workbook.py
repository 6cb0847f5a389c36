"""Scored rows as a workbook. Text is never a formula or a link."""

from __future__ import annotations

import math
from datetime import date, datetime
from typing import Any, BinaryIO

import pyarrow as pa
from xlsxwriter import Workbook

from ...core.errors import OutputError
from .spreadsheet_text import write_text

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_EXACT_WHOLE = 10**15  # Excel keeps 15 digits


def _beyond_excel() -> OutputError:
    return OutputError("predict.beyond_excel", rows=_MOST_ROWS, columns=_MOST_COLUMNS, length=_LONGEST_TEXT)


class ScoredWorkbook:
    """Takes one table after another, as pyarrow's ParquetWriter does."""

    def __init__(self, file: BinaryIO, names: list[str]) -> None:
        if len(names) > _MOST_COLUMNS:
            raise _beyond_excel()
        self._workbook = Workbook(file, {"constant_memory": True, "remove_timezone": True, "use_zip64": True})
        # A fixed date, so that equal input gives equal bytes.
        self._workbook.set_properties({"created": datetime(2000, 1, 1)})
        self._sheet, self._rows = self._workbook.add_worksheet("scored"), 0
        self._day, self._moment, bold = map(
            self._workbook.add_format,
            ({"num_format": "yyyy-mm-dd"}, {"num_format": "yyyy-mm-dd hh:mm:ss"}, {"bold": True}),
        )
        for column, name in enumerate(names):
            write_text(self._sheet, 0, column, name, bold)
            self._sheet.set_column(column, column, min(max(len(name) + 2, 12), 40))
        self._sheet.freeze_panes(1, 0)

    def write_table(self, table: pa.Table) -> None:
        if self._rows + len(table) > _MOST_ROWS:
            raise _beyond_excel()
        for row, values in enumerate(zip(*(it.to_pylist() for it in table.columns), strict=True), self._rows + 1):
            for column, value in enumerate(values):
                if value is not None and value != "":
                    self._write(row, column, value)
        self._rows += len(table)

    def _write(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif (isinstance(value, float) and math.isfinite(value)) or (
            isinstance(value, int) and abs(value) < _EXACT_WHOLE
        ):
            self._sheet.write_number(row, column, value)
        elif isinstance(value, date) and value.year > 1900:
            self._sheet.write_datetime(row, column, value, self._moment if isinstance(value, datetime) else self._day)
        elif len(text := str(value)) > _LONGEST_TEXT:
            raise _beyond_excel()
        elif value == value:
            write_text(self._sheet, row, column, text)

    def close(self) -> None:
        self._workbook.close()
