"""A list of shapes in CSS pixels, with y running down the page.

matplotlib's Axes and ticks cost tens of milliseconds for each chart and cannot wrap a label, so charts are laid
out here and handed straight to its renderers.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class Stroke:
    lines: Sequence[Sequence[Point]]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()
    cap: Literal["butt", "round", "projecting"] = "butt"


@dataclass(frozen=True)
class Fill:
    outline: Sequence[Point]
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    baseline: float
    anchor: Anchor
    colour: str
    bold: bool


@dataclass
class Canvas:
    width: float
    height: float = 0
    shapes: list[Stroke | Fill | Label] = field(default_factory=list)

    def add(self, shape: Stroke | Fill) -> None:
        if shape.lines if isinstance(shape, Stroke) else shape.outline:
            self.shapes.append(shape)

    def dots(self, centres: Iterable[Point], colour: str, hollow: bool = False, square: bool = False) -> None:
        """A dot is the cap of a very short line, which takes a tenth of the bytes of a circle's curves."""
        lines = [[(x - 0.1, y), (x + 0.1, y)] for x, y in centres]
        size = 6.5 if square else 7.5
        for tone, diameter in [(colour, size), ("paper", size - 2.8)][: 1 + hollow]:
            self.add(Stroke(lines, tone, diameter, cap="projecting" if square else "round"))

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

    def horizontal_axis(self, axis: Axis, left: float, right: float, y: float) -> None:
        """Draws the axis at the foot of a chart, and ends the canvas below it."""
        ticks = [(left + axis.place(value) * (right - left), text) for value, text in axis.ticks]
        self.add(Stroke([[(left, y), (right, y)], *([(x, y), (x, y + 4)] for x, _ in ticks)], "guide"))
        pivot = next((index for index, (value, _) in enumerate(axis.ticks) if value == axis.origin), 0)
        for x, text in _uncrowded([(self._inside(x, text), text) for x, text in ticks], pivot):
            self.text([text], x, y + 5, "center", "muted")
        title = wrap(axis.title, self.width - 4)
        middle = self._inside((left + right) / 2, max(title, key=measure, default=""))
        self.height = self.text(title, middle, y + 7 + LINE_HEIGHT, "center") + 3

    def _inside(self, x: float, text: str) -> float:
        half = measure(text) / 2 + 1
        return min(max(x, half), self.width - half)


def measure(text: str, bold: bool = False) -> float:
    return fonts.width(text, TEXT, bold)


def _uncrowded(labels: list[tuple[float, str]], pivot: int) -> list[tuple[float, str]]:
    """Every label, or every second or third, so that none touch. The one at `pivot` always stays."""
    for stride in range(1, len(labels) + 1):
        kept = labels[pivot % stride :: stride]
        if all(x2 - x1 >= (measure(a) + measure(b)) / 2 + 4 for (x1, a), (x2, b) in pairwise(kept)):
            return kept
    return []


def wrap(text: str, width: float, bold: bool = False, most: int = 9) -> list[str]:
    """Breaks at spaces, or anywhere in Japanese and in an overlong word. Very long texts lose their middle."""
    if measure(text, bold) <= width:
        return [text] if text else []
    lines = [""]
    for word in re.findall(r"[!-~]+|.", text):
        for part in [word] if measure(word, bold) <= width else word:
            if part != " " and measure(lines[-1] + part, bold) > width:
                lines.append("")
            lines[-1] += part
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 2], lines[most - 2][:-2] + "…", lines[-1]]
