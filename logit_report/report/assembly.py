"""The report's sections, in reading order."""

from __future__ import annotations

from ..i18n.strings import visible
from ..results.results import Results
from .blocks import Document
from .sections import (
    appendix,
    calculator,
    checks,
    coefficients,
    comparisons,
    dose,
    methods,
    opening,
    performance,
    predictors,
)
from .voice import Voice


def build(results: Results, lang: str, title: str | None = None) -> Document:
    say = Voice(results, lang)
    sections = [dose.section(say, results.dose)] if results.dose and results.dose.curves else []
    parts = (comparisons, coefficients, predictors, checks, performance, calculator, methods, appendix)
    sections += [part.section(say) for part in parts]
    question = say("page.dose_title", name=results.dose.variable.label) if results.dose else say("page.title")
    return Document(
        lang,
        title=visible(title) if title else question,
        subtitle=opening.subtitle(say),
        contents=say("page.contents"),
        opening=tuple(opening.blocks(say)),
        sections=tuple(sections),
    )
