"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..core import limits
from ..core.errors import DataError, OptionError, QuestionError
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold
from ..spec.options import suggestion
from .body import tidied
from .layout import HEAD_ROWS, find_header, title_notes
from .sheet import Loaded, Source, column_names, numbered

_Range = tuple[tuple[int, int], tuple[int, int]]
_HEADER_ROWS = 4


def open_workbook(path: Path, wanted: str | None) -> Source:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(str(path)) as workbook:
            name, sheet, others = _choose_sheet(workbook, wanted)
            _check_cells(sheet.total_height + 1, sheet.total_width + 1)
            rows = sheet.to_python(skip_empty_area=False)
            merged = [it for it in sheet.merged_cell_ranges or [] if it[0][0] < len(rows) and it[0][1] < len(rows[0])]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise DataError("read.damaged", path=path.name, format="Excel") from error
    start = sheet.start[0] if sheet.start else 0
    limits.check_columns(max((len(row) - row.count("") for row in rows[start : start + HEAD_ROWS]), default=0))
    head = [[_text(cell) for cell in row] for row in rows[start : start + HEAD_ROWS]]
    top, bottom, header = _header(rows, start + find_header(head), merged)
    for (first, left), (last, right) in merged:
        # A cell merged downwards shows its value beside every row that it spans.
        for row in rows[first + 1 : last + 1] if first > bottom and left == right else []:
            row[left] = rows[first][left]
    used = [column for column in zip(header, *rows[bottom + 1 :], strict=True) if column.count("") < len(column)]
    names, unnamed = column_names([column[0] for column in used])
    table = pa.table([_column(column[1:]) for column in used], names)
    read = Message("cleaned.sheet_of", name=name, others=others) if others else Message("cleaned.sheet", name=name)
    piece = Loaded(tidied(table, numbered(bottom + 2, len(table))))
    notes = [read, *title_notes(head, top - start, top + 1)]
    return Source(names, [piece], has_lines=False, unnamed=unnamed, notes=notes)


def _header(rows: list[list[Any]], at: int, merged: list[_Range]) -> tuple[int, int, list[str]]:
    """The header's first and last rows, and its names. Cells merged downwards show that it has several rows."""
    spans = [(first, last) for (first, _), (last, _) in merged if first <= at <= last < first + _HEADER_ROWS]
    top, bottom = min((it[0] for it in spans), default=at), max((it[1] for it in spans), default=at)
    band = [[_text(cell).strip() for cell in row] for row in rows[top : bottom + 1]]
    for (first, left), (_, right) in merged:
        # "Pressure" merged above "high" and "low" belongs to both names.
        if top <= first < top + len(band) - 1:
            row = band[first - top]
            row[left : right + 1] = [row[left]] * len(row[left : right + 1])
    return top, bottom, [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*band, strict=True)]


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise DataError("limit.cells", rows=rows, columns=columns, limit=limits.WORKBOOK_CELLS)


def _check_size(path: Path) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise DataError("limit.unpacked", path=path.name, limit=limits.WORKBOOK_BYTES / 1e6)
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            width, height = 1, 0
            with archive.open(member) as file:
                while chunk := file.read(8_000_000):
                    for letters in set(re.findall(rb' r="([A-Z]{1,3})\d+"[^>/]*>', chunk)):
                        width = max(width, sum((code - 64) * 26**place for place, code in enumerate(letters[::-1])))
                    end = chunk.rfind(b"</c>")
                    last = re.match(rb'<c r="[A-Z]+(\d+)', chunk[max(0, chunk.rfind(b"<c r=", 0, end)) : end][:30])
                    height = max(height, int(last[1]) if last else 0)
                    _check_cells(height, width)


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> tuple[str, Any, list[str]]:
    """The sheet that was named, or else the one that holds far more than any other, with those passed over."""
    if wanted is not None:
        for name in sorted(workbook.sheet_names, key=lambda name: name != wanted):
            if fold(name) == fold(wanted):
                return name, workbook.get_sheet_by_name(name, load_merged_cells=True), []
        known = workbook.sheet_names
        raise OptionError("read.unknown_sheet", name=wanted, hint=suggestion(wanted, known), known=known)
    sheets = {
        about.name: workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    }
    cells = {name: _table_size(sheet) for name, sheet in sheets.items()}
    largest = max(cells.values(), default=0)
    if not largest:
        raise DataError("read.empty")
    rivals = [name for name, count in cells.items() if 4 * count >= largest]
    if len(rivals) > 1:
        raise QuestionError(Message("ask.sheet"), [{"sheet": [name]} for name in rivals])
    return rivals[0], sheets[rivals[0]], [name for name, count in cells.items() if count and name != rivals[0]]


def _table_size(sheet: Any) -> float:
    """About how many cells stand in rows of two or more. Lines of prose count for next to nothing."""
    filled = [len(row) - row.count("") for row in sheet.to_python(nrows=HEAD_ROWS)]
    if not filled:
        return 0
    # Only a table that runs on to the end of the sample is taken to go on below it.
    extent = sheet.height / len(filled) if any(filled[-HEAD_ROWS // 10 :]) else 1
    return float(sum(count if count > 1 else count / 1000 for count in filled) * extent)


def _column(cells: tuple[Any, ...]) -> pa.Array:
    kinds = set(map(type, cells))
    if kinds <= {float, int}:
        return pa.array(cells, pa.float64())
    if all(cell == "" or type(cell) in (float, int) for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    # Among text, a typed 1.234 takes a fourth decimal so that nobody reads its point as a thousands mark.
    texts = cells if kinds == {str} else [_text(cell, unambiguous=True) for cell in cells]
    return pa.array(texts, pa.string())


def _text(cell: Any, unambiguous: bool = False) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = exact(cell)
    return text + "0" if unambiguous and text[-4:-3] == "." else text
