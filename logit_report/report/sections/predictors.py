"""Each predictor in turn: its sentence, its adjusted probabilities and a small plot."""

from __future__ import annotations

from functools import partial

from ...design.terms import LOG_BASES
from ...i18n import numbers
from ...results.fit import Estimate
from ...results.predictors import Predictor
from ...results.results import Results
from .. import sentences
from ..axes import linear_axis, log_axis, share_axis
from ..blocks import Block, Disclosure, Panel, Paragraph, Row, Section, Table
from ..layout import SectionSpec
from ..plots import Chart, Plot, Strip, StripPlot
from ..translator import Translator, each, span_of
from ..vocabulary import is_adjusted
from . import curves
from .comparisons import MOST_LEVELS
from .opening import by_strength, rate_caveat

_MOST_PLOTS = 24
_CAVEATS = ("leak", "nonlinearity", "collinearity")  # findings that a reader of one panel must not miss


def section(results: Results, say: Translator) -> Section:
    ranked = by_strength(results)
    told = [
        say("each.adjusted" if is_adjusted(results) else "each.alone"),
        say("each.intervals") if say.has_intervals else "",
    ]
    blocks: list[Block] = [Paragraph(say.join(told), "note"), rate_caveat(results, say)]
    blocks += [_panel(results, say, predictor, _chart(results, say, predictor)) for predictor in ranked[:_MOST_PLOTS]]
    if rest := ranked[_MOST_PLOTS:]:
        blocks.append(
            Disclosure(say("each.rest", count=len(rest)), tuple(_panel(results, say, one, None) for one in rest))
        )
    if (margins := _margins(results, say)).rows:
        blocks.append(Disclosure(say("each.margins"), (margins,)))
    return Section(say("each.title"), tuple(blocks))


def _panel(results: Results, say: Translator, predictor: Predictor, chart: Chart | None) -> Panel:
    raised = {finding.code for finding in results.findings if predictor.variable.name in finding.columns}
    caveats = [say(f"each.{code}") for code in _CAVEATS if code in raised]
    text = say.join(
        [sentences.headline(results, say, predictor), sentences.probabilities(results, say, predictor), *caveats]
    )
    return Panel(say.label(predictor.variable.name), text, chart)


def _chart(results: Results, say: Translator, predictor: Predictor) -> Chart | None:
    name, title = say.label(predictor.variable.name), say("each.probability")
    alt = say.join([say("each.alt", name=name), sentences.probabilities(results, say, predictor)])
    if predictor.curve:
        drawn = [curves.series(predictor.curve, predictor.observed)]
        logged = any(test.term[0].transform in LOG_BASES for test in predictor.tests)
        values = curves.xs(drawn)
        x = log_axis(say("table.log_scale", measure=name), values) if logged else linear_axis(name, values)
        return Plot(alt, x, share_axis(title, curves.tops(drawn)), tuple(drawn))
    if not predictor.adjusted or not 0 < len(predictor.variable.levels) <= MOST_LEVELS:
        return None
    shares = {rate.at: rate.events / rate.trials for rate in predictor.observed if rate.trials}
    strips = [Strip(say.value(at.at), span_of(at.probability), shares.get(at.at)) for at in predictor.adjusted]
    tops = [*shares.values(), *(at.probability.high or at.probability.value for at in predictor.adjusted)]
    return StripPlot(alt, share_axis(title, tops), tuple(strips), shape="small")


def _difference(results: Results, say: Translator, name: str, estimate: Estimate, step: float | None = None) -> str:
    """In percentage points: a slope per `step`, or else between two levels, which cannot pass 100."""
    scale = 100 * (step or 1)
    # Under separation the delta method would claim a certainty that the odds ratio's interval denies.
    separated = any(it.code == "separation" and name in it.columns for it in results.findings)
    if separated or estimate.low is None or estimate.high is None:
        return say.interval(Estimate(estimate.value * scale))
    low, high = (estimate.low, estimate.high) if step else (max(estimate.low, -1), min(estimate.high, 1))
    return say.interval(Estimate(estimate.value * scale, low=low * scale, high=high * scale))


def _margins(results: Results, say: Translator) -> Table:
    variables = results.model.design_info.variables
    contrasts = {
        (function.component.variable, variables[function.component.variable].levels[function.index]): row.ame
        for row in results.coefficients
        for function in row.column.functions
        if len(row.column.functions) == 1 and function.component.transform == "level"
    }
    rows = []
    for predictor in results.predictors:
        name, slope = predictor.variable.name, ""
        if predictor.ame:
            step = next((float(one.to) for one in predictor.comparisons if one.kind == "step"), 1)
            slope = say("each.slope", value=_difference(results, say, name, predictor.ame, step), step=say.value(step))
        if predictor.adjusted or slope:
            rows.append(Row((say.label(name), "", slope), "group"))
        for point in predictor.adjusted:
            contrast = contrasts.get((name, str(point.at)))
            probability = say.interval(point.probability, each(partial(numbers.percent, decimals=1)))
            cells = (say.value(point.at), probability, _difference(results, say, name, contrast) if contrast else "")
            rows.append(Row(cells, "member"))
    headings = (say("table.variable"), say.with_level(say("each.predicted")), say.with_level(say("each.ame")))
    return Table(
        "margins",
        "",
        headings,
        tuple(rows),
        (say.join([say("each.margins_note"), say("each.delta") * say.has_intervals]),),
    )


SECTION = SectionSpec("predictors", section)
