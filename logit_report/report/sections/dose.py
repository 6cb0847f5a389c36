"""Dose and response: the fitted curves, the table of effective doses and ratios, the controls and parallelism."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers, precision
from ...i18n.messages import Message
from ...results.dose import DoseCurve, DoseResponse, EffectiveDose
from ...results.fit import Estimate
from ...results.results import Results
from .. import cells
from ..axes import linear_axis, log_axis, share_axis
from ..blocks import Block, Figure, Paragraph, Section
from ..cells import Entry, tabulate
from ..layout import SectionSpec
from ..plots import SERIES_STYLES, Plot, Series
from ..tables import Cell, Column, Row, Table
from ..translator import Format, Translator
from ..vocabulary import sample_shows_risk
from . import curves

_MOST_TOLD = 3  # curves, on the first screen


def section(results: Results, say: Translator) -> Section | None:
    dose = results.find(DoseResponse)
    if dose is None or not dose.curves or not sample_shows_risk(results):
        return None
    blocks: list[Block] = [_figure(say, dose), _table(say, dose)]
    if dose.controls:
        blocks.append(Paragraph(_controls(say, dose), label=say("dose.controls_label")))
    if dose.parallelism:
        blocks.append(Paragraph(say.join(_parallelism(say, dose)), label=say("dose.parallelism_label")))
    return Section(say("dose.title"), tuple(blocks))


def findings(say: Translator, dose: DoseResponse) -> list[str]:
    """The ED50s and their ratios; or, of many curves, the lowest and highest ED50."""
    known = [curve for curve in dose.curves if curve.median.dose is not None]
    if len(known) > _MOST_TOLD:
        ranked = sorted(known, key=lambda curve: curve.median.dose or 0)
        told = [say("dose.lowest_and_highest", count=len(known)), *(_median(say, dose, ranked[at]) for at in (0, -1))]
        return [say.join([*told, _held(say, dose)])]
    medians = say.join([*(_median(say, dose, curve) for curve in known), _held(say, dose)]) if known else ""
    ratios = [_relative(say, dose, curve, curve.relative) for curve in known if curve.relative]
    caveat = say("dose.ratio_varies") if ratios and _slopes_differ(say, dose) else ""
    return [text for text in (medians, say.join([*ratios, caveat])) if text]


def controls_observed(say: Translator, dose: DoseResponse) -> str:
    if dose.controls is None:
        return ""
    seen = dose.controls.observed
    told = say("dose.controls", events=seen.events, trials=seen.trials, share=seen.share)
    return say.join([told, say("dose.corrected") if dose.is_corrected else ""])


def _with_limits(
    say: Translator, found: Estimate, form: Format | precision.Style = numbers.doses
) -> tuple[str, list[str]]:
    value, limits = say.named_limits(found, form)
    return value, [limits] if limits else [say("dose.unbounded")] * say.has_intervals


def _median(say: Translator, dose: DoseResponse, curve: DoseCurve) -> str:
    middle = curve.median
    assert middle.dose is not None
    value, details = _with_limits(say, Estimate(middle.dose, low=middle.low, high=middle.high))
    details = ["ED50", *details, *[say("dose.extrapolated")] * middle.extrapolated]
    told = {
        "name": dose.variable.label,
        "dose": value,
        "details": say.series(details),
        "where": say.settings(curve.given),
    }
    if dose.is_corrected:
        return say("dose.median_where" if curve.given else "dose.median", **told | {"details": say.series(details[1:])})
    return say("dose.half_where" if curve.given else "dose.half", **told)


def _relative(say: Translator, dose: DoseResponse, curve: DoseCurve, found: Estimate) -> str:
    value, details = _with_limits(say, found, precision.RATIO if dose.logarithmic else numbers.doses)
    value = say.qualified(value, *details)
    names = {"to": say.settings(curve.given), "start": say.settings(dose.curves[0].given)}
    return say("dose.ratio_told" if dose.logarithmic else "dose.difference_told", value=value, **names)


def _held(say: Translator, dose: DoseResponse) -> str:
    """An effective dose is true only at these values of the other numbers."""
    rounded = [(name, numbers.amount(float(value))) for name, value in dose.held]
    return say("dose.held", settings=say.settings(rounded)) if rounded else ""


def _slopes_differ(say: Translator, dose: DoseResponse) -> bool:
    test = dose.parallelism and dose.parallelism.test
    return bool(test and test.p is not None and test.p < say.alpha)


def _figure(say: Translator, dose: DoseResponse) -> Figure:
    name = say.label(dose.variable.name)
    drawn = [
        curves.series(curve.fitted, curve.observed, say.settings(curve.given), style)
        for style, curve in enumerate(dose.curves[:SERIES_STYLES])
    ]
    xs, described = curves.xs(drawn), say("dose.figure", name=name)
    axis = log_axis(say("table.log_scale", measure=name), xs) if dose.logarithmic else linear_axis(name, xs)
    told = [described, say("dose.marks" if say.has_intervals else "dose.marks_plain"), _held(say, dose)]
    if len(dose.curves) > len(drawn):
        told.append(say("dose.first_curves", shown=len(drawn), count=len(dose.curves)))
    if dose.controls and dose.is_corrected:
        share = dose.controls.share.value
        drawn.append(Series(say("dose.floor"), None, ((axis.low, share), (axis.high, share))))
        told.append(say("dose.floor_note"))
    plot = Plot(described, axis, share_axis(say("each.probability_of"), curves.tops(drawn)), tuple(drawn), "wide")
    return Figure("dose_response", say.join(told), (plot,))


def _table(say: Translator, dose: DoseResponse) -> Table:
    names = [f"ED{numbers.amount(it.probability * 100, 10)}" for it in dose.curves[0].doses]
    columns = [
        Column("group", say("dose.group")),
        Column("n", say("dose.n")),
        Column("slope", say("dose.slope" if say.has_intervals else "dose.slope_plain")),
        *(Column(name.lower(), say.with_level(name)) for name in names),
        Column("ratio", say.with_level(say("dose.ratio")))
        if dose.logarithmic
        else Column("difference", say.with_level(say("dose.difference"))),
        Column("chi_square", say("dose.chi_square")),
        Column("p", say("dose.p")),
    ]
    lines = (Row(tuple(_entries(say, dose, curve))) for curve in dose.curves)
    caption = say("dose.table", name=dose.variable.label)
    return tabulate(say, "effective_doses", caption, columns, lines, _notes(say, dose))


def _entries(say: Translator, dose: DoseResponse, curve: DoseCurve) -> Iterator[Entry]:
    yield say.settings(curve.given) or say("dose.everyone")
    yield cells.count(curve.trials)
    yield _slope_entry(curve.slope) if curve.slope else None
    yield from (_effective(say, it) for it in curve.doses)
    if curve is dose.curves[0] and any(it.relative for it in dose.curves):
        yield cells.reference(say, int(dose.logarithmic))
    else:
        style = precision.RATIO if dose.logarithmic else precision.DOSE
        yield _cell(say, curve.relative, style) if curve.relative else None
    if fit := curve.fit:
        text = say("phrase.interval", value=numbers.fixed(fit.chi_square, 2), limits=fit.df)
        yield from (Cell(text, {"value": fit.chi_square, "df": fit.df}), cells.p_value(say, fit.p))
    else:
        yield from (None, None)


def _slope_entry(slope: Estimate) -> Entry:
    if slope.se is None:
        return cells.number(slope.value, precision.DIFFERENCE)

    def phrase(say: Translator, texts: list[str]) -> str:
        return say.qualified(*texts)

    return cells.Draft({"value": slope.value, "se": slope.se}, precision.DIFFERENCE, (slope.value, slope.se), phrase)


def _slope(say: Translator, slope: Estimate) -> str:
    if slope.se is None:
        return numbers.significant(slope.value)
    return say.qualified(*precision.DIFFERENCE.alone(slope.value, slope.se, asked=say.decimals))


def _effective(say: Translator, dose: EffectiveDose) -> Entry:
    if dose.dose is None:
        return say("phrase.not_estimable")
    return _cell(say, Estimate(dose.dose, low=dose.low, high=dose.high), precision.DOSE, "†" * dose.extrapolated)


def _cell(say: Translator, found: Estimate, style: precision.Style, mark: str = "") -> Entry:
    if say.has_intervals and found.low is None and found.high is None:
        mark = f"{say('dose.no_limits')} {mark}".strip()
    return cells.estimate(found, style, mark=mark)


def _notes(say: Translator, dose: DoseResponse) -> Iterator[str]:
    doses, lines = [it for curve in dose.curves for it in curve.doses], dose.parallelism
    percent = numbers.amount(doses[len(dose.curves[0].doses) // 2].probability * 100, 10)
    yield say("dose.meaning_corrected" if dose.is_corrected else "dose.meaning", percent=percent)
    yield say("dose.fieller") if say.has_intervals else ""
    yield say("dose.n_note") if dose.controls else ""
    yield say("dose.slope_note", term=say.term((dose.scale,))) if any(it.slope for it in dose.curves) else ""
    yield say("dose.fit_note") if any(it.fit for it in dose.curves) else ""
    has_ratios = any(it.relative for it in dose.curves)
    if lines and lines.slope and lines.is_assumed:
        yield say("dose.from_parallel", slope=_slope(say, lines.slope))
    elif lines and lines.slope and has_ratios:
        yield say("dose.from_separate", slope=_slope(say, lines.slope))
    if has_ratios:
        yield say("dose.ratio_note" if dose.logarithmic else "dose.difference_note")
        yield say("dose.ratio_varies") if _slopes_differ(say, dose) else ""
    if any(it.extrapolated and it.dose is not None for it in doses):
        yield say("dose.outside")
    if dose.variable.span.low >= 0 and any(min(it.dose or 0, it.low or 0) < 0 for it in doses):
        yield say("dose.negative")
    if any(it.dose is None or (say.has_intervals and None in (it.low, it.high)) for it in doses):
        yield say("dose.too_flat")
    yield _held(say, dose)


def _controls(say: Translator, dose: DoseResponse) -> str:
    assert dose.controls is not None
    seen, handling = dose.controls.observed, dose.controls.handling
    counts = say("dose.controls_counts", events=seen.events, trials=seen.trials, share=seen.share)
    if handling == "estimate":
        value, limits = say.named_limits(dose.controls.share, precision.PERCENT)
        return say.join([counts, say("dose.estimated", value=value, limits=limits)])
    return say.join(
        [counts, say({"abbott": "dose.abbott", "none": "dose.ignored", "no_events": "dose.no_events"}[handling])]
    )


def _parallelism(say: Translator, dose: DoseResponse) -> Iterator[str]:
    test = dose.parallelism and dose.parallelism.test
    if not test or test.p is None:
        yield say("dose.untested")
        return
    statistic = {"symbol": "χ²", "statistic": test.statistic, "df": test.df}
    if test.test == "f" and dose.parallelism and (denominator := dose.parallelism.denominator_df):
        statistic |= {"symbol": "F", "df": say("phrase.list", items=[str(test.df), numbers.count(denominator)])}
    evidence = say("dose.test", test=Message(f"test_name.{test.test}"), p=say.p_phrase(test.p), **statistic)
    yield say("dose.not_parallel" if _slopes_differ(say, dose) else "dose.parallel", evidence=evidence)


SECTION = SectionSpec("dose", section)
