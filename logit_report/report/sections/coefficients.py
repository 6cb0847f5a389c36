"""The coefficients: their table, their bar chart, the equation, and the climb that found them."""

from __future__ import annotations

from collections.abc import Callable

from ...i18n import numbers
from ...i18n.strings import visible
from ...results.fit import AscentTrace, Coefficient
from ...results.results import Results
from ..axes import linear_axis
from ..blocks import Block, Disclosure, Figure, Row, Section, Table
from ..layout import SectionSpec
from ..plots import Plot, Series, Strip, StripPlot
from ..translator import Translator, each, span_of
from ..vocabulary import Scale
from . import equation
from .comparisons import inference

_LONGEST_OPEN_TABLE = 30
_MOST_BARS = 30
_MOST_STEPS_DRAWN = 200


def section(results: Results, say: Translator) -> Section:
    count = len(results.coefficients)
    table = _table(results, say)
    if count > _LONGEST_OPEN_TABLE:
        blocks: list[Block] = [
            Disclosure(say("coefficient.all", count=count), (table,)),
            _bars(results, say),
            Disclosure(say("equation.title"), tuple(equation.blocks(results, say, ""))),
        ]
    else:
        *written, latex = equation.blocks(results, say, say("equation.title"))
        blocks = [table, _bars(results, say), *written, Disclosure(say("equation.latex"), (latex,))]
    if results.ascent:
        blocks.append(_climb(say, results.ascent))
    return Section(say("coefficient.title"), tuple(blocks))


def _name(results: Results, say: Translator, coefficient: Coefficient) -> str:
    if not coefficient.column.functions:
        return say("coefficient.intercept")
    return visible(results.model.design_info.name_of(coefficient.column, labelled=True))


def _number(value: float | None) -> str:
    return "" if value is None else numbers.coefficient(value)


def _table(results: Results, say: Translator) -> Table:
    scale = Scale.of(results.fit.link, say)
    fit, coefficients = results.fit, results.coefficients
    columns: dict[str, Callable[[Coefficient], str]] = {
        say("coefficient.term"): lambda row: _name(results, say, row),
        say("coefficient.estimate"): lambda row: _number(row.estimate.value),
        say("coefficient.se"): lambda row: _number(row.estimate.se),
    }
    if fit.method == "firth" and fit.ci == "profile":
        columns[say("table.p")] = lambda row: say.p(row.estimate.p)
    else:
        columns["z" if fit.t_df is None else "t"] = lambda row: "" if row.z is None else numbers.fixed(row.z, 3)
        columns[say("coefficient.p_wald")] = lambda row: say.p(row.p_wald)
    columns[say("coefficient.limits")] = lambda row: say.parts(row.estimate, each(numbers.coefficient))[1]
    columns[say("coefficient.ml")] = lambda row: _number(row.ml.value if row.ml else None)
    columns[say("coefficient.ml_se")] = lambda row: _number(row.ml.se if row.ml else None)
    if not say.has_intervals:
        columns[say("coefficient.standardised")] = lambda row: _number(row.standardised.value)
    cells = {heading: [cell(row) for row in coefficients] for heading, cell in columns.items()}
    cells = {heading: column for heading, column in cells.items() if any(column)}
    kind = inference(results)
    notes = [
        say("coefficient.units", link=say("link.log_odds") if scale.is_ratio else scale.link),
        say("coefficient.wald_and_profile") if kind == "profile" else say(f"footnote.{kind}"),
        say("coefficient.beside_ml") if any(row.ml for row in coefficients) else "",
        say("coefficient.interacting") if any(len(row.column.variables) > 1 for row in coefficients) else "",
    ]
    rows = tuple(Row(row) for row in zip(*cells.values(), strict=True))
    return Table("coefficients", say("coefficient.table"), tuple(cells), rows, (say.join(notes),))


def _bars(results: Results, say: Translator) -> Figure:
    slopes = results.coefficients[1:]
    largest = sorted(slopes, key=lambda row: -abs(row.standardised.value))[:_MOST_BARS]
    largest.sort(key=lambda row: -row.standardised.value)
    spans = [span_of(row.standardised) for row in largest]
    ends = [end for span in spans for end in (span.value, span.low, span.high) if end is not None]
    axis = linear_axis(say("coefficient.standardised"), ends, origin=0)
    strips = tuple(Strip(_name(results, say, row), span) for row, span in zip(largest, spans, strict=True))
    kinds = {function.component.transform for row in largest for function in row.column.functions}
    entangled = kinds & {"spline", "power"} or any(len(row.column.functions) > 1 for row in largest)
    told = [
        say("coefficient.bars"),
        say("coefficient.whiskers") if say.has_intervals else "",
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
    # The climb is steep at first, so the points drawn are closest together there.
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
