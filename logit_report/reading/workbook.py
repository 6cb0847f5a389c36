"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .. import limits
from ..errors import DataError, OptionError, QuestionError
from ..options import suggestion, with_flag
from ..text.messages import Message
from ..text.numbers import exact
from ..text.strings import fold
from .layout import HEAD_ROWS, find_header, tidied, title_notes
from .sheet import Loaded, Source, column_names, numbered


def open_workbook(path: Path, wanted: str | None) -> Source:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(str(path)) as workbook:
            name, sheet = _choose_sheet(workbook, wanted)
            rows = sheet.to_python(skip_empty_area=False)
            merged = sheet.merged_cell_ranges or []
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise DataError("read.damaged", path=path.name, format="Excel") from error
    head = [[_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    at = find_header(head)
    for (top, left), (bottom, right) in merged:
        # A cell merged downwards shows its value beside every row that it spans.
        if top >= at and left == right and bottom < len(rows) and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1] if top > at else []:
                row[left] = rows[top][left]
        elif top < at <= bottom and left < len(head[at]):
            head[at][left] = head[top][left]
    used = [column for column in zip(head[at], *rows[at + 1 :], strict=True) if column.count("") < len(column)]
    names, unnamed = column_names([column[0] for column in used])
    table = pa.table([_column(column[1:]) for column in used], names)
    notes = [Message("cleaned.sheet", name=name), *title_notes(head, at, at + 1)]
    piece = Loaded(tidied(table, numbered(at + 2, len(table)), last=True))
    return Source(names, [piece], has_lines=False, unnamed=unnamed, notes=notes)


def _check_size(path: Path) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise DataError("limit.unpacked", path=path.name, limit=limits.WORKBOOK_BYTES / 1e6)
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            width, height = 26, 0
            with archive.open(member) as file:
                while chunk := file.read(8_000_000):
                    for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', chunk)):
                        width = max(width, sum((code - 64) * 26**place for place, code in enumerate(letters[::-1])))
                    end = chunk.rfind(b"</c>")
                    last = re.match(rb'<c r="[A-Z]+(\d+)', chunk[max(0, chunk.rfind(b"<c r=", 0, end)) : end][:30])
                    height = max(height, int(last[1]) if last else 0)
            if width > 26 and width * height > limits.WORKBOOK_CELLS:
                raise DataError("limit.cells", rows=height, columns=width, limit=limits.WORKBOOK_CELLS)


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> tuple[str, Any]:
    """The sheet that was named, or else the one that holds far more than any other."""
    if wanted is not None:
        for name in sorted(workbook.sheet_names, key=lambda name: name != wanted):
            if fold(name) == fold(wanted):
                return name, workbook.get_sheet_by_name(name, load_merged_cells=True)
        known = workbook.sheet_names
        raise OptionError("read.unknown_sheet", name=wanted, hint=suggestion(wanted, known), known=known)
    sheets = {
        about.name: workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    }
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    largest = max(cells.values(), default=0)
    if not largest:
        raise DataError("read.empty")
    rivals = [name for name, count in cells.items() if 4 * count >= largest]
    if len(rivals) > 1:
        raise QuestionError(Message("ask.sheet"), [with_flag("sheet", name) for name in rivals])
    return rivals[0], sheets[rivals[0]]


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
