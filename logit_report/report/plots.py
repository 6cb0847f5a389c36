"""What a chart shows, as plain data. The charts package decides how it looks, and draws it for every format.

`alt` describes a chart to those who cannot see it. A chart with a `name` can be taken out of the report by it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .axes import Axis, PlottedEstimate

Points = tuple[tuple[float, float], ...]
RowRole = Literal["plain", "group", "member"]
SERIES_STYLES = 6
_DODGE = 0.1  # between the series of one category, whose neighbours are 1 away


@dataclass(frozen=True)
class Series:
    """A line, a band around it, and dots with whiskers, each optional.

    `style` picks the colour, dashes and marker; it is None for a quiet guide. A `label` puts it in the legend.
    """

    label: str = ""
    style: int | None = 0
    line: Points = ()
    band: tuple[tuple[float, float, float], ...] = ()  # x, low, high
    dots: tuple[tuple[float, PlottedEstimate], ...] = ()


@dataclass(frozen=True)
class ReferenceLine:
    """A line across the plot, at this value of that axis."""

    axis: Literal["x", "y"]
    value: float


@dataclass(frozen=True)
class Histogram:
    """Under a plot, on its x axis. There is one more edge than counts. `below` hangs down from the same baseline."""

    edges: tuple[float, ...]
    counts: tuple[float, ...]
    label: str = ""
    below: tuple[float, ...] = ()
    below_label: str = ""


@dataclass(frozen=True)
class Plot:
    """Series against two axes. What leaves the axes is cut off. An axis's `origin` is drawn as a reference line."""

    alt: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    shape: Literal["small", "square", "wide"] = "small"
    references: tuple[ReferenceLine, ...] = ()
    histogram: Histogram | None = None
    name: str = ""


def over_categories(groups: Mapping[str, Sequence[PlottedEstimate | None]]) -> tuple[Series, ...]:
    """The series of an interaction plot, for a `category_axis`: by label, an estimate for each category or None."""
    step = min(_DODGE, 0.6 / len(groups))
    series = []
    for style, (label, spans) in enumerate(groups.items()):
        shift = (style - (len(groups) - 1) / 2) * step
        dots = tuple((at + shift, span) for at, span in enumerate(spans) if span)
        series.append(Series(label, style, tuple((x, span.value) for x, span in dots), dots=dots))
    return tuple(series)


@dataclass(frozen=True)
class Strip:
    """One labelled row of a chart. `beside` is a second value, such as the observed share."""

    label: str
    span: PlottedEstimate | None
    beside: float | None = None
    texts: tuple[str, ...] = ()  # one for each of the plot's columns
    role: RowRole = "plain"


@dataclass(frozen=True)
class StripColumn:
    heading: str
    before: bool = False  # whether it stands to the left of the plot


@dataclass(frozen=True)
class StripPlot:
    """Rows against one horizontal axis: a forest plot, or a bar chart."""

    alt: str
    axis: Axis
    strips: tuple[Strip, ...]
    bars: bool = False
    shape: Literal["small", "wide"] = "wide"
    columns: tuple[StripColumn, ...] = ()
    name: str = ""


@dataclass(frozen=True)
class Stage:
    """A box of a flow diagram. `excluded` are the lines of a box to the side, on the way to the next stage."""

    text: str
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class Flow:
    """Boxes down the page. The last one can part into `arms`, which stand side by side."""

    alt: str
    stages: tuple[Stage, ...]
    arms: tuple[str, ...] = ()
    shape: Literal["wide"] = "wide"
    name: str = ""


Chart = Plot | StripPlot | Flow
