"""The widths of a table's columns, for the formats that cannot find them by themselves."""

from __future__ import annotations

from ..charts import fonts
from ..tables import Table

# As shares of the width of the page's text.
_LETTER = 0.0156  # the type size, less the margin by which the measuring font is the wider
_CELL_MARGINS = 0.02
_INDENT = 0.035
_NARROWEST, _WIDEST_NUMBERS, _LONGEST_HEADING_LINE = 0.062, 0.25, 0.114


def fits(text: str, share: float) -> bool:
    """Whether a cell's text goes on one line, in a column that has this share of the page."""
    return fonts.width(text, _LETTER) + _CELL_MARGINS / 2 <= share


def column_shares(table: Table) -> list[float]:
    """Numbers get the room that they need, and the columns of text share the rest. A small table is not stretched."""
    needs = [
        _CELL_MARGINS
        + max(
            _NARROWEST,
            min(fonts.width(column.heading, _LETTER), _LONGEST_HEADING_LINE),
            *(fonts.width(row.cells[at].text, _LETTER) for row in table.rows),
        )
        for at, column in enumerate(table.columns)
    ]
    needs[0] += _INDENT
    texts = [at for at, column in enumerate(table.columns) if column.is_text]
    needs = [need if at in texts else min(need, _WIDEST_NUMBERS) for at, need in enumerate(needs)]
    room = max(1 - sum(need for at, need in enumerate(needs) if at not in texts), 0.2)
    for done, at in enumerate(sorted(texts, key=needs.__getitem__)):
        needs[at] = min(needs[at], room / (len(texts) - done))
        room -= needs[at]
    total = 1 if sum(needs) > 0.5 else 0.6
    return [need * total / sum(needs) for need in needs]
