"""The report on a model as a means of prediction."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers, precision
from ...results.fit import Estimate
from ...results.results import Results
from ..blocks import Block, Bullets, KeyFigure, KeyFigures, Paragraph
from ..layout import Layout
from ..sections import (
    appendix,
    baseline,
    calculator,
    checks,
    comparisons,
    crossings,
    cutoffs,
    dose,
    flow,
    imputation,
    methods,
    opening,
    pairs,
    performance,
    predictors,
)
from ..sections.prediction import checklist, model, use, validity, words
from ..translator import Translator
from ..vocabulary import translator_for


def _key_figures(results: Results, say: Translator) -> Iterator[KeyFigure]:
    found = words.appraisal_of(results)
    corrected, size = found.bootstrap.corrected, found.sample_size

    def figure(label: str, estimate: Estimate | None, style: precision.Style) -> KeyFigure:
        return KeyFigure(label, *say.named_limits(estimate, style)) if estimate else KeyFigure(label, "–")

    yield figure(say("prediction.key_auc"), corrected.auc, precision.SCORE)
    slope = say("prediction.key_slope_unshrunk") if found.shrinkage else say("prediction.key_slope")
    yield figure(slope, corrected.calibration_slope, precision.MEASURE)
    needed = say("prediction.key_needed", required=size.required) if size.required else ""
    yield KeyFigure(say("prediction.key_size"), numbers.count(size.individuals), needed)


def _findings(results: Results, say: Translator) -> Iterator[str]:
    found, validation = words.appraisal_of(results), results.validation
    yield words.discrimination(found, say)
    if validation and validation.test:
        yield opening.discrimination(validation, say)
    yield words.calibration(found, say)
    yield from words.gains(found, say)
    yield from cutoffs.lines(results, say)


def _opening(results: Results, say: Translator) -> Iterator[Block]:
    found = words.appraisal_of(results)
    yield from opening.sample_blocks(results, say)
    yield KeyFigures(tuple(_key_figures(results, say)))
    size, enough = words.sample_size(found, say), words.is_large_enough(found)
    yield Bullets((*_findings(results, say), *[size] * enough))
    if not enough:
        yield Paragraph(size, "warning", say("lead.warning"))
    yield from opening.warning_blocks(results, say)
    if found.shrinkage:
        yield Paragraph(say("shrinkage.which_is_which"), "note")
    yield Paragraph(say.join([say("bootstrap.internal"), say("lead.sample_rate")]), "note")
    yield from opening.choice_blocks(results, say)


def _summary(results: Results, say: Translator) -> Iterator[str]:
    found = words.appraisal_of(results)
    yield opening.sample(results, say)
    yield from (f"- {text}" for text in (*_findings(results, say), words.sample_size(found, say)))
    yield from opening.warning_lines(results, say)
    yield from opening.choice_lines(results, say)


def _curves(results: Results, say: Translator) -> Iterator[str]:
    """The bootstrap has its own sentences. These tell where the curves and the thresholds come from."""
    if results.validation and results.validation.validated:
        yield say("prediction_methods.curves")
        yield from methods.validation(results, say)
    else:
        yield say("prediction_methods.apparent_curves")
        yield say("methods.binned") if results.binned else ""


PREDICTION = Layout[Results](
    translator=translator_for,
    title=lambda results, say: say("prediction.title"),
    subtitle=opening.subtitle,
    opening=_opening,
    summary=_summary,
    sections=(
        validity.OPTIMISM,
        use.PERFORMANCE,
        use.DECISIONS,
        cutoffs.SECTION,
        use.GAINS,
        use.SUBGROUPS,
        validity.SAMPLE_SIZE,
        validity.STABILITY,
        model.COEFFICIENTS,
        model.POINTS,
        calculator.SECTION,
        checks.SECTION,
        methods.section_of(
            methods.model,
            methods.rows,
            methods.estimation,
            methods.supplements,
            _curves,
            performance.methods,
            methods.software,
        ),
    ),
    appendix=(
        checklist.SECTION,
        flow.SECTION,
        imputation.SECTION,
        baseline.SECTION,
        *(it.SECTION for it in (comparisons, predictors, crossings, pairs, dose)),
        *appendix.SECTIONS,
    ),
)
