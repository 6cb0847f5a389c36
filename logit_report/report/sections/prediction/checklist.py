"""Where each statistical item of TRIPOD+AI (Collins et al. 2024, BMJ 385:e078378) is, and what only authors know."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....results.results import Results
from ...blocks import Section
from ...layout import SectionSpec
from ...translator import Translator
from ..checklist import Item, section_of, titled


def _section(results: Results, say: Translator) -> Section:
    return section_of(say, say("tripod.title"), say("tripod.note"), _items(say))


def _items(say: Translator) -> Iterator[Item]:
    section = partial(titled, say)
    table, figure = say.places.table, say.places.figure
    methods, curves = section("methods"), (figure("calibration_curve"), figure("decision_curve"))
    yield Item("1–6", say("tripod.design"))
    yield Item("7", say("tripod.preparation"), (methods, section("data")), say("tripod.preparation_left"))
    yield Item("8, 9", say("tripod.measurement"))
    yield Item("10", say("tripod.size"), (table("sample_size"),), say("tripod.size_left"))
    yield Item("11", say("tripod.missing"), (methods, figure("flow")), say("tripod.missing_left"))
    yield Item("12a–c", say("tripod.building"), (methods,), say("tripod.building_left"))
    yield Item("12e", say("tripod.measures"), (methods,))
    yield Item("13", say("tripod.imbalance"), (methods,), say("tripod.imbalance_left"))
    yield Item("12d, 14, 23b", say("tripod.fairness"), (table("subgroups"),), say("tripod.fairness_left"))
    yield Item("15", say("tripod.output"), (section("thresholds"),), say("tripod.output_left"))
    yield Item("17–19", say("tripod.openness"), (section("repeat"),), say("tripod.openness_left"))
    yield Item("20a", say("tripod.flow"), (figure("flow"),), say("tripod.flow_left"))
    yield Item("20b, 21", say("tripod.participants"), (table("baseline"), methods), say("tripod.participants_left"))
    yield Item("22", say("tripod.model"), (section("coefficients"), table("points")))
    yield Item("23a", say("tripod.performance"), (table("bootstrap"), *curves, table("subgroups")))
    yield Item("12f–g, 16, 20c, 24", say("tripod.external"))
    yield Item("25–27", say("tripod.discussion"))


SECTION = SectionSpec("checklist", _section)
