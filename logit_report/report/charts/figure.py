"""Charts as a matplotlib `Figure` at a journal's column width, whose Axes hold the data in their own units.

The figure is made without pyplot, and sets the look of each artist itself, so `rcParams` stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from ..plots import Chart
from . import drawing, fonts
from .canvas import (
    COLOURS,
    DOT,
    LINE_HEIGHT,
    RING,
    TEXT,
    TICK,
    Canvas,
    Dots,
    Label,
    PlotArea,
    Point,
    Shading,
    Shape,
    Stroke,
    wrap,
)

ONE_COLUMN_MM, TWO_COLUMNS_MM = 85, 170
_POINTS_PER_PIXEL = 8 / TEXT  # which sets the text in 8 points
_GUTTER = 12
# Otherwise a dollar sign in a label would start a formula.
_LITERAL = {"parse_math": False, "usetex": False}


@cache
def _japanese_family() -> str:
    """Only a font that matplotlib has in its list can fill in for another. It is added when a label first needs it."""
    # It has one weight, which is listed as bold too, or matplotlib would log a warning for each bold label.
    for weight in (400, 700):
        fontManager.ttflist.append(
            FontEntry(fname=str(fonts.japanese_file()), name=fonts.JAPANESE_FAMILY, weight=weight, size="scalable")
        )
    return fonts.JAPANESE_FAMILY


def figure(charts: Sequence[Chart], height: float = np.inf) -> list[Figure]:
    """The charts in a grid. One figure, unless a lone chart is of rows that need more than `height` pixels."""
    is_wide = len(charts) > 1 or charts[0].shape == "wide"
    inches = (TWO_COLUMNS_MM if is_wide else ONE_COLUMN_MM) / 25.4
    width = inches * 72 / _POINTS_PER_PIXEL
    if len(charts) == 1:
        return [_assembled([[canvas]], inches) for canvas in drawing.pages(charts[0], int(width), height)]
    across = 1 if any(chart.shape == "wide" for chart in charts) else 2 if len(charts) in (2, 4) else 3
    canvases = [drawing.draw(chart, (width - _GUTTER * (across - 1)) // across) for chart in charts]
    return [_assembled([canvases[start : start + across] for start in range(0, len(canvases), across)], inches)]


def _assembled(grid: list[list[Canvas]], inches: float) -> Figure:
    width = max(sum(canvas.width + _GUTTER for canvas in row) for row in grid) - _GUTTER
    heights = [max(canvas.height for canvas in row) + _GUTTER for row in grid]
    height = sum(heights) - _GUTTER
    drawn = Figure((inches, inches * height / width), dpi=150, facecolor="white")
    drawn.set_layout_engine("none")
    for at, row in enumerate(grid):
        left = 0.0
        for canvas in row:
            to_figure = Affine2D().translate(left, sum(heights[:at])).scale(1 / width, -1 / height).translate(0, 1)
            _Painter(drawn, to_figure, inches * 72 / width).paint(canvas)
            left += canvas.width + _GUTTER
    return drawn


class _Painter:
    """Puts one canvas on a figure. `to_figure` takes its pixels to shares of the figure, and each is `points` long."""

    def __init__(self, drawn: Figure, to_figure: Transform, points: float) -> None:
        self._figure, self._to_figure, self._points = drawn, to_figure, points
        self._pixels = to_figure + drawn.transFigure
        self._families = ["DejaVu Sans"]

    def paint(self, canvas: Canvas) -> None:
        texts = "".join(shape.text for shape in canvas.all_shapes() if isinstance(shape, Label))
        if any(fonts.file_for(character) == fonts.japanese_file() for character in set(texts)):
            self._families.append(_japanese_family())
        for frame in canvas.frames:
            self._frame(frame, canvas.width)
        for order, shape in enumerate(canvas.shapes):
            self._figure.add_artist(self._artist(shape, list, transform=self._pixels, zorder=3 + order))

    def _frame(self, frame: PlotArea, width: float) -> None:
        (x0, y0), (x1, y1) = self._to_figure.transform([(frame.left, frame.bottom), (frame.right, frame.top)])
        axes = self._figure.add_axes((x0, y0, x1 - x0, y1 - y0), facecolor="none")
        self._scales(axes, frame, width)

        def in_data(points: Sequence[Point]) -> list[Point]:
            shares = [
                ((x - frame.left) / (frame.right - frame.left), (frame.bottom - y) / (frame.bottom - frame.top))
                for x, y in points
            ]
            return [(frame.x.value_at(x), frame.y.value_at(y) if frame.y else y) for x, y in shares]

        for order, shape in enumerate(frame.marks.shapes):
            artist = self._artist(shape, in_data, transform=axes.transData, zorder=3 + order)
            if isinstance(artist, Line2D):
                axes.add_line(artist)
            elif isinstance(artist, Polygon):
                axes.add_patch(artist)
            else:
                axes.add_artist(artist)
            # A dot on the edge of the frame is drawn whole.
            artist.set_clip_on(isinstance(shape, Stroke | Shading))

    def _scales(self, axes: Axes, frame: PlotArea, width: float) -> None:
        x, y, points = frame.x, frame.y, self._points
        axes.set(xscale="log" if x.log else "linear", yscale="log" if y and y.log else "linear")
        labels = frame.x_labels or {}
        x_ticks = [value for value, _ in x.ticks] if frame.x_labels is not None else []
        axes.set_xticks(x_ticks, [_drawable("\n".join(labels.get(at, []))) for at in x_ticks], **self._font("muted"))
        y_ticks = y.ticks if y else ()
        axes.set_yticks([at for at, _ in y_ticks], [_drawable(text) for _, text in y_ticks], **self._font("muted"))
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high) if y else (0, 1))
        axes.minorticks_off()
        axes.tick_params(
            direction="out", length=TICK * points, width=points, pad=2 * points, color=COLOURS["guide"], bottom=True
        )
        axes.tick_params(left=False, right=False, top=False)
        axes.grid(False)
        if y or any(isinstance(shape, Stroke) and shape.colour == "grid" for shape in frame.scales.shapes):
            axes.grid(True, axis="y" if y else "x", color=COLOURS["grid"], linewidth=points, linestyle="-")
        axes.set_axisbelow(True)
        for side, spine in axes.spines.items():
            spine.set(visible=side == "bottom" and bool(x_ticks), color=COLOURS["guide"], linewidth=points)
        axes.set_xlabel(_drawable("\n".join(frame.x_title)), labelpad=4 * points, **self._font("ink"))
        if y:
            title = _drawable("\n".join(wrap(y.title, width - 2)))
            axes.set_ylabel(title, rotation=0, ha="left", va="top", **self._font("ink"))
            axes.yaxis.set_label_coords(1, 3, self._pixels)

    def _font(self, colour: str, bold: bool = False) -> dict[str, Any]:
        plain: dict[str, Any] = dict.fromkeys(("style", "variant", "stretch"), "normal")
        weight, size = "bold" if bold else "normal", TEXT * self._points
        font = FontProperties(family=self._families, weight=weight, size=size, **plain)
        spacing = LINE_HEIGHT / TEXT

        return {"fontproperties": font, "color": COLOURS[colour], "linespacing": spacing, **_LITERAL}

    def _artist(
        self, shape: Shape, convert: Callable[[Sequence[Point]], list[Point]], **placing: Any
    ) -> Line2D | Polygon | Text:
        colour, points = COLOURS[shape.colour], self._points
        match shape:
            case Shading():
                return Polygon(convert(shape.outline), facecolor=colour, alpha=shape.opacity, linewidth=0, **placing)
            case Stroke():
                # A gap in the data parts one line from the next.
                joined = [point for line in shape.lines for point in (*convert(line), (np.nan, np.nan))][:-1]
                dashes = (0, tuple(dash / shape.width for dash in shape.dashes)) if shape.dashes else "-"
                look: dict[str, Any] = {
                    "linewidth": shape.width * points,
                    "linestyle": dashes,
                    "solid_capstyle": "butt",
                }
                xs, ys = np.transpose(joined)
                return Line2D(xs, ys, color=colour, marker="", **look, **placing)
            case Dots():
                look = {
                    "marker": "s" if shape.square else "o",
                    "markersize": (DOT - shape.square - RING * shape.hollow) * points,
                    "markerfacecolor": COLOURS["paper"] if shape.hollow else colour,
                    "markeredgewidth": RING * shape.hollow * points,
                }
                xs, ys = np.transpose(convert(shape.centres))
                return Line2D(xs, ys, color=colour, linestyle="", **look, **placing)
            case Label():
                ((x, y),) = convert([(shape.x, shape.baseline)])
                font = self._font(shape.colour, shape.bold)
                return Text(x, y, _drawable(shape.text), horizontalalignment=shape.anchor, **font, **placing)


def _drawable(text: str) -> str:
    """With a replacement mark for each character that neither font has."""
    return "".join(one if one == "\n" or fonts.file_for(one) else "\ufffd" for one in text)
