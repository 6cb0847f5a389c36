"""What the pieces of the report call the groups, the models and the measures."""

from __future__ import annotations

from dataclasses import replace

from ....design.terms import Term, Variable, variables_of
from ....i18n import numbers, precision
from ....i18n.precision import Style
from ....results.exposure import Count, Effect, Exposure
from ....results.fit import Estimate
from ....results.imputation import Imputation
from ....results.predictors import Comparison
from ....results.results import Results
from ... import cells, groups
from ...cells import Entry
from ...tables import Cell
from ...translator import Translator
from ...vocabulary import Scale, sample_shows_risk


def exposure_of(results: Results) -> Exposure:
    found = results.find(Exposure)
    assert found is not None
    return found


def value(say: Translator, variable: Variable, at: str | float | None) -> str:
    """A level, or an amount with its unit."""
    if variable.levels:
        return groups.level_text(say, variable.label, variable.levels, str(at))
    return say.amount(variable.name, float(f"{at:.6g}") if isinstance(at, float) else at)


def group(results: Results, say: Translator, at: str | float | None) -> str:
    """Those at one value of the exposure, such as "for placebo", "without smoking" or "at age 50"."""
    variable = exposure_of(results).variable
    if not variable.levels:
        return say("exposure.at_amount", name=say.label(variable.name), value=value(say, variable, at))
    return groups.group(results, say, variable, str(at))


def contrast(say: Translator, variable: Variable, comparison: Comparison) -> str:
    """Such as "per 10" or "140 vs 120, where sex = male"."""
    if variable.levels:
        to, start = (value(say, variable, at) for at in (comparison.to, comparison.start))
        text = say("contrast.level", to=to, start=start)
    else:
        text = say.contrast(comparison, variable.name)
    return say.where(text, comparison.given)


def adjusted_for(exposure: Exposure, terms: tuple[Term, ...]) -> list[Term]:
    return [term for term in terms if exposure.variable.name not in variables_of([term])]


def confounders(exposure: Exposure) -> list[str]:
    """The other variables of the last model."""
    return [name for name in variables_of(exposure.models[-1].terms) if name != exposure.variable.name]


def model_name(say: Translator, exposure: Exposure, number: int) -> str:
    if not number:
        return say("exposure.crude_model")
    return say("exposure.adjusted_model") if len(exposure.models) == 2 else say("nested.model", number=number)


def conditional_name(results: Results, say: Translator) -> str:
    """Such as "Adjusted odds ratio"."""
    key = "exposure.adjusted_measure" if confounders(exposure_of(results)) else "exposure.crude_measure"
    return say(key, measure=Scale.of(results.fit.link, say).name)


def shown(effect: Effect) -> tuple[Estimate | None, Style]:
    """As it is written. A difference of risks is in percentage points."""
    found = effect.estimate
    if found and effect.measure == "risk_difference":
        low, high = (None if it is None else 100 * it for it in (found.low, found.high))
        return replace(found, value=100 * found.value, low=low, high=high), precision.POINTS
    if effect.null is None:
        return found, precision.PERCENT
    return found, precision.RATIO if effect.null else precision.DIFFERENCE


def entry(say: Translator, effect: Effect) -> Entry:
    found, style = shown(effect)
    return cells.estimate(found, style) if found else say("phrase.not_estimable")


def parts(say: Translator, effect: Effect) -> tuple[str, str]:
    """The value, and "95% CI a to b", which is empty where there is no interval."""
    found, style = shown(effect)
    if found is None:
        return say("phrase.not_estimable"), ""
    return say.named_limits(found, style)


def counts_heading(results: Results, say: Translator) -> str:
    return say("exposure.events_of" if sample_shows_risk(results) else "exposure.cases_of")


def counts_entry(results: Results, count: Count) -> Entry:
    """With the share only where it is a risk. Sampling weights change the share, and not the counts."""
    plain = cells.fraction(count.events, count.size)
    if count.share is None or not sample_shows_risk(results):
        return plain
    return Cell(f"{plain.text} ({numbers.percent(count.share, 1)})", {**plain.values, "share": count.share})


def counts_notes(results: Results, say: Translator) -> list[str]:
    """Where the counts are not what the estimates beside them rest on."""
    exposure, imputation = exposure_of(results), results.find(Imputation)
    counted = {exposure.variable.name, *(it.variable.name for it in exposure.subgroups)}
    has_gaps = imputation is not None and any(it.variable.name in counted for it in imputation.variables)
    return [say("exposure.recorded_counts")] * has_gaps


def is_weighted(exposure: Exposure) -> bool:
    return any(it.share is not None and abs(it.share * it.size - it.events) > 1e-6 * it.size for it in exposure.counts)
