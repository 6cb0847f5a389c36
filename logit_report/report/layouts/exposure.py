"""The report of one exposure: does it go with the event, allowing for the rest?"""

from __future__ import annotations

from collections.abc import Iterator

from ...results.results import Results
from ..blocks import Block, Bullets, KeyFigures, Paragraph, Section
from ..layout import Layout, SectionSpec
from ..sections import (
    appendix,
    baseline,
    checks,
    coefficients,
    crossings,
    cutoffs,
    dose,
    flow,
    imputation,
    methods,
    opening,
    pairs,
)
from ..sections.exposure import answer, checklist, estimates, risks, subgroups, words
from ..sections.exposure import methods as own_methods
from ..translator import Translator
from ..vocabulary import translator_for
from . import optional


def _title(results: Results, say: Translator) -> str:
    exposure = words.exposure_of(results)
    key = "exposure.title_trial" if exposure.randomised else "exposure.title"
    return say(key, name=say.label(exposure.variable.name))


def _opening(results: Results, say: Translator) -> Iterator[Block]:
    yield Paragraph(say.join([opening.sample(results, say), answer.counts(results, say)]), "lead")
    if figures := answer.key_figures(results, say):
        yield KeyFigures(figures)
    yield Paragraph(answer.adjustment(results, say))
    yield Bullets(tuple(answer.findings(results, say)))
    yield from opening.warning_blocks(results, say)
    yield from opening.choice_blocks(results, say)


def _summary(results: Results, say: Translator) -> Iterator[str]:
    yield say.join([opening.sample(results, say), answer.counts(results, say)])
    yield answer.adjustment(results, say)
    for it in answer.key_figures(results, say):
        yield "- " + say("exposure.labelled", label=it.label, value=say.qualified(it.value, it.detail))
    yield from (f"- {text}" for text in answer.findings(results, say))
    yield from opening.warning_lines(results, say)
    yield from opening.choice_lines(results, say)


def _coefficients(results: Results, say: Translator) -> Section | None:
    section = coefficients.SECTION.build(results, say)
    if section is None or not words.confounders(words.exposure_of(results)):
        return section
    table, *rest = section.blocks
    return Section(section.title, (table, Paragraph(say("exposure.not_findings"), "note"), *rest))


EXPOSURE = Layout[Results](
    translator=translator_for,
    title=_title,
    subtitle=opening.subtitle,
    opening=_opening,
    summary=_summary,
    sections=(
        flow.SECTION,
        baseline.SECTION,
        estimates.SECTION,
        risks.SECTION,
        dose.SECTION,
        subgroups.SECTION,
        pairs.SECTION,
        cutoffs.SECTION,
        imputation.SECTION,
        checks.SECTION,
        methods.section_of(
            own_methods.question,
            methods.coding,
            methods.rows,
            methods.estimation,
            methods.supplements,
            own_methods.further,
            optional.performance_methods,
            methods.software,
        ),
    ),
    appendix=(
        checklist.SECTION,
        SectionSpec("coefficients", _coefficients),
        crossings.SECTION,
        optional.PERFORMANCE,
        *appendix.SECTIONS,
    ),
)
