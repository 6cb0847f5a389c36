"""The sections of a report on a saved model's performance in other data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ...i18n import numbers, precision
from ...i18n.messages import Message
from ...results.development import Distribution
from ...results.external import ExternalValidation, Shift
from .. import cells
from ..blocks import Block, Bullets, Figure, Paragraph, Section
from ..cells import Entry, Line, tabulate
from ..layout import SectionSpec
from ..tables import Cell, Column, Row
from ..translator import Translator
from . import appendix, calibration, coefficients, in_subgroups, methods, performance, thresholds

_NOTABLE_SHIFT = 0.2


def _performance(found: ExternalValidation, say: Translator) -> Section:
    lead, told = found.performance, [say("performance.auc_meaning")]
    if not found.shows_risk:
        roc = Figure("discrimination", say("plot.caption_roc"), (performance.roc_plot(say, lead),))
        return Section(say("performance.title"), (Paragraph(say.join(told)), roc))
    notes = [say("external.weighted")] * bool(found.development.outcome.survey_weights)
    blocks = (
        Paragraph(say.join([*told, performance.gains_in_words(say, lead)])),
        performance.measures_table(say, {Column("external", say("external.new")): lead}, notes),
        performance.discrimination_figure(say, lead),
    )
    return Section(say("performance.title"), blocks)


def _calibration(found: ExternalValidation, say: Translator) -> Section | None:
    if not found.shows_risk:
        return None
    lead, outcome = found.performance, found.development.outcome
    independent = say("external.independent_dots") * bool(outcome.cluster or outcome.survey_weights)
    blocks: list[Block] = [calibration.figure(say, lead, independent)]
    if lead.calibration_slope and lead.calibration_intercept and lead.recalibration_intercept is not None:
        line = {"intercept": lead.recalibration_intercept, "slope": lead.calibration_slope.value}
        blocks.append(Paragraph(say("external.recalibration", shift=lead.calibration_intercept.value, **line)))
    return Section(say("external.calibration"), tuple(blocks))


def _decision(found: ExternalValidation, say: Translator) -> Section | None:
    if not found.shows_risk:
        return None
    told = Paragraph(thresholds.decision_in_words(say, found.performance))
    return Section(say("external.decision"), (told, thresholds.decision_figure(say, found.performance)))


def _thresholds(found: ExternalValidation, say: Translator) -> Section:
    if found.shows_risk:
        return Section(say("external.thresholds"), tuple(thresholds.blocks(say, found.performance)))
    return Section(say("external.thresholds"), (thresholds.youden_table(say, found.performance),))


def _subgroups(found: ExternalValidation, say: Translator) -> Section | None:
    if not found.subgroups:
        return None
    sizes: Counter[str] = Counter()
    for subgroup in found.subgroups:
        sizes[subgroup.variable.label] += round(subgroup.individuals)
    gapped = [name for name, size in sizes.items() if size < round(found.individuals)]
    notes = [say("in_subgroups.unrecorded", names=gapped) if gapped else ""]
    return in_subgroups.section(say, found.subgroups, notes, shows_risk=found.shows_risk)


def _shift(found: ExternalValidation, say: Translator) -> Section:
    trained = found.development
    rows: list[Line] = []
    if found.shows_risk and not trained.case_control:
        counts = cells.count_of(trained.events, trained.individuals), cells.count_of(found.events, found.individuals)
        rows.append(Row((say("performance.counts"), *counts, None, None, None)))
    rows += [line for shift in found.shifts for line in _shift_lines(say, shift)]
    keys = ("predictor", "development", "new", "smd", "outside_range", "filled")
    columns = [Column(key, say(f"external.{key}")) for key in keys]
    compared = [it for it in found.shifts if any(difference is not None for difference in it.differences)]
    moved = [it.variable.name for it in compared if any(abs(size or 0) >= _NOTABLE_SHIFT for size in it.differences)]
    if not compared:
        told = say("external.only_medians")
    else:
        told = (
            say("external.moved", names=moved, size=_NOTABLE_SHIFT)
            if moved
            else say("external.unmoved", size=_NOTABLE_SHIFT)
        )
    notes = [say("external.shift_note") if compared else say("external.median_note")]
    table = tabulate(say, "shift", say("external.shift_table"), columns, rows, notes)
    return Section(say("external.shift"), (Paragraph(told), table))


def _shift_lines(say: Translator, shift: Shift) -> Iterator[Line]:
    def share(value: float) -> Entry:
        return cells.number(value, precision.PERCENT)

    def amount(spread: Distribution) -> Entry:
        if shift.before.mean is not None and spread.mean is not None:
            return cells.mean_sd(spread.mean, spread.sd)
        return None if spread.median is None else Cell(numbers.amount(spread.median), {"median": spread.median})

    name, filled = say.label(shift.variable.name), share(shift.filled) if shift.filled else None
    differences = [cells.number(it, precision.fixed(2)) for it in shift.differences]
    if not shift.variable.levels:
        yield Row((name, amount(shift.before), amount(shift.after), differences[0], share(shift.outside), filled))
        return
    yield Row((name, None, None, None, None, filled), "group")
    for at, (level, after) in enumerate(zip(shift.variable.levels, shift.after.shares, strict=False)):
        before = share(shift.before.shares[at]) if at < len(shift.before.shares) else None
        yield Row((say.value(level), before, share(after), differences[at], None, None), "member")


def _methods(found: ExternalValidation, say: Translator) -> Iterator[str | Message]:
    outcome, trained = found.development.outcome, found.development
    yield say("external.method_model", individuals=trained.individuals, events=trained.events)
    yield from found.methods
    yield say("external.method_sample", individuals=found.individuals, events=found.events)
    if found.rows.unscored:
        yield say("external.method_unscored", count=found.rows.unscored)
    if filled := [it.variable.name for it in found.shifts if it.filled]:
        yield say("external.method_filled", names=filled)
    yield found.performance.auc_method
    if found.shows_risk:
        yield say("external.method_calibration")
        yield say("threshold.method_curve") * bool(found.performance.calibration_curve)
    yield thresholds.how_chosen(say, found.performance)
    yield say("threshold.method" if found.shows_risk else "threshold.method_by_outcome")
    if outcome.cluster or outcome.survey_weights:
        yield say("threshold.method_units")
    else:
        yield say("external.method_grouped") * bool(outcome.size)
    if names := [*dict.fromkeys(it.variable.label for it in found.subgroups)]:
        yield say("in_subgroups.methods", names=names)
    yield say("external.method_software", version=found.version)


def _data(found: ExternalValidation, say: Translator) -> Section:
    account = found.rows
    rows: list[Line] = [Row((say("external.rows_read"), cells.count(account.read)))]
    for name, count in ((say("external.rows_excluded"), account.excluded), (say("external.rows_empty"), account.empty)):
        rows += [Row((name, cells.count(count)))] * bool(count)
    rows.append(Row((say("external.rows_unscored"), cells.count(account.unscored))))
    rows += [Row((say.tell(reason), cells.count(count)), "member") for reason, count in account.reasons]
    rows.append(Row((say("external.rows_used"), cells.count(account.used))))
    columns = Column("step", say("external.step")), Column("rows", say("external.rows"))
    notes = [say("external.several_reasons")] * (len(account.reasons) > 1)
    facts = [*map(say.tell, found.notes), *(say.tell(it.in_full) for it in found.findings if it.advice)]
    facts += [say("appendix.digest", digest=found.digest)] * bool(found.digest)
    table = tabulate(say, "rows", say("external.rows_table"), columns, rows, notes)
    return Section(say("external.data"), (table, Bullets(tuple(facts))) if facts else (table,))


def _repeat(found: ExternalValidation, say: Translator) -> Section | None:
    return Section(say("appendix.repeat"), appendix.command(say, found.command)) if found.command else None


SECTIONS = (
    SectionSpec("performance", _performance),
    SectionSpec("calibration", _calibration),
    SectionSpec("decision", _decision),
    SectionSpec("thresholds", _thresholds),
    SectionSpec("subgroups", _subgroups),
    SectionSpec("shift", _shift),
    methods.section_of(_methods),
)
APPENDIX: tuple[SectionSpec[ExternalValidation], ...] = (
    SectionSpec("coefficients", lambda found, say: coefficients.of_saved_model(found.model, say)),
    SectionSpec("data", _data),
    SectionSpec("repeat", _repeat),
)
