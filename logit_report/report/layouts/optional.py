"""Sections that a kind of report holds only when the user's options ask for them."""

from __future__ import annotations

from collections.abc import Iterator

from ...results.results import Results
from ...spec.threshold import is_given
from ..blocks import Section
from ..layout import SectionSpec
from ..presentation import section_names
from ..sections import methods, performance
from ..translator import Translator


def if_named(spec: SectionSpec[Results]) -> SectionSpec[Results]:
    """What the reader seldom wants is told when --sections names it."""

    def build(results: Results, say: Translator) -> Section | None:
        return spec.build(results, say) if spec.name in section_names(results.options.sections) else None

    return SectionSpec(spec.name, build)


def performance_methods(results: Results, say: Translator) -> Iterator[str]:
    """A topic of the methods, where prediction is not the question."""
    if _asks_for_performance(results):
        yield from methods.validation(results, say)
        yield from performance.methods(results, say)


def _asks_for_performance(results: Results) -> bool:
    options = results.options
    is_named = performance.SECTION.name in section_names(options.sections)
    return bool(options.folds or options.test_size or is_given(options.threshold) or is_named)


def _performance(results: Results, say: Translator) -> Section | None:
    return performance.section(results, say) if _asks_for_performance(results) else None


PERFORMANCE = SectionSpec(performance.SECTION.name, _performance)
METHODS = methods.section_of(
    methods.model, methods.rows, methods.estimation, methods.supplements, performance_methods, methods.software
)
