"""Lines, bands and dots against two axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..plots import Plot, Series
from .canvas import LINE_HEIGHT, Canvas, Fill, Point, Stroke, measure, wrap

# Dashes and markers differ as well as colours, for greyscale and for colour-blind readers.
_DASHES = ((), (7, 3), (2, 3), (9, 3, 2, 3), (4, 4), (12, 3))
_KEY = 30
_NEAREST = 1.5  # points of a line that are closer than this add only bytes


def draw(plot: Plot, width: float) -> Canvas:
    canvas = Canvas(width)
    top = _legend(canvas, plot.series, canvas.text(wrap(plot.y.title, width - 2), 1, 1)) + 12
    left = max((measure(text) for _, text in plot.y.ticks), default=0) + 9
    right = width - 18
    bottom = top + {"small": 112, "square": (right - left) * 0.9, "wide": max(190, width * 0.36)}[plot.shape]

    def place(x: float, y: float) -> Point:
        return left + plot.x.place(x) * (right - left), bottom - plot.y.place(y) * (bottom - top)

    levels = [(place(plot.x.low, value)[1], text) for value, text in plot.y.ticks]
    canvas.add(Stroke([[(left, y), (right, y)] for y, _ in levels], "grid"))
    for y, text in levels:
        canvas.text([text], left - 7, y - LINE_HEIGHT / 2, "right", "muted")
    canvas.horizontal_axis(plot.x, left, right, bottom)
    for series in plot.series:
        lower = _thinned([place(x, low) for x, low, _ in series.band])
        upper = _thinned([place(x, high) for x, _, high in reversed(series.band)])
        canvas.add(Fill(lower + upper, _colour(series), 0.15))
    for series in plot.series:
        _series(canvas, series, place)
    return canvas


def _colour(series: Series) -> str:
    return "guide" if series.style is None else f"series-{series.style}"


def _thinned(points: list[Point]) -> list[Point]:
    kept = points[:1]
    for x, y in points[1:-1]:
        if abs(x - kept[-1][0]) + abs(y - kept[-1][1]) >= _NEAREST:
            kept.append((x, y))
    return kept + points[1:][-1:]


def _line(canvas: Canvas, series: Series, points: list[Point]) -> None:
    if series.line:
        width, dashes = (1, (4, 3)) if series.style is None else (1.8, _DASHES[series.style])
        canvas.add(Stroke([points], _colour(series), width, dashes))


def _dots(canvas: Canvas, series: Series, centres: list[Point]) -> None:
    style = series.style or 0
    if series.dots:
        canvas.dots(centres, _colour(series), hollow=style % 4 in (0, 3), square=style % 2 == 1)


def _series(canvas: Canvas, series: Series, place: Callable[[float, float], Point]) -> None:
    whiskers = [
        [place(x, span.low), place(x, span.high)]
        for x, span in series.dots
        if span.low is not None and span.high is not None
    ]
    canvas.add(Stroke(whiskers, _colour(series) if series.label else "guide", 0.8))
    _line(canvas, series, _thinned([place(x, y) for x, y in series.line]))
    _dots(canvas, series, [place(x, span.value) for x, span in series.dots])


def _legend(canvas: Canvas, drawn: Sequence[Series], top: float) -> float:
    """Keys run across the top, where they can hide no data. Returns the y below them."""
    x, bottom = canvas.width, top
    for series in drawn:
        if not (lines := wrap(series.label, canvas.width - _KEY - 10)):
            continue
        needed = _KEY + 6 + max(map(measure, lines))
        if x + needed > canvas.width:
            x, top = 1, bottom + 3
        middle = top + LINE_HEIGHT / 2
        _line(canvas, series, [(x, middle), (x + _KEY, middle)])
        _dots(canvas, series, [(x + _KEY / 2, middle)])
        bottom = max(bottom, canvas.text(lines, x + _KEY + 6, top, colour="muted"))
        x += needed + 16
    return bottom
