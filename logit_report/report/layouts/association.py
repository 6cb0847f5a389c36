"""The default report: what is associated with the event?"""

from __future__ import annotations

from collections.abc import Iterator

from ...results.results import Results
from ..blocks import Block, Paragraph
from ..layout import Layout
from ..sections import (
    appendix,
    baseline,
    calculator,
    checks,
    coefficients,
    comparisons,
    crossings,
    cutoffs,
    flow,
    imputation,
    methods,
    nested,
    opening,
    pairs,
    performance,
    predictors,
)
from ..translator import Translator
from ..vocabulary import translator_for


def _title(results: Results, say: Translator) -> str:
    return say("page.title")


def _opening(results: Results, say: Translator) -> Iterator[Block]:
    yield from opening.sample_blocks(results, say)
    yield from map(Paragraph, nested.sentences(results, say))
    yield from opening.finding_blocks(results, say)
    yield from opening.warning_blocks(results, say)
    yield from opening.prediction_blocks(results, say)
    yield from map(Paragraph, cutoffs.lines(results, say))
    yield from opening.choice_blocks(results, say)


def _summary(results: Results, say: Translator) -> Iterator[str]:
    yield opening.sample(results, say)
    yield from nested.sentences(results, say)
    yield from (f"- {text}" for text in opening.strongest(results, say))
    yield from opening.warning_lines(results, say)
    yield opening.prediction(results, say)
    yield from cutoffs.lines(results, say)
    yield from opening.choice_lines(results, say)


ASSOCIATION = Layout[Results](
    translator=translator_for,
    title=_title,
    subtitle=opening.subtitle,
    opening=_opening,
    summary=_summary,
    sections=(
        nested.SECTION,
        comparisons.SECTION,
        crossings.SECTION,
        pairs.SECTION,
        imputation.SECTION,
        baseline.SECTION,
        coefficients.SECTION,
        predictors.SECTION,
        checks.SECTION,
        performance.SECTION,
        cutoffs.SECTION,
        calculator.SECTION,
        methods.SECTION,
    ),
    appendix=(flow.IF_ANY_EXCLUDED, *appendix.SECTIONS),
)
