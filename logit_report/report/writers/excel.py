"""An Excel workbook: the report's opening and methods, then a sheet for each table, with numbers as numbers."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from .. import pieces
from ..blocks import Bullets, Calculator, Code, Disclosure, Document, Figure, KeyFigures, Panel, Paragraph, unknown
from ..charts import fonts
from ..tables import Cell, Quantity, Table
from ..translator import Translator
from .figures import safe_names
from .spreadsheet_text import write_text

_LONGEST_SHEET_NAME = 31
# Widths are in Excel's characters, each about 0.55 of the type size, and heights in points.
_CHARACTERS_PER_EM = 1.8
_WIDEST_COLUMN, _PROSE_WIDTH, _NUMBER_WIDTH = 60.0, 110.0, 12.0
_LINE_HEIGHT = 15
_COUNTS: tuple[Quantity, ...] = ("count", "total", "other_count", "df")


def render(document: Document) -> bytes:
    output = io.BytesIO()
    tables = pieces.tables(document)
    with Workbook(output, {"in_memory": True}) as workbook:
        # A fixed date, so that equal input gives equal bytes.
        workbook.set_properties({"title": document.title, "created": datetime(2000, 1, 1)})
        writer = _Writer(workbook, Translator(document.lang))
        names = safe_names(["summary", *tables], _LONGEST_SHEET_NAME)
        writer.summary(document, {names[name]: table for name, table in tables.items()})
        for name, table in tables.items():
            writer.table(names[name], table)
    return output.getvalue()


def _prose(document: Document) -> Iterator[str]:
    """What must travel with the numbers: the first screen, every warning, and the methods."""
    for block in document.blocks():
        first_screen = any(block is one for one in document.opening)
        match block:
            case Paragraph() if first_screen or block.role in ("warning", "quotation"):
                yield f"{block.label} {block.text}".strip()
            case Bullets() if first_screen:
                yield from block.items
            case KeyFigures():
                yield from (f"{one.label}: {one.value} {one.aside}".strip() for one in block.figures)
            case Paragraph() | Bullets() | Code() | Table() | Figure() | Panel() | Disclosure() | Calculator():
                pass
            case _:
                unknown(block)


def _number_format(cell: Cell, quantity: Quantity) -> str:
    """Shows the number as the report does. The cell holds it unrounded."""
    value = abs(cell.values[quantity])
    if quantity == "p":
        return '[<0.001]"<0.001";0.000'
    if quantity in _COUNTS:
        return "#,##0"
    is_percent = quantity in ("share", "other_share") or (cell.style is not None and cell.style.is_percent)
    decimals = cell.decimals if cell.decimals is not None else 0 if value == round(value) else 2
    if 0 < (shown := value * (100 if is_percent else 1)) < 10**-decimals:
        decimals = min(12, 1 - math.floor(math.log10(shown)))
    mark = f'" {cell.mark}"' if cell.mark and quantity == "value" else ""
    return "#,##0" + ("." + "0" * decimals if decimals else "") + "%" * is_percent + mark


class _Writer:
    """Text goes through `write_text` alone, so nothing that a user wrote can become a formula or a link."""

    def __init__(self, workbook: Workbook, say: Translator) -> None:
        self._workbook, self._say = workbook, say
        self._look = cache(lambda **look: workbook.add_format({"valign": "top", **look}))

    def summary(self, document: Document, tables: dict[str, Table]) -> None:
        sheet = self._sheet("summary")
        sheet.set_column(0, 0, _PROSE_WIDTH)
        write_text(sheet, 0, 0, document.title, self._look(bold=True, font_size=14))
        paragraphs = [document.subtitle, *_prose(document)]
        for row, text in enumerate(paragraphs, 1):
            write_text(sheet, row, 0, text, self._look(text_wrap=True))
            sheet.set_row(row, _height(text, _PROSE_WIDTH))
        for row, (name, table) in enumerate(tables.items(), len(paragraphs) + 2):
            sheet.write_url(row, 0, f"internal:'{name}'!A1")
            write_text(sheet, row, 0, f"{table.number} {table.caption}", self._workbook.get_default_url_format())

    def table(self, name: str, table: Table) -> None:
        sheet = self._sheet(name)
        write_text(sheet, 0, 0, f"{table.number} {table.caption}", self._look(bold=True))
        quantities = [table.quantities(at) for at in range(len(table.columns))]
        top = self._headings(sheet, table, quantities)
        left, widths = 0, []
        for at, held in enumerate(quantities):
            longest = max((_width(row.cells[at].text) for row in table.rows), default=0)
            widths += [_NUMBER_WIDTH] * len(held) or [min(max(longest + 4, _NUMBER_WIDTH), _WIDEST_COLUMN)]
            for line, row in enumerate(table.rows, top):
                look = {"bold": table.is_heading(row), "indent": int(row.role == "member")} if at == 0 else {}
                self._cell(sheet, line, left, row.cells[at], held, look)
            left += len(held) or 1
        for at, width in enumerate(widths):
            sheet.set_column(at, at, width)
            sheet.write_blank(top + len(table.rows), at, None, self._look(top=1))
        for line, note in enumerate(table.notes, top + len(table.rows) + 1):
            self._across(sheet, line, 0, len(widths), note, text_wrap=True)
            sheet.set_row(line, _height(note, sum(widths)))
        sheet.freeze_panes(top, 1)

    def _sheet(self, name: str) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        return sheet

    def _headings(self, sheet: Any, table: Table, quantities: list[list[Quantity]]) -> int:
        """Spanners, headings, and what each number of a split cell is. Returns the row below them."""
        spans = [len(held) or 1 for held in quantities]
        under = iter(spans)
        lines = [
            [(text, sum(next(under) for _ in range(count))) for text, count in table.spanners],
            [(column.heading, span) for column, span in zip(table.columns, spans, strict=True)],
        ]
        if max(spans) > 1:
            names = ([self._say(f"quantity.{one}") for one in held] if len(held) > 1 else [""] for held in quantities)
            lines.append([(text, 1) for texts in names for text in texts])
        lines = list(filter(None, lines))
        for row, line in enumerate(lines, 1):
            left, rules = 0, {"top": int(row == 1), "bottom": int(row == len(lines))}
            for text, span in line:
                align = "center" if span > 1 else "right" if left else "left"
                self._across(sheet, row, left, span, text, bold=True, text_wrap=True, align=align, **rules)
                left += span
            sheet.set_row(row, max(_height(text, span * _NUMBER_WIDTH) for text, span in line))
        return len(lines) + 1

    def _across(self, sheet: Any, row: int, left: int, span: int, text: str, **look: Any) -> None:
        if span > 1:
            sheet.merge_range(row, left, row, left + span - 1, "", self._look(**look))
        if text:
            write_text(sheet, row, left, text, self._look(**look))
        else:
            sheet.write_blank(row, left, None, self._look(**look))

    def _cell(self, sheet: Any, row: int, left: int, cell: Cell, held: list[Quantity], look: dict[str, Any]) -> None:
        if cell.text and not cell.values:
            write_text(sheet, row, left, cell.text, self._look(text_wrap=not held, **look))
        for at, quantity in enumerate(held, left):
            if (value := cell.values.get(quantity)) is None or math.isnan(value):
                continue
            if math.isinf(value):
                write_text(sheet, row, at, "−" * (value < 0) + "∞", self._look(align="right"))
            else:
                number_format = f'"{cell.text}"' if cell.is_reference else _number_format(cell, quantity)
                sheet.write_number(row, at, value, self._look(num_format=number_format, **look))


def _width(text: str) -> float:
    return fonts.width(text, _CHARACTERS_PER_EM)


def _height(text: str, width: float) -> float:
    """Of a row that holds this text wrapped. Excel allows 409 points."""
    return min(409, _LINE_HEIGHT * max(1, math.ceil(_width(text) / width)) + 3)
