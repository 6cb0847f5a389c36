"""Multiple imputation: the pooled results beside the complete cases', and the imputed values beside the recorded."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ...i18n import precision
from ...results.fit import Estimate
from ...results.imputation import Compared, Imputation, ImputedVariable
from ...results.results import Results
from .. import cells
from ..axes import PlottedEstimate, linear_axis, share_axis
from ..blocks import Figure, Paragraph, Section
from ..cells import Entry, Line
from ..layout import SectionSpec
from ..plots import Chart, Plot, RowRole, Series, Strip, StripPlot
from ..tables import Column, Row, Table
from ..translator import Translator
from ..vocabulary import Scale

_MOST_CHARTS = 12


def lead(results: Results, say: Translator) -> str:
    """For the first screen. Empty if nothing was imputed."""
    if (found := results.find(Imputation)) is None or not found.rows_incomplete:
        return ""
    names = [it.variable.label for it in found.variables if not it.auxiliary]
    share = found.rows_incomplete / results.data.rows_used
    return say("imputation.lead", rows=found.rows_incomplete, share=share, names=names, count=found.imputations)


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(Imputation)) is None:
        return None
    blocks = (
        Paragraph(say.join([lead(results, say), say("imputation.assumption")])),
        _table(results, say, found),
        _figure(say, found),
    )
    return Section(say("imputation.title"), blocks)


def _table(results: Results, say: Translator, found: Imputation) -> Table:
    scale, data = Scale.of(results.fit.link, say), results.data
    pooled = say("imputation.pooled", count=data.rows_used)
    complete = say("imputation.complete", count=found.complete_rows)
    columns = (
        Column("variable", say("table.variable")),
        Column("pooled", say.with_level(scale.short), pooled),
        Column("p", say("table.p"), pooled),
        Column("missing_information", say("imputation.missing_information"), pooled),
        Column("complete", say.with_level(scale.short), complete),
        Column("complete_p", say("table.p"), complete),
    )
    lines = [
        line
        for name, own in groupby(found.comparisons, lambda it: it.variable)
        for line in _lines(say, scale, name, list(own))
    ]
    notes = [
        say("imputation.complete_note", events=found.complete_events, all_events=data.events),
        say("imputation.missing_information_note"),
    ]
    return cells.tabulate(say, "imputation", say("imputation.caption"), columns, lines, notes)


def _lines(say: Translator, scale: Scale, name: str, own: list[Compared]) -> Iterator[Line]:
    def shown(found: Estimate | None) -> tuple[Entry, Entry]:
        if found is None:
            return say("phrase.not_estimable"), None
        return cells.estimate(found, scale.style, scale.shown), cells.p_value(say, found.p)

    def line(label: str, role: RowRole, one: Compared) -> Line:
        lost = cells.number(one.missing_information, precision.PERCENT)
        return Row((label, *shown(one.comparison.adjusted), lost, *shown(one.complete_case)), role)

    first = own[0].comparison
    if first.kind in ("step", "fold") and not first.given:
        yield line(say("table.per", name=say.label(name), contrast=say.contrast(first, name)), "plain", own[0])
        return
    yield Row((say.label(name), None, None, None, None, None), "group")
    for one in own:
        yield line(say.where(say.contrast(one.comparison, name), one.comparison.given), "member", one)


def _figure(say: Translator, found: Imputation) -> Figure:
    shown = sorted(found.variables, key=lambda it: (it.auxiliary, -it.missing))[:_MOST_CHARTS]
    caption = {
        say("imputation.figure"): True,
        say("imputation.figure_amounts"): any(not it.variable.levels for it in shown),
        say("imputation.figure_categories"): any(it.variable.levels for it in shown),
        say("imputation.figure_reading"): True,
        say("imputation.figure_cut", count=len(shown)): len(shown) < len(found.variables),
    }
    charts = tuple(_chart(say, it) for it in shown)
    return Figure("imputed_values", say.join(text for text, wanted in caption.items() if wanted), charts)


def _chart(say: Translator, one: ImputedVariable) -> Chart:
    label, name = one.variable.label, f"imputed_{one.variable.name}"
    alt, title = say("imputation.alt", name=label), say("imputation.axis", name=label, count=one.missing)
    if levels := one.variable.levels:
        strips = (
            Strip(say.value(level), PlottedEstimate(imputed, None, None), recorded)
            for level, imputed, recorded in zip(levels, one.imputed, one.recorded, strict=True)
        )
        return StripPlot(alt, share_axis(title, (*one.imputed, *one.recorded)), tuple(strips), shape="small", name=name)

    def cumulative(quantiles: tuple[float, ...]) -> tuple[tuple[float, float], ...]:
        return tuple(zip(quantiles, one.shares, strict=True))

    series = (
        *(Series(style=None, line=cumulative(it)) for it in one.each),
        Series(say("imputation.recorded"), 0, cumulative(one.recorded)),
        Series(say("imputation.imputed"), 1, cumulative(one.imputed)),
    )
    x = linear_axis(title, (*one.recorded, *one.imputed))
    return Plot(alt, x, share_axis(say("imputation.cumulative")), series, name=name)


SECTION = SectionSpec("imputation", section)
