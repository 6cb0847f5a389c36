"""How the saved model would serve: its calibration, its worth in decisions, and its performance in subgroups."""

from __future__ import annotations

from itertools import pairwise

from ....i18n import precision
from ....results.results import Results
from ... import cells
from ...blocks import Disclosure, Paragraph, Section
from ...cells import Line
from ...layout import SectionSpec
from ...tables import Column, Row
from ...translator import Translator
from .. import calibration, in_subgroups, nested, performance, thresholds
from . import words


def _performance(results: Results, say: Translator) -> Section:
    validation, basis = results.validation, words.basis(results, say)
    assert validation is not None
    lead, shrinkage = validation.lead, words.appraisal_of(results).shrinkage
    source = basis
    if lead is validation.cross_validated:
        source = say("shrinkage.in_folds") if shrinkage else say("prediction.two_validations")
    told = [source, calibration.in_words(say, lead), *map(say.tell, validation.notes)]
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
    return in_subgroups.section(say, subgroups, [words.basis(results, say)])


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
    notes = [say("gain.note"), say("decision.meaning"), performance.basis_of(results.validation, say)]
    table = cells.tabulate(say, "added_value", say("gain.table"), columns, lines, notes)
    return Section(say("gain.title"), (Paragraph(say.join(words.gains(found, say))), table, *models.blocks))


PERFORMANCE = SectionSpec("performance", _performance)
DECISIONS = SectionSpec("thresholds", _decisions)
SUBGROUPS = SectionSpec("subgroups", _subgroups)
GAINS = SectionSpec("nested", _gains)
