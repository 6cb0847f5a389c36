"""The fit whose predictions are the population's probabilities, if the design gives any."""

from __future__ import annotations

import math
from dataclasses import replace

from ..i18n.messages import Message
from ..models.engine.blocks import DesignBlock
from ..models.fit import Fit


def population_fit(fit: Fit) -> Fit | None:
    """Use this for whatever is a probability: risks, margins, curves and the saved model. Its slopes are `fit`'s."""
    params, prevalence = fit.prediction_params, fit.spec.options.prevalence
    if params is None or (fit.spec.case_control and prevalence is None):
        return None
    if fit.control_mortality:
        return None  # an average over the rows would take it as known, and have too narrow an interval
    if len(fit.completed) > 1:
        fit = fit.with_completed(list(filter(None, map(population_fit, fit.completed))))
    fit = fit if params is fit.params else replace(fit, params=params)
    return fit if prevalence is None else _at_prevalence(fit, prevalence)


def probability_note(fit: Fit) -> Message | None:
    """Why the probabilities do not follow from the reported intercept, if they do not."""
    prevalence = fit.spec.options.prevalence
    return fit.probability_note if prevalence is None else Message("estimation.prevalence", prevalence=prevalence)


def _at_prevalence(fit: Fit, prevalence: float) -> Fit:
    """Prior correction (Prentice and Pyke 1979): sampling by outcome moves only the intercept.

    The numbers of cases and controls were fixed, so 1/cases + 1/controls comes off its variance.
    """
    totals, params = fit.design.totals, fit.params.copy()
    case_weight, control_weight = prevalence / totals.rate, (1 - prevalence) / (1 - totals.rate)
    params[0] += math.log(case_weight / control_weight)
    vcov = None if fit.vcov is None else fit.vcov.copy()
    if vcov is not None and fit.inference.covariance.is_model_based:
        vcov[0, 0] -= 1 / totals.events + 1 / (totals.trials - totals.events)
    blocks = fit.design.blocks.map(_as_population, case_weight, control_weight)
    return replace(fit, params=params, vcov=vcov, design=replace(fit.design, blocks=blocks))


def _as_population(block: DesignBlock, case_weight: float, control_weight: float) -> DesignBlock:
    """Weighted so that averages over the rows are the population's. The weights keep their total."""
    rows = block.observations
    cases, controls = case_weight * rows.row_events, control_weight * (rows.row_trials - rows.row_events)
    return replace(block, observations=replace(rows, row_events=cases, row_trials=cases + controls))
