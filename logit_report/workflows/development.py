"""The summaries that are saved with a model, so that it can be validated on other rows."""

from __future__ import annotations

from ..results.development import Development, DevelopmentRecord
from ..validation.shift import distribution
from .workflow import Context


def record_development(context: Context) -> DevelopmentRecord | None:
    spec, sample, results = context.plan.spec, context.plan.sample, context.results
    if spec.outcome_coding is None:
        return None
    totals, validation = sample.totals, results.validation
    predictors = {
        it.name: distribution(sample.recorded_tallies[it.name], it, totals.trials / totals.weighted_trials)
        for it in results.model.inputs
        if it.name in sample.grids
    }
    development = Development(
        spec.outcome_coding,
        totals.events,
        totals.trials,
        spec.case_control,
        results.data.digest,
        validation.lead.auc.value if validation else None,
        bool(validation and validation.validated),
        predictors,
    )
    return DevelopmentRecord(development)
