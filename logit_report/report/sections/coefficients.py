"""The coefficients: their table, their bar chart, the equation, and the course of gradient ascent."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...design.terms import DesignColumn, DesignInfo
from ...i18n import numbers, precision
from ...i18n.strings import visible
from ...results.fit import AscentTrace, Coefficient, Estimate
from ...results.results import Results
from ...results.saved_model import SavedModel
from .. import cells
from ..axes import linear_axis
from ..blocks import Block, Disclosure, Figure, Section
from ..cells import Entry, tabulate
from ..layout import SectionSpec
from ..plots import Plot, Series, Strip, StripPlot
from ..tables import Column, Row, Table
from ..translator import Translator, span_of
from ..vocabulary import Scale, has_probabilities
from . import equation

_LONGEST_OPEN_TABLE = 30
_MOST_BARS = 30
_MOST_STEPS_DRAWN = 200


def section(results: Results, say: Translator) -> Section:
    count = len(results.coefficients)
    table = _table(results, say)
    is_long = count > _LONGEST_OPEN_TABLE
    blocks: list[Block] = [Disclosure(say("coefficient.all", count=count), (table,)) if is_long else table]
    if any(it.column.functions for it in results.coefficients):
        standardised = {it.column: it.standardised for it in results.coefficients}
        blocks.append(_bars(results.model.design_info, say, standardised))
    if has_probabilities(results):
        *written, latex = equation.blocks(results, say, "" if is_long else say("equation.title"))
        if is_long:
            blocks.append(Disclosure(say("equation.title"), (*written, latex)))
        else:
            blocks += [*written, Disclosure(say("equation.latex"), (latex,))]
    if results.ascent:
        blocks.append(_climb(say, results.ascent))
    return Section(say("coefficient.title"), tuple(blocks))


def of_saved_model(model: SavedModel, say: Translator) -> Section:
    """The coefficients that a validation applied. Their uncertainty plays no part in it, so none is shown."""
    info = model.design_info
    columns = Column("term", say("coefficient.term")), Column("estimate", say("coefficient.estimate"))
    lines = (
        Row((name_of(info, say, column), cells.number(value, precision.COEFFICIENT)))
        for column, value in in_own_units(info, model.beta).items()
        if column.functions or model.no_probabilities is None
    )
    table = tabulate(say, "coefficients", say("coefficient.saved"), columns, lines, [_units(say, model.link)])
    bars = _bars(info, say, dict(zip(info.columns, map(Estimate, model.beta), strict=True)))
    return Section(say("coefficient.title"), (table, bars) if len(info.columns) > 1 else (table,))


def in_own_units(info: DesignInfo, beta: Sequence[float]) -> dict[DesignColumn, float]:
    return dict(zip(info.columns, (info.to_own_units() @ np.array(beta)).tolist(), strict=True))


def name_of(info: DesignInfo, say: Translator, column: DesignColumn) -> str:
    return visible(info.name_of(column, labelled=True)) if column.functions else say("coefficient.intercept")


def _units(say: Translator, link: str) -> str:
    scale = Scale.of(link, say)
    return say("coefficient.units", link=say("link.log_odds") if scale.is_ratio else scale.link)


def _table(results: Results, say: Translator) -> Table:
    fit, coefficients = results.fit, results.coefficients

    def number(value: float | None) -> Entry:
        return cells.number(value, precision.COEFFICIENT)

    entries: dict[Column, Callable[[Coefficient], Entry]] = {
        Column("term", say("coefficient.term")): lambda row: name_of(results.model.design_info, say, row.column),
        Column("estimate", say("coefficient.estimate")): lambda row: number(row.estimate.value),
        Column("se", say("coefficient.se")): lambda row: number(row.estimate.se),
    }
    if not fit.wald_tests:
        entries[Column("p", say("table.p"))] = lambda row: cells.p_value(say, row.estimate.p)
    else:
        statistic = "z" if fit.t_df is None else "t"
        entries[Column(statistic, statistic)] = lambda row: cells.number(row.z, precision.fixed(3))
        entries[Column("p_wald", say("coefficient.p_wald"))] = lambda row: cells.p_value(say, row.p_wald)
    entries |= {
        Column("ci", say("coefficient.limits")): lambda row: cells.limits(row.estimate, precision.COEFFICIENT),
        Column("ml", say("coefficient.ml")): lambda row: number(row.ml.value if row.ml else None),
        Column("ml_se", say("coefficient.ml_se")): lambda row: number(row.ml.se if row.ml else None),
    }
    if not say.has_intervals:
        entries[Column("standardised", say("coefficient.standardised"))] = lambda row: number(row.standardised.value)
    notes = [
        _units(say, fit.link),
        say("coefficient.wald_and_profile") if fit.ci == "profile" and fit.wald_tests else say.tell(fit.interval_note),
        say("coefficient.by_design") if results.data.case_control and not coefficients[0].column.functions else "",
        say("coefficient.beside_ml") if any(row.ml for row in coefficients) else "",
        say("coefficient.interacting") if any(len(row.column.variables) > 1 for row in coefficients) else "",
    ]
    lines = (Row(tuple(entry(row) for entry in entries.values())) for row in coefficients)
    return tabulate(say, "coefficients", say("coefficient.table"), list(entries), lines, notes)


def _bars(info: DesignInfo, say: Translator, standardised: Mapping[DesignColumn, Estimate]) -> Figure:
    slopes = [column for column in standardised if column.functions]
    largest = sorted(slopes, key=lambda column: -abs(standardised[column].value))[:_MOST_BARS]
    largest.sort(key=lambda column: -standardised[column].value)
    spans = [span_of(standardised[column]) for column in largest]
    ends = [end for span in spans for end in (span.value, span.low, span.high) if end is not None]
    axis = linear_axis(say("coefficient.standardised"), ends, origin=0)
    strips = tuple(Strip(name_of(info, say, column), span) for column, span in zip(largest, spans, strict=True))
    kinds = {function.component.transform for column in largest for function in column.functions}
    entangled = kinds & {"spline", "power"} or any(len(column.functions) > 1 for column in largest)
    told = [
        say("coefficient.bars"),
        say("coefficient.whiskers") if any(span.low is not None for span in spans) else "",
        say("coefficient.entangled") if entangled else "",
        say("coefficient.largest", shown=len(largest), count=len(slopes)) if len(largest) < len(slopes) else "",
    ]
    alt = say(
        "coefficient.bars_alt" if len(strips) > 1 else "coefficient.bars",
        highest=strips[0].label,
        lowest=strips[-1].label,
    )
    return Figure("coefficients", say.join(told), (StripPlot(alt, axis, strips, bars=True),))


def _climb(say: Translator, ascent: AscentTrace) -> Figure:
    steps = len(ascent.logliks) - 1
    # The log-likelihood rises fastest in the first steps, so more of those are drawn.
    drawn = sorted({round(steps * (index / _MOST_STEPS_DRAWN) ** 3) for index in range(_MOST_STEPS_DRAWN + 1)})
    series = (
        Series(say("climb.maximum"), None, ((0, ascent.maximum), (steps, ascent.maximum))),
        Series(say("climb.path"), 0, tuple((step, ascent.logliks[step]) for step in drawn)),
    )
    x = linear_axis(say("climb.step"), (0, max(steps, 5)))
    y = linear_axis(say("statistic.loglik"), (*ascent.logliks, ascent.maximum))
    distance = numbers.significant(max(ascent.distance, 1e-6) * 1.05, 2)
    text = say("climb.figure", steps=steps, rate=ascent.learning_rate, distance=distance)
    return Figure("ascent", text, (Plot(say("climb.alt"), x, y, series, "wide"),))


SECTION = SectionSpec("coefficients", section)
