"""Whether the binomial likelihood has a maximum: the maximum itself, or the separation that forbids one."""

from __future__ import annotations

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..design.terms import BasisFunction
from .design_matrix import Design
from .engine.kernel import ModelRows, solve, together
from .engine.solver import Likelihood, Maximum, gain_left, maximise
from .separation import Separation, joint_separation, plain_separation

_ROUGH, _TIGHT = 1e-9, 1e-16
_LEVEL = 1e-4  # the score statistic that a reported fit may leave: a hundredth of a standard error
_FINEST_SPREAD = 1e-6  # of a column's middle values, in its standard deviations


def likelihood_of(design: Design) -> Likelihood:
    return Likelihood(ModelRows(design.blocks, design.link), design.totals.weighted_trials)


def null_start(design: Design, size: int) -> Floats:
    """The coefficients that give everyone the overall rate."""
    start = np.zeros(size)
    start[0] = design.link.of(np.array(design.totals.rate)) - design.spec.mean_offset
    return start


def maximum_or_separation(design: Design) -> Maximum | Separation:
    _refuse_extreme_values(design)
    if separation := plain_separation(design):
        return separation
    likelihood = likelihood_of(design)
    start = null_start(design, design.size) if design.start is None else design.start
    rough = solve(maximise(likelihood, start, _ROUGH))
    # A Newton step that moves no row's log odds by as much as 1 proves that the maximum exists: it yields positive
    # weights under which the signed rows sum to zero, which is the dual of the programme. Otherwise, solve that.
    proven = rough.converged and abs(rough.step) @ design.reach < 0.01
    if not proven and (separation := joint_separation(design, rough.beta)):
        return separation
    finished = rough.converged and rough.step @ rough.point.gradient < _TIGHT
    return rough if finished else solve(maximise(likelihood, rough.beta, _TIGHT))


def highest(likelihood: Likelihood, starts: list[Floats]) -> Maximum:
    """The best of the maxima that these starts lead to, checked afresh at the very coefficients to be reported."""
    fits = solve(together(maximise(likelihood, start, _TIGHT) for start in starts))
    best = checked(max(fits, key=lambda fit: fit.value if fit.converged else -np.inf))
    point = solve(likelihood.at(best.beta, curvature=True))
    if point.cov_unscaled is None or not gain_left(point, point.cov_unscaled) < _LEVEL:
        raise FitError("fit.not_converged")
    return best


def checked(best: Maximum) -> Maximum:
    if not best.converged:
        raise FitError("fit.not_converged")
    return best


def _refuse_extreme_values(design: Design) -> None:
    """Beside a vast value the others round to one, and would seem separated from it or unrelated to the outcome."""
    for component in dict.fromkeys(
        component for term in design.spec.terms for component in term if component.transform != "level"
    ):
        tally = design.sample.tallies[component.variable]
        values = BasisFunction(component).value(tally.values)
        gaps = values - np.average(values, weights=tally.trials)
        shares = tally.trials.cumsum() / tally.trials.sum()
        first, last = np.searchsorted(shares, [0.2, 0.8])
        if 0 < np.ptp(values[first : last + 1]) < _FINEST_SPREAD * np.sqrt(np.average(gaps**2, weights=tally.trials)):
            raise FitError("fit.extreme_value", column=component.variable, value=tally.values[abs(gaps).argmax()])
