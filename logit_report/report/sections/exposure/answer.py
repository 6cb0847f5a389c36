"""The first screen: the groups' counts, the estimates, what they mean, and what was adjusted for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ....i18n import numbers, precision
from ....results.exposure import Effect, Exposure, NumberNeeded
from ....results.results import Results
from ...blocks import KeyFigure
from ...groups import level_name, two_groups
from ...translator import Translator
from ...vocabulary import Scale, sample_shows_risk
from . import words

_MOST_TOLD = 4  # comparisons; any more are left to the tables


def counts(results: Results, say: Translator) -> str:
    exposure = words.exposure_of(results)
    variable = exposure.variable
    if not 0 < len(variable.levels) <= _MOST_TOLD + 1:
        return ""
    groups = [
        (words.group(results, say, level), count) for level, count in zip(variable.levels, exposure.counts, strict=True)
    ]
    if len(groups) == 2:
        groups.reverse()
    if not sample_shows_risk(results):
        items = (say("exposure.cases_item", group=it, cases=n.events, controls=n.size - n.events) for it, n in groups)
        return say("exposure.cases", items=say.series(items, apart=True))
    items = (
        say("exposure.count_item", group=name, events=n.events, size=n.size, share=numbers.percent(n.share or 0, 1))
        for name, n in groups
    )
    unrecorded = round(results.data.trials) - sum(count.size for count in exposure.counts)
    imputed = say("exposure.unrecorded", count=unrecorded, name=say.label(variable.name)) if unrecorded > 0 else ""
    return say.join([say("exposure.counts", items=list(items)), imputed])


def adjustment(results: Results, say: Translator) -> str:
    exposure = words.exposure_of(results)
    names = [say.label(name) for name in words.confounders(exposure)]
    if exposure.randomised:
        told = say("exposure.trial_adjusted", names=names) if names else say("exposure.trial_unadjusted")
        return say.join([told, say("exposure.trial_incomplete") if results.data.rows_incomplete else ""])
    if names:
        return say("exposure.adjusted", names=names)
    return say("exposure.only_matched" if results.model.no_probabilities == "matched" else "exposure.unadjusted")


def key_figures(results: Results, say: Translator) -> tuple[KeyFigure, ...]:
    """For an exposure that one comparison sums up."""
    exposure = words.exposure_of(results)
    if len(exposure.variable.levels or exposure.risk_points) > 2:
        return ()
    by_measure = {it.measure: it for it in exposure.standardised}
    kind = "exposure.standardised_risk_in" if words.confounders(exposure) else "exposure.risk_in"
    named = [
        (say(kind, group=words.group(results, say, it.comparison.to)), it)
        for it in reversed(exposure.standardised)
        if it.null is None
    ]
    if by_measure:
        named.append((say("estimand.risk_difference"), by_measure["risk_difference"]))
        named.append((say("estimand.risk_ratio"), by_measure["risk_ratio"]))
    only, *others = exposure.conditional[-1]
    if not others:
        name = words.conditional_name(results, say)
        if not (exposure.variable.levels and by_measure):  # no risks beside it say what is compared
            name = say(
                "exposure.measure_for", measure=name, contrast=words.contrast(say, exposure.variable, only.comparison)
            )
        named.append((name, only))
        if not by_measure and len(exposure.models) > 1 and len(crude := exposure.conditional[0]) == 1:
            named.append((say("exposure.crude_measure", measure=Scale.of(results.fit.link, say).name), crude[0]))
    elif by_measure:
        named.append((say("estimand.marginal_odds_ratio"), by_measure["marginal_odds_ratio"]))
    return tuple(KeyFigure(label, *words.parts(say, effect)) for label, effect in named)


def findings(results: Results, say: Translator) -> list[str]:
    exposure = words.exposure_of(results)
    differences = [it for it in exposure.standardised if it.measure == "risk_difference" and it.estimate]
    told = [_difference(results, say, it) for it in differences] if len(differences) <= _MOST_TOLD else []
    # Outside a trial the number needed would read as a claim of cause, so there it waits for its caveat.
    if len(differences) == 1 and exposure.randomised:
        told[0] = say.join([told[0], number_needed(say, exposure)])
    if 1 < len(differences) <= _MOST_TOLD:
        ratios = [it for it in exposure.standardised if it.measure == "risk_ratio"]
        told.append(_ratios(say, exposure, ratios, say("exposure.risk_ratio")))
    if len(differences) != 1 or len(exposure.conditional[-1]) > 1 or exposure.risks_caveat:
        told.append(_conditional(results, say, exposure))
    told = [say.join(_tests(results, say, exposure)), *told, _subgroups(say, exposure)]
    if exposure.risks_caveat:
        told.append(say.tell(exposure.risks_caveat))
    return [text for text in told if text]


def _with_details(say: Translator, effect: Effect) -> str:
    """Such as "1.40 (95% CI 1.05 to 1.85; p = 0.021)"."""
    return say.qualified(*words.parts(say, effect), say.p_phrase(effect.estimate.p if effect.estimate else None))


def _difference(results: Results, say: Translator, effect: Effect) -> str:
    exposure = words.exposure_of(results)
    (found, _), comparison = words.shown(effect), effect.comparison
    assert found is not None
    to, start = (words.group(results, say, at) for at in (comparison.to, comparison.start))
    if found.low is None or found.high is None or found.p is None:
        return say("exposure.difference_bare", to=to, start=start, value=words.parts(say, effect)[0])
    size, low, high = precision.POINTS.alone(abs(found.value), abs(found.low), abs(found.high))
    if exposure.randomised:
        to, start = (level_name(results, say, exposure.variable, at) for at in (comparison.to, comparison.start))
    elif exposure.variable.levels:
        to, start = two_groups(results, say, exposure.variable, comparison.to, comparison.start)
    values = {"to": to, "start": start, "p": say.p_phrase(found.p), "size": size, "low": low, "high": high}
    if found.low <= 0 <= found.high:
        return say("exposure.effect_unsettled" if exposure.randomised else "exposure.difference_unsettled", **values)
    if found.value < 0:
        values |= {"low": high, "high": low}
        return say("exposure.effect_lower" if exposure.randomised else "exposure.difference_lower", **values)
    return say("exposure.effect_higher" if exposure.randomised else "exposure.difference_higher", **values)


def _people(number: float | None) -> str:
    """Rounded up, as is the custom."""
    assert number is not None
    return numbers.count(math.ceil(abs(number) - 1e-9)) if math.isfinite(number) else "∞"


def number_needed(say: Translator, exposure: Exposure) -> str:
    """For an exposure of two levels."""
    key = "exposure.needed_sentence" if exposure.randomised else "exposure.needed_sentence_exposed"
    return say(key, number=needed_text(say, exposure.numbers_needed[0][1]))


def needed_text(say: Translator, found: NumberNeeded) -> str:
    """Whether an event is a harm is not known here, so the words are "one fewer" and "one more"."""
    if not math.isfinite(found.value):
        return "∞"
    text = say("exposure.needed_fewer" if found.value < 0 else "exposure.needed_more", number=_people(found.value))
    if found.at_low is None or found.at_high is None:
        return text
    if found.through_infinity:
        limits = say("exposure.needed_infinity", fewer=_people(found.at_low), more=_people(found.at_high))
    else:
        low, high = sorted(map(abs, (found.at_low, found.at_high)))
        limits = say("phrase.range", low=_people(low), high=_people(high))
    return say.qualified(text, say("phrase.limits", limits=limits))


def _ratios(say: Translator, exposure: Exposure, effects: Sequence[Effect], measure: str) -> str:
    items = [
        say(
            "exposure.ratio_per" if it.comparison.kind in ("step", "fold") else "exposure.ratio_item",
            value=_with_details(say, it),
            contrast=words.contrast(say, exposure.variable, it.comparison),
        )
        for it in effects
    ]
    key = "exposure.ratios_adjusted" if words.confounders(exposure) else "exposure.ratios_crude"
    return say(key, measure=measure, name=say.label(exposure.variable.name), items=say.series(items))


def _conditional(results: Results, say: Translator, exposure: Exposure) -> str:
    effects = exposure.conditional[-1]
    if len(effects) > _MOST_TOLD:
        return say("exposure.many_comparisons", count=len(effects), name=say.label(exposure.variable.name))
    told = _ratios(say, exposure, effects, Scale.of(results.fit.link, say).name)
    only = effects[0].estimate if len(effects) == 1 else None
    if only and only.low is not None and only.high is not None and only.low <= (effects[0].null or 0) <= only.high:
        return say.join([told, say("exposure.unsettled")])
    return told


def _tests(results: Results, say: Translator, exposure: Exposure) -> Iterator[str]:
    name = exposure.variable.name
    if len(exposure.conditional[-1]) > 1 and (whole := exposure.tests[-1]) and whole.p is not None:
        yield say("exposure.overall_test", name=say.label(name), p=say.p_phrase(whole.p))
    if exposure.trend and exposure.trend.p is not None:
        yield say("exposure.trend_test", p=say.p_phrase(exposure.trend.p))
    if exposure.curve and (test := exposure.curve.nonlinearity) and test.p is not None:
        yield say("exposure.nonlinearity_test", p=say.p_phrase(test.p))
    (predictor,) = (it for it in results.predictors if it.variable.name == name)
    for test in predictor.interactions:
        if test.p is not None:
            yield say("exposure.interaction_test", term=say.term(test.term), p=say.p_phrase(test.p))


def _subgroups(say: Translator, exposure: Exposure) -> str:
    untested = [say.value(it.variable.label) for it in exposure.subgroups if not it.interaction]
    return say.join(
        [_interactions(say, exposure), say("exposure.subgroups_untested", names=untested) if untested else ""]
    )


def _interactions(say: Translator, exposure: Exposure) -> str:
    tested = [(it.variable, it.interaction.p) for it in exposure.subgroups if it.interaction]
    clear = [
        say.qualified(say.value(variable.label), say.p_phrase(p))
        for variable, p in tested
        if p is not None and p < say.alpha
    ]
    if clear:
        return say.join(
            [
                say("exposure.subgroups_differ", items=clear),
                say("exposure.subgroups_chance", count=len(tested)) if len(tested) > 1 else "",
            ]
        )
    return say("exposure.subgroups_alike", names=[say.value(it.label) for it, _ in tested]) if tested else ""
