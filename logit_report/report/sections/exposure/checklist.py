"""Where each statistical item of a reporting guideline is, and which items only the author can supply.

The numbers are those of the STROBE statement (von Elm et al. 2007). A trial gets the same list without them.
"""

from __future__ import annotations

from collections.abc import Iterator

from ....results.results import Results
from ...blocks import Section
from ...layout import SectionSpec
from ...translator import Translator
from ...vocabulary import Scale
from ..checklist import Item, section_of, titled
from . import words


def section(results: Results, say: Translator) -> Section:
    if not words.exposure_of(results).randomised:
        return section_of(say, say("checklist.title"), say("checklist.note"), _items(results, say, is_trial=False))
    items = (item._replace(number="") for item in _items(results, say, is_trial=True))
    return section_of(say, say("checklist.trial_title"), say("checklist.trial_note"), items)


def _items(results: Results, say: Translator, is_trial: bool) -> Iterator[Item]:
    exposure, places = words.exposure_of(results), say.places
    methods, flow, baseline = titled(say, "methods"), places.figure("flow"), places.table("baseline")
    ratios, risks = places.table(Scale.of(results.fit.link, say).table_name), places.table("risks")
    yield Item("1–6", say("checklist.design"))
    if is_trial:
        yield Item("", say("checklist.allocation"))
    yield Item("7", say("checklist.variables"), (methods,), say("checklist.variables_left"))
    yield Item("8, 9", say("checklist.measurement"))
    yield Item("10", say("checklist.size"))
    yield Item("11", say("checklist.amounts"), (methods,), say("checklist.amounts_left"))
    yield Item("12a", say("checklist.methods"), (methods,))
    subgroups = (methods, places.table("subgroups")) if exposure.subgroups else ()
    yield Item("12b, 17", say("checklist.subgroups"), subgroups, say("checklist.subgroups_left"), is_optional=True)
    yield Item("12c, 14b", say("checklist.missing"), (methods, flow), say("checklist.missing_left"))
    by_design = results.model.no_probabilities == "matched" or results.data.weighted_share is not None
    yield Item("12d, 14c", say("checklist.follow_up"), (methods,) if by_design else (), say("checklist.follow_up_left"))
    e_values = (titled(say, "risks"),) if exposure.e_values else ()
    yield Item("12e", say("checklist.sensitivity"), e_values, say("checklist.sensitivity_left"), is_optional=True)
    yield Item("13", say("checklist.flow"), (flow,), say("checklist.flow_left"))
    yield Item("14a", say("checklist.baseline"), (baseline,))
    yield Item("15", say("checklist.events"), (ratios,))
    yield Item("16a", say("checklist.estimates"), (ratios,), say("checklist.estimates_left"))
    yield Item("16b", say("checklist.boundaries"), (methods,), say("checklist.boundaries_left"))
    yield Item("16c", say("checklist.absolute"), (risks,), say("checklist.absolute_left"), is_optional=True)
    if is_trial:
        yield Item("", say("checklist.harms"))
    yield Item("18–22", say("checklist.discussion"))


SECTION = SectionSpec("checklist", section)
