"""Where each statistical item of TRIPOD+AI (Collins et al. 2024, BMJ 385:e078378) is, and what only authors know."""

from __future__ import annotations

from collections.abc import Iterator

from ....results.results import Results
from ... import cells
from ...blocks import Section
from ...layout import SectionSpec
from ...tables import Column, Row
from ...translator import Translator

# An item's number, its topic, its places (empty for those that the document lacks), and what is left to the author.
_Item = tuple[str, str, tuple[str, ...], str]


def _section(results: Results, say: Translator) -> Section:
    columns = (
        Column("topic", say("checklist.topic")),
        Column("item", say("checklist.item"), is_text=True),
        Column("place", say("checklist.place"), is_text=True),
        Column("author", say("checklist.author"), is_text=True),
    )
    lines = []
    for number, topic, places, left in _items(say):
        where = say("phrase.list", items=list(filter(None, places)))
        lines.append(Row((topic, number, where or "–", left if where else say("checklist.all"))))
    title = say("tripod.title")
    return Section(title, (cells.tabulate(say, "checklist", title, columns, lines, [say("tripod.note")]),))


def _items(say: Translator) -> Iterator[_Item]:
    def section(name: str) -> str:
        title = say.places.section(name)
        return title and say("phrase.quoted", text=title)

    table, figure = say.places.table, say.places.figure
    methods, curves = section("methods"), (figure("calibration_curve"), figure("decision_curve"))
    yield "1–6", say("tripod.design"), (), ""
    yield "7", say("tripod.preparation"), (methods, section("data")), say("tripod.preparation_left")
    yield "8, 9", say("tripod.measurement"), (), ""
    yield "10", say("tripod.size"), (table("sample_size"),), say("tripod.size_left")
    yield "11", say("tripod.missing"), (methods, figure("flow")), say("tripod.missing_left")
    yield "12a–c", say("tripod.building"), (methods,), say("tripod.building_left")
    yield "12e", say("tripod.measures"), (methods,), ""
    yield "13", say("tripod.imbalance"), (methods,), say("tripod.imbalance_left")
    yield "12d, 14, 23b", say("tripod.fairness"), (table("subgroups"),), say("tripod.fairness_left")
    yield "15", say("tripod.output"), (section("thresholds"),), say("tripod.output_left")
    yield "17–19", say("tripod.openness"), (section("repeat"),), say("tripod.openness_left")
    yield "20a", say("tripod.flow"), (figure("flow"),), say("tripod.flow_left")
    yield "20b, 21", say("tripod.participants"), (table("baseline"), methods), say("tripod.participants_left")
    yield "22", say("tripod.model"), (section("coefficients"), table("points")), ""
    yield "23a", say("tripod.performance"), (table("bootstrap"), *curves, table("subgroups")), ""
    yield "12f–g, 16, 20c, 24", say("tripod.external"), (), ""
    yield "25–27", say("tripod.discussion"), (), ""


SECTION = SectionSpec("checklist", _section)
