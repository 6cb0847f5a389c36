"""Each predictor in turn: its sentence, its adjusted probabilities and a small plot."""

from __future__ import annotations

from dataclasses import replace

from ...design.terms import LOG_BASES
from ...i18n import precision
from ...results.fit import Estimate
from ...results.predictors import MOST_PLOTTED, Predictor
from ...results.results import Results
from .. import cells, sentences
from ..axes import linear_axis, log_axis, share_axis
from ..blocks import Block, Disclosure, Panel, Paragraph, Section
from ..cells import Entry, Line, tabulate
from ..layout import SectionSpec
from ..plots import Chart, Plot, Strip, StripPlot
from ..tables import Column, Row, Table
from ..translator import Translator, span_of
from ..vocabulary import has_probabilities, is_adjusted, sample_shows_risk
from . import curves
from .opening import by_strength, rate_caveat

_MOST_LEVELS_DRAWN = 30
_CAVEATS = ("leak", "nonlinearity", "collinearity")  # findings that a reader of one panel must not miss


def section(results: Results, say: Translator) -> Section:
    ranked = by_strength(results)
    if not has_probabilities(results):
        return Section(say("each.title"), tuple(_panel(results, say, predictor, None) for predictor in ranked))
    told = [
        say("each.adjusted" if is_adjusted(results) else "each.alone"),
        say("each.intervals") if say.has_intervals else "",
    ]
    if not sample_shows_risk(results):
        told[0] = say("each.population")
        ranked = [replace(predictor, observed=()) for predictor in ranked]
    blocks: list[Block] = [Paragraph(say.join(told), "note"), rate_caveat(results, say)]
    blocks += [_panel(results, say, predictor, _chart(results, say, predictor)) for predictor in ranked[:MOST_PLOTTED]]
    if rest := ranked[MOST_PLOTTED:]:
        blocks.append(
            Disclosure(say("each.rest", count=len(rest)), tuple(_panel(results, say, one, None) for one in rest))
        )
    if (margins := _margins(results, say)).rows:
        blocks.append(Disclosure(say("each.margins"), (margins,)))
    return Section(say("each.title"), tuple(blocks))


def _panel(results: Results, say: Translator, predictor: Predictor, chart: Chart | None) -> Panel:
    raised = {finding.code for finding in results.findings if predictor.variable.name in finding.columns}
    caveats = [say(f"each.{code}") for code in _CAVEATS if code in raised]
    if isinstance(chart, StripPlot) and len(chart.strips) < len(predictor.adjusted):
        caveats.append(say("each.extremes", half=len(chart.strips) // 2, count=len(predictor.adjusted)))
    text = say.join(
        [sentences.headline(results, say, predictor), sentences.probabilities(results, say, predictor), *caveats]
    )
    return Panel(say.label(predictor.variable.name), text, chart, predictor.variable.name)


def _chart(results: Results, say: Translator, predictor: Predictor) -> Chart | None:
    name, title = say.label(predictor.variable.name), say("each.probability")
    alt = say.join(
        [
            say("each.alt" if predictor.observed else "each.alt_predicted", name=name),
            sentences.probabilities(results, say, predictor),
        ]
    )
    key = f"probability_{predictor.variable.name}"
    if predictor.curve:
        drawn = [curves.series(predictor.curve, predictor.observed)]
        logged = any(test.term[0].transform in LOG_BASES for test in predictor.tests)
        values = curves.xs(drawn)
        if unit := predictor.variable.unit:
            name = say("phrase.interval", value=name, limits=unit)
        x = log_axis(say("table.log_scale", measure=name), values) if logged else linear_axis(name, values)
        return Plot(alt, x, share_axis(title, curves.tops(drawn)), tuple(drawn), name=key)
    if not predictor.adjusted or not predictor.variable.levels:
        return None
    points = list(predictor.adjusted)
    if len(points) > _MOST_LEVELS_DRAWN:
        points.sort(key=lambda point: -point.probability.value)
        del points[_MOST_LEVELS_DRAWN // 2 : -_MOST_LEVELS_DRAWN // 2]
    shares = {rate.at: rate.share for rate in predictor.observed if rate.trials}
    strips = [Strip(say.value(at.at), span_of(at.probability), shares.get(at.at)) for at in points]
    tops = [*shares.values(), *(at.probability.high or at.probability.value for at in predictor.adjusted)]
    return StripPlot(alt, share_axis(title, tops), tuple(strips), shape="small", name=key)


def _difference(results: Results, name: str, estimate: Estimate, step: float | None = None) -> Entry:
    """In percentage points: a slope per `step`, or else between two levels, which cannot pass 100."""
    # Under separation the delta method would claim a certainty that the odds ratio's interval denies.
    separated = any(it.code == "separation" and name in it.columns for it in results.findings)
    if separated or estimate.low is None or estimate.high is None:
        estimate = Estimate(estimate.value)
    elif step is None:
        estimate = Estimate(estimate.value, low=max(estimate.low, -1), high=min(estimate.high, 1))
    return cells.estimate(estimate, precision.POINTS, lambda value: value * 100 * (step or 1))


def _margins(results: Results, say: Translator) -> Table:
    variables = results.model.design_info.variables
    contrasts = {
        (function.component.variable, variables[function.component.variable].levels[function.index]): row.ame
        for row in results.coefficients
        for function in row.column.functions
        if len(row.column.functions) == 1 and function.component.transform == "level"
    }
    lines: list[Line] = []
    for predictor in results.predictors:
        name = predictor.variable.name
        if predictor.ame:
            step = next((float(one.to) for one in predictor.comparisons if one.kind == "step"), 1)
            label = say("table.per", name=say.label(name), contrast=say("contrast.step", to=say.amount(name, step)))
            lines.append(Row((label, None, _difference(results, name, predictor.ame, step)), "group"))
        elif predictor.adjusted:
            lines.append(Row((say.label(name), None, None), "group"))
        for point in predictor.adjusted:
            contrast = contrasts.get((name, str(point.at)))
            difference = _difference(results, name, contrast) if contrast else None
            probability = cells.estimate(point.probability, precision.PERCENT)
            lines.append(Row((say.amount(name, point.at), probability, difference), "member"))
    columns = (
        Column("variable", say("table.variable")),
        Column("probability", say.with_level(say("each.predicted"))),
        Column("difference", say.with_level(say("each.ame"))),
    )
    over = say("each.over_population" if results.data.case_control else "each.over_sample")
    notes = [say("each.margins_note", over=over), say("each.delta") if say.has_intervals else ""]
    return tabulate(say, "margins", say("each.margins"), columns, lines, notes)


SECTION = SectionSpec("predictors", section)
