"""Risks standardised over the sample, and the measures that compare them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.errors import OptionError
from ...core.parts import Floats
from ...design.terms import Variable
from ...i18n.messages import Message
from ...models.fit import Fit, wald_estimate
from ...results.exposure import Count, Effect
from ...results.fit import Estimate
from ...results.predictors import Comparison
from ..contrasts import quartiles, reference_of
from ..estimands import ESTIMANDS, Estimand
from ..margins import averages
from ..population import population_fit
from .randomised import covariance_by_unit, individuals_are_independent, trial_risks


class Standardised(NamedTuple):
    effects: tuple[Effect, ...] = ()
    methods: tuple[Message, ...] = ()
    caveat: Message | None = None


def standardise(fit: Fit, exposure: Variable, conditional: Sequence[Effect], counts: Sequence[Count]) -> Standardised:
    """`conditional` are the fit's own effects, which show what the data determine."""
    if population_fit(fit) is None:
        key = "exposure.no_risks_matched" if fit.prediction_params is None else "exposure.no_risks_case_control"
        return Standardised(caveat=Message(key))
    lost = [it.comparison for it in conditional if it.estimate is None]
    tied = fit.design_info.tied_variables | fit.design.separated_variables
    if exposure.name in tied or len(lost) == len(conditional) or any(it.given for it in lost):
        return Standardised(caveat=Message("exposure.no_risks_cells"))
    points: Sequence[str | float] = exposure.levels or _amounts(fit, exposure.name)
    # A level with one outcome has no residual variance to go by, and its risk is far from normal on any scale.
    pure = {at for at, it in enumerate(counts) if not 0 < it.events < it.size}
    by_design = fit.spec.options.randomised and fit.vcov is not None and not pure
    values = np.arange(len(points)) if exposure.levels else np.array(points)
    found = fit.pool(lambda one: on_their_scales(one, exposure.name, values, by_design))

    def effect(estimand: Estimand, at: int) -> Effect:
        comparison = Comparison("level" if exposure.levels else "span", points[0], points[at], (), None, None)
        estimate = found.get((estimand.name, at))
        if estimate and (at in pure or (0 in pure and estimand.null is not None)):
            estimate = Estimate(estimate.value)
        return Effect(estimand.name, estimand.null, comparison, estimate and estimand.reported(estimate))

    effects = tuple(effect(estimand, at) for estimand, at in _wanted(len(points)))
    caveat = Message("exposure.one_outcome") if pure else None
    return Standardised(effects, tuple(_methods(fit, exposure, by_design)), caveat)


def on_their_scales(fit: Fit, name: str, values: NDArray[Any], by_design: bool) -> dict[tuple[str, int], Estimate]:
    """Each estimand at each of the exposure's values, in one complete data set, on the scale where it is normal."""
    population = population_fit(fit)
    assert population is not None
    if by_design and individuals_are_independent(fit):
        return _with_covariance(*trial_risks(population, name), fit.level, None)
    means = averages(population.design, population.params, {name: values})[name]
    risks, gradients = means.probabilities, means.gradients
    if by_design:
        covariance = covariance_by_unit(population, name, risks, gradients, fit.sample.tallies[name].trials)
        found = _with_covariance(risks, covariance, fit.level, fit.t_df)
    by_delta = {key: population.wald(*it) for key, it in _linearised(risks, gradients).items()}
    # What the fit's covariance cannot measure, such as an arm of one cluster, gets no interval either way.
    return {key: found[key] if by_design and it.se else it for key, it in by_delta.items()}


def check_trial(fit: Fit, exposure: Variable) -> None:
    """Refuses what the variance of a trial cannot honour, and the options alone do not show."""
    spec = fit.spec
    if not exposure.levels:
        raise OptionError("exposure.randomised_amount", name=exposure.name)
    if not spec.link.is_logit and not individuals_are_independent(fit):
        raise OptionError("exposure.randomised_link", link=spec.link.name)


def _wanted(count: int) -> list[tuple[Estimand, int]]:
    return [(it, at) for it in ESTIMANDS if not it.conditional for at in range(it.null is not None, count)]


def _linearised(risks: Floats, gradients: Floats) -> dict[tuple[str, int], tuple[float, Floats]]:
    """Without those that do not exist, such as a ratio to a risk of zero."""
    found = {(it.name, at): it.linearised(risks, gradients, at) for it, at in _wanted(len(risks))}
    return {key: it for key, it in found.items() if math.isfinite(it[0])}


def _with_covariance(
    risks: Floats, covariance: Floats, level: float, df: float | None
) -> dict[tuple[str, int], Estimate]:
    def wald(value: float, gradient: Floats) -> Estimate:
        variance = float(gradient @ covariance @ gradient)
        return wald_estimate(value, variance, level, df) if variance > 0 else Estimate(value)

    return {key: wald(*it) for key, it in _linearised(risks, np.eye(len(risks))).items()}


def _amounts(fit: Fit, name: str) -> list[float]:
    """The first and third quartiles, or wider landmarks where they tie; or a curve's reference and each quartile."""
    tally = fit.sample.recorded_tallies[name]
    if (reference := reference_of(fit.design, name)) is not None:
        return [reference, *(it for it in quartiles(tally) if it != reference)]
    low, high = tally.quantile(0.25), tally.quantile(0.75)
    return [low, high] if low < high else [(wider := quartiles(tally))[0], wider[-1]]


def _methods(fit: Fit, exposure: Variable, by_design: bool) -> list[Message]:
    if exposure.levels:
        told = [Message("exposure_methods.standardised")]
    elif exposure.name in fit.spec.curve_references:
        told = [Message("exposure_methods.standardised_reference")]
    else:
        told = [Message("exposure_methods.standardised_amount")]
    if fit.vcov is None:
        return told
    if not by_design:
        why = [Message("exposure_methods.one_outcome_arm")] if fit.spec.options.randomised else []
        return [*told, Message("exposure_methods.delta"), *why]
    if not individuals_are_independent(fit):
        return [*told, Message("exposure_methods.trial_by_unit")]
    is_balanced = fit.spec.link.is_logit and fit.probability_note is None
    return [*told, *[Message("exposure_methods.augmented")] * (not is_balanced), Message("exposure_methods.trial")]
