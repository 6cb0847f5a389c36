"""How far the model can be trusted: its optimism, the size of its sample, and the stability of its predictions."""

from __future__ import annotations

from dataclasses import replace

from ....i18n import numbers, precision
from ....results.results import Results
from ... import cells
from ...axes import share_axis
from ...blocks import Figure, Paragraph, Section
from ...cells import Line
from ...layout import SectionSpec
from ...plots import Plot, Series
from ...tables import Column, Row
from ...translator import Translator
from ..calibration import DIAGONAL
from . import words


def _optimism(results: Results, say: Translator) -> Section:
    found = words.appraisal_of(results)
    bootstrap, three = found.bootstrap, precision.fixed(3)
    measure = replace(three, adjustable=True)
    measures = (
        (say("bootstrap.auc"), three),
        (say("bootstrap.slope"), measure),
        (say("bootstrap.intercept"), measure),
        (say("bootstrap.observed_expected"), measure),
        (say("performance.brier"), precision.SCORE),
    )
    lines = []
    for (name, style), apparent, corrected in zip(measures, bootstrap.apparent, bootstrap.corrected, strict=True):
        entries = (
            cells.number(apparent.value, style) if apparent else say("phrase.not_estimable"),
            cells.number(apparent.value - corrected.value, style if style.adjustable else three)
            if apparent and corrected
            else None,
            cells.estimate(corrected, style) if corrected else say("phrase.not_estimable"),
        )
        lines.append(Row((name, *entries)))
    columns = (
        Column("measure", say("performance.measure")),
        Column("apparent", say("performance.apparent")),
        Column("optimism", say("bootstrap.optimism")),
        Column("corrected", say("bootstrap.corrected")),
    )
    notes = [say("performance.auc_meaning"), say("performance.note")]
    caption = say("shrinkage.bootstrap_table" if found.shrinkage else "bootstrap.table")
    table = cells.tabulate(say, "bootstrap", caption, columns, lines, notes)
    told = say("bootstrap.intro", count=bootstrap.resamples), *map(say.tell, found.notes)
    return Section(say("bootstrap.title"), (Paragraph(say.join(told)), table))


def _sample_size(results: Results, say: Translator) -> Section:
    found = words.appraisal_of(results)
    size = found.sample_size
    criteria = {
        say("sample_size.shrinkage"): size.for_shrinkage,
        say("sample_size.optimism"): size.for_optimism,
        say("sample_size.overall_risk"): size.for_overall_risk,
    }
    lines: list[Line] = [
        Row((name, cells.count(count) or say("phrase.not_estimable")), stressed=bool(count) and count == size.required)
        for name, count in criteria.items()
    ]
    lines.append(Row((say("sample_size.used"), cells.count(size.individuals))))
    columns = Column("criterion", say("sample_size.criterion")), Column("individuals", say("sample_size.individuals"))
    notes = [say("sample_size.r2", r2=size.r2) if size.r2 else "", say("sample_size.candidates")]
    table = cells.tabulate(say, "sample_size", say("sample_size.table"), columns, lines, notes)
    return Section(say("sample_size.title"), (Paragraph(words.sample_size(found, say)), table))


def _stability(results: Results, say: Translator) -> Section:
    found = words.appraisal_of(results)
    band = found.instability.ranges
    top = [max(max(point) for point in band)]
    x, y = share_axis(say("instability.x"), top), share_axis(say("instability.y"), top)
    limits = (Series(line=tuple((point[0], point[side]) for point in band)) for side in (1, 2))
    plot = Plot(say("instability.alt"), x, y, (DIAGONAL, Series(band=band), *limits), "wide")
    at, low, high = (numbers.percent(it) for it in band[len(band) // 2])
    told = [
        words.instability(found, say),
        say("instability.example", at=at, low=low, high=high),
        words.reclassified(results, say),
    ]
    caption = say("instability.caption")
    return Section(say("instability.title"), (Paragraph(say.join(told)), Figure("instability", caption, (plot,))))


OPTIMISM = SectionSpec("validation", _optimism)
SAMPLE_SIZE = SectionSpec("sample_size", _sample_size)
STABILITY = SectionSpec("stability", _stability)
