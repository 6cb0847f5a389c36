"""The table of coefficients: each estimate with its odds ratio, and its standardised, crude and marginal forms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..design.terms import DesignColumn, DesignInfo
from ..models.binomial import as_binomial
from ..models.fit import Fit, exponentiated, scaled
from ..results.fit import Coefficient, Estimate
from .adjusted import Adjusted
from .contrasts import unit_of

_LARGEST_EXPONENT = 700


def tabulate(
    fit: Fit, estimates: Sequence[Estimate], alone: Mapping[DesignColumn, Estimate], adjusted: dict[str, Adjusted]
) -> list[Coefficient]:
    """`estimates` are in the data's own units."""
    design, design_info, coefficients = fit.design, fit.design_info, []
    effects = _marginal_effects(design_info, adjusted)
    ml = binomial.solution.ml if (binomial := as_binomial(fit)) else None
    beside = replace(fit, params=ml.beta, vcov=ml.cov_unscaled) if ml else None
    at_means = fit.contrast(np.eye(1, design.size)[0])
    for index, contrast in enumerate(design_info.to_own_units()):
        column, estimate, wald = design_info.columns[index], estimates[index], fit.contrast(contrast)
        unit = unit_of(design, column)
        has_ratio = design.link.is_logit and estimate.value * unit < _LARGEST_EXPONENT
        coefficients.append(
            Coefficient(
                column=column,
                estimate=estimate,
                z=wald.value / wald.se if wald.se else None,
                p_wald=wald.p,
                unit=unit,
                odds_ratio=exponentiated(scaled(estimate, unit)) if has_ratio else None,
                standardised=scaled(estimate, design_info.scales[index]) if index else at_means,
                crude=alone.get(column),
                ame=effects.get(index),
                ml=beside.contrast(contrast) if beside else None,
            )
        )
    # A model without probabilities has no intercept: its first column only keeps the others in their places.
    return coefficients[1:] if fit.prediction_params is None else coefficients


def _marginal_effects(design_info: DesignInfo, adjusted: dict[str, Adjusted]) -> dict[int, Estimate]:
    """A variable's marginal effect runs through all its terms, and is given once, beside its first column."""
    first: dict[tuple[str, int], int] = {}
    for index, column in enumerate(design_info.columns):
        if len(column.functions) == 1:
            (function,) = column.functions
            first.setdefault(
                (function.component.variable, function.index if function.component.transform == "level" else 0), index
            )
    return {
        first[name, level]: effect
        for name, found in adjusted.items()
        for level, effect in found.effects.items()
        if (name, level) in first
    }
