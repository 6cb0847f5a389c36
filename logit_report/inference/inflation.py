"""How far the other terms inflate each term's variance."""

from __future__ import annotations

import math

import numpy as np

from ..core.parts import Floats
from ..design.terms import Term
from ..models.fit import Fit


def inflation(fit: Fit, terms: dict[Term, list[int]]) -> dict[Term, float]:
    """Fox and Monette's generalised variance inflation factors."""
    if len(terms) < 2 or fit.vcov is None:
        return {}
    covariance = fit.cov_unscaled
    precision = np.pad(np.linalg.inv(covariance[1:, 1:]), (1, 0))
    logs = {term: log_volume(covariance, at) + log_volume(precision, at) for term, at in terms.items()}
    return {term: math.exp(min(log, 700)) for term, log in logs.items()}


def log_volume(matrix: Floats, columns: list[int]) -> float:
    return float(np.linalg.slogdet(matrix[np.ix_(columns, columns)])[1])
