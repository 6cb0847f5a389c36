"""Crossed factors: the table of their cells, and the interaction plot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product

from ...i18n import precision
from ...results.cells import Crossing, Crossings, FactorCell
from ...results.results import Results
from .. import cells
from ..axes import PlottedEstimate, category_axis, share_axis
from ..blocks import Block, Figure, Section, folded_if
from ..cells import Entry, Line
from ..layout import SectionSpec
from ..plots import SERIES_STYLES, Plot, over_categories
from ..tables import Column, Row, Table
from ..translator import Translator, span_of
from ..vocabulary import sample_shows_risk
from .opening import rate_caveat

_MOST_UNFOLDED = 36
_MOST_CATEGORIES = 12
_MOST_PANELS = 4


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(Crossings)) is None:
        return None
    blocks: list[Block] = []
    for at, crossing in enumerate(found.crossings):
        suffix = f"_{at + 1}" if at else ""
        table = _table(results, say, f"cells{suffix}", crossing)
        blocks.append(folded_if(len(crossing.cells) > _MOST_UNFOLDED, table))
        if figure := _figure(results, say, f"interaction{suffix}", crossing):
            blocks.append(figure)
    return Section(say("cells.title"), (*blocks, rate_caveat(results, say)))


def _table(results: Results, say: Translator, name: str, crossing: Crossing) -> Table:
    shows_shares = sample_shows_risk(results)
    columns = (
        Column("cell", " / ".join(map(say.label, crossing.factors))),
        Column("events", say("cells.counts")),
        Column("observed", say("cells.observed")),
        Column("probability", say.with_level(say("cells.probability"))),
    )

    def entries(cell: FactorCell) -> tuple[Entry, ...]:
        found = cells.estimate(cell.probability, precision.PERCENT) if cell.probability else say("phrase.not_estimable")
        observed = cells.number(cell.share if shows_shares else None, precision.PERCENT)
        return say.value(cell.levels[-1]), cells.fraction(cell.events, cell.trials), observed, found

    lines: list[Line] = []
    for outer, own in groupby(crossing.cells, lambda cell: cell.levels[:-1]):
        lines.append(Row((say.settings(zip(crossing.factors, outer, strict=False)), None, None, None), "group"))
        lines += [Row(entries(cell), "member") for cell in own]
    notes = {
        say("cells.averaged"): crossing.averaged,
        say("cells.additive"): not crossing.interacts,
        say("baseline.weighted"): results.options.survey_weights is not None,
        say("cells.not_estimable"): any(cell.probability is None for cell in crossing.cells),
    }
    caption = say("cells.caption", names=[say.label(it) for it in crossing.factors])
    return cells.tabulate(say, name, caption, columns, lines, (text for text, wanted in notes.items() if wanted))


def _figure(results: Results, say: Translator, name: str, crossing: Crossing) -> Figure | None:
    """The factor with most levels runs along the axis, the next gives the lines, and any others the panels."""
    levels = {it: results.model.design_info.variables[it].levels for it in crossing.factors}
    across, lined, *panelled = sorted(levels, key=lambda it: -len(levels[it]))
    panels = list(product(*([(it, level) for level in levels[it]] for it in panelled)))
    spans = {
        frozenset(zip(crossing.factors, cell.levels, strict=True)): _span(crossing, cell) for cell in crossing.cells
    }
    tops = [span.high or span.value for span in spans.values() if span]
    if not tops or len(levels[across]) > _MOST_CATEGORIES or len(levels[lined]) > SERIES_STYLES:
        return None
    if len(panels) > _MOST_PANELS:
        return None
    told = list(_caption(say, crossing))
    y = share_axis(say("each.probability" if crossing.interacts else "cells.observed_rate"), tops)
    plots = []
    for panel in panels:
        series = {
            say.settings([(lined, line)]): [
                spans[frozenset([*panel, (lined, line), (across, at)])] for at in levels[across]
            ]
            for line in levels[lined]
        }
        x = category_axis(say.where(say.label(across), panel), [say.value(level) for level in levels[across]])
        # A line across a cell that has no estimate would seem to give it one.
        drawn = zip(over_categories(series), series.values(), strict=True)
        lines = tuple(replace(it, line=()) if None in own[1:-1] else it for it, own in drawn)
        plots.append(Plot(told[0], x, y, lines, "square" if panel else "wide"))
    return Figure(name, say.join(told), tuple(plots))


def _span(crossing: Crossing, cell: FactorCell) -> PlottedEstimate | None:
    """A model without the interaction could only draw its own assumption, so the observed rates are drawn.

    So is the rate of a cell with only one outcome, which is often the experiment's plainest result.
    """
    if crossing.interacts and cell.probability:
        return span_of(cell.probability)
    if cell.share is None or (crossing.interacts and cell.share not in (0, 1)):
        return None
    return PlottedEstimate(cell.share)


def _caption(say: Translator, crossing: Crossing) -> Iterator[str]:
    names = [say.label(it) for it in crossing.factors]
    if not crossing.interacts:
        yield say("cells.plot_observed", names=names)
        return
    yield say("cells.plot", names=names)
    if say.has_intervals:
        yield say("cells.whiskers")
    drawn = [_span(crossing, cell) is not None for cell in crossing.cells if cell.probability is None]
    if any(drawn):
        yield say("cells.drawn_as_observed")
    if not all(drawn):
        yield say("cells.undrawn")


SECTION = SectionSpec("cells", section)
