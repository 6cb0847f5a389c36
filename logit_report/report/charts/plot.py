"""Lines, bands and dots against two axes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ..axes import Axis
from ..plots import SERIES_STYLES, Histogram, Plot, Points, ReferenceLine, Series
from .canvas import LINE_HEIGHT, Canvas, Dots, Layer, PlotArea, Point, Shading, Stroke, box, widest, wrap

# Dashes and markers differ as well as colours, for greyscale and for colour-blind readers.
_DASHES = ((), (7, 3), (2, 3), (9, 3, 2, 3), (4, 4), (12, 3))
_KEY = 30  # the length of a line in the legend
_NEAREST = 1.5  # points of a line that are closer than this add only bytes
_HISTOGRAM_HEIGHT = 36


def draw(plot: Plot, width: float) -> Canvas:
    canvas = Canvas(width=width)
    title = wrap(plot.y.title, width - 2)
    top = _legend(canvas, plot.series, 1 + len(title) * LINE_HEIGHT) + 12
    left, right = widest([text for _, text in plot.y.ticks]) + 9, width - 18
    height = {"small": 112, "square": (right - left) * 0.9, "wide": max(190, width * 0.36)}[plot.shape]
    frame = PlotArea(left, top, right, top + height, plot.x, plot.y)
    canvas.frames.append(frame)
    frame.scales.text(title, 1, 1)
    levels = [(frame.up(plot.y.place(value)), text) for value, text in plot.y.ticks]
    frame.scales.add(Stroke([[(left, y), (right, y)] for y, _ in levels], "grid"))
    for y, text in levels:
        frame.scales.text([text], left - 7, y - LINE_HEIGHT / 2, "right", "muted")
    for series in plot.series:
        lower = _thinned([_place(frame, plot.y, x, low) for x, low, _ in series.band])
        upper = _thinned([_place(frame, plot.y, x, high) for x, _, high in reversed(series.band)])
        frame.marks.add(Shading(lower + upper, _colour(series), 0.15))
    origins = [ReferenceLine("x", plot.x.origin)] if plot.x.origin is not None else []
    origins += [ReferenceLine("y", plot.y.origin)] if plot.y.origin is not None else []
    for reference in (*origins, *plot.references):
        _reference(frame, plot.y, reference)
    for series in plot.series:
        _series(frame, plot.y, series)
    if plot.histogram:
        canvas.frames.append(_histogram(frame, plot.histogram))
    canvas.horizontal_axis(canvas.frames[-1])
    return canvas


def _place(frame: PlotArea, y_axis: Axis, x: float, y: float) -> Point:
    return frame.across(frame.x.place(x)), frame.up(y_axis.place(y))


def _colour(series: Series) -> str:
    return "guide" if series.style is None else f"series-{series.style % SERIES_STYLES}"


def _thinned(points: list[Point]) -> list[Point]:
    kept = points[:1]
    for x, y in points[1:-1]:
        if abs(x - kept[-1][0]) + abs(y - kept[-1][1]) >= _NEAREST:
            kept.append((x, y))
    return kept + points[1:][-1:]


def _clipped(frame: PlotArea, y_axis: Axis, line: Points) -> list[list[Point]]:
    """The stretches of a line that lie within the axes (Liang and Barsky, 1984).

    A segment is `start + t (end − start)` for t from 0 to 1, and each axis narrows the range of t that is inside.
    """
    stretches: list[list[Point]] = []
    joined = False
    for start, end in pairwise((frame.x.position(x), y_axis.position(y)) for x, y in line):
        enters, leaves = 0.0, 1.0
        for a, b in zip(start, end, strict=True):
            if a != b:
                first, last = sorted((-a / (b - a), (1 - a) / (b - a)))
                enters, leaves = max(enters, first), min(leaves, last)
            elif not 0 <= a <= 1:
                leaves = -1
        if enters <= leaves:
            shares = [[a + t * (b - a) for a, b in zip(start, end, strict=True)] for t in (enters, leaves)]
            first_point, last_point = ((frame.across(x), frame.up(y)) for x, y in shares)
            if not joined or enters > 0:
                stretches.append([first_point])
            stretches[-1].append(last_point)
        joined = enters <= leaves == 1
    return list(map(_thinned, stretches))


def _line(series: Series, lines: Sequence[Sequence[Point]]) -> Stroke:
    width, dashes = (1, (4, 3)) if series.style is None else (1.8, _DASHES[series.style % SERIES_STYLES])
    return Stroke(lines, _colour(series), width, dashes)


def _dots(series: Series, centres: Sequence[Point]) -> Dots:
    style = series.style or 0
    return Dots(centres, _colour(series), hollow=style % 4 in (0, 3), square=style % 2 == 1)


def _series(frame: PlotArea, y_axis: Axis, series: Series) -> None:
    whiskers = [
        [_place(frame, y_axis, x, span.low), _place(frame, y_axis, x, span.high)]
        for x, span in series.dots
        if span.low is not None and span.high is not None and frame.x.holds(x)
    ]
    frame.marks.add(Stroke(whiskers, _colour(series) if series.label else "guide", 0.8))
    frame.marks.add(_line(series, _clipped(frame, y_axis, series.line)))
    inside = [(x, span.value) for x, span in series.dots if frame.x.holds(x) and y_axis.holds(span.value)]
    frame.marks.add(_dots(series, [_place(frame, y_axis, x, y) for x, y in inside]))


def _reference(frame: PlotArea, y_axis: Axis, line: ReferenceLine) -> None:
    if line.axis == "y" and y_axis.holds(line.value):
        y = frame.up(y_axis.place(line.value))
        frame.marks.add(Stroke([[(frame.left, y), (frame.right, y)]], "guide"))
    elif line.axis == "x" and frame.x.holds(line.value):
        x = frame.across(frame.x.place(line.value))
        frame.marks.add(Stroke([[(x, frame.top), (x, frame.bottom)]], "guide"))


def _histogram(above: PlotArea, histogram: Histogram) -> PlotArea:
    """Both halves are on one scale. Each has a line for its label, which no bar reaches."""
    tallest = max((*histogram.counts, *histogram.below), default=0) or 1
    up, down = (max(counts, default=0) / tallest * _HISTOGRAM_HEIGHT for counts in (histogram.counts, histogram.below))
    top = above.bottom + 10
    baseline = top + LINE_HEIGHT * bool(histogram.label) + up
    bottom = baseline + down + (LINE_HEIGHT + 2) * bool(histogram.below_label)
    frame = PlotArea(above.left, top, above.right, bottom, above.x)
    edges = [frame.across(frame.x.place(edge)) for edge in histogram.edges]
    for counts, direction, colour in ((histogram.counts, -1, "series-0"), (histogram.below, 1, "guide")):
        if counts:
            # A bin with anyone in it stays visible.
            ends = [baseline + direction * max(n / tallest * _HISTOGRAM_HEIGHT, n > 0) for n in counts]
            bars = (box(x1, y, x2, baseline) for (x1, x2), y in zip(pairwise(edges), ends, strict=True))
            tops = [corner for bar in bars for corner in bar[:2]]
            frame.marks.add(Shading([(edges[0], baseline), *tops, (edges[-1], baseline)], colour, 0.55))
    for label, y in ((histogram.label, top), (histogram.below_label, baseline + down)):
        frame.marks.text([label] if label else [], frame.right, y, "right", "muted")
    return frame


def _key(layer: Layer, series: Series, x: float, y: float) -> None:
    middle = [(x + _KEY / 2, y)]
    layer.add(_line(series, [[(x, y), (x + _KEY, y)]] if series.line else []))
    layer.add(_dots(series, middle if series.dots else []))


def _legend(canvas: Canvas, drawn: Sequence[Series], top: float) -> float:
    """Keys run across the top, where they can hide no data. Returns the y below them."""
    x, bottom = canvas.width, top
    for series in drawn:
        if not (lines := wrap(series.label, canvas.width - _KEY - 10)):
            continue
        needed = _KEY + 6 + widest(lines)
        if x + needed > canvas.width:
            x, top = 1, bottom + 3
        _key(canvas, series, x, top + LINE_HEIGHT / 2)
        bottom = max(bottom, canvas.text(lines, x + _KEY + 6, top, colour="muted"))
        x += needed + 16
    return bottom
