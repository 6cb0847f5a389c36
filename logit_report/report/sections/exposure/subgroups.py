"""The subgroup forest plot, with events and individuals in each arm and the test of each interaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....results.exposure import Count, Effect
from ....results.results import Results
from ... import cells
from ...blocks import Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...plots import RowRole
from ...tables import Column, Row
from ...translator import Translator
from ...vocabulary import Scale
from . import words


def section(results: Results, say: Translator) -> Section | None:
    exposure, scale = words.exposure_of(results), Scale.of(results.fit.link, say)
    if not exposure.subgroups:
        return None
    levels, counted = exposure.variable.levels, words.counts_heading(results, say)
    name, measure = say.label(exposure.variable.name), words.conditional_name(results, say)
    columns = [Column("subgroup", say("subgroups.subgroup"))]
    if levels:
        compared = say.value(levels[1]) if len(levels) == 2 else say("subgroups.level_compared")
        spanner = say("subgroups.by_arm", name=name, counts=counted)
        columns += [Column("compared", compared, spanner), Column("reference", say.value(levels[0]), spanner)]
    else:
        columns.append(Column("compared", counted))
    columns += [Column("estimate", say.with_level(scale.short)), Column("p", say("subgroups.p"))]
    lines = list(_lines(results, say, say("subgroups.overall"), exposure.counts, exposure.conditional[-1], "plain"))
    for subgroup in exposure.subgroups:
        p = cells.p_value(say, subgroup.interaction.p) if subgroup.interaction else "–"
        lines.append(Row((say.value(subgroup.variable.label), *[None] * (len(columns) - 2), p), "group"))
        for it in subgroup.strata:
            lines += _lines(results, say, say.value(it.level), it.counts, it.effects, "member")
    effects = [effect for subgroup in exposure.subgroups for it in subgroup.strata for effect in it.effects]
    notes = [
        say("subgroups.note"),
        say("subgroups.not_estimable") if any(it.estimate is None for it in effects) else "",
        say("exposure.weighted") if words.is_weighted(exposure) else "",
    ]
    only, *others = exposure.conditional[-1]
    about = (
        name
        if others
        else say("phrase.interval", value=name, limits=words.contrast(say, exposure.variable, only.comparison))
    )
    table = cells.tabulate(
        say, "subgroups", say("subgroups.caption", measure=measure, name=about), columns, lines, notes
    )
    table = cells.with_forest(say, table, "subgroup_forest", "estimate", measure, is_ratio=scale.is_ratio, beside=["p"])
    return Section(say("subgroups.title"), (table,))


def _lines(
    results: Results, say: Translator, label: str, counts: Sequence[Count], effects: Sequence[Effect], role: RowRole
) -> Iterator[Line]:
    exposure = words.exposure_of(results)
    levels = exposure.variable.levels
    for effect in effects:
        comparison = effect.comparison
        arms = [levels.index(str(at)) for at in (comparison.to, comparison.start)] if levels else [0]
        observed: list[Entry] = [words.counts_entry(results, counts[arm]) for arm in arms]
        text = label
        if len(effects) > 1:
            text = say("subgroups.comparison", level=label, contrast=words.contrast(say, exposure.variable, comparison))
        yield Row((text, *observed, words.entry(say, effect), None), role)


SECTION = SectionSpec("subgroups", section)
