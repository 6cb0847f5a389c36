"""An experiment's arms: their rates, the differences and the lift, in a table, a chart and words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...i18n import numbers, precision
from ...results.arms import Arm, Arms
from ...results.fit import Estimate
from ...results.results import Results
from .. import cells
from ..axes import share_axis
from ..blocks import Block, Figure, KeyFigure, KeyFigures, Section
from ..cells import Entry, Line
from ..layout import SectionSpec
from ..plots import Strip, StripPlot
from ..tables import Column, Row, Table
from ..translator import Format, Translator, is_clear, span_of
from .opening import rate_caveat


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(Arms)) is None:
        return None
    blocks: list[Block] = [_table(results, say, found)]
    if len(found.by_factor) == 1:
        blocks += [_figure(say, *next(iter(found.by_factor.items()))), rate_caveat(results, say)]
    return Section(say("arms.title"), tuple(blocks))


def key_figures(say: Translator, name: str, arms: Sequence[Arm]) -> KeyFigures:
    """Of two arms: both rates, the difference and the lift."""
    style = _rate_style([arm.rate.value for arm in arms if arm.rate])
    figures = [
        KeyFigure(
            say.settings([(name, arm.level)]),
            style.alone(arm.rate.value)[0],
            say("arms.of", events=arm.events, trials=arm.trials),
        )
        for arm in arms
        if arm.rate
    ]
    if difference := arms[1].difference:
        value, limits = say.named_limits(difference, _points)
        figures.append(KeyFigure(say("arms.difference"), say("arms.points", value=value), limits))
    if ratio := arms[1].ratio:
        figures.append(KeyFigure(say("arms.lift"), *say.named_limits(ratio, _lifts)))
    return KeyFigures(tuple(figures))


def comparison(say: Translator, name: str, arm: Arm, reference: Arm) -> str:
    """One arm against the reference, in words."""
    if not (arm.rate and reference.rate and arm.difference):
        return ""
    rate, reference_rate = _percents(arm.rate.value, reference.rate.value)
    names = {"name": say.label(name), "arm": say.value(arm.level), "reference": say.value(reference.level)}
    told = [say("arms.rates", rate=rate, reference_rate=reference_rate, **names)]
    gap, limits = say.named_limits(arm.difference, _points)
    difference = say.qualified(say("arms.percentage_points", value=gap), limits, say.p_phrase(arm.difference.p))
    if arm.ratio:
        told.append(say("arms.with_lift", difference=difference, lift=say.with_limits(arm.ratio, _lifts)))
    else:
        told.append(say("arms.without_lift", difference=difference, **names))
    if limits and not is_clear(arm.difference):
        told.append(say("arms.unclear"))
    return say.join(told)


def extremes(say: Translator, name: str, arms: Sequence[Arm], p: float | None) -> str:
    """Several arms, in words."""
    rates = sorted((arm.rate.value, arm.level) for arm in arms if arm.rate)
    if len(rates) < len(arms):
        return ""
    (least, lowest), (most, highest) = rates[0], rates[-1]
    low, high = _percents(least, most)
    levels = {"lowest": say.value(lowest), "highest": say.value(highest)}
    told = [say("arms.ranged", name=say.label(name), count=len(arms), low=low, high=high, **levels)]
    if p is not None:
        told.append(say("arms.differ" if p < say.alpha else "arms.may_not_differ", p=say.p_phrase(p)))
    return say.join(told)


def _percents(*shares: float) -> list[str]:
    return _rate_style(shares).alone(*shares)


def _rate_style(shares: Sequence[float]) -> precision.Style:
    """With enough decimals to tell apart rates that differ by a fraction of a point."""
    spread = round(100 * (max(shares, default=0) - min(shares, default=0)), 10)
    decimals = max(1, min(3, numbers.decimals_for(spread, 2)))
    return replace(precision.PERCENT, wanted=lambda _: decimals, most=decimals)


def _signed(suffix: str, less: float) -> Format:
    def form(*values: float) -> list[str]:
        shown = [round(100 * (value - less), 10) for value in values]
        return ["+" * (it > 0) + text + suffix for it, text in zip(shown, precision.POINTS.alone(*shown), strict=True)]

    return form


_points, _lifts = _signed("", less=0), _signed("%", less=1)


def _table(results: Results, say: Translator, found: Arms) -> Table:
    factors = found.by_factor
    columns = (
        Column("arm", say("table.variable") if len(factors) > 1 else say.label(next(iter(factors)))),
        Column("events", say("cells.counts")),
        Column("rate", say.with_level(say("arms.rate"))),
        Column("difference", say.with_level(say("arms.difference_heading"))),
        Column("lift", say.with_level(say("arms.lift_heading"))),
        Column("p", say("table.p")),
    )
    style = _rate_style([arm.rate.value for arms in factors.values() for arm in arms if arm.rate])
    lines = [line for name, arms in factors.items() for line in _lines(say, name, arms, style, len(factors) > 1)]
    notes = {
        say("arms.lift_note"): True,
        say("arms.averaged_note"): len(factors) > 1,
        say.join(found.interval_notes): True,
        say("arms.unadjusted"): say.has_intervals and any(len(arms) > 2 for arms in factors.values()),
        say("baseline.weighted"): results.options.survey_weights is not None,
        say("arms.not_estimable"): any(arm.ratio is None for arms in factors.values() for arm in arms[1:]),
    }
    return cells.tabulate(say, "rates", say("arms.caption"), columns, lines, (it for it, used in notes.items() if used))


def _lines(say: Translator, name: str, arms: Sequence[Arm], style: precision.Style, headed: bool) -> Iterator[Line]:
    def in_points(found: Estimate | None, less: float) -> Entry:
        if found is None:
            return say("phrase.not_estimable")
        return cells.estimate(found, precision.POINTS, lambda value: round(100 * (value - less), 10))

    if headed:
        yield Row((say.label(name), *[None] * 5), "group")
    for at, arm in enumerate(arms):
        rate = cells.estimate(arm.rate, style) if arm.rate else say("phrase.not_estimable")
        compared = (in_points(arm.difference, 0), in_points(arm.ratio, 1)) if at else (cells.reference(say, 0),) * 2
        p = cells.p_value(say, arm.difference.p if arm.difference else None)
        counts = cells.fraction(arm.events, arm.trials)
        yield Row((say.value(arm.level), counts, rate, *compared, p), "member" if headed else "plain")


def _figure(say: Translator, name: str, arms: Sequence[Arm]) -> Figure:
    caption = say("arms.plot", name=say.label(name))
    strips = tuple(Strip(say.value(arm.level), span_of(arm.rate) if arm.rate else None) for arm in arms)
    axis = share_axis(say("arms.rate"), [arm.rate.high or arm.rate.value for arm in arms if arm.rate])
    whiskers = say("cells.whiskers") if any(arm.rate and arm.rate.high for arm in arms) else ""
    return Figure("rates", say.join([caption, whiskers]), (StripPlot(caption, axis, strips),))


SECTION = SectionSpec("rates", section)
