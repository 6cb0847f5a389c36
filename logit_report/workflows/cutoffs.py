"""Cut-offs, as further analyses: of markers, and of the predicted probability."""

from __future__ import annotations

from dataclasses import replace

from ..core.errors import OptionError
from ..i18n.messages import Message
from ..results.cutoffs import Cutoffs
from ..spec.threshold import check_threshold_by_outcome, is_given
from ..validation.cutoffs import RESAMPLES, best_cutoff
from .workflow import Context


def marker_cutoffs(context: Context) -> Cutoffs | None:
    spec, validation = context.plan.spec, context.results.validation
    options, by_outcome = spec.options, spec.case_control or bool(spec.matched)
    if is_given(options.threshold) and validation is None:
        raise OptionError("threshold.no_probabilities")
    if by_outcome:
        check_threshold_by_outcome(options.threshold)
    if not spec.markers:
        return None
    dependent = bool(spec.cluster or spec.survey_weights or (validation and validation.dependent))
    variables = spec.all_variables
    found = [
        best_cutoff(context.plan.sample, variables[name], options.level, options.seed, dependent=dependent)
        for name in spec.markers
    ]
    if by_outcome:
        found = [replace(it, classification=it.classification.given_outcome()) for it in found]
    methods = [Message("cutoff.method", names=spec.markers)]
    methods.append(Message("cutoff.method_units") if dependent else Message("cutoff.method_bootstrap", count=RESAMPLES))
    methods += [Message("cutoff.method_unmatched")] if spec.matched else []
    return Cutoffs(tuple(found), bool(spec.survey_weights), methods=tuple(methods))
