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
from ..vocabulary import is_adjusted
from .comparisons import inference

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
    data, terms = results.data, list(results.model.design_info.terms)
    kind = say(f"methods.model_{results.fit.link}")
    if len(terms) > _MOST_TERMS_NAMED:
        yield say("methods.many_terms", model=kind, count=len(terms))
    else:
        yield say("methods.terms", model=kind, terms=[say.term(term) for term in terms])
    if len(data.other_levels) > 1:
        yield say("methods.against", others=data.other_levels)
    for component in dict.fromkeys(component for term in terms for component in term):
        if component.transform == "spline":
            yield say("methods.spline", name=say.label(component.variable), knots=component.parameters)
    if aliases := results.model.design_info.aliases:
        names = [results.model.design_info.name_of(alias.column, labelled=True) for alias in aliases]
        yield say("methods.aliased", names=names)
    if data.offset:
        yield say("methods.offset", name=say.label(data.offset))


def rows(results: Results, say: Translator) -> Iterator[str]:
    data = results.data
    if data.imputed:
        yield say("methods.imputed", rules=say.series(_fill(say, note) for note in data.imputed))
    if data.rows_incomplete:
        yield say("methods.incomplete", count=data.rows_incomplete, read=data.rows_read)
    if data.weights:
        yield say("methods.weights", name=data.weights)
    key = "methods.grouped" if data.grouped else "methods.sample"
    yield say(key, trials=data.trials, events=data.events, rows=results.fit.df_resid + len(results.coefficients))


def _fill(say: Translator, note: Message) -> str:
    """The appendix's note on one filled column, as a phrase."""
    rule = note.key.rpartition("_")[2]
    return say(f"methods.fill_{rule}", name=say.label(note.values["column"]), value=note.values["value"])


def estimation(results: Results, say: Translator) -> Iterator[str]:
    fit = results.fit
    separated = fit.method == "firth" and any(finding.code == "separation" for finding in results.findings)
    yield say(
        "methods.separated" if separated else f"methods.by_{fit.method}",
        penalty=fit.penalty,
        rate=results.ascent and results.ascent.learning_rate,
    )
    kind = inference(results)
    yield say(
        f"methods.{'wald' if kind == 'wls' else kind}",
        dispersion=fit.dispersion,
        df=fit.t_df,
        clusters=fit.clusters,
        name=results.data.cluster,
    )
    if test := next((term.test for term in results.terms if term.test and (term.df > 1 or len(term.term) > 1)), None):
        yield say("methods.test_firth" if test == "lr" and fit.method == "firth" else f"methods.test_{test}")
    if is_adjusted(results):
        yield say("methods.margins")
    if results.dose:
        yield say("methods.fieller" if say.has_intervals else "methods.doses")


def validation(results: Results, say: Translator) -> Iterator[str]:
    if results.validation.test:
        share = numbers.amount((results.options.test_size or 0) * 100) + "%"
        units = "clusters" if results.data.cluster else "groups" if results.data.grouped else "rows"
        yield say(f"methods.test_{units}", share=share)
    if results.validation.cross_validated:
        key = "methods.repeated" if results.validation.repeats > 1 else "methods.cross_validated"
        yield say(key, folds=results.validation.folds, repeats=results.validation.repeats)
        yield say(f"methods.folds_{results.validation.whole or 'stratified'}")
    if not results.validation.validated:
        yield say("methods.unvalidated")
    if results.binned:
        yield say("methods.binned")


def software(results: Results, say: Translator) -> Iterator[str]:
    versions = {name.lower().replace("_", "-"): version for name, version in results.versions.items()}
    program, engine = (f"{name} {versions.get(name, '')}".strip() for name in ("logit-report", "statsmodels"))
    yield say(f"methods.engine_{results.fit.engine}", program=program, engine=engine)
    if results.distributed:
        yield say("methods.distributed")


SECTION = section_of(model, rows, estimation, validation, software)
