"""How observed shares follow predicted probabilities: in total, and along a smooth curve."""

from __future__ import annotations

import math

import numpy as np

from ..core.parts import Floats
from ..core.tally import Tally
from ..design.links import Link
from ..models.distributions import critical_value
from ..models.engine.blocks import tallied_block
from ..models.engine.kernel import ModelRows, solve
from ..models.engine.solver import Likelihood, maximise
from ..models.fit import ratio_estimate
from ..results.fit import Estimate
from ..results.performance import RiskHistogram
from ..results.predictors import Prediction
from .thresholds import share_below
from .units import Units, covariance_of_totals

# Harrell's quantiles for the knots, by the fewest individuals with the rarer outcome that each set needs.
_KNOTS = {500: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), 20: (0.1, 0.5, 0.9)}
_FEWEST_VALUES, _CURVE_POINTS, _MOST_BARS = 11, 60, 50
_SEPARATED_VARIANCE = 1e4


def observed_over_expected(scores: Tally, expected: float, link: Link, level: float, units: Units | None) -> Estimate:
    """The variance of its logarithm is that of Σ(y/O − p/E), over the individuals or their units."""
    observed, df = float(scores.events.sum()), None
    if not expected > 0:
        return Estimate(math.inf)
    if units:
        sums = units.sums(_excess_terms, link, observed, expected)
        variance, df = float(covariance_of_totals(sums)[0, 0]), sums.shape[1] - 1
    else:
        shares = link.probability(scores.values) / expected
        variance = float(scores.events @ (1 / observed - shares) ** 2 + scores.others @ shares**2)
    return ratio_estimate(observed / expected, variance, critical_value(level, df))


def _excess_terms(eta: Floats, events: Floats, trials: Floats, link: Link, observed: float, expected: float) -> Floats:
    return np.array([events / observed - trials * link.probability(eta) / expected])


def smooth_calibration(scores: Tally, link: Link, level: float, units: Units | None) -> tuple[Prediction, ...]:
    """The outcome regressed on a restricted cubic spline of the linear predictor, with a pointwise Wald band.

    It spans the middle 99% of the predictions. It is empty where they are too few or too alike to carry a curve.
    """
    rarer = min(scores.events.sum(), scores.others.sum()).round(6)
    shares = next((shares for fewest, shares in _KNOTS.items() if rarer >= fewest), ())
    knots = np.unique([scores.quantile(share) for share in shares])
    if len(knots) < 3 or len(scores.values) < _FEWEST_VALUES:
        return ()
    rows = ModelRows(tallied_block(scores, _spline_basis(scores.values, knots)), link)
    fit = solve(maximise(Likelihood(rows, float(scores.trials.sum())), np.zeros(len(knots)), 1e-12))
    covariance, df = fit.cov_unscaled, None
    if not fit.converged:
        return ()
    if units:
        sums = units.sums(_score_terms, link, knots, fit.beta)
        covariance, df = covariance @ covariance_of_totals(sums) @ covariance, sums.shape[1] - 1
    etas = np.linspace(share_below(scores, 0.005), share_below(scores, 0.995), _CURVE_POINTS)
    basis = _spline_basis(etas, knots)
    fitted, variances = fit.beta @ basis, np.einsum("ij,ik,kj->j", basis, covariance, basis)
    if not np.median(variances) < _SEPARATED_VARIANCE:
        return ()
    half = critical_value(level, df) * np.sqrt(variances.clip(0))
    points = zip(*(link.probability(it).tolist() for it in (etas, fitted, fitted - half, fitted + half)), strict=True)
    return tuple(Prediction(at, Estimate(value, low=low, high=high)) for at, value, low, high in points)


def _spline_basis(eta: Floats, knots: Floats) -> Floats:
    """(knots, rows): a constant, a line, and cubics that are straight beyond the outer knots (Harrell 2015, §2.4.5)."""
    x, t = ((it - knots[0]) / (knots[-1] - knots[0]) for it in (eta, knots))
    beyond = np.maximum(x - t[:, None], 0)
    cubes = beyond * beyond * beyond
    slopes = (cubes[:-1] - cubes[-1]) / (1 - t[:-1, None])
    return np.vstack([np.ones(len(x)), x, slopes[:-1] - slopes[-1]])


def _score_terms(eta: Floats, events: Floats, trials: Floats, link: Link, knots: Floats, beta: Floats) -> Floats:
    basis = _spline_basis(eta, knots)
    terms: Floats = basis * link.derivatives(beta @ basis, events, trials, weighted=False)[1]
    return terms


def risk_histogram(risks: Tally) -> RiskHistogram:
    """Bars of a round width, from 0 to the risk that 99.5% do not exceed. Those beyond it are not counted."""
    top = max(share_below(risks, 0.995), 1e-6)
    power = 10.0 ** math.floor(math.log10(top / _MOST_BARS))
    width = next(power * factor for factor in (1, 2, 5, 10) if top <= power * factor * _MOST_BARS)
    edges = (width * np.arange(math.ceil(top / width) + 1)).round(12)
    events, others = (np.histogram(risks.values, edges, weights=it)[0].tolist() for it in (risks.events, risks.others))
    return RiskHistogram(tuple(edges.tolist()), tuple(events), tuple(others))
