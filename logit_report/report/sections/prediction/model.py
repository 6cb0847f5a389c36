"""The model in the forms that are used: its coefficients and equation, a points score, and the calculator."""

from __future__ import annotations

from dataclasses import replace

from ....i18n import numbers, precision
from ....results.prediction import Band, PointsScore
from ....results.results import Results
from ... import cells
from ...blocks import Paragraph, Section, folded_if
from ...cells import Line
from ...layout import SectionSpec
from ...tables import Cell, Column, Row, Table
from ...translator import Translator
from ...vocabulary import entry_label
from .. import coefficients
from . import words

_LONGEST_OPEN_TABLE = 60


def _coefficients(results: Results, say: Translator) -> Section | None:
    section, shrinkage = coefficients.SECTION.build(results, say), words.appraisal_of(results).shrinkage
    if section is None or shrinkage is None:
        return section
    info = results.model.design_info
    shrunk = coefficients.in_own_units(info, shrinkage.beta)
    lines = (
        Row(
            (
                coefficients.name_of(info, say, it.column),
                *(cells.number(value, precision.COEFFICIENT) for value in (it.estimate.value, shrunk[it.column])),
            )
        )
        for it in results.coefficients
    )
    columns = (
        Column("term", say("coefficient.term")),
        Column("fitted", say("shrinkage.fitted")),
        Column("shrunk", say("shrinkage.shrunk")),
    )
    table = cells.tabulate(say, "shrunk_coefficients", say("shrinkage.table"), columns, lines)
    blocks = [
        replace(it, caption=say("shrinkage.fitted_table")) if isinstance(it, Table) else it for it in section.blocks
    ]
    told = Paragraph(say("shrinkage.which", factor=shrinkage.factor))
    return replace(section, blocks=(told, table, *blocks))


def _points(results: Results, say: Translator) -> Section:
    score = words.appraisal_of(results).points
    if not isinstance(score, PointsScore):
        return Section(say("points.title"), (Paragraph(say.tell(score)),))
    cost = say(
        "points.cost",
        auc=numbers.score(score.auc),
        model_auc=numbers.score(score.model_auc),
        points=numbers.significant(100 * score.mean_error, 2),
        far=round(100 * score.far),
        share=score.share_far,
    )
    tables = _items(results, say, score), _totals(results, say, score)
    blocks = (folded_if(len(it.rows) > _LONGEST_OPEN_TABLE, it) for it in tables)
    told = [say("points.intro"), cost]
    return Section(say("points.title"), (Paragraph(say.join(told)), *blocks))


def _items(results: Results, say: Translator, score: PointsScore) -> Table:
    lines: list[Line] = []
    scored = [item for item in score.items if any(band.points for band in item.bands)]
    for item in scored:
        lines.append(Row((entry_label(say, item.variable), None), "group"))
        lines += (Row((_band(say, band), cells.count(band.points)), "member") for band in item.bands)
    idle = [say.label(item.variable.name) for item in score.items if item not in scored]
    fills = [say("points.fill", name=say.label(it.column), value=it.value) for it in results.data.fills]
    notes = [say("points.idle", names=idle) if idle else "", *fills]
    columns = Column("variable", say("table.variable")), Column("points", say("points.points"))
    return cells.tabulate(say, "points", say("points.table"), columns, lines, notes)


def _band(say: Translator, band: Band) -> str:
    if band.value is not None:
        return say.value(band.value)
    if band.low is None:
        return say("points.under", high=say.value(band.high))
    if band.high is None:
        return say("points.from", low=say.value(band.low))
    return say("points.between", low=say.value(band.low), high=say.value(band.high))


def _totals(results: Results, say: Translator, score: PointsScore) -> Table:
    columns = (
        Column("total", say("points.total")),
        Column("risk", say("points.risk")),
        Column("observed", say("points.observed")),
    )
    lines = (
        Row(
            (
                Cell(str(it.total), {"value": it.total}),
                cells.number(it.risk, precision.PERCENT),
                cells.count_of(it.events, it.individuals),
            )
        )
        for it in score.totals
    )
    unseen = say("points.unseen") if any(not it.individuals for it in score.totals) else ""
    return cells.tabulate(say, "points_risks", say("points.risks"), columns, lines, [unseen])


COEFFICIENTS = SectionSpec("coefficients", _coefficients)
POINTS = SectionSpec("points", _points)
