"""Taking a table or a figure out of a document, by its name."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..core.errors import OptionError
from .blocks import Document, Figure, Panel
from .plots import Chart
from .tables import Table

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd


def tables(document: Document) -> dict[str, Table]:
    return {block.name: block for block in document.blocks() if isinstance(block, Table)}


def figures(document: Document) -> dict[str, tuple[Chart, ...]]:
    """The charts of each figure and forest plot, and each chart that has a name of its own."""
    found: dict[str, tuple[Chart, ...]] = {}
    for block in document.blocks():
        charts: tuple[Chart, ...] = ()
        match block:
            case Figure():
                found[block.name] = charts = block.charts
            case Panel() if block.chart:
                charts = (block.chart,)
            case Table() if block.forest and (forest := block.forest_plot()):
                found[block.forest.name] = (forest,)
        for chart in charts:
            if chart.name:
                found.setdefault(chart.name, (chart,))
    return found


def table_names(document: Document) -> list[str]:
    return list(tables(document))


def figure_names(document: Document) -> list[str]:
    return list(figures(document))


def table(document: Document, name: str) -> pd.DataFrame:
    """The table's values, unrounded. A cell with several gives a column to each, such as `adjusted_low`.

    If rows are grouped, a first column `group` names each row's head. A head with nothing beside it is no row.
    """
    import pandas as pd

    if (found := tables(document).get(name)) is None:
        raise OptionError("page.unknown_table", name=name, known=table_names(document))
    heads, rows, head = [], [], ""
    for row in found.rows:
        head = head if row.role == "member" else row.cells[0].text
        if row.role != "group" or any(cell.text for cell in row.cells[1:]):
            heads.append(head)
            rows.append(row.cells)
    columns: dict[str, Any] = {"group": heads} if any(row.role == "member" for row in found.rows) else {}
    for at, column in enumerate(found.columns):
        quantities = found.quantities(at)
        if not quantities:
            columns[column.key] = [cells[at].text for cells in rows]
        for quantity in quantities:
            key = column.key if quantity == "value" or quantities == ["p"] else f"{column.key}_{quantity}"
            columns[key] = [float(cells[at].values.get(quantity, math.nan)) for cells in rows]
    return pd.DataFrame(columns)


def figure(document: Document, name: str) -> matplotlib.figure.Figure:
    from .charts.figure import figure as draw

    if (charts := figures(document).get(name)) is None:
        raise OptionError("page.unknown_figure", name=name, known=figure_names(document))
    return draw(charts)[0]
