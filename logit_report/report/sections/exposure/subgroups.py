"""The subgroup forest plot, with events and individuals in each arm and the test of each interaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
    columns = [
        Column("subgroup", say("subgroups.subgroup")),
        *_count_columns(results, say),
        Column("estimate", say.with_level(scale.short)),
        Column("p", say("subgroups.p")),
    ]
    lines = list(_lines(say, exposure, say("subgroups.overall"), exposure.counts, exposure.conditional[-1], "plain"))
    for subgroup in exposure.subgroups:
        p = cells.p_value(say, subgroup.interaction.p) if subgroup.interaction else "–"
        lines.append(Row((say.value(subgroup.variable.label), *[None] * (len(columns) - 2), p), "group"))
        for it in subgroup.strata:
            lines += _lines(say, exposure, say.value(it.level), it.counts, it.effects, "member")
    effects = [effect for subgroup in exposure.subgroups for it in subgroup.strata for effect in it.effects]
    notes = [say("subgroups.note"), say("subgroups.not_estimable") if any(not it.estimate for it in effects) else ""]
    name, measure = say.label(exposure.variable.name), words.conditional_name(results, say)
    only, *others = exposure.conditional[-1]
    if not others:
        name = say("phrase.interval", value=name, limits=words.contrast(say, exposure.variable, only.comparison))
    caption, beside = say("subgroups.caption", measure=measure, name=name), ("compared", "reference", "p")
    table = cells.tabulate(say, "subgroups", caption, columns, lines, notes)
    table = cells.with_forest(
        say, table, "subgroup_forest", "estimate", measure, is_ratio=scale.is_ratio, beside=beside
    )
    if forest := table.forest:
        told = say.join([say("subgroups.figure", caption=caption), forest.caption])
        table = replace(table, forest=replace(forest, caption=told))
    return Section(say("subgroups.title"), (table,))


def _count_columns(results: Results, say: Translator) -> list[Column]:
    levels = words.exposure_of(results).variable.levels
    counts = say("subgroups.events_of" if sample_shows_risk(results) else "exposure.cases_of")
    if not levels:
        return [Column("compared", counts)]
    groups = [say("subgroups.compared"), say("subgroups.reference")]
    if len(levels) == 2:
        groups = [words.group(results, say, level) for level in reversed(levels)]
    pairs = zip(("compared", "reference"), groups, strict=True)
    return [Column(key, say("subgroups.arm", group=group, counts=counts)) for key, group in pairs]


def _lines(
    say: Translator, exposure: Exposure, label: str, counts: Sequence[Count], effects: Sequence[Effect], role: RowRole
) -> Iterator[Line]:
    levels = exposure.variable.levels
    for effect in effects:
        comparison, text = effect.comparison, label
        arms = [counts[levels.index(str(at))] for at in (comparison.to, comparison.start)] if levels else counts
        # The counts are those of the whole subgroup, and not of one setting of what the exposure interacts with.
        observed: list[Entry] = [None if comparison.given else cells.fraction(it.events, it.size) for it in arms]
        if len(effects) > 1:
            text = say("subgroups.comparison", level=label, contrast=words.contrast(say, exposure.variable, comparison))
        yield Row((text, *observed, words.entry(say, effect), None), role)


SECTION = SectionSpec("subgroups", section)
