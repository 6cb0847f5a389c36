"""A table as WordprocessingML. It is written in one piece, since python-docx is slow cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ..tables import Cell, Row, Table
from .widths import column_shares, fits

# Lengths are in twentieths of a point.
_TEXT_WIDTH = 9638
_INDENT = 170
_LONGEST_KEPT_WHOLE = 20
_RULED = '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/>'
_KEEP = "<w:keepNext/>"
# Japanese breaks anywhere, so a heading would otherwise be parted inside its "95% confidence interval".
_LEVEL = re.compile(r"(?<=.)(?=（[\d.]+%信頼区間）$)")
_ESTIMATE = re.compile(r"([^(（]+)([(（].*)")


def element(table: Table) -> Any:
    widths = [int(share * _TEXT_WIDTH) for share in column_shares(table)]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows = list(_headings(table, widths))
    # A short table stays on one page, and a long one breaks between variables.
    short = len(table.rows) <= _LONGEST_KEPT_WHOLE
    for row, after in zip(table.rows, (*table.rows[1:], None), strict=False):
        keep = short or after is None or row.role == "group" or after.role == "member"
        rows.append(_row(table, row, widths, keep))
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="ThreeRules"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _headings(table: Table, widths: Sequence[int]) -> Iterator[str]:
    spanning, start = [], 0
    for text, count in table.spanners:
        shape = f'<w:gridSpan w:val="{count}"/>' + _RULED * bool(text)
        spanning.append(_cell(text, sum(widths[start : start + count]), _KEEP + _aligned("center"), True, shape))
        start += count
    plain = [
        _cell(_LEVEL.sub("\n", column.heading), width, _KEEP + _aligned("right") * (not column.is_text), True, _RULED)
        for column, width in zip(table.columns, widths, strict=True)
    ]
    for cells in filter(None, (spanning, plain)):
        yield f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{''.join(cells)}</w:tr>"


def _row(table: Table, row: Row[Cell], widths: Sequence[int], keep: bool) -> str:
    cells = []
    for index, (cell, column, width) in enumerate(zip(row.cells, table.columns, widths, strict=True)):
        layout = _KEEP * keep + f'<w:ind w:left="{_INDENT}"/>' * (index == 0 and row.role == "member")
        bold = (index == 0 and table.is_heading(row)) or (index < 2 and row.stressed)
        text = cell.text if column.is_text else _parted(cell.text, width)
        cells.append(_cell(text, width, layout + _aligned("right") * (not column.is_text), bold))
    return f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{''.join(cells)}</w:tr>"


def _parted(text: str, width: int) -> str:
    """In a narrow column, an estimate goes above its limits. Left alone, Japanese would be broken inside a number."""
    found = _ESTIMATE.fullmatch(text)
    if found is None or fits(text, width / _TEXT_WIDTH):
        return text
    value, limits = found.groups()
    return value + "\n" + (limits if fits(limits, width / _TEXT_WIDTH) else limits.replace("～", "～\n"))


def _aligned(side: str) -> str:
    return f'<w:jc w:val="{side}"/>'


def _cell(text: str, width: int, layout: str, bold: bool, shape: str = "") -> str:
    lines = "<w:br/>".join(f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shape}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{layout}</w:pPr>'
        f"<w:r>{'<w:rPr><w:b/></w:rPr>' * bold}{lines}</w:r></w:p></w:tc>"
    )
