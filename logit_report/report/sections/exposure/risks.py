"""The standardised risks and the measures that compare them, the number needed, and the E-value."""

from __future__ import annotations

from collections.abc import Iterator

from ....i18n import numbers, precision
from ....results.exposure import EValue, Exposure
from ....results.results import Results
from ... import cells
from ...blocks import Block, Paragraph, Section
from ...cells import Entry, Line
from ...layout import SectionSpec
from ...tables import Column, Row, Table
from ...translator import Translator
from ...vocabulary import Scale
from . import words
from .answer import needed_text, number_needed

_Entries = dict[str, dict[str | float, Entry]]  # by measure, and then by the exposure's value


def section(results: Results, say: Translator) -> Section | None:
    exposure = words.exposure_of(results)
    if not exposure.standardised:
        return None
    blocks = _two_groups if len(exposure.risk_points) <= 2 else _many_groups
    return Section(say("exposure.risks_title"), tuple(blocks(results, say, exposure)))


def _two_groups(results: Results, say: Translator, exposure: Exposure) -> Iterator[Block]:
    """A row to each measure."""
    variable, entries = exposure.variable, _entries(say, exposure)
    points, name = list(entries["risk"]), say.label(variable.name)
    columns = [Column("measure", say("exposure.measure"))]
    for key, at in zip(("reference", "compared"), points, strict=True):
        columns.append(Column(key, words.value(say, variable, at), name))
    lines: list[Line] = [Row((_heading(say, key), *map(own.get, points))) for key, own in entries.items()]
    yield cells.tabulate(say, "risks", _caption(say, exposure), columns, lines, _notes(results, say, exposure))
    if variable.levels and exposure.numbers_needed:
        yield Paragraph(say.join([number_needed(say, exposure), *_needed_notes(say, exposure)]))
    for _, found in exposure.e_values:
        yield Paragraph(_e_value(say, name, found))


def _many_groups(results: Results, say: Translator, exposure: Exposure) -> Iterator[Table]:
    """A row to each level, or to each value on a curve."""
    variable, entries = exposure.variable, _entries(say, exposure)
    first = Column("level", say.label(variable.name))
    columns = [first, *(Column(key, _heading(say, key)) for key in entries)]
    names = {at: say.value(at) if variable.levels else words.value(say, variable, at) for at in exposure.risk_points}
    lines: list[Line] = [Row((name, *(own[at] for own in entries.values()))) for at, name in names.items()]
    yield cells.tabulate(say, "risks", _caption(say, exposure), columns, lines, _notes(results, say, exposure))

    e_values = dict(exposure.e_values)
    columns = [
        first,
        Column(
            "number_needed",
            say("exposure.needed_treat" if exposure.randomised else "exposure.needed_exposed"),
            is_text=True,
        ),
        Column("e_value", say("exposure.e_value_heading")),
        Column("e_value_limit", say("exposure.e_value_limit_heading")),
    ]
    lines = [
        Row(
            (
                names[comparison.to],
                needed_text(say, needed),
                *(cells.number(it, precision.fixed(2)) for it in e_values.get(comparison, (None, None))),
            )
        )
        for comparison, needed in exposure.numbers_needed
    ]
    notes = [*_needed_notes(say, exposure), say("exposure.e_value_note") if e_values else ""]
    caption = say("exposure.needed_caption", name=first.heading, reference=names[exposure.risk_points[0]])
    yield cells.tabulate(say, "numbers_needed", caption, columns, lines, notes)


def _entries(say: Translator, exposure: Exposure) -> _Entries:
    entries: _Entries = {}
    for effect in exposure.standardised:
        own, start = entries.setdefault(effect.measure, {}), effect.comparison.start
        own[effect.comparison.to] = words.entry(say, effect)
        if effect.null is not None and start is not None:
            own[start] = cells.reference(say, int(effect.null))
    return entries


def _heading(say: Translator, measure: str) -> str:
    return say.with_level(say(f"estimand.{measure}"))


def _caption(say: Translator, exposure: Exposure) -> str:
    key = "exposure.risks_standardised" if words.confounders(exposure) else "exposure.risks_crude"
    return say(key, name=say.label(exposure.variable.name))


def _notes(results: Results, say: Translator, exposure: Exposure) -> list[str]:
    is_adjusted, prevalence = bool(words.confounders(exposure)), results.options.prevalence
    return [
        say("exposure.standardised_note", name=say.label(exposure.variable.name)) if is_adjusted else "",
        "" if exposure.variable.levels else _amounts_note(say, exposure),
        say("exposure.marginal_note") if is_adjusted and Scale.of(results.fit.link, say).is_ratio else "",
        say("lead.prevalence", share=prevalence) if prevalence else "",
        say.tell(exposure.risks_caveat) if exposure.risks_caveat else "",
    ]


def _amounts_note(say: Translator, exposure: Exposure) -> str:
    is_referred = exposure.curve is not None and exposure.curve.is_given
    return say("exposure.reference_note") if is_referred else say("exposure.quartiles_note")


def _needed_notes(say: Translator, exposure: Exposure) -> list[str]:
    return [say("exposure.needed_note"), "" if exposure.randomised else say("exposure.if_causal")]


def _e_value(say: Translator, name: str, found: EValue) -> str:
    told = say("exposure.e_value", value=numbers.ratio(found.value), name=name)
    if found.limit is None:
        return told
    limit = say("exposure.e_value_limit", value=numbers.ratio(found.limit))
    return say.join([told, say("exposure.e_value_open") if found.limit == 1 else limit])


SECTION = SectionSpec("risks", section)
