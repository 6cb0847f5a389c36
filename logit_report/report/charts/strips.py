"""Labelled rows against one horizontal axis: forest plots and bar charts."""

from __future__ import annotations

from ..axes import Mark
from ..plots import StripPlot
from .canvas import LINE_HEIGHT, Canvas, Fill, Stroke, measure, wrap

_INDENT = 12
_GAP = 12
_PADDING = 4
_LABEL_SHARE = 0.42


def draw(plot: StripPlot, width: float) -> Canvas:
    canvas, axis = Canvas(width), plot.axis
    texts = max(measure(strip.text) for strip in plot.strips)
    room = (width - texts) * _LABEL_SHARE
    indents = [1 + _INDENT * (strip.role == "member") for strip in plot.strips]
    labels = [wrap(s.label, room - indent, s.role == "group") for s, indent in zip(plot.strips, indents, strict=True)]
    left = _GAP + max(
        indent + max((measure(line, strip.role == "group") for line in lines), default=0)
        for strip, indent, lines in zip(plot.strips, indents, labels, strict=True)
    )
    right = width - (texts + _GAP if texts else 18)
    heights = [max(1, len(lines)) * LINE_HEIGHT + 2 * _PADDING for lines in labels]
    bottom = sum(heights) + _PADDING

    def x_of(share: float) -> float:
        return left + share * (right - left)

    def upright(value: float) -> list[tuple[float, float]]:
        return [(x_of(axis.place(value)), 0), (x_of(axis.place(value)), bottom)]

    canvas.add(Stroke([upright(value) for value, _ in axis.ticks], "grid"))
    canvas.add(Stroke([] if axis.origin is None else [upright(axis.origin)], "guide"))
    top = 0.0
    for strip, indent, lines, height in zip(plot.strips, indents, labels, heights, strict=True):
        y = top + height / 2
        canvas.text(lines, indent, top + _PADDING, bold=strip.role == "group")
        canvas.text([strip.text] if strip.text else [], width - 1, y - LINE_HEIGHT / 2, "right")
        if strip.span and plot.bars:
            start, end = x_of(axis.place(0)), x_of(axis.place(strip.span.value))
            canvas.add(Fill([(start, y - 7), (end, y - 7), (end, y + 7), (start, y + 7)], "tint"))
        # Side by side, so that equal values do not hide each other.
        shift = 0 if strip.beside is None else 4
        if strip.beside is not None:
            canvas.dots([(x_of(axis.place(strip.beside)), y + shift)], "series-0", hollow=True)
        if strip.span:
            _mark(canvas, axis.mark(strip.span), left, right, y - shift, dotted=not plot.bars)
        top += height
    canvas.horizontal_axis(axis, left, right, bottom)
    return canvas


def _mark(canvas: Canvas, mark: Mark, left: float, right: float, y: float, dotted: bool) -> None:
    start, end = (left + share * (right - left) for share in (mark.start, mark.end))
    canvas.add(Stroke([[(start, y), (end, y)]] if end > start else [], "series-0", 1.5))
    for cut, tip, back in ((mark.cut_start, start - 1, 7), (mark.cut_end, end + 1, -7)):
        if cut:
            canvas.add(Fill([(tip, y), (tip + back, y - 4), (tip + back, y + 4)], "series-0"))
    if dotted and mark.at is not None:
        canvas.dots([(left + mark.at * (right - left), y)], "guide" if mark.hollow else "series-0", mark.hollow)
