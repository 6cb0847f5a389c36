"""What each predictor's numbers say, in words. The wording follows the interval, never the estimate alone."""

from __future__ import annotations

from ..design.terms import Variable
from ..i18n import numbers, precision
from ..results.fit import Estimate, TermTest
from ..results.predictors import Comparison, Predictor
from ..results.results import Results
from .groups import group, level_name, two_groups
from .translator import Translator, is_clear
from .vocabulary import Scale, exp, has_probabilities, is_adjusted

_LONGEST_LIST = 4
_MOST_CONDITIONAL = 6
_TOLD_AS_TIMES = 1.995


def headline(results: Results, say: Translator, predictor: Predictor) -> str:
    """The finding itself."""
    comparisons = predictor.comparisons
    known = [(comparison, comparison.adjusted) for comparison in comparisons if comparison.adjusted]
    separated = _separated(results, say, predictor)
    if not known:
        return separated or say("sentence.not_estimable", name=predictor.variable.label)
    if any(comparison.given for comparison in comparisons):
        return _conditional(results, say, predictor)
    if len(known) == 1 and comparisons[0].kind != "span":
        single = _single(results, say, predictor.variable, *known[0])
        return say.join([single, _reversal(results, say, *known[0]), separated])
    return say.join([_several(results, say, predictor, known), separated])


def _separated(results: Results, say: Translator, predictor: Predictor) -> str:
    """A level with only one outcome, which the fit set aside, is told by its counts."""
    variable = predictor.variable
    aliases = results.model.design_info.aliases
    if not any(alias.separated and alias.column.variables == [variable.name] for alias in aliases):
        return ""
    items = [
        say("item.counts", events=rate.events, trials=rate.trials, at=level_name(results, say, variable, rate.at))
        for rate in predictor.observed
        if variable.levels and rate.trials and rate.events in (0, rate.trials)
    ]
    return say("sentence.separated", items=items) if items else ""


def probabilities(results: Results, say: Translator, predictor: Predictor) -> str:
    """The adjusted probabilities, which make an odds ratio tangible."""
    points = predictor.adjusted
    if len(points) < 2 or not has_probabilities(results):
        return ""
    variable = predictor.variable
    kind = "level" if variable.levels else "value"
    if many := len(points) > _LONGEST_LIST:
        ordered = sorted(points, key=lambda point: point.probability.value)
        points = (ordered[0], ordered[-1])
    items = [
        say(
            f"item.probability_{kind}",
            at=group(results, say, variable, point.at)
            if variable.levels
            else _place(results, say, variable, point.at, first=point is points[0]),
            value=numbers.percent(point.probability.value),
        )
        for point in points
    ]
    averaged = say("phrase.averaged") if is_adjusted(results) else say("phrase.modelled")
    if results.data.case_control:
        averaged = say("phrase.at_prevalence")
    if many:
        return say("sentence.probability_range", averaged=averaged, lowest=items[0], highest=items[1])
    return say("sentence.probabilities", averaged=averaged, items=items)


def _place(results: Results, say: Translator, variable: Variable, at: str | float | None, first: bool = False) -> str:
    """A level or value in a list. Of a number's values, the first names the variable."""
    if variable.levels:
        return level_name(results, say, variable, at)
    return say.point(variable.name, at, named=first)


def _held(results: Results, say: Translator) -> str:
    return say("phrase.held") if is_adjusted(results) else ""


def _measure(results: Results, say: Translator, estimates: list[Estimate | None]) -> str:
    """Such as "odds ratio (95% CI)", which promises no interval where none follows."""
    name = Scale.of(results.fit.link, say).name
    return say.with_level(name) if any(one and one.low is not None for one in estimates) else name


def _change(say: Translator, value: float) -> str:
    """Such as "14% lower odds"."""
    ratio = exp(value)
    if ratio >= _TOLD_AS_TIMES:
        return say("change.times", ratio=precision.RATIO.alone(ratio, asked=say.decimals)[0])
    return say("change.higher" if value > 0 else "change.lower", percent=_percent(ratio))


def _percent(ratio: float) -> str:
    """Odds are never 100% lower, however small the ratio."""
    return numbers.percent(abs(max(ratio, 1e-9) - 1))


def _single(results: Results, say: Translator, variable: Variable, comparison: Comparison, estimate: Estimate) -> str:
    scale, name = Scale.of(results.fit.link, say), variable.label
    value, limits = say.named_limits(estimate, scale.format)
    details = [text for text in (limits, say.p_phrase(estimate.p)) if text]
    measured = f"{scale.short if scale.is_ratio else scale.name} {value}"
    if say.has_intervals and not is_clear(estimate):
        key = "phrase.measured_between" if comparison.kind == "level" else "phrase.measured_for"
        details = [say(key, measured=measured, contrast=say.contrast(comparison, variable.name)), *details]
        first = say("sentence.uncertain", name=name, held=_held(results, say), details=say.series(details))
        if not limits:
            return say.join([first, say("sentence.no_interval")])
        if not scale.is_ratio or estimate.low is None or estimate.high is None:
            return say.join([first, say("sentence.either_way")])
        low, high = _change(say, estimate.low), _change(say, estimate.high)
        if say.lang == "ja":  # its papers give the limits themselves
            _, low, high = scale.format(estimate.value, estimate.low, estimate.high)
        return say.join([first, say("sentence.compatible", low=low, high=high)])
    kind: str = "doubling" if comparison.kind == "fold" and comparison.to == 2 else comparison.kind
    if kind == "level" and scale.is_ratio:
        kind = "level_ratio" if estimate.value > 0 else "level_lower"
    gives_ratio = scale.is_ratio and (kind == "level_ratio" or exp(estimate.value) >= _TOLD_AS_TIMES)
    if not gives_ratio:
        details = [measured, *details]
    direction = "change.likelier" if estimate.value > 0 else "change.less_likely"
    if kind == "level":
        kind = "level_likelier" if estimate.value > 0 else "level_less_likely"
    to, start = say.value(comparison.to), ""
    if kind == "step":
        to, name = say.step(variable.name, comparison.to)
    elif variable.levels:
        to, start = two_groups(results, say, variable, comparison.to, comparison.start)
    return say(
        f"sentence.{kind}",
        name=name,
        to=to,
        start=start,
        change=_change(say, estimate.value) if scale.is_ratio else say(direction),
        held=_held(results, say),
        details=say.series(details or [measured]),
        ratio=value,
        percent=_percent(exp(estimate.value)),
    )


def _reversal(results: Results, say: Translator, comparison: Comparison, adjusted: Estimate) -> str:
    """Quoted alone, an adjusted finding that contradicts the raw data would mislead."""
    scale = Scale.of(results.fit.link, say)
    crude = comparison.crude
    if crude is None or not (is_clear(crude) and is_clear(adjusted)) or crude.value * adjusted.value > 0:
        return ""
    return say(
        "sentence.reversed",
        measure=(scale.short if scale.is_ratio else scale.name),
        value=say.parts(crude, scale.format)[0],
    )


def _several(results: Results, say: Translator, predictor: Predictor, known: list[tuple[Comparison, Estimate]]) -> str:
    """A factor's levels against one of them, or pairs of levels or of points on a curve."""
    scale = Scale.of(results.fit.link, say)
    name, levels = predictor.variable.label, predictor.variable.levels
    p = predictor.whole.p if predictor.whole else None
    kind = "levels" if levels else "curve"
    verdict = "untested" if p is None else "clear" if p < say.alpha else "unclear"
    held, tested = _held(results, say), say.p_phrase(p)
    opening = say(f"sentence.{kind}_{verdict}", name=name, quantity=scale.quantity, held=held, p=tested)
    style = "against" if len({comparison.start for comparison, _ in known}) == 1 and levels else "pairs"
    if many := len(known) > _LONGEST_LIST:
        known = [extreme(known, key=lambda pair: pair[1].value) for extreme in (min, max)]
    items = [
        say(
            f"item.{style}",
            to=_place(results, say, predictor.variable, comparison.to, first=comparison is known[0][0]),
            start=say.point(predictor.variable.name, comparison.start, named=False),
            value=say.interval(estimate, scale.format),
        )
        for comparison, estimate in known
    ]
    shared = {
        "measure": _measure(results, say, [estimate for _, estimate in known]),
        "start": _place(results, say, predictor.variable, known[0][0].start),
    }
    if many:
        return say.join([opening, say(f"sentence.{style}_range", lowest=items[0], highest=items[1], **shared)])
    return say.join([opening, say(f"sentence.{style}_list", items=items, **shared)])


def _conditional(results: Results, say: Translator, predictor: Predictor) -> str:
    """A variable in an interaction has no one odds ratio, so each is told with its conditions."""
    scale = Scale.of(results.fit.link, say)
    name = predictor.variable.label
    measure = _measure(results, say, [comparison.adjusted for comparison in predictor.comparisons])
    others = dict.fromkeys(other for comparison in predictor.comparisons for other, _ in comparison.given)
    held = _held(results, say) if len(results.predictors) > len(others) + 1 else ""
    if len(predictor.comparisons) > _MOST_CONDITIONAL:
        told = [say("sentence.many_conditions", name=name, measure=scale.name, others=[*map(say.label, others)])]
    else:
        items: dict[str, list[str]] = {}
        for comparison in predictor.comparisons:
            value = say.interval(comparison.adjusted, scale.format)
            item = say("item.where", value=value, where=say.settings(comparison.given))
            items.setdefault(say.contrast(comparison, predictor.variable.name), []).append(item)
        told = [
            say("sentence.conditional", name=name, contrast=contrast, measure=measure, items=listed, held=held)
            for contrast, listed in items.items()
        ]
    tests = [_interaction(results, say, predictor, test) for test in predictor.interactions[:_LONGEST_LIST]]
    if (p := main_p(results, say, predictor)) is None:
        return say.join([*told, *tests])
    key = "sentence.overall_clear" if p < say.alpha else "sentence.overall_unclear"
    return say.join([say(key, name=name, held=_held(results, say), p=say.p_phrase(p)), *tests, *told])


def main_p(results: Results, say: Translator, predictor: Predictor) -> float | None:
    """The p of the variable's own terms, unless the data support an interaction, which leaves it no one meaning.

    The test is of type II: it is made in the model without the variable's interactions.
    """
    unsupported = all(
        test.p is not None and test.p >= say.alpha and is_contrast_of_contrasts(results, test)
        for test in predictor.interactions
    )
    return predictor.whole.p if predictor.whole and unsupported else None


def is_contrast_of_contrasts(results: Results, test: TermTest) -> bool:
    """Without all its margins in the model, a product term's test is of more than the interaction."""
    model = results.model.design_info
    present = {frozenset(column.term) for column in (*model.columns, *(alias.column for alias in model.aliases))}
    return all(frozenset(test.term) - {component} in present for component in test.term)


def _interaction(results: Results, say: Translator, predictor: Predictor, test: TermTest) -> str:
    if test.p is None:
        return ""
    if len(predictor.interactions) > 1 or not is_contrast_of_contrasts(results, test):
        return say("sentence.term_test", term=say.term(test.term), p=say.p_phrase(test.p))
    others = [say.label(component.variable) for component in test.term if component.variable != predictor.variable.name]
    verdict = "clear" if test.p < say.alpha else "unclear"
    return say(f"sentence.interaction_{verdict}", others=others, p=say.p_phrase(test.p))
