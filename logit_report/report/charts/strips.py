"""Labelled rows against one horizontal axis: forest plots and bar charts."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..axes import Mark
from ..plots import Strip, StripPlot
from .canvas import LINE_HEIGHT, Canvas, Dots, PlotArea, Shading, Stroke, box, widest, words, wrap

_INDENT = 12
_GAP = 12
_LABEL_SHARE = 0.45  # the most that labels take of what the columns of text leave
_NARROWEST_COLUMN = 64
_AXIS_HEIGHT = 60
_CARRIED_ROWS = 6  # a group that has this few rows on a page moves whole to the next


@dataclass(frozen=True)
class _Row:
    strip: Strip
    indent: float
    label: list[str]
    height: float


@dataclass(frozen=True)
class _Geometry:
    """What all the pages of one plot share."""

    width: float
    left: float
    right: float
    column_ends: list[float]
    headings: list[list[str]]

    @property
    def top(self) -> float:
        return max(map(len, self.headings)) * LINE_HEIGHT + 6 if any(self.headings) else 0


def draw(plot: StripPlot, width: float, height: float = math.inf) -> list[Canvas]:
    """As pages of at most this height, which share their columns and their axis."""
    geometry, rows = _arranged(plot, width)
    pages: list[list[_Row]] = [[]]
    for row in rows:
        page = pages[-1]
        if page and geometry.top + sum(one.height for one in page) + row.height + _AXIS_HEIGHT > height:
            head = max((at for at, one in enumerate(page) if one.strip.role != "member"), default=0)
            carried = row.strip.role == "member" and head > 0 and len(page) - head <= _CARRIED_ROWS
            pages[-1:] = [page[:head], page[head:]] if carried else [page, []]
        pages[-1].append(row)
    return [_page(plot, geometry, page) for page in pages]


def _arranged(plot: StripPlot, width: float) -> tuple[_Geometry, list[_Row]]:
    """From the left: labels, the columns before the plot, the plot, and the columns after it."""
    widths = []
    for at, column in enumerate(plot.columns):
        heading = min(widest(words(column.heading)), 2 * _NARROWEST_COLUMN)
        texts = [strip.texts[at] for strip in plot.strips if strip.texts]
        widths.append(max(_NARROWEST_COLUMN, heading, widest(texts)) + _GAP)
    room = max(width - sum(widths), 4 * _NARROWEST_COLUMN) * _LABEL_SHARE
    padding = 2 if plot.columns else 4
    rows = []
    for strip in plot.strips:
        indent = 1 + _INDENT * (strip.role == "member")
        label = wrap(strip.label, room - indent, strip.role == "group")
        rows.append(_Row(strip, indent, label, max(1, len(label)) * LINE_HEIGHT + 2 * padding))
    labels_end = max(row.indent + widest(row.label, row.strip.role == "group") for row in rows)
    # With many columns the chart grows, so that the plot keeps some room. Those who show it scale it down.
    width = max(width, labels_end + sum(widths) + 2 * _NARROWEST_COLUMN + _GAP)
    after = sum(own for own, column in zip(widths, plot.columns, strict=True) if not column.before)
    left, right = labels_end + sum(widths) - after + _GAP, width - (after + 1 if after else 18)
    ends, cursor = [], {True: labels_end, False: right}
    for own, column in zip(widths, plot.columns, strict=True):
        cursor[column.before] += own
        ends.append(cursor[column.before])
    headings = [wrap(column.heading, own - _GAP + 1) for own, column in zip(widths, plot.columns, strict=True)]
    return _Geometry(width, left, right, ends, headings), rows


def _page(plot: StripPlot, geometry: _Geometry, rows: list[_Row]) -> Canvas:
    canvas, axis, top = Canvas(width=geometry.width), plot.axis, geometry.top
    frame = PlotArea(geometry.left, top, geometry.right, top + sum(row.height for row in rows) + 4, axis)
    canvas.frames.append(frame)
    for lines, end in zip(geometry.headings, geometry.column_ends, strict=True):
        canvas.text(lines, end, top - 5 - len(lines) * LINE_HEIGHT, "right", "muted")
    canvas.add(Stroke([[(0, top - 1), (canvas.width, top - 1)]] if top else [], "guide"))

    def upright(value: float) -> list[tuple[float, float]]:
        return [(frame.across(axis.place(value)), y) for y in (frame.top, frame.bottom)]

    frame.scales.add(Stroke([upright(value) for value, _ in axis.ticks], "grid"))
    frame.marks.add(Stroke([] if axis.origin is None else [upright(axis.origin)], "guide"))
    for row in rows:
        y = top + row.height / 2
        canvas.text(row.label, row.indent, y - len(row.label) * LINE_HEIGHT / 2, bold=row.strip.role == "group")
        for text, end in zip(row.strip.texts, geometry.column_ends, strict=False):
            canvas.text([text] if text else [], end, y - LINE_HEIGHT / 2, "right")
        _strip(frame, row.strip, y, plot.bars)
        top += row.height
    canvas.horizontal_axis(frame)
    return canvas


def _strip(frame: PlotArea, strip: Strip, y: float, as_bar: bool) -> None:
    axis = frame.x
    if strip.span and as_bar:
        start, end = (frame.across(axis.place(value)) for value in (0, strip.span.value))
        frame.marks.add(Shading(box(start, y - 7, end, y + 7), "tint"))
    # The two values are set one above the other, so that equal ones do not hide each other.
    shift = 0 if strip.beside is None else 4
    if strip.beside is not None:
        frame.marks.add(Dots([(frame.across(axis.place(strip.beside)), y + shift)], "series-0", hollow=True))
    if strip.span:
        _mark(frame, axis.mark(strip.span), y - shift, dotted=not as_bar)


def _mark(frame: PlotArea, mark: Mark, y: float, dotted: bool) -> None:
    start, end = frame.across(mark.start), frame.across(mark.end)
    frame.marks.add(Stroke([[(start, y), (end, y)]] if end > start else [], "series-0", 1.5))
    for cut, tip, back in ((mark.cut_start, start - 1, 7), (mark.cut_end, end + 1, -7)):
        if cut:
            frame.marks.add(Shading([(tip, y), (tip + back, y - 4), (tip + back, y + 4)], "series-0"))
    if dotted and mark.at is not None:
        frame.marks.add(Dots([(frame.across(mark.at), y)], "guide" if mark.hollow else "series-0", mark.hollow))
