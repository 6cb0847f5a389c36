"""Fitting the model by the method that was asked for, or that the data need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
from scipy.special import gammaln, xlogy

from ..core.errors import FitError, OptionError
from ..core.parts import Floats
from ..design.terms import BasisFunction
from ..results.fit import AscentTrace, Method
from ..sample.study import Study
from ..spec.options import Options
from .design_matrix import Design, DesignBlock
from .engine.kernel import ModelRows, Task, solve, together
from .engine.solver import Likelihood, Maximum, maximise
from .glm import fit_glm
from .gradient import ascend
from .separation import Separation, joint_separation, plain_separation
from .wls import least_squares

_ROUGH, _TIGHT = 1e-9, 1e-16
_FINEST_SPREAD = 1e-6  # of a column's middle values, in its standard deviations


class Constants(NamedTuple):
    """The parts of the log-likelihood and the deviance that no coefficient changes."""

    binomial: float
    saturated: float


@dataclass(frozen=True)
class Estimation:
    method: Method
    likelihood: Likelihood
    best: Maximum
    constants: Constants
    separation: Separation | None
    by_statsmodels: bool = False
    ml: Maximum | None = None  # beside least squares
    ascent: AscentTrace | None = None


def null_start(design: Design, size: int, study: Study) -> Floats:
    start = np.zeros(size)
    start[0] = design.link.of(np.array(design.totals.events / design.totals.trials)) - study.mean_offset
    return start


def estimate(study: Study, design: Design, options: Options) -> Estimation:
    if options.method == "wls" and design.totals.trials == design.totals.expanded_rows:
        raise OptionError("fit.wls_needs_groups")
    _refuse_extreme_values(study)
    likelihood = Likelihood(ModelRows(design.blocks, design.link), design.totals.trials)
    start = null_start(design, design.size, study)
    constants = design.blocks.sum(_constants) if study.summary.grouped else Constants(0, 0)
    ml = plain_separation(study) or _maximum_likelihood(design, likelihood, start)
    separation = ml if isinstance(ml, Separation) else None
    method = cast(Method, options.method if options.method != "auto" else "firth" if separation else "ml")
    if separation:
        _refuse_if_unserved(separation, study, options)

    if method == "ridge":
        likelihood = replace(likelihood, ridge=options.ridge_penalty * np.append(0, np.ones(design.size - 1)))
        return Estimation(method, likelihood, _highest(likelihood, [start]), constants, separation)
    if method == "firth":
        likelihood = replace(likelihood, firth=True)
        # Its likelihood can have a peak near the maximum-likelihood estimate and another nearer zero.
        starts = [ml.beta, start] if isinstance(ml, Maximum) else [start]
        return Estimation(method, likelihood, _highest(likelihood, starts), constants, separation)
    reference = _checked(ml) if isinstance(ml, Maximum) else None
    confirmed = fit_glm(design, reference, constants.binomial) if reference and design.blocks.local else None
    reference = confirmed or reference
    if method == "wls":
        (best,) = least_squares(design, [likelihood])
        return Estimation(method, likelihood, best, constants, separation, ml=reference)
    assert reference is not None
    if method == "gradient":
        best, ascent = ascend(likelihood, start, reference, options.learning_rate, constants.binomial)
        return Estimation(method, likelihood, best, constants, None, ascent=ascent)
    return Estimation(method, likelihood, reference, constants, None, by_statsmodels=confirmed is not None)


def _refuse_extreme_values(study: Study) -> None:
    """Beside a vast value the others round to one, and would seem separated from it or unrelated to the outcome."""
    for component in dict.fromkeys(
        component for term in study.terms for component in term if component.transform != "level"
    ):
        tally = study.tallies[component.variable]
        values = BasisFunction(component).value(tally.values)
        gaps = values - np.average(values, weights=tally.trials)
        shares = tally.trials.cumsum() / tally.trials.sum()
        first, last = np.searchsorted(shares, [0.2, 0.8])
        if 0 < np.ptp(values[first : last + 1]) < _FINEST_SPREAD * np.sqrt(np.average(gaps**2, weights=tally.trials)):
            raise FitError("fit.extreme_value", column=component.variable, value=tally.values[abs(gaps).argmax()])


def _highest(likelihood: Likelihood, starts: list[Floats]) -> Maximum:
    fits = solve(together(maximise(likelihood, start, _TIGHT) for start in starts))
    return _checked(max(fits, key=lambda fit: fit.value if fit.converged else -np.inf))


def _maximum_likelihood(design: Design, likelihood: Likelihood, start: Floats) -> Maximum | Separation:
    rough = solve(maximise(likelihood, start, _ROUGH))
    # A Newton step that moves no row's log odds by as much as 1 proves that the maximum exists: it yields positive
    # weights under which the signed rows sum to zero, which is the dual of the programme. Otherwise, solve that.
    proven = rough.converged and abs(rough.step) @ design.reach < 0.01
    if not proven and (separation := joint_separation(design)):
        return separation
    finished = rough.converged and rough.step @ rough.point.gradient < _TIGHT
    return rough if finished else solve(maximise(likelihood, rough.beta, _TIGHT))


def _checked(fit: Maximum) -> Maximum:
    if not fit.converged:
        raise FitError("fit.not_converged")
    return fit


def _refuse_if_unserved(separation: Separation, study: Study, options: Options) -> None:
    if options.method in ("ml", "gradient"):
        raise FitError("fit.separated", evidence=separation.evidence, method=options.method)
    if options.method != "auto":
        return
    if study.summary.cluster and not options.cluster:
        raise FitError("fit.separated_repeats", evidence=separation.evidence, column=study.summary.cluster)
    obstacles = {
        "--cluster": options.cluster,
        "--robust": options.robust,
        "--dispersion quasi": options.dispersion == "quasi",
        f"--link {options.link}": options.link != "logit",
    }
    if asked := [option for option, given in obstacles.items() if given]:
        raise FitError("fit.separated_unserved", evidence=separation.evidence, options=asked)


def refit(
    design: Design,
    method: Method,
    likelihoods: Sequence[Likelihood],
    starts: Sequence[Floats],
    tolerance: float,
    cov_unscaled: Floats | None = None,
) -> list[Maximum]:
    """Other models by the same method, all in the same passes."""
    if method == "wls":
        return least_squares(design, likelihoods)
    pairs = zip(likelihoods, starts, strict=True)
    tasks: list[Task[Maximum]] = [maximise(likelihood, start, tolerance, cov_unscaled) for likelihood, start in pairs]
    return solve(together(tasks))


def _constants(block: DesignBlock) -> Constants:
    events, trials = block.observations.events, block.observations.trials
    others, freq_weights = (
        trials - events,
        1 if block.observations.freq_weights is None else block.observations.freq_weights,
    )
    ways = gammaln(trials / freq_weights + 1) - gammaln(events / freq_weights + 1) - gammaln(others / freq_weights + 1)
    saturated = xlogy(events, events / trials) + xlogy(others, others / trials)
    return Constants(float((freq_weights * ways).sum()), float(saturated.sum()))
