"""The subgroup forest plot, with events and individuals in each arm and the test of each interaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....results.exposure import Count, Effect, Exposure
from ....results.results import Results
from ... import cells
from ...blocks import Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...plots import RowRole
from ...tables import Column, Row
from ...translator import Translator
from ...vocabulary import Scale, sample_shows_risk
from . import words


def section(results: Results, say: Translator) -> Section | None:
    exposure, scale = words.exposure_of(results), Scale.of(results.fit.link, say)
    if not exposure.subgroups:
        return None
    levels, counted = (
        exposure.variable.levels,
        say("subgroups.events_of" if sample_shows_risk(results) else "exposure.cases_of"),
    )
    name, measure = say.label(exposure.variable.name), words.conditional_name(results, say)
    columns = [Column("subgroup", say("subgroups.subgroup"))]
    if levels:
        compared = say.value(levels[1]) if len(levels) == 2 else say("subgroups.level_compared")
        columns += [
            Column(key, say("subgroups.arm", level=level, counts=counted))
            for key, level in (("compared", compared), ("reference", say.value(levels[0])))
        ]
    else:
        columns.append(Column("compared", counted))
    columns += [Column("estimate", say.with_level(scale.short)), Column("p", say("subgroups.p"))]
    lines = list(_lines(say, exposure, say("subgroups.overall"), exposure.counts, exposure.conditional[-1], "plain"))
    for subgroup in exposure.subgroups:
        p = cells.p_value(say, subgroup.interaction.p) if subgroup.interaction else "–"
        lines.append(Row((say.value(subgroup.variable.label), *[None] * (len(columns) - 2), p), "group"))
        for it in subgroup.strata:
            lines += _lines(say, exposure, say.value(it.level), it.counts, it.effects, "member")
    effects = [effect for subgroup in exposure.subgroups for it in subgroup.strata for effect in it.effects]
    notes = [
        say("subgroups.note"),
        say("subgroups.not_estimable") if any(it.estimate is None for it in effects) else "",
    ]
    only, *others = exposure.conditional[-1]
    about = (
        name
        if others
        else say("phrase.interval", value=name, limits=words.contrast(say, exposure.variable, only.comparison))
    )
    caption = say("subgroups.caption", measure=measure, name=about)
    table = cells.tabulate(say, "subgroups", caption, columns, lines, notes)
    beside = ("compared", "reference", "p")
    table = cells.with_forest(
        say, table, "subgroup_forest", "estimate", measure, is_ratio=scale.is_ratio, beside=beside
    )
    return Section(say("subgroups.title"), (table,))


def _lines(
    say: Translator, exposure: Exposure, label: str, counts: Sequence[Count], effects: Sequence[Effect], role: RowRole
) -> Iterator[Line]:
    levels = exposure.variable.levels
    for effect in effects:
        comparison = effect.comparison
        arms = [levels.index(str(at)) for at in (comparison.to, comparison.start)] if levels else [0]
        observed: list[Entry] = [cells.fraction(counts[arm].events, counts[arm].size) for arm in arms]
        text = label
        if len(effects) > 1:
            text = say("subgroups.comparison", level=label, contrast=words.contrast(say, exposure.variable, comparison))
        yield Row((text, *observed, words.entry(say, effect), None), role)


SECTION = SectionSpec("subgroups", section)
