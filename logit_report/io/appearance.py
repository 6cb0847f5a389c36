"""What Excel shows of a sheet, beyond its values: what is hidden, and which cells are percentages."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from .files import InputFile

_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_LAST_COLUMN = 16_384
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)""")


@dataclass(frozen=True)
class Appearance:
    """Rows and columns are counted from 0. A row that a filter leaves out is hidden."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    percent_rows: dict[int, set[int]] = field(default_factory=dict)  # by column


def read_appearance(file: InputFile, sheet: str) -> Appearance | None:
    """None where the formats cannot be followed, though the values could be read."""
    if file.start(2) != b"PK":
        return _of_xls(file, sheet)
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            return _of_xlsx(archive, sheet)
    except (LookupError, ElementTree.ParseError):
        return None


def column_index(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return int(sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))) - 1


def _is_percent(number_format: str) -> bool:
    """A % that is quoted or escaped is only printed: it does not multiply by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


def _of_xls(file: InputFile, name: str) -> Appearance | None:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=file.start(-1),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        sheet = book.sheet_by_name(name)
    except Exception:  # xlrd has no one error for a file that it cannot follow
        return None
    formats = {key for key, it in book.format_map.items() if _is_percent(it.format_str or "")}
    styles = {index for index, style in enumerate(book.xf_list) if style.format_key in formats}
    found = Appearance(
        {row for row, about in sheet.rowinfo_map.items() if about.hidden},
        {column for column, about in sheet.colinfo_map.items() if about.hidden},
    )
    for row in range(sheet.nrows if styles else 0):
        for column in range(sheet.row_len(row)):
            if sheet.cell_xf_index(row, column) in styles:
                found.percent_rows.setdefault(column, set()).add(row)
    return found


def _of_xlsx(archive: zipfile.ZipFile, name: str) -> Appearance:
    """A sheet's XML is searched and not parsed, which would take longer than reading its values."""
    parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}

    def elements(part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(parts[part])).findall(path) if part in parts else []

    sheets = {it.get("name"): it.attrib for it in elements("xl/workbook.xml", "{*}sheets/{*}sheet")}
    links = [value for key, value in sheets[name].items() if key.endswith("}id")]
    targets = {it.get("Id"): it.get("Target", "") for it in elements("xl/_rels/workbook.xml.rels", "*")}
    part = parts["xl/" + targets[links[0]].lower().lstrip("/").removeprefix("xl/")]
    formats = {it.get("numFmtId", ""): it.get("formatCode", "") for it in elements("xl/styles.xml", "{*}numFmts/*")}
    percent = {key for key, code in (_BUILT_IN_PERCENT | formats).items() if _is_percent(code)}
    styles = [
        b"%d" % at for at, it in enumerate(elements("xl/styles.xml", "{*}cellXfs/*")) if it.get("numFmtId") in percent
    ]
    cells = re.compile(rb"""<(?:\w+:)?c(?=[^>]*\ss=["'](?:%s)["'])[^>]*\sr=["']([A-Z]+)(\d+)""" % b"|".join(styles))
    found, row = Appearance(), -1
    for chunk in _whole_tags(archive, part):
        for tag, attributes in re.findall(rb"<(?:\w+:)?(row|col)\b([^>]*)>", chunk):
            if tag == b"row":
                row = _attribute(attributes, b"r", row + 2) - 1
                found.hidden_rows.update([row] if _HIDDEN.search(attributes) else [])
            elif _HIDDEN.search(attributes):
                first, last = _attribute(attributes, b"min", 1), _attribute(attributes, b"max", 0)
                found.hidden_columns.update(range(first - 1, min(last, _LAST_COLUMN)))
        for letters, number in cells.findall(chunk) if styles else []:
            found.percent_rows.setdefault(column_index(letters), set()).add(int(number) - 1)
    return found


def _attribute(attributes: bytes, name: bytes, default: int) -> int:
    match = re.search(rb"""\s%s=["'](\d+)""" % name, attributes)
    return int(match[1]) if match else default


def _whole_tags(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as stream:
        while chunk := stream.read(8_000_000):
            whole, end, rest = (rest + chunk).rpartition(b">")
            yield whole + end
