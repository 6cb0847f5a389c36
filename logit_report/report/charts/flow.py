"""A flow diagram: boxes down the page, with exclusions to the side."""

from __future__ import annotations

from collections.abc import Sequence

from ..plots import Flow
from .canvas import LINE_HEIGHT, Canvas, Shading, Stroke, box, wrap

_PADDING = 8
_ARROW = 26  # the least length of one between boxes
_MOST_LINES = 30


def draw(flow: Flow, width: float) -> Canvas:
    canvas = Canvas(width=width)
    # A narrow chart has its spine further left, which leaves room for the exclusions.
    stage_width = min(width * 0.6, 280)
    spine = 1 + stage_width / 2 if width > 500 else width * 0.14
    side = spine + (stage_width / 4 + _ARROW if width > 500 else _ARROW)
    y = 1.0
    for stage in flow.stages:
        y = _box(canvas, [stage.text], 1, 1 + stage_width, y, centred=True)
        start = y
        if stage.excluded:
            y = _box(canvas, stage.excluded, side, min(width - 1, side + 300), y + 12, centred=False)
            middle = (start + 12 + y) / 2
            canvas.add(Stroke([[(spine, middle), (side - 6, middle)]], "muted"))
            canvas.add(Shading([(side, middle), (side - 7, middle - 4), (side - 7, middle + 4)], "muted"))
        if stage is not flow.stages[-1]:
            y = _down(canvas, spine, start, max(y + 12, start + _ARROW))
        elif flow.arms:
            y = _arms(canvas, flow.arms, spine, start, y + 12)
    canvas.height = y + 2
    return canvas


def _box(canvas: Canvas, texts: Sequence[str], left: float, right: float, top: float, centred: bool) -> float:
    """Returns the y of its lower edge."""
    pieces = [piece for text in texts for piece in text.split("\n")]
    lines = [line for piece in pieces for line in wrap(piece, right - left - 2 * _PADDING, most=_MOST_LINES)]
    corners = box(left, top, right, top + len(lines) * LINE_HEIGHT + 2 * _PADDING)
    canvas.add(Shading(corners, "wash" if centred else "paper"))
    canvas.add(Stroke([[*corners, corners[0]]], "guide"))
    x = (left + right) / 2 if centred else left + _PADDING
    return canvas.text(lines, x, top + _PADDING, "center" if centred else "left") + _PADDING


def _down(canvas: Canvas, x: float, start: float, end: float) -> float:
    canvas.add(Stroke([[(x, start), (x, end - 6)]], "muted"))
    canvas.add(Shading([(x, end), (x - 4, end - 7), (x + 4, end - 7)], "muted"))
    return end


def _arms(canvas: Canvas, arms: Sequence[str], spine: float, start: float, fork: float) -> float:
    pitch = min((canvas.width + 8) / len(arms), 200)
    lefts = [1 + index * pitch for index in range(len(arms))]
    middles = [left + (pitch - 10) / 2 for left in lefts]
    across = [(min(spine, middles[0]), fork), (max(spine, middles[-1]), fork)]
    canvas.add(Stroke([[(spine, start), (spine, fork)], across], "muted"))
    return max(
        _box(canvas, [arm], left, left + pitch - 10, _down(canvas, middle, fork, fork + 18), centred=True)
        for arm, left, middle in zip(arms, lefts, middles, strict=True)
    )
