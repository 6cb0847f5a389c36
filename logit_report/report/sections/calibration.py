"""Observed shares against predicted probabilities, for any report that has a `Performance`."""

from __future__ import annotations

from ...i18n import precision
from ...results.performance import Performance
from ..axes import share_axis
from ..blocks import Figure
from ..plots import Histogram, Plot, Series
from ..translator import Translator
from . import curves

DIAGONAL = Series(style=None, line=((0, 0), (1, 1)))


def plot(say: Translator, found: Performance, *, over_histogram: bool = False) -> Plot:
    """The groups of like risk as dots, and the smooth curve if there is one."""
    drawn, risks = curves.series(found.calibration_curve, found.calibration), found.risks
    top = max([*curves.xs([drawn]), *curves.tops([drawn]), risks.edges[-1] * over_histogram])
    x, y = share_axis(say("plot.calibration_x"), [top]), share_axis(say("plot.calibration_y"), [top])
    if not over_histogram:
        return Plot(say("plot.calibration"), x, y, (DIAGONAL, drawn), "square", name="calibration")
    histogram = Histogram(risks.edges, risks.events, say("confusion.event"), risks.others, say("confusion.other"))
    return Plot(say("plot.calibration"), x, y, (DIAGONAL, drawn), "wide", histogram=histogram)


def figure(say: Translator, found: Performance, basis: str = "") -> Figure:
    """`basis` is a sentence on where the predictions come from."""
    told = [say("calibration.caption"), basis, legend(say, found), say("calibration.histogram")]
    return Figure("calibration_curve", say.join(told), (plot(say, found, over_histogram=True),))


def legend(say: Translator, found: Performance) -> str:
    return say.join([say("calibration.dots"), say("calibration.curve") if found.calibration_curve else ""])


def in_words(say: Translator, found: Performance) -> str:
    """Whether the probabilities were right on average, and in their spread."""
    ratio, slope = found.observed_expected, found.calibration_slope
    shown = say.with_limits(ratio, precision.MEASURE)
    if found.weighted:
        told = [say("calibration.weighted_total", ratio=shown)]
    else:
        told = [say("calibration.total", observed=found.events, expected=found.events / ratio.value, ratio=shown)]
    if ratio.low is not None and ratio.high is not None:
        told += [say("calibration.too_low")] * (ratio.low > 1) + [say("calibration.too_high")] * (ratio.high < 1)
    if slope:
        told.append(say("calibration.slope", slope=say.with_limits(slope, precision.MEASURE)))
    if slope and slope.low is not None and slope.high is not None:
        told += [say("calibration.too_extreme")] * (slope.high < 1) + [say("calibration.too_timid")] * (slope.low > 1)
    return say.join(told)
