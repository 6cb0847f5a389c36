"""The sentences of the methods that name the exposure, what was adjusted for, and each further analysis."""

from __future__ import annotations

from collections.abc import Iterator

from ....i18n import numbers
from ....i18n.messages import Message
from ....results.results import Results
from ...groups import level_name
from ...translator import Translator
from . import words


def question(results: Results, say: Translator) -> Iterator[str]:
    exposure = words.exposure_of(results)
    variable, model = exposure.variable, say(f"methods.model_{results.fit.link}")
    key = "exposure_methods.effect" if exposure.randomised else "exposure_methods.association"
    yield say(key, name=say.label(variable.name), model=model)
    if variable.levels:
        yield say("exposure_methods.reference", group=level_name(results, say, variable, variable.levels[0]))
    yield from _model_contents(results, say)


def _model_contents(results: Results, say: Translator) -> Iterator[str]:
    exposure = words.exposure_of(results)
    if len(exposure.models) == 1:
        yield say("exposure_methods.unadjusted")
        return
    for number, model in enumerate(exposure.models[1:], 1):
        others = words.adjusted_for(exposure, model.added)
        name = say("exposure_methods.adjusted_model") if len(exposure.models) == 2 else None
        name = name or say("nested.model", number=number)
        if others:
            key = "exposure_methods.first_model" if number == 1 else "exposure_methods.later_model"
            yield say(key, model=name, terms=[say.term(term) for term in others])
        if own := [say.term(term) for term in model.added if term not in others]:
            yield say("exposure_methods.own_terms", model=name, terms=own)
    yield say("exposure_methods.same_rows")


def further(results: Results, say: Translator) -> Iterator[str]:
    exposure = words.exposure_of(results)
    if len(exposure.variable.levels) > 2 and say.has_intervals:
        yield say("exposure_methods.multiplicity")
    if exposure.e_values:
        yield say("exposure_methods.e_value")
    if trend := exposure.trend:
        scores = [numbers.amount(score) for score in exposure.variable.scores]
        yield say("exposure_methods.trend", test=Message(f"test_name.{trend.test}"), scores=scores)
    if curve := exposure.curve:
        yield say("exposure_methods.curve", reference=words.value(say, exposure.variable, curve.reference))
        if curve.nonlinearity:
            yield say("exposure_methods.nonlinearity", test=Message(f"test_name.{curve.nonlinearity.test}"))
    if exposure.subgroups:
        yield say("exposure_methods.subgroups", names=[say.value(it.variable.label) for it in exposure.subgroups])
        if test := next((it.interaction for it in exposure.subgroups if it.interaction), None):
            yield say("exposure_methods.interaction", test=Message(f"test_name.{test.test}"))
            if untested := [say.value(it.variable.label) for it in exposure.subgroups if not it.interaction]:
                yield say("exposure_methods.untested", names=untested)
