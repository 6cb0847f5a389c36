"""Dose-response: the fitted curve over the observed shares, and the effective doses."""

from __future__ import annotations

from ...i18n import numbers
from ...results.dose import DoseResponse, EffectiveDose
from ...results.fit import Estimate
from ...results.results import Results
from ..axes import linear_axis, log_axis, share_axis
from ..blocks import Figure, Section
from ..cells import Entry, tabulate
from ..layout import SectionSpec
from ..plots import SERIES_STYLES, Plot
from ..sentences import held_doses
from ..tables import Cell, Column, Quantity, Row, Table
from ..translator import Translator
from ..vocabulary import sample_shows_risk
from . import curves


def section(results: Results, say: Translator) -> Section | None:
    dose = results.dose
    if dose is None or not dose.curves or not sample_shows_risk(results):
        return None
    return Section(say("dose.title"), (_figure(say, dose), _table(say, dose)))


def _figure(say: Translator, dose: DoseResponse) -> Figure:
    name = say.label(dose.variable.name)
    drawn = [
        curves.series(curve.fitted, curve.observed, say.settings(curve.given), style)
        for style, curve in enumerate(dose.curves[:SERIES_STYLES])
    ]
    if dose.logarithmic:
        axis = log_axis(say("table.log_scale", measure=name), curves.xs(drawn))
    else:
        axis = linear_axis(name, curves.xs(drawn))
    described = say("dose.figure", name=name)
    plot = Plot(described, axis, share_axis(say("each.probability_of"), curves.tops(drawn)), tuple(drawn), "wide")
    told = [described, say("dose.marks" if say.has_intervals else "dose.marks_plain"), held_doses(say, dose)]
    if len(dose.curves) > len(drawn):
        told.append(say("dose.first_curves", shown=len(drawn), count=len(dose.curves)))
    return Figure("dose_response", say.join(told), (plot,))


def _table(say: Translator, dose: DoseResponse) -> Table:
    names = [f"ED{round(each.probability * 100)}" for each in dose.curves[0].doses]
    lines = (
        Row((say.settings(curve.given) or say("dose.everyone"), *(_cell(say, each) for each in curve.doses)))
        for curve in dose.curves
    )
    doses = [each for curve in dose.curves for each in curve.doses]
    notes = {
        "meaning": True,
        "fieller": say.has_intervals,
        "outside": any(each.extrapolated and each.dose is not None for each in doses),
        "negative": dose.variable.span.low >= 0 and any(min(each.dose or 0, each.low or 0) < 0 for each in doses),
        "too_flat": any(each.dose is None or (say.has_intervals and None in (each.low, each.high)) for each in doses),
    }
    told = [*(say(f"dose.{key}") for key, wanted in notes.items() if wanted), held_doses(say, dose)]
    columns = [Column("group", say("dose.group")), *(Column(name.lower(), say.with_level(name)) for name in names)]
    caption = say("dose.table", name=dose.variable.label)
    return tabulate(say, "effective_doses", caption, columns, lines, told)


def _cell(say: Translator, dose: EffectiveDose) -> Entry:
    if dose.dose is None:
        return say("phrase.not_estimable")
    text = say.interval(Estimate(dose.dose, low=dose.low, high=dose.high), numbers.doses)
    if say.has_intervals and dose.low is None and dose.high is None:
        text = say("phrase.interval", value=text, limits=say("dose.unbounded"))
    values: dict[Quantity, float | None] = {"value": dose.dose, "low": dose.low, "high": dose.high}
    known = {quantity: value for quantity, value in values.items() if value is not None}
    return Cell(text + " †" * dose.extrapolated, known, mark="†" * dose.extrapolated)


SECTION = SectionSpec("dose", section)
