"""Where each statistical item of a reporting guideline is, and which items only the author can supply.

The numbers are those of the STROBE statement (von Elm et al. 2007). A trial gets the same list without them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ....results.results import Results
from ... import cells
from ...blocks import Section
from ...layout import SectionSpec
from ...tables import Column, Row
from ...translator import Translator
from . import words


class _Item(NamedTuple):
    number: str
    topic: str
    places: tuple[str, ...] = ()  # empty strings for those that the document lacks
    left_to_author: str = ""


def section(results: Results, say: Translator) -> Section:
    is_trial = words.exposure_of(results).randomised
    columns = (
        Column("topic", say("checklist.topic")),
        Column("item", say("checklist.item"), is_text=True),
        Column("place", say("checklist.place"), is_text=True),
        Column("author", say("checklist.author"), is_text=True),
    )
    lines = []
    for item in _items(results, say, is_trial):
        places = list(filter(None, item.places))
        where, left = (
            say("phrase.list", items=places) or "–",
            item.left_to_author or ("" if places else say("checklist.all")),
        )
        lines.append(Row((item.topic, None if is_trial else item.number, where, left)))
    title = say("checklist.trial_title" if is_trial else "checklist.title")
    note = say("checklist.trial_note" if is_trial else "checklist.note")
    return Section(title, (cells.tabulate(say, "checklist", title, columns, lines, [note]),))


def _items(results: Results, say: Translator, is_trial: bool) -> Iterator[_Item]:
    exposure, places = words.exposure_of(results), say.places
    methods, flow, baseline = places.section("methods"), places.figure("flow"), places.table("baseline")
    ratios, risks = places.table("odds_ratios") or places.table("differences"), places.table("risks")
    if_any = say("checklist.if_any")
    yield _Item("1–6", say("checklist.design"))
    if is_trial:
        yield _Item("", say("checklist.allocation"))
    yield _Item("7", say("checklist.variables"), (methods,), say("checklist.variables_left"))
    yield _Item("8, 9", say("checklist.measurement"))
    yield _Item("10", say("checklist.size"))
    yield _Item("11", say("checklist.amounts"), (methods,), say("checklist.amounts_left"))
    yield _Item("12a", say("checklist.methods"), (methods,))
    if exposure.subgroups:
        found = (methods, places.table("subgroups"))
        yield _Item("12b, 17", say("checklist.subgroups"), found, say("checklist.subgroups_left"))
    else:
        yield _Item("12b, 17", say("checklist.subgroups"), (), if_any)
    yield _Item("12c, 14b", say("checklist.missing"), (methods, flow), say("checklist.missing_left"))
    yield _Item("12d, 14c", say("checklist.follow_up"))
    if exposure.e_values:
        yield _Item("12e", say("checklist.sensitivity"), (places.section("risks"),), say("checklist.sensitivity_left"))
    else:
        yield _Item("12e", say("checklist.sensitivity"), (), if_any)
    yield _Item("13", say("checklist.flow"), (flow,), say("checklist.flow_left"))
    yield _Item("14a", say("checklist.baseline"), (baseline,))
    yield _Item("15", say("checklist.events"), (ratios,))
    yield _Item("16a", say("checklist.estimates"), (ratios,), say("checklist.estimates_left"))
    yield _Item("16b", say("checklist.boundaries"), (methods,), say("checklist.boundaries_left"))
    yield _Item("16c", say("checklist.absolute"), (risks,), say("checklist.absolute_left") if risks else if_any)
    if is_trial:
        yield _Item("", say("checklist.harms"))
    yield _Item("18–22", say("checklist.discussion"))


SECTION = SectionSpec("checklist", section)
