"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..core import limits
from ..core.errors import DataError, OptionError, QuestionError
from ..core.parts import Integers
from ..i18n.messages import Message
from ..i18n.numbers import exact
from ..i18n.strings import fold
from ..results.findings import Choice, choice
from ..spec.options import Options, suggestion
from .appearance import Appearance, column_index, read_appearance
from .body import tidied
from .dates import duration_choices
from .files import InputFile
from .layout import HEAD_ROWS, header_notes, header_number, locate_header, question_labels
from .sheet import Loaded, Source, column_names, numbered

_Range = tuple[tuple[int, int], tuple[int, int]]
_HEADER_ROWS = 4
_DAY_ZERO = datetime(1899, 12, 31)


def open_workbook(file: InputFile, options: Options) -> Source:
    asked = header_number(options.header)
    try:
        with file.open() as stream:
            if zipfile.is_zipfile(stream):
                _check_size(file)
        with file.open() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            name, sheet, others = _choose_sheet(workbook, options.sheet)
            _check_cells(sheet.total_height + 1, sheet.total_width + 1)
            rows = sheet.to_python(skip_empty_area=False)
            merged = [it for it in sheet.merged_cell_ranges or [] if it[0][0] < len(rows) and it[0][1] < len(rows[0])]
        appearance = read_appearance(file, name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise file.damaged() from error
    start = asked - 1 if asked else sheet.start[0] if sheet.start else 0
    limits.check_columns(max((len(row) - row.count("") for row in rows[start : start + HEAD_ROWS]), default=0))
    head = [[_text(cell) for cell in row] for row in rows[start : start + HEAD_ROWS]]
    if asked and not any(map(any, head)):
        raise OptionError("read.no_such_header", number=asked)
    header = locate_header(head, range(start + 1, start + 1 + len(head)), asked)
    top, body = start + header.first, start + header.body
    if body == top + 1:
        top, body, cells = _header(rows, top, merged)
        header = header._replace(first=max(0, top - start), cells=cells)
    for (first, left), (last, right) in merged:
        # A cell merged downwards shows its value beside every row that it spans.
        for row in rows[first + 1 : last + 1] if first >= body and left == right else []:
            row[left] = rows[first][left]
    titles = [""] * len(header.cells) if asked == 0 else header.cells
    used = {at: it for at, it in enumerate(zip(titles, *rows[body:], strict=True)) if it.count("") < len(it)}
    names, unnamed = column_names(header.cells[: len(used)] if asked == 0 else [it[0] for it in used.values()])
    columns = {name: column[1:] for name, column in zip(names, used.values(), strict=True)}
    durations = [name for name, column in columns.items() if _holds_durations(column)]
    table = pa.table(
        [_column(tuple(map(_days, it)) if name in durations else it) for name, it in columns.items()], names
    )
    piece = tidied(table, numbered(body + 1, len(table)))
    places = dict(zip(names, used, strict=True))
    percentages = frozenset(name for name, at in places.items() if _is_percentage(rows, piece.lines, at, appearance))
    notes = [Message("cleaned.sheet_of", name=name, others=others) if others else Message("cleaned.sheet", name=name)]
    notes += [Message("cleaned.title", line=asked)] if asked and start else header_notes(head, header, top + 1)
    return Source(
        names,
        [Loaded(replace(piece, percentages=percentages))],
        has_lines=False,
        unnamed=unnamed,
        labels=question_labels(header),
        percentages=percentages,
        notes=notes,
        choices=(*_hidden(appearance, piece.lines, places, file.name), *duration_choices(durations)),
    )


def _hidden(appearance: Appearance | None, lines: Integers, places: dict[str, int], path: str) -> Iterator[Choice]:
    if appearance is None:
        yield choice("unknown_appearance", "", path=path)
        return
    if count := len(appearance.hidden_rows.intersection((lines - 1).tolist())):
        yield choice("hidden_rows", "--where", count=count, path=path)
    if columns := [name for name, at in places.items() if at in appearance.hidden_columns]:
        yield choice("hidden_columns", "--exclude", columns=columns, path=path)


def _is_percentage(rows: list[list[Any]], lines: Integers, column: int, appearance: Appearance | None) -> bool:
    """Whether most of a column's numbers are shown as percentages."""
    if not appearance or not (shown := appearance.percent_rows.get(column)):
        return False
    numbers = {row for row in (lines - 1).tolist() if type(rows[row][column]) in (float, int)}
    return 2 * len(numbers & shown) > len(numbers)


def _header(rows: list[list[Any]], at: int, merged: list[_Range]) -> tuple[int, int, list[str]]:
    """The header's first row, the row after it, and its names. Cells merged downwards show that it has several rows."""
    spans = [(first, last) for (first, _), (last, _) in merged if first <= at <= last < first + _HEADER_ROWS]
    top, bottom = min((it[0] for it in spans), default=at), max((it[1] for it in spans), default=at)
    band = [[_text(cell).strip() for cell in row] for row in rows[top : bottom + 1]]
    for (first, left), (_, right) in merged:
        # "Pressure" merged above "high" and "low" belongs to both names.
        if top <= first < top + len(band) - 1:
            row = band[first - top]
            row[left : right + 1] = [row[left]] * len(row[left : right + 1])
    return top, bottom + 1, [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*band, strict=True)]


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise DataError("limit.cells", rows=rows, columns=columns, limit=limits.WORKBOOK_CELLS)


def _check_size(file: InputFile) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray cell far away can exhaust memory."""
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise DataError("limit.unpacked", path=file.name, limit=limits.WORKBOOK_BYTES / 1e6)
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            width, height = 1, 0
            with archive.open(member) as part:
                while chunk := part.read(8_000_000):
                    for letters in set(re.findall(rb' r="([A-Z]{1,3})\d+"[^>/]*>', chunk)):
                        width = max(width, column_index(letters) + 1)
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


def _holds_durations(cells: tuple[Any, ...]) -> bool:
    """In the format h:mm, 25 hours come as a moment of January 1900, among what would else be times of day."""
    kinds = set(map(type, cells))
    if timedelta in kinds or time not in kinds:
        return timedelta in kinds
    dates = [cell for cell in cells if isinstance(cell, date)]
    return bool(dates) and all(cell.year <= 1900 for cell in dates)


def _days(cell: Any) -> Any:
    if isinstance(cell, time):
        cell = datetime.combine(_DAY_ZERO, cell)
    if isinstance(cell, date) and cell.year <= 1900:
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        # Excel counts a 29 February 1900.
        cell = moment - _DAY_ZERO + timedelta(days=moment >= datetime(1900, 3, 1))
    return cell / timedelta(days=1) if isinstance(cell, timedelta) else cell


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
