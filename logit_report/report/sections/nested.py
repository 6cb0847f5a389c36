"""Nested models with no exposure, in one table: a column to each, with its test, AIC and AUC."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import precision
from ...i18n.messages import Message
from ...results.nested import AddedTerms
from ...results.results import Results
from .. import cells
from ..blocks import Paragraph, Section
from ..cells import Entry, Line
from ..layout import SectionSpec
from ..tables import Column, Row
from ..translator import Translator
from ..vocabulary import Scale


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(AddedTerms)) is None:
        return None
    scale = Scale.of(results.fit.link, say)
    columns = [
        Column("variable", say("table.variable")),
        *(Column(f"model_{at}", model_name(say, at), say.with_level(scale.short)) for at in range(len(found.models))),
    ]
    test = next((it.test for it in found.models if it.test), None)
    notes = [
        say("nested.same_rows"),
        say.tell(results.fit.interval_note),
        say("nested.test_note", test=Message(f"test_name.{test.test}")) if test else "",
        say("nested.aic_note") if found.models[0].aic is not None else "",
        say("nested.auc_note") if found.models[0].auc is not None else "",
    ]
    lines = [*_comparisons(say, scale, found), *_statistics(results, say, found)]
    table = cells.tabulate(say, "nested_models", say("nested.caption"), columns, lines, notes)
    return Section(say("nested.title"), (Paragraph(say.join(sentences(results, say))), table))


def sentences(results: Results, say: Translator) -> Iterator[str]:
    """What each addition gained. A first screen can tell them too."""
    found = results.find(AddedTerms)
    for model in found.models[1:] if found else ():
        terms, p = [say.term(term) for term in model.added], model.test.p if model.test else None
        if terms and p is not None:
            yield say("nested.improved" if p < say.alpha else "nested.unclear", terms=terms, p=say.p_phrase(p))


def model_name(say: Translator, number: int) -> str:
    return say("nested.model", number=number) if number else say("nested.base")


def _comparisons(say: Translator, scale: Scale, found: AddedTerms) -> Iterator[Line]:
    blank = [None] * len(found.models)
    for name in dict.fromkeys(name for model in found.comparisons for name in model):
        rows: dict[str, list[Entry]] = {}
        for at, model in enumerate(found.comparisons):
            for it in model.get(name, ()):
                label = say.where(say.contrast(it, name), it.given)
                entry = it.adjusted and cells.estimate(it.adjusted, scale.style, scale.shown)
                rows.setdefault(label, list(blank))[at] = entry or say("phrase.not_estimable")
        if len(rows) > 1:
            yield Row((say.label(name), *blank), "group")
            yield from (Row((label, *entries), "member") for label, entries in rows.items())
        elif rows:
            ((label, entries),) = rows.items()
            yield Row((say("exposure.measure_for", measure=say.label(name), contrast=label), *entries))


def _statistics(results: Results, say: Translator, found: AddedTerms) -> Iterator[Line]:
    models = found.models
    rows: dict[str, list[Entry]] = {
        say("nested.size"): [cells.count(results.data.trials) for _ in models],
        say("nested.loglik"): [cells.number(it.loglik, precision.fixed(1)) for it in models],
        say("nested.aic"): [cells.number(it.aic, precision.fixed(1)) for it in models],
        say("nested.auc"): [cells.number(it.auc, precision.SCORE) for it in models],
        say("nested.df"): [cells.count(it.test.df) if it.test else None for it in models],
        say("nested.p"): [cells.p_value(say, it.test.p) if it.test else None for it in models],
    }
    yield Row((say("nested.fit"), *[None] * len(models)), "group")
    yield from (Row((label, *entries), "member") for label, entries in rows.items() if any(entries))


SECTION = SectionSpec("nested", section)
