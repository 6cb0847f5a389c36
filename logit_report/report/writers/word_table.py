"""A table as WordprocessingML. It is written in one piece, since python-docx is slow cell by cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ..blocks import Row, Table
from ..charts import fonts

# Lengths are in twentieths of a point.
TEXT_WIDTH = 9638
_LETTER = 150  # the table's type size, less the margin by which the measuring font is the wider
_CELL_MARGINS = 190
_INDENT = 170
_LONGEST_KEPT_WHOLE = 20


def element(table: Table) -> Any:
    widths = _widths(table)
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows = [_row(table, Row(table.headings), widths, keep=True, heading=True)]
    # A short table stays on one page, and a long one breaks between variables.
    short, grouped = len(table.rows) <= _LONGEST_KEPT_WHOLE, table.forest is not None
    for row, after in zip(table.rows, (*table.rows[1:], None), strict=True):
        keep = short or after is None or row.role == "group" or (grouped and after.role == "member")
        rows.append(_row(table, row, widths, keep))
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="ThreeRules"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _widths(table: Table) -> list[int]:
    """Numbers get the room that they need, and the columns of text share the rest."""
    needs = [
        _CELL_MARGINS
        + max(600, min(fonts.width(heading, _LETTER), 1100), *(fonts.width(cell, _LETTER) for cell in cells))
        for heading, *cells in zip(table.headings, *(row.cells for row in table.rows), strict=True)
    ]
    needs[0] += 2 * _INDENT
    texts = table.text_columns
    needs[texts:] = [min(need, TEXT_WIDTH / 4) for need in needs[texts:]]
    room = max(TEXT_WIDTH - sum(needs[texts:]), TEXT_WIDTH / 5)
    for done, index in enumerate(sorted(range(texts), key=needs.__getitem__)):
        needs[index] = min(needs[index], room / (texts - done))
        room -= needs[index]
    total = TEXT_WIDTH if sum(needs) > TEXT_WIDTH / 2 else TEXT_WIDTH * 0.6
    return [int(need * total / sum(needs)) for need in needs]


def _row(table: Table, row: Row, widths: Sequence[int], keep: bool, heading: bool = False) -> str:
    rule = '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/>'
    cells = []
    for index, (text, width) in enumerate(zip(row.cells, widths, strict=True)):
        layout = "<w:keepNext/>" * keep
        layout += f'<w:ind w:left="{_INDENT}"/>' * (index == 0 and row.role == "member")
        layout += '<w:jc w:val="right"/>' * (index >= table.text_columns)
        named = row.role == "group" or (row.role == "plain" and table.forest is not None)
        bold = heading or (index == 0 and named) or (index < 2 and row.stressed)
        cells.append(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule * heading}</w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{layout}</w:pPr>'
            f'<w:r>{"<w:rPr><w:b/></w:rPr>" * bold}<w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
        )
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{''.join(cells)}</w:tr>"
