"""The table of coefficients: each estimate with its odds ratio, and its standardised, crude and marginal forms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..cases import Study
from ..model.terms import Column, Encoding
from ..results import Coefficient, Estimate
from .adjusted import Adjusted
from .contrasts import unit_of
from .crude import Crude
from .design import Design
from .fitted import Fitted, scaled
from .solver import Maximum

_LARGEST_EXPONENT = 700


def tabulate(
    study: Study,
    design: Design,
    fitted: Fitted,
    estimates: Sequence[Estimate],
    crude: Iterable[Crude],
    adjusted: dict[str, Adjusted],
    ml: Maximum | None,
) -> list[Coefficient]:
    """`estimates` are in the data's own units, and `ml` is the fit to show beside least squares."""
    encoding, coefficients = design.encoding, []
    alone, effects = _crude_estimates(crude), _marginal_effects(encoding, adjusted)
    beside = replace(fitted, best=ml, covariance=ml.inverse) if ml else None
    at_means = fitted.contrast(np.eye(1, design.size)[0])
    for index, contrast in enumerate(encoding.to_own_units()):
        column, estimate, wald = encoding.columns[index], estimates[index], fitted.contrast(contrast)
        unit = unit_of(study, column)
        has_ratio = design.link.name == "logit" and estimate.value * unit < _LARGEST_EXPONENT
        coefficients.append(
            Coefficient(
                column=column,
                estimate=estimate,
                z=wald.value / wald.se if wald.se else None,
                p_wald=wald.p,
                unit=unit,
                odds_ratio=math.exp(estimate.value * unit) if has_ratio else None,
                standardised=scaled(estimate, encoding.scales[index]) if index else at_means,
                crude=alone.get(column),
                ame=effects.get(index),
                ml=beside.contrast(contrast) if beside else None,
            )
        )
    return coefficients


def _crude_estimates(crude: Iterable[Crude]) -> dict[Column, float]:
    return {
        model.encoding.columns[index]: float(value / model.encoding.scales[index])
        for model in crude
        for index, value in zip(model.columns, model.fitted.best.beta, strict=True)
        if index
    }


def _marginal_effects(encoding: Encoding, adjusted: dict[str, Adjusted]) -> dict[int, Estimate]:
    """A variable's marginal effect runs through all its terms, and is given once, beside its first column."""
    first: dict[tuple[str, int], int] = {}
    for index, column in enumerate(encoding.columns):
        if len(column.pieces) == 1:
            (piece,) = column.pieces
            first.setdefault((piece.factor.variable, piece.index if piece.factor.transform == "level" else 0), index)
    return {
        first[name, level]: effect
        for name, found in adjusted.items()
        for level, effect in found.effects.items()
        if (name, level) in first
    }
