"""What is kept of a fit, to score new rows."""

from __future__ import annotations

from dataclasses import replace

from ..inference.population import population_fit
from ..models.fit import Fit
from ..results.saved_model import SavedModel


def saved_model(fit: Fit) -> SavedModel:
    population = population_fit(fit)
    kept = population or fit
    # What a single cluster decides has no measured variance, and the file cannot say which predictions rest on it.
    covariance = None if kept.vcov is None or kept.unmeasured is not None else tuple(map(tuple, kept.vcov.tolist()))
    model = SavedModel(
        fit.design.link.name, fit.design_info, tuple(kept.params.tolist()), covariance, fit.critical, fit.spec.offset
    )
    if fit.control_mortality:
        return replace(model, control_mortality=fit.control_mortality)
    if population:
        return model
    return replace(model, no_probabilities="matched" if fit.prediction_params is None else "case_control")
