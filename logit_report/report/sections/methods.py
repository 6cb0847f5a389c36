"""A methods paragraph to paste into a paper, built from what actually ran."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers
from ...i18n.messages import Message
from ..blocks import Paragraph, Section
from ..voice import Voice
from .comparisons import inference

_MOST_TERMS_NAMED = 40


def section(say: Voice) -> Section:
    paragraph = say.join([*_model(say), *_rows(say), *_estimation(say), *_validation(say), *_software(say)])
    blocks = (Paragraph(say("methods.intro"), "note"), Paragraph(paragraph, "quotation"))
    return Section("methods", say("methods.title"), blocks)


def _model(say: Voice) -> Iterator[str]:
    results = say.results
    data, terms = results.data, list(results.model.design_info.terms)
    model = say(f"methods.model_{results.fit.link}")
    if len(terms) > _MOST_TERMS_NAMED:
        yield say("methods.many_terms", model=model, count=len(terms))
    else:
        yield say("methods.terms", model=model, terms=[say.term(term) for term in terms])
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


def _rows(say: Voice) -> Iterator[str]:
    data = say.results.data
    if data.imputed:
        yield say("methods.imputed", rules=say.series(_fill(say, note) for note in data.imputed))
    if data.rows_incomplete:
        yield say("methods.incomplete", count=data.rows_incomplete, read=data.rows_read)
    if data.weights:
        yield say("methods.weights", name=data.weights)
    key = "methods.grouped" if data.grouped else "methods.sample"
    yield say(
        key, trials=data.trials, events=data.events, rows=say.results.fit.df_resid + len(say.results.coefficients)
    )


def _fill(say: Voice, note: Message) -> str:
    """The appendix's note on one filled column, as a phrase."""
    rule = note.key.rpartition("_")[2]
    return say(f"methods.fill_{rule}", name=say.label(note.values["column"]), value=note.values["value"])


def _estimation(say: Voice) -> Iterator[str]:
    results = say.results
    fit = results.fit
    separated = fit.method == "firth" and any(finding.code == "separation" for finding in results.findings)
    yield say(
        "methods.separated" if separated else f"methods.by_{fit.method}",
        penalty=fit.penalty,
        rate=results.ascent and results.ascent.learning_rate,
    )
    kind = inference(say)
    yield say(
        f"methods.{'wald' if kind == 'wls' else kind}",
        dispersion=fit.dispersion,
        df=fit.t_df,
        clusters=fit.clusters,
        name=results.data.cluster,
    )
    if test := next((term.test for term in results.terms if term.test and (term.df > 1 or len(term.term) > 1)), None):
        yield say("methods.test_firth" if test == "lr" and fit.method == "firth" else f"methods.test_{test}")
    if say.adjusted:
        yield say("methods.margins")
    if results.dose:
        yield say("methods.fieller" if say.has_intervals else "methods.doses")


def _validation(say: Voice) -> Iterator[str]:
    results = say.results
    validation = results.validation
    if validation.test:
        share = numbers.amount((results.options.test_size or 0) * 100) + "%"
        units = "clusters" if results.data.cluster else "groups" if results.data.grouped else "rows"
        yield say(f"methods.test_{units}", share=share)
    if validation.cross_validated:
        key = "methods.repeated" if validation.repeats > 1 else "methods.cross_validated"
        yield say(key, folds=validation.folds, repeats=validation.repeats)
        yield say(f"methods.folds_{validation.whole or 'stratified'}")
    if not validation.validated:
        yield say("methods.unvalidated")
    if results.binned:
        yield say("methods.binned")


def _software(say: Voice) -> Iterator[str]:
    results = say.results
    versions = {name.lower().replace("_", "-"): version for name, version in results.versions.items()}
    program, engine = (f"{name} {versions.get(name, '')}".strip() for name in ("logit-report", "statsmodels"))
    yield say(f"methods.engine_{results.fit.engine}", program=program, engine=engine)
    if results.distributed:
        yield say("methods.distributed")
