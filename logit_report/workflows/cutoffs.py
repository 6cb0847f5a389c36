"""Cut-offs, as further analyses: of markers, and of the predicted probability."""

from __future__ import annotations

from dataclasses import replace

from ..core.errors import OptionError
from ..i18n.messages import Message
from ..results.cutoffs import Cutoffs, PopulationThreshold
from ..spec.threshold import check_threshold_by_outcome, is_given
from ..validation.cutoffs import RESAMPLES, best_cutoff
from ..validation.prevalence import at_prevalence
from .workflow import Context


def population_threshold(context: Context) -> PopulationThreshold | None:
    """Refuses any threshold that the design gives no meaning."""
    spec, validation = context.plan.spec, context.results.validation
    threshold, prevalence = spec.options.threshold, spec.options.prevalence
    if not is_given(threshold):
        return None
    if validation is None:
        raise OptionError("threshold.no_probabilities")
    if prevalence is None or not isinstance(threshold, float):
        if spec.case_control:
            check_threshold_by_outcome(threshold)
        return None
    level = None if validation.dependent else spec.options.level
    found = at_prevalence(validation.lead.at_threshold, threshold, prevalence, level)
    return PopulationThreshold(prevalence, found, methods=(Message("threshold.method_prevalence"),))


def marker_cutoffs(context: Context) -> Cutoffs | None:
    spec, validation, options = context.plan.spec, context.results.validation, context.plan.spec.options
    if not spec.markers:
        return None
    dependent = bool(spec.cluster or spec.survey_weights or (validation and validation.dependent))
    variables = spec.all_variables
    found = [
        best_cutoff(context.plan.sample, variables[name], options.level, options.seed, dependent=dependent)
        for name in spec.markers
    ]
    if spec.case_control or spec.matched:
        found = [replace(it, classification=it.classification.given_outcome()) for it in found]
    methods = [Message("cutoff.method", names=spec.markers)]
    methods.append(Message("cutoff.method_units") if dependent else Message("cutoff.method_bootstrap", count=RESAMPLES))
    methods += [Message("cutoff.method_unmatched")] if spec.matched else []
    return Cutoffs(tuple(found), bool(spec.survey_weights), methods=tuple(methods))
