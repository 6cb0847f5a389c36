"""Fitted curves and observed shares, as the series of a plot."""

from __future__ import annotations

from collections.abc import Sequence

from ...results.predictors import Prediction, Rate
from ..axes import PlottedEstimate
from ..plots import Series


def series(fitted: Sequence[Prediction], observed: Sequence[Rate], label: str = "", style: int = 0) -> Series:
    points = [(float(point.at), point.probability) for point in fitted]
    return Series(
        label,
        style,
        line=tuple((x, p.value) for x, p in points),
        band=tuple((x, p.low, p.high) for x, p in points if p.low is not None and p.high is not None),
        dots=tuple(
            (float(rate.at), PlottedEstimate(rate.share, rate.low, rate.high)) for rate in observed if rate.trials
        ),
    )


def xs(drawn: Sequence[Series]) -> list[float]:
    return [point[0] for one in drawn for point in (*one.line, *one.dots)]


def tops(drawn: Sequence[Series]) -> list[float]:
    """The heights that the vertical axis must reach."""
    heights = [point[-1] for one in drawn for point in (*one.line, *one.band)]
    return heights + [span.high or span.value for one in drawn for _, span in one.dots]
