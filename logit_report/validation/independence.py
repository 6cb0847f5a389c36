"""What a fit shows of how independent its individuals are, which decides how they are resampled."""

from __future__ import annotations

import numpy as np

from ..models.fit import Fit, variance_ratios
from ..results.performance import FoldUnit


def overfitting_directions(fit: Fit) -> float:
    """In how many equal ways the slopes can overfit. Their common scale is not one, as it changes no rank."""
    if fit.design.size <= 2:
        return 1.0
    ratios = np.ones(fit.design.size - 1)
    if fit.vcov is not None and not fit.inference.covariance.is_model_based:
        # Satterthwaite's count: slopes that clusters make far less sure do most of the overfitting.
        ratios = variance_ratios(fit.vcov[1:, 1:], fit.cov_unscaled[1:, 1:])[0]
    return max(1.0, float(ratios.sum() ** 2 / (ratios @ ratios)) - 1)


def is_dependent(fit: Fit) -> bool:
    return dependent_units(fit) is not None or fit.sample.has_sampling_weights


def dependent_units(fit: Fit) -> FoldUnit | None:
    """What holds individuals that are not independent of one another."""
    if fit.spec.cluster:
        return "clusters"
    scattered = fit.groups is not None and fit.groups.excessive
    allowed_for = fit.vcov is not None and not fit.inference.covariance.is_model_based
    return "groups" if fit.inference.covariance.is_quasi or (scattered and allowed_for) else None
