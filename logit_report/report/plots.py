"""What a chart shows, as plain data. The charts package decides how it looks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .axes import Axis, PlottedEstimate

Points = tuple[tuple[float, float], ...]
SERIES_STYLES = 6


@dataclass(frozen=True)
class Series:
    """A line, a band around it, and dots with whiskers, each optional. `style` is None for a quiet guide."""

    label: str = ""
    style: int | None = 0
    line: Points = ()
    band: tuple[tuple[float, float, float], ...] = ()  # x, low, high
    dots: tuple[tuple[float, PlottedEstimate], ...] = ()


@dataclass(frozen=True)
class Plot:
    alt: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    shape: Literal["small", "square", "wide"] = "small"


@dataclass(frozen=True)
class Strip:
    """One labelled row of a chart. `beside` is a second value, such as the observed share."""

    label: str
    span: PlottedEstimate | None
    beside: float | None = None
    text: str = ""
    role: Literal["plain", "group", "member"] = "plain"


@dataclass(frozen=True)
class StripPlot:
    """Rows against one horizontal axis: a forest plot, or a bar chart."""

    alt: str
    axis: Axis
    strips: tuple[Strip, ...]
    bars: bool = False
    shape: Literal["small", "wide"] = "wide"


Chart = Plot | StripPlot
