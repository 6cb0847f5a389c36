"""The same model, fitted to the rows that need no imputation, for comparison with the pooled one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import DataError, FitError
from ..core.parts import Mask
from ..design.terms import DesignColumn
from ..models.fit import Fit
from ..models.imputation.pooled_fit import PooledFit
from ..results.fit import Estimate
from ..results.imputation import Compared, PooledCoefficient
from ..sample.observations import Observations
from ..sample.sample import Sample
from .contrasts import plan_comparisons, replanned


def complete_cases(fit: Fit) -> Sample:
    return fit.sample.subset(_is_complete, [name for name in fit.spec.imputed if name in fit.spec.variables])


def _is_complete(observations: Observations, names: Sequence[str]) -> Mask:
    gaps = [np.zeros(len(observations), bool), *(observations.gaps[name] for name in names)]
    return np.asarray(~np.any(gaps, axis=0))


def complete_case_fit(fit: PooledFit, complete: Sample) -> Fit | None:
    """By the method that fitted each imputation. None where those rows cannot support the model."""
    if not complete.totals.rarer or complete.totals.rows <= fit.design.rank:
        return None
    if fit.spec.cluster and complete.clusters < 2:
        return None
    try:
        return fit.completed[0].like(sample=complete)
    except (FitError, DataError):
        return None


def compare(fit: PooledFit, other: Fit | None) -> tuple[Compared, ...]:
    """Of the exposure alone, if there is one: its confounders' odds ratios answer no question that was asked."""
    compared = []
    for name in [fit.spec.exposure] if fit.spec.exposure else fit.spec.variables:
        plans = plan_comparisons(fit.design, name)[0]
        theirs = replanned(other.design_info, name, plans) if other and name in other.design_info.used else None
        for at, plan in enumerate(plans):
            if plan.contrast is not None:
                contrast = theirs[at].contrast if theirs else None
                estimate = other.contrast(contrast) if other and contrast is not None else None
                comparison = replace(plan.comparison, adjusted=fit.contrast(plan.contrast))
                compared.append(Compared(name, comparison, estimate, fit.variances(plan.contrast).missing_information))
    return tuple(compared)


def pooled_coefficients(fit: PooledFit, other: Fit | None) -> tuple[PooledCoefficient, ...]:
    info, theirs = fit.design_info, dict[DesignColumn, Estimate]()
    # Without one of the columns, the others' coefficients can mean something else.
    if other and other.design_info.columns == info.columns:
        theirs = dict(zip(info.columns, map(other.contrast, other.design_info.to_own_units()), strict=True))
    return tuple(
        PooledCoefficient(
            column,
            info.level_of(column),
            it.df,
            it.missing_information,
            (it.between / it.imputations) ** 0.5,
            theirs.get(column),
        )
        for column, it in zip(info.columns, map(fit.variances, info.to_own_units()), strict=True)
    )
