"""Users' text in a worksheet, where it is never a formula, a link or markup."""

from __future__ import annotations

from typing import Any


def write_text(sheet: Any, row: int, column: int, text: str, *look: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    else:
        sheet.write_string(row, column, text, *look)
