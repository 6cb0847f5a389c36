"""The subgroup forest plot, with events and individuals in each arm and the test of each interaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....results.exposure import Count, Effect, Exposure
from ....results.predictors import Comparison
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
        p = cells.p_value(say, subgroup.interaction.p) if subgroup.interaction else "–" * say.has_intervals
        lines.append(Row((say.value(subgroup.variable.label), *[None] * (len(columns) - 2), p), "group"))
        for it in subgroup.strata:
            lines += _lines(
                say, exposure, words.value(say, subgroup.variable, it.level), it.counts, it.effects, "member"
            )
    name, measure = say.label(exposure.variable.name), words.conditional_name(results, say)
    only, *others = exposure.conditional[-1]
    if not others:
        name = say("phrase.interval", value=name, limits=words.contrast(say, exposure.variable, only.comparison))
    caption, beside = say("subgroups.caption", measure=measure, name=name), ("compared", "reference", "p")
    table = cells.tabulate(say, "subgroups", caption, columns, lines, _notes(results, say, exposure))
    table = cells.with_forest(
        say, table, "subgroup_forest", "estimate", measure, is_ratio=scale.is_ratio, beside=beside
    )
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
    variable = exposure.variable

    def observed(comparison: Comparison) -> list[Entry]:
        ends = comparison.to, comparison.start
        arms = [counts[variable.levels.index(str(at))] for at in ends] if variable.levels else counts
        return [cells.fraction(it.events, it.size) for it in arms]

    def named(comparison: Comparison) -> str:
        return say("subgroups.comparison", level=label, contrast=words.contrast(say, variable, comparison))

    # Estimates that rest on the same counts, such as those at each setting of a modifier, stand under one line of them.
    by_arms: dict[object, list[Effect]] = {}
    for effect in effects:
        by_arms.setdefault(effect.comparison.to if variable.levels else None, []).append(effect)
    for alike in by_arms.values():
        first = alike[0].comparison
        heading = label if len(by_arms) == 1 else named(replace(first, given=()))
        yield Row((heading, *observed(first), words.entry(say, alike[0]) if len(alike) == 1 else None, None), role)
        for effect in alike if len(alike) > 1 else ():
            blank = [None] * len(observed(first))
            yield Row((named(effect.comparison), *blank, words.entry(say, effect), None), "member")


def _notes(results: Results, say: Translator, exposure: Exposure) -> Iterator[str]:
    subgroups = exposure.subgroups
    yield say("subgroups.note")
    if any(it.interaction for it in subgroups):
        yield say("subgroups.judge")
    if say.has_intervals and not all(it.interaction for it in subgroups):
        yield say("subgroups.untested")
    if any(not effect.estimate for it in subgroups if it.is_fitted for level in it.strata for effect in level.effects):
        yield say("subgroups.not_estimable")
    if unfitted := [say.value(it.variable.label) for it in subgroups if not it.is_fitted]:
        yield say("subgroups.unfitted", names=unfitted)
    if words.is_weighted(exposure):
        yield say("subgroups.weighted")
    yield from words.counts_notes(results, say)


SECTION = SectionSpec("subgroups", section)
