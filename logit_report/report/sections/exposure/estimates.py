"""The odds ratios of the nested models side by side, the curve of an amount, and the standardised risks."""

from __future__ import annotations

from collections.abc import Iterator

from ....i18n import numbers
from ....results.exposure import Curve, Exposure
from ....results.predictors import Setting
from ....results.results import Results
from ... import cells
from ...axes import PlottedEstimate, linear_axis, ratio_axis
from ...blocks import Block, Figure, Paragraph, Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...plots import SERIES_STYLES, Plot, ReferenceLine, Series
from ...tables import Cell, Column, Row, Table
from ...translator import Translator
from ...vocabulary import Scale
from . import words
from .answer import needed_text
from .methods import model_contents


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
        *model_contents(results, say),
        say.tell(results.fit.interval_note),
        say("exposure.weighted") if words.is_weighted(exposure) else "",
        say("exposure.overall_note") if any(len(own) > 1 for own in exposure.conditional) else "",
        say("exposure.not_estimable_note") if any(it.estimate is None for it in effects) else "",
    ]
    caption = say("exposure.models_caption", measures=scale.title, name=say.label(exposure.variable.name))
    name = "odds_ratios" if scale.is_ratio else "differences"
    table = cells.tabulate(say, name, caption, columns, _model_lines(results, say, exposure), notes)
    figure = exposure.curve and _curve(results, say, exposure, exposure.curve)
    return Section(scale.title, (table, figure) if figure else (table,))


def _model_lines(results: Results, say: Translator, exposure: Exposure) -> Iterator[Line]:
    levels, by_model = exposure.variable.levels, [{it.comparison: it for it in own} for own in exposure.conditional]
    comparisons = list(dict.fromkeys(comparison for own in by_model for comparison in own))
    entries = {it: [words.entry(say, own[it]) if it in own else None for own in by_model] for it in comparisons}
    plain = {it.to: it for it in comparisons if levels and it.start == levels[0] and not it.given}
    blank: list[Entry] = [None] * len(by_model)
    for at, level in enumerate(levels):
        shown = entries.pop(plain[level]) if level in plain else blank
        if not at:
            shown = [cells.reference(say, int(results.fit.link == "logit"))] * len(by_model)
        yield Row((say.value(level), words.counts_entry(results, exposure.counts[at]), *shown))
    for at, (comparison, shown) in enumerate(entries.items()):
        observed = None if levels or at else words.counts_entry(results, exposure.counts[0])
        yield Row((words.contrast(say, exposure.variable, comparison), observed, *shown))
    ps = [
        own[0].estimate.p if len(own) == 1 and own[0].estimate else test.p
        for own, test in zip(exposure.conditional, exposure.tests, strict=True)
    ]
    if any(p is not None for p in ps):
        yield Row((say("table.p"), None, *(cells.p_value(say, p) for p in ps)))
    last_only = {
        say("exposure.p_trend"): exposure.trend,
        say("exposure.p_nonlinearity"): exposure.curve and exposure.curve.nonlinearity,
    }
    yield from (Row((label, *blank, cells.p_value(say, test.p))) for label, test in last_only.items() if test)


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
    if results.fit.link == "logit":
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


def _risks(results: Results, say: Translator) -> Section | None:
    exposure = words.exposure_of(results)
    if not exposure.standardised:
        return None
    blocks: list[Block] = [_risk_table(results, say, exposure)]
    if 0 < len(exposure.e_values) <= 1:
        blocks.append(Paragraph(_e_value(say, exposure)))
    return Section(say("exposure.risks_title"), tuple(blocks))


def _risk_table(results: Results, say: Translator, exposure: Exposure) -> Table:
    """A row to each measure and a column to each group or, where the groups are many, the other way about."""
    points = list(dict.fromkeys(it.comparison.to for it in exposure.standardised))
    measures: dict[str, dict[str | float, Entry]] = {}
    for effect in exposure.standardised:
        own = measures.setdefault(effect.measure, {})
        own[effect.comparison.to] = words.entry(say, effect)
        if effect.null is not None:
            own[points[0]] = cells.reference(say, int(effect.null))
    headings = {measure: say.with_level(_heading(say, measure)) for measure in measures}
    if exposure.variable.levels:
        headings["number_needed"] = say("exposure.needed_treat" if exposure.randomised else "exposure.needed_exposed")
        measures["number_needed"] = {it.to: needed_text(say, found) for it, found in exposure.numbers_needed}
    if len(exposure.e_values) > 1:
        headings["e_value"] = say("exposure.e_value_heading")
        measures["e_value"] = {
            it.to: Cell(
                numbers.ratio(found.value) + ("" if found.limit is None else f" ({numbers.ratio(found.limit)})"),
                {"value": found.value},
            )
            for it, found in exposure.e_values
        }
    name, lines = say.label(exposure.variable.name), list[Line]()
    if len(points) == 2:
        columns = [Column("measure", say("exposure.measure"))]
        columns += [
            Column(key, words.value(say, exposure.variable, at), name) for key, at in zip(_GROUPS, points, strict=True)
        ]
        lines += [Row((headings[key], *map(own.get, points))) for key, own in measures.items()]
    else:
        columns = [Column("measure", say("exposure.measure")), Column("estimate", say("exposure.estimate"))]
        for key, own in measures.items():
            lines.append(Row((headings[key], None), "group"))
            lines += [Row((words.value(say, exposure.variable, at), own[at]), "member") for at in points if at in own]
    is_adjusted = bool(words.confounders(exposure))
    notes = [
        say("exposure.standardised_note", name=name) if is_adjusted else "",
        "" if exposure.variable.levels else say("exposure.quartiles_note"),
        say("exposure.marginal_note") if is_adjusted and results.fit.link == "logit" else "",
        say("exposure.needed_note") if exposure.variable.levels else "",
        say("exposure.if_causal") if exposure.variable.levels and not exposure.randomised else "",
        say("exposure.e_value_note") if len(exposure.e_values) > 1 else "",
        say("lead.prevalence", share=results.options.prevalence) if results.options.prevalence else "",
    ]
    caption = say("exposure.risks_standardised" if is_adjusted else "exposure.risks_crude", name=name)
    return cells.tabulate(say, "risks", caption, columns, lines, notes)


_GROUPS = ("reference", "compared")


def _heading(say: Translator, measure: str) -> str:
    return say("exposure.difference_points" if measure == "risk_difference" else f"estimand.{measure}")


def _e_value(say: Translator, exposure: Exposure) -> str:
    ((_, found),) = exposure.e_values
    told = say("exposure.e_value", value=numbers.ratio(found.value), name=say.label(exposure.variable.name))
    if found.limit is None:
        return told
    limit = say("exposure.e_value_limit", value=numbers.ratio(found.limit))
    return say.join([told, say("exposure.e_value_open") if found.limit == 1 else limit])


MODELS = SectionSpec("ratios", _models)
RISKS = SectionSpec("risks", _risks)
