"""The odds ratios of the nested models side by side, with their forest plot or the curve of an amount."""

from __future__ import annotations

from collections.abc import Iterator

from ....results.exposure import Curve, Exposure
from ....results.predictors import Comparison, Setting
from ....results.results import Results
from ... import cells
from ...axes import PlottedEstimate, linear_axis, ratio_axis
from ...blocks import Figure, Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...plots import SERIES_STYLES, Plot, ReferenceLine, Series
from ...tables import Column, Row
from ...translator import Translator
from ...vocabulary import Scale
from . import words

_MOST_IN_FOREST = 30


def _models(results: Results, say: Translator) -> Section:
    exposure, scale = words.exposure_of(results), Scale.of(results.fit.link, say)
    heading = say.with_level(scale.short)
    columns = [
        Column("exposure", say.label(exposure.variable.name)),
        Column("observed", words.counts_heading(results, say)),
        *(Column(f"model_{at}", words.model_name(say, exposure, at), heading) for at in range(len(exposure.models))),
    ]
    effects = [effect for own in exposure.conditional for effect in own]
    notes = [
        say("footnote.abbreviations") if scale.is_ratio else say("footnote.no_odds", link=scale.link),
        *_contents(say, exposure),
        say.tell(results.fit.interval_note),
        say("exposure.weighted") if words.is_weighted(exposure) else "",
        *words.counts_notes(results, say),
        say("exposure.overall_note") if any(len(own) > 1 for own in exposure.conditional) else "",
        say("exposure.not_estimable_note") if any(it.estimate is None for it in effects) else "",
    ]
    caption = say("exposure.models_caption", measures=scale.title, name=say.label(exposure.variable.name))
    table = cells.tabulate(say, scale.table_name, caption, columns, _model_lines(results, say, exposure), notes)
    figure = (
        _curve(results, say, exposure, exposure.curve) if exposure.curve else _forest(say, scale, exposure, caption)
    )
    return Section(scale.title, (table, figure) if figure else (table,))


def _contents(say: Translator, exposure: Exposure) -> Iterator[str]:
    """What each model holds that the crude one does not."""
    crude, *others = exposure.models
    for number, model in enumerate(others, 1):
        if terms := [say.term(term) for term in model.terms if term not in crude.terms]:
            yield say("exposure.contents", model=words.model_name(say, exposure, number), terms=terms)
    if others:
        yield say("nested.same_rows")


def _model_lines(results: Results, say: Translator, exposure: Exposure) -> Iterator[Line]:
    levels, by_model = exposure.variable.levels, [{it.comparison: it for it in own} for own in exposure.conditional]
    comparisons = list(dict.fromkeys(comparison for own in by_model for comparison in own))
    entries = {it: [words.entry(say, own[it]) if it in own else None for own in by_model] for it in comparisons}
    plain = {it.to: it for it in comparisons if levels and it.start == levels[0] and not it.given}
    blank: list[Entry] = [None] * len(by_model)
    for at, level in enumerate(levels):
        shown = entries.pop(plain[level]) if level in plain else blank
        if not at:
            shown = [cells.reference(say, Scale.of(results.fit.link, say).null)] * len(by_model)
        yield Row(
            (words.value(say, exposure.variable, level), words.counts_entry(results, exposure.counts[at]), *shown)
        )
    for comparison, shown in entries.items():
        observed = None if levels or len(entries) > 1 else words.counts_entry(results, exposure.counts[0])
        yield Row((words.contrast(say, exposure.variable, comparison), observed, *shown))
    ps = [
        own[0].estimate.p if len(own) == 1 and own[0].estimate else (test.p if test else None)
        for own, test in zip(exposure.conditional, exposure.tests, strict=True)
    ]
    if any(p is not None for p in ps):
        yield Row((say("table.p"), None, *(cells.p_value(say, p) for p in ps)))
    last_only = {
        say("exposure.p_trend"): exposure.trend,
        say("exposure.p_nonlinearity"): exposure.curve and exposure.curve.nonlinearity,
    }
    yield from (Row((label, *blank, cells.p_value(say, test.p))) for label, test in last_only.items() if test)


def _forest(say: Translator, scale: Scale, exposure: Exposure, caption: str) -> Figure | None:
    """The table's estimates with a row to each model, which shows what adjustment did to them."""
    by_comparison: dict[Comparison, list[Line]] = {}
    for number, effects in enumerate(exposure.conditional):
        for effect in effects:
            line = Row((words.model_name(say, exposure, number), words.entry(say, effect)), "member")
            by_comparison.setdefault(effect.comparison, []).append(line)
    if not 1 < sum(map(len, by_comparison.values())) <= _MOST_IN_FOREST:
        return None
    lines: list[Line] = []
    for comparison, own in by_comparison.items():
        lines += [Row((words.contrast(say, exposure.variable, comparison), None), "group"), *own]
    columns = Column("model", ""), Column("estimate", say.with_level(scale.short))
    table = cells.tabulate(say, "", caption, columns, lines)
    plot = cells.with_forest(say, table, "", "estimate", scale.short, is_ratio=scale.is_ratio).forest_plot()
    return Figure("forest", plot.alt, (plot,)) if plot else None


def _curve(results: Results, say: Translator, exposure: Exposure, curve: Curve) -> Figure | None:
    by_setting: dict[tuple[Setting, ...], list[tuple[float, PlottedEstimate]]] = {}
    for effect in curve.effects:
        if found := effect.estimate:
            point = float(effect.comparison.to), PlottedEstimate(found.value, found.low, found.high)
            by_setting.setdefault(effect.comparison.given, []).append(point)
    if not 0 < len(by_setting) <= SERIES_STYLES:
        return None
    series = tuple(
        Series(
            say.settings(given) if given else "",
            style,
            line=tuple((x, it.value) for x, it in points),
            band=tuple((x, it.low, it.high) for x, it in points if it.low is not None and it.high is not None),
        )
        for style, (given, points) in enumerate(by_setting.items())
    )
    name, measure = say.label(exposure.variable.name), words.conditional_name(results, say)
    xs, spans = zip(*(point for points in by_setting.values() for point in points), strict=True)
    if Scale.of(results.fit.link, say).is_ratio:
        y = ratio_axis(say("table.log_scale", measure=measure), spans)
    else:
        y = linear_axis(measure, (end for it in spans for end in (it.value, it.low, it.high) if end is not None), 0)
    told = say(
        "exposure.curve", measure=measure, name=name, reference=words.value(say, exposure.variable, curve.reference)
    )
    caption = [told, say("exposure.curve_band") if say.has_intervals else ""]
    if curve.nonlinearity and curve.nonlinearity.p is not None:
        caption.append(say("exposure.nonlinearity_test", p=say.p_phrase(curve.nonlinearity.p)))
    plot = Plot(told, linear_axis(name, xs), y, series, "wide", (ReferenceLine("x", curve.reference),))
    return Figure("exposure_curve", say.join(caption), (plot,))


SECTION = SectionSpec("ratios", _models)
