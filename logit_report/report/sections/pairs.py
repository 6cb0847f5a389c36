"""Every pair of a factor's levels, with Tukey's adjustment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from ...results.pairwise import Family, Pairwise
from ...results.results import Results
from .. import cells
from ..blocks import Block, Section, folded_if
from ..cells import Line
from ..layout import SectionSpec
from ..tables import Column, Row, Table
from ..translator import Translator
from ..vocabulary import Scale, measure_heading

_MOST_UNFOLDED = 48


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(Pairwise)) is None:
        return None
    blocks: list[Block] = []
    for name, families in groupby(found.families, lambda family: family.variable):
        table = _table(results, say, name, list(families))
        blocks.append(folded_if(len(table.rows) > _MOST_UNFOLDED, table))
    return Section(say("pairwise.title"), tuple(blocks))


def _table(results: Results, say: Translator, name: str, families: Sequence[Family]) -> Table:
    scale, measure = Scale.of(results.fit.link, say), measure_heading(results, say)
    columns = (
        Column("pair", say("pairwise.pair")),
        Column("estimate", say.with_level(measure)),
        Column("p", say("pairwise.p")),
    )
    has_families = len(families) > 1
    notes = {
        say("pairwise.tukey_within" if has_families else "pairwise.tukey"): any(len(it.pairs) > 1 for it in families),
        say("pairwise.lone"): all(len(it.pairs) == 1 for it in families),
        say("pairwise.approximate"): not results.fit.wald_tests,
        say("pairwise.not_estimable"): any(pair.estimate is None for it in families for pair in it.pairs),
    }
    lines = [line for family in families for line in _lines(say, scale, family)]
    caption, told = say("pairwise.caption", name=say.label(name)), (text for text, wanted in notes.items() if wanted)
    table = cells.tabulate(say, f"pairs_{name}", caption, columns, lines, told)
    if len(lines) > _MOST_UNFOLDED:
        return table
    return cells.with_forest(say, table, f"pairs_forest_{name}", "estimate", measure, is_ratio=scale.is_ratio)


def _lines(say: Translator, scale: Scale, family: Family) -> Iterator[Line]:
    if family.given:
        yield Row((say.settings(family.given), None, None), "group")
    for pair in family.pairs:
        label, found = say("contrast.level", to=say.value(pair.to), start=say.value(pair.start)), pair.estimate
        shown = cells.estimate(found, scale.style, scale.shown) if found else say("phrase.not_estimable")
        yield Row((label, shown, cells.p_value(say, found.p if found else None)), "member" if family.given else "plain")


SECTION = SectionSpec("pairs", section)
