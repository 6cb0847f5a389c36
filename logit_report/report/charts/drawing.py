"""From any kind of chart to its canvas."""

from __future__ import annotations

import math
from typing import assert_never

from ..plots import Chart, Flow, Plot, StripPlot
from . import flow, plot, strips
from .canvas import Canvas

WIDTHS = {"small": 330, "square": 290, "wide": 660}


def pages(chart: Chart, width: float | None = None, height: float = math.inf) -> list[Canvas]:
    """One canvas, unless the chart is of rows that need more than this height."""
    width = width or WIDTHS[chart.shape]
    match chart:
        case Plot():
            canvases = [plot.draw(chart, width)]
        case StripPlot():
            canvases = strips.draw(chart, width, height)
        case Flow():
            canvases = [flow.draw(chart, width)]
        case _:
            assert_never(chart)
    for canvas in canvases:
        canvas.width, canvas.height = math.ceil(canvas.width), round(canvas.height)
    return canvases


def draw(chart: Chart, width: float | None = None) -> Canvas:
    return pages(chart, width)[0]
