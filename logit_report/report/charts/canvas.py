"""A chart laid out as shapes in CSS pixels, with y running down the page.

matplotlib's Axes cost tens of milliseconds for each chart and cannot wrap a label, so charts are laid out here.
`export` hands the shapes straight to matplotlib's renderers, and `figure` turns them into Axes when they are wanted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from ..axes import Axis
from . import fonts

Point = tuple[float, float]
Anchor = Literal["left", "center", "right"]

# Each is also a variable of the style sheet, which has darker and lighter twins for dark mode.
COLOURS = {
    "paper": "#ffffff",
    "ink": "#1c2127",
    "muted": "#59626d",
    "guide": "#8b949e",
    "grid": "#e6e9ec",
    "wash": "#f4f6f8",
    "tint": "#a9c6de",
    "series-0": "#1b5a8c",
    "series-1": "#c2570c",
    "series-2": "#00795c",
    "series-3": "#a1497f",
    "series-4": "#5d5fc0",
    "series-5": "#7d6608",
}
TEXT = 12.0
LINE_HEIGHT = 16.0
TICK = 4.0
DOT = 7.5
RING = 1.4  # the outline of a hollow dot


@dataclass(frozen=True)
class Stroke:
    lines: Sequence[Sequence[Point]]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Shading:
    outline: Sequence[Point]
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Dots:
    centres: Sequence[Point]
    colour: str
    hollow: bool = False
    square: bool = False


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    baseline: float
    anchor: Anchor
    colour: str
    bold: bool


Shape = Stroke | Shading | Dots | Label


@dataclass
class Layer:
    shapes: list[Shape] = field(default_factory=list)

    def add(self, shape: Stroke | Shading | Dots) -> None:
        """An empty shape is left out."""
        if shape.lines if isinstance(shape, Stroke) else shape.outline if isinstance(shape, Shading) else shape.centres:
            self.shapes.append(shape)

    def text(
        self,
        lines: Sequence[str],
        x: float,
        top: float,
        anchor: Anchor = "left",
        colour: str = "ink",
        bold: bool = False,
    ) -> float:
        """Writes downwards from `top`, and returns the y below the last line."""
        for number, line in enumerate(lines):
            self.shapes.append(Label(line, x, top + number * LINE_HEIGHT + TEXT, anchor, colour, bold))
        return top + len(lines) * LINE_HEIGHT


@dataclass
class PlotArea:
    """The rectangle in which data are drawn. Without a `y` axis, heights in it mean nothing.

    `marks` are the data. `scales` are the grid, ticks and titles, which matplotlib's Axes would draw for themselves.
    """

    left: float
    top: float
    right: float
    bottom: float
    x: Axis
    y: Axis | None = None
    marks: Layer = field(default_factory=Layer)
    scales: Layer = field(default_factory=Layer)
    # The horizontal axis as it was written: the lines of each tick's label and of the title. None if it was not.
    x_labels: dict[float, list[str]] | None = None
    x_title: list[str] = field(default_factory=list)

    def across(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    def up(self, share: float) -> float:
        return self.bottom - share * (self.bottom - self.top)


@dataclass
class Canvas(Layer):
    width: float = 0
    height: float = 0
    frames: list[PlotArea] = field(default_factory=list)

    def all_shapes(self) -> Iterator[Shape]:
        """In the order of painting."""
        for frame in self.frames:
            yield from (*frame.scales.shapes, *frame.marks.shapes)
        yield from self.shapes

    def horizontal_axis(self, frame: PlotArea) -> None:
        """Draws the axis at the foot of a frame, and ends the canvas below it."""
        axis, y = frame.x, frame.bottom
        places = {value: frame.across(axis.place(value)) for value, _ in axis.ticks}
        ticks = ([(x, y), (x, y + TICK)] for x in places.values())
        frame.scales.add(Stroke([[(frame.left, y), (frame.right, y)], *ticks], "guide"))
        frame.x_labels = self._tick_labels(frame, places)
        for value, lines in frame.x_labels.items():
            frame.scales.text(lines, self._inside(places[value], lines), y + TICK + 1, "center", "muted")
        top = y + TICK + 3 + LINE_HEIGHT * max(map(len, frame.x_labels.values()), default=1)
        frame.x_title = wrap(axis.title, self.width - 4)
        self.height = (
            frame.scales.text(frame.x_title, self._inside(frame.across(0.5), frame.x_title), top, "center") + 3
        )

    def _tick_labels(self, frame: PlotArea, places: dict[float, float]) -> dict[float, list[str]]:
        """Every category, wrapped. Of numbers, every one or every second or third, so that none touch."""
        axis = frame.x
        if axis.is_categorical:
            room = (frame.right - frame.left) / len(axis.ticks)
            return {value: wrap(text, room) for value, text in axis.ticks}
        origin = next((index for index, (value, _) in enumerate(axis.ticks) if value == axis.origin), 0)
        for stride in range(1, len(axis.ticks) + 1):
            kept = axis.ticks[origin % stride :: stride]
            centred = [(self._inside(places[value], [text]), measure(text)) for value, text in kept]
            if all(x2 - x1 >= (width1 + width2) / 2 + 4 for (x1, width1), (x2, width2) in pairwise(centred)):
                return {value: [text] for value, text in kept}
        return {}

    def _inside(self, x: float, lines: Sequence[str]) -> float:
        """The nearest centre to `x` at which the lines stay on the canvas."""
        half = widest(lines) / 2 + 1
        return min(max(x, half), self.width - half)


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def measure(text: str, bold: bool = False) -> float:
    return fonts.width(text, TEXT, bold)


def widest(lines: Sequence[str], bold: bool = False) -> float:
    return max((measure(line, bold) for line in lines), default=0)


def words(text: str) -> list[str]:
    """What a line should not break within: a word, a Japanese character, or such as "(95% CI)"."""
    return re.findall(r"[(（]\d[^()（）]{0,12}[)）]|[!-~]+|.", text)


def wrap(text: str, width: float, bold: bool = False, most: int = 9) -> list[str]:
    """Breaks at spaces, or anywhere in Japanese and in an overlong word. Very long texts lose their middle."""
    if measure(text, bold) <= width:
        return [text] if text else []
    lines = [""]
    for word in words(text):
        for part in [word] if measure(word, bold) <= width else word:
            if part != " " and lines[-1] and measure(lines[-1] + part, bold) > width:
                lines.append("")
            lines[-1] += part
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 2], lines[most - 2][:-2] + "…", lines[-1]]
