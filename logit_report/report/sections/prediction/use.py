"""How the saved model would serve: its calibration, its worth in decisions, and its performance in subgroups."""

from __future__ import annotations

from itertools import groupby, pairwise

from ....i18n import precision
from ....results.prediction import SubgroupPerformance
from ....results.results import Results
from ... import cells
from ...blocks import Disclosure, Paragraph, Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...tables import Column, Row
from ...translator import Translator
from .. import calibration, nested, performance, thresholds
from . import words


def _performance(results: Results, say: Translator) -> Section:
    validation, basis = results.validation, words.basis(results, say)
    assert validation is not None
    lead, shrinkage = validation.lead, words.appraisal_of(results).shrinkage
    told = [basis, calibration.in_words(say, lead), *map(say.tell, validation.notes)]
    if validation.cross_validated and lead is validation.cross_validated:
        told.insert(1, say("shrinkage.in_folds") if shrinkage else say("prediction.two_validations"))
    heading = say("performance.test") if validation.test else say("performance.cross_validated")
    column = Column("test" if validation.test else "cross_validated", heading)
    table = performance.measures_table(say, {column: lead}, [basis])
    shown = table if validation.test or shrinkage else Disclosure(say("prediction.cross_validated"), (table,))
    blocks = (
        Paragraph(say.join(told)),
        calibration.figure(say, lead, basis),
        performance.discrimination_figure(say, lead, basis),
        *([shown] if validation.validated else []),
    )
    return Section(say("prediction.curves"), blocks)


def _decisions(results: Results, say: Translator) -> Section:
    validation, basis = results.validation, words.basis(results, say)
    assert validation is not None
    lead = validation.lead
    means = say("confusion.means") if lead is validation.cross_validated and validation.repeats > 1 else ""
    blocks = (
        Paragraph(thresholds.decision_in_words(say, lead)),
        thresholds.decision_figure(say, lead, basis),
        *thresholds.blocks(say, lead, say.join([basis, means]), folded=True),
    )
    return Section(say("prediction.decisions"), blocks)


def _subgroups(results: Results, say: Translator) -> Section | None:
    subgroups = words.appraisal_of(results).subgroups
    if not subgroups:
        return None
    columns = (
        Column("subgroup", say("in_subgroups.subgroup")),
        Column("counts", say("performance.counts")),
        Column("auc", say("performance.auc")),
        Column("observed_expected", say("performance.observed_expected")),
        Column("slope", say("performance.slope")),
        Column("brier", say("performance.brier")),
    )
    lines: list[Line] = []
    for variable, levels in groupby(subgroups, key=lambda it: it.variable):
        lines.append(Row((say.value(variable.label), *[None] * 5), "group"))
        lines += (Row((say.value(it.level), *_measures(say, it)), "member") for it in levels)
    sparse = say("in_subgroups.too_few") if any(it.performance is None for it in subgroups) else ""
    notes = [words.basis(results, say), sparse]
    table = cells.tabulate(say, "subgroups", say("in_subgroups.title"), columns, lines, notes)
    return Section(say("in_subgroups.title"), (Paragraph(say("in_subgroups.intro")), table))


def _measures(say: Translator, subgroup: SubgroupPerformance) -> tuple[Entry, ...]:
    counts, found, two = cells.fraction(subgroup.events, subgroup.individuals), subgroup.performance, precision.fixed(2)
    if found is None:
        return counts, say("phrase.not_estimable"), None, None, None
    return (
        counts,
        cells.estimate(found.auc, precision.SCORE),
        cells.estimate(found.observed_expected, two),
        cells.estimate(found.calibration_slope, two) if found.calibration_slope else say("phrase.not_estimable"),
        cells.number(found.brier, precision.SCORE),
    )


def _gains(results: Results, say: Translator) -> Section | None:
    found, models = words.appraisal_of(results), nested.SECTION.build(results, say)
    if not found.gains or models is None:
        return None
    assert results.validation is not None
    gains, three = found.gains, precision.fixed(3)
    columns = [
        Column("measure", say("performance.measure")),
        *(Column(f"model_{at}", nested.model_name(say, at)) for at in range(len(gains))),
    ]
    lines: list[Line] = [
        Row((say("gain.added"), None, *(say("phrase.list", items=list(map(say.term, it.added))) for it in gains[1:]))),
        Row((say("gain.corrected"), *(cells.number(it.auc, precision.SCORE) for it in gains))),
        Row((say("gain.change"), *(cells.estimate(it.auc_change, three) if it.auc_change else None for it in gains))),
    ]
    by_threshold = list(zip(*(it.net_benefits for it in gains), strict=True))
    for heading, is_change in ((say("gain.net_benefit"), False), (say("gain.net_benefit_change"), True)):
        lines.append(Row((heading, *[None] * len(gains)), "group"))
        for row in by_threshold:
            benefits = [benefit for _, benefit in row]
            values = [None, *(new - old for old, new in pairwise(benefits))] if is_change else benefits
            lines.append(Row((thresholds.percent(row[0][0]), *(cells.number(it, three) for it in values)), "member"))
    fitted = words.as_fitted(results, say)
    notes = [fitted, say("gain.note"), say("decision.meaning"), performance.basis_of(results.validation, say)]
    table = cells.tabulate(say, "added_value", say("gain.table"), columns, lines, notes)
    return Section(say("gain.title"), (Paragraph(say.join([fitted, *words.gains(found, say)])), table, *models.blocks))


PERFORMANCE = SectionSpec("performance", _performance)
DECISIONS = SectionSpec("thresholds", _decisions)
SUBGROUPS = SectionSpec("subgroups", _subgroups)
GAINS = SectionSpec("nested", _gains)
