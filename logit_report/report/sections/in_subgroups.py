"""One model's performance within each subgroup, for any report that has measured it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from ...i18n import precision
from ...results.prediction import SubgroupPerformance
from .. import cells
from ..blocks import Paragraph, Section
from ..cells import Entry, Line
from ..tables import Column, Row
from ..translator import Translator


def section(
    say: Translator, subgroups: Sequence[SubgroupPerformance], notes: Iterable[str], *, shows_risk: bool = True
) -> Section:
    """Unless the sample `shows_risk`, only the counts and the AUC mean anything."""
    columns = [
        Column("subgroup", say("in_subgroups.subgroup")),
        Column("counts", say("performance.counts")),
        Column("auc", say("performance.auc")),
        Column("observed_expected", say("performance.observed_expected")),
        Column("slope", say("performance.slope")),
        Column("brier", say("performance.brier")),
    ]
    lines: list[Line] = []
    for variable, levels in groupby(subgroups, key=lambda it: it.variable):
        lines.append(Row((say.value(variable.label), *[None] * 5), "group"))
        lines += (Row((say.value(it.level), *_measures(say, it, shows_risk)), "member") for it in levels)
    sparse = say("in_subgroups.too_few") if any(it.performance is None for it in subgroups) else ""
    table = cells.tabulate(say, "subgroups", say("in_subgroups.title"), columns, lines, [*notes, sparse])
    told = [say("in_subgroups.intro"), say("in_subgroups.ratio") if shows_risk else "", say("in_subgroups.auc")]
    return Section(say("in_subgroups.title"), (Paragraph(say.join(told)), table))


def _measures(say: Translator, subgroup: SubgroupPerformance, shows_risk: bool) -> tuple[Entry, ...]:
    counts, found = cells.fraction(subgroup.events, subgroup.individuals), subgroup.performance
    if found is None:
        return counts, say("phrase.not_estimable"), None, None, None
    auc, slope = cells.estimate(found.auc, precision.SCORE), found.calibration_slope
    if not shows_risk:
        return counts, auc, None, None, None
    return (
        counts,
        auc,
        cells.estimate(found.observed_expected, precision.MEASURE),
        cells.estimate(slope, precision.MEASURE) if slope else say("phrase.not_estimable"),
        cells.number(found.brier, precision.SCORE),
    )
