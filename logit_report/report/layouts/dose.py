"""The report of a bioassay: how does the response vary with the dose?"""

from __future__ import annotations

from collections.abc import Iterator

from ...results.dose import DoseResponse
from ...results.results import Results
from ..blocks import Block, Bullets, Paragraph, Section
from ..layout import Layout, SectionSpec
from ..sections import (
    appendix,
    baseline,
    calculator,
    checks,
    coefficients,
    comparisons,
    crossings,
    cutoffs,
    dose,
    flow,
    imputation,
    nested,
    opening,
    pairs,
    predictors,
)
from ..translator import Translator
from ..vocabulary import translator_for
from . import optional


def _assay(results: Results) -> DoseResponse:
    found = results.find(DoseResponse)
    assert found is not None
    return found


def _title(results: Results, say: Translator) -> str:
    return say("dose.page_title", name=_assay(results).variable.label)


def _sample(results: Results, say: Translator) -> str:
    return say.join([opening.sample(results, say), dose.controls_observed(say, _assay(results))])


def _opening(results: Results, say: Translator) -> Iterator[Block]:
    yield Paragraph(_sample(results, say), "lead")
    yield from map(Paragraph, nested.sentences(results, say))
    if told := dose.findings(say, _assay(results)):
        yield Bullets(tuple(told))
    yield from opening.warning_blocks(results, say)
    yield from map(Paragraph, cutoffs.lines(results, say))
    yield from opening.choice_blocks(results, say)


def _summary(results: Results, say: Translator) -> Iterator[str]:
    yield _sample(results, say)
    yield from nested.sentences(results, say)
    yield from (f"- {text}" for text in dose.findings(say, _assay(results)))
    yield from opening.warning_lines(results, say)
    yield from cutoffs.lines(results, say)
    yield from opening.choice_lines(results, say)


def _of_corrected(spec: SectionSpec[Results]) -> SectionSpec[Results]:
    """Above control mortality, odds and coefficients are of the corrected response, and the section says so."""

    def build(results: Results, say: Translator) -> Section | None:
        section = spec.build(results, say)
        if section is None or not _assay(results).is_corrected:
            return section
        return Section(section.title, (Paragraph(say("dose.of_corrected"), "note"), *section.blocks))

    return SectionSpec(spec.name, build)


DOSE = Layout[Results](
    translator=translator_for,
    title=_title,
    subtitle=opening.subtitle,
    opening=_opening,
    summary=_summary,
    sections=(
        dose.SECTION,
        *map(_of_corrected, (nested.SECTION, comparisons.SECTION, crossings.SECTION, pairs.SECTION)),
        imputation.SECTION,
        optional.if_named(baseline.SECTION),
        _of_corrected(coefficients.SECTION),
        optional.if_named(_of_corrected(predictors.SECTION)),
        checks.SECTION,
        optional.PERFORMANCE,
        cutoffs.SECTION,
        calculator.SECTION,
        optional.METHODS,
    ),
    appendix=(flow.IF_ANY_EXCLUDED, *appendix.SECTIONS),
)
