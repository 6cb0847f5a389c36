"""A methods paragraph to paste into a paper, built from what actually ran."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ...i18n import numbers
from ...i18n.messages import Message
from ...results.results import Results
from ..blocks import Paragraph, Section
from ..layout import SectionSpec
from ..translator import Translator
from ..vocabulary import is_adjusted, records, sample_shows_risk
from . import performance

_MOST_TERMS_NAMED = 40


R = TypeVar("R")
Topic = Callable[[R, Translator], Iterable[str | Message]]


def section_of(*topics: Topic[R]) -> SectionSpec[R]:
    """A paragraph of these topics' sentences, in order. A layout puts its own topics among those below."""

    def build(results: R, say: Translator) -> Section:
        paragraph = say.join(sentence for topic in topics for sentence in topic(results, say))
        return Section(
            say("methods.title"), (Paragraph(say("methods.intro"), "note"), Paragraph(paragraph, "quotation"))
        )

    return SectionSpec("methods", build)


def model(results: Results, say: Translator) -> Iterator[str]:
    info = results.model.design_info
    terms = list(dict.fromkeys([*info.terms, *(alias.column.term for alias in info.aliases if alias.separated)]))
    kind = say(f"methods.model_{results.fit.link}")
    if len(terms) > _MOST_TERMS_NAMED:
        yield say("methods.many_terms", model=kind, count=len(terms))
    else:
        yield say("methods.terms", model=kind, terms=[say.term(term) for term in terms])
    yield from coding(results, say)


def coding(results: Results, say: Translator) -> Iterator[str]:
    """How the outcome and the variables entered the model."""
    data, terms = results.data, results.model.design_info.terms
    if len(data.other_levels) > 1:
        yield say("methods.against", others=data.other_levels)
    for component in dict.fromkeys(component for term in terms for component in term):
        if component.transform == "spline":
            yield say("methods.spline", name=say.label(component.variable), knots=component.parameters)
    if aliases := [alias for alias in results.model.design_info.aliases if not alias.separated]:
        names = [results.model.design_info.name_of(alias.column, labelled=True) for alias in aliases]
        yield say("methods.aliased", names=names)
    if data.offset:
        yield say("methods.offset", name=say.label(data.offset))


def rows(results: Results, say: Translator) -> Iterator[str | Message]:
    data = results.data
    yield from data.preparation
    if data.fills:
        rules = (say(f"methods.fill_{fill.how}", name=say.label(fill.column), value=fill.value) for fill in data.fills)
        yield say("methods.imputed", rules=say.series(rules))
    if data.rows_incomplete:
        count, read = (records(results, say, rows) for rows in (data.rows_incomplete, data.rows_read))
        yield say("methods.incomplete", count=count, read=read)
    if data.weights:
        yield say("methods.weights", name=data.weights)
    key = "methods.grouped" if data.grouped else "methods.sample"
    yield say(key, trials=data.trials, events=data.events, rows=results.expanded_rows)


def estimation(results: Results, say: Translator) -> Iterator[str | Message]:
    yield from results.fit.methods


def supplements(results: Results, say: Translator) -> Iterator[Message]:
    """Each further analysis that ran tells its own method."""
    for supplement in results.supplements:
        yield from supplement.methods


def derived(results: Results, say: Translator) -> Iterator[str]:
    """What the default report reads from the fitted model."""
    if is_adjusted(results) and sample_shows_risk(results):
        yield say("methods.margins")


def validation(results: Results, say: Translator) -> Iterator[str]:
    if results.validation is None:
        return
    measures = say("methods.auc_and_calibration" if sample_shows_risk(results) else "methods.auc_alone")
    if results.validation.test:
        share = numbers.amount((results.options.test_size or 0) * 100) + "%"
        units = "clusters" if results.data.cluster else "groups" if results.data.grouped else "rows"
        yield say(f"methods.test_{units}", share=share, measures=measures)
    if results.validation.cross_validated:
        key = "methods.repeated" if results.validation.repeats > 1 else "methods.cross_validated"
        yield say(key, folds=results.validation.folds, repeats=results.validation.repeats, measures=measures)
        yield say(f"methods.folds_{results.validation.whole or 'stratified'}")
    if results.validation.validated and (method := results.validation.validated.auc_method):
        yield say.tell(method)
    if not results.validation.validated:
        yield say("methods.unvalidated")
    if results.binned:
        yield say("methods.binned")


def software(results: Results, say: Translator) -> Iterator[str | Message]:
    yield results.fit.software
    if results.distributed:
        yield say("methods.distributed")


SECTION = section_of(model, rows, estimation, derived, supplements, validation, performance.methods, software)
