"""statsmodels' binomial GLM, which gives the reported maximum-likelihood fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core.aside import aside
from ..core.host import no_warnings
from ..core.parts import Floats, LocalParts, numerics
from ..sample.observations import Observations
from .design_matrix import Design
from .engine.solver import Maximum

# A stock fit takes about 4 ns for each of rows × (coefficients + 10)², so this many take 0.3 s.
_AFFORDABLE_WORK = 7e7
_AGREEMENT = 1e-6  # in standard errors


class StockFit(NamedTuple):
    best: Maximum
    history: Mapping[str, Any]  # statsmodels' own record of its iterations


def is_affordable(design: Design) -> bool:
    return design.blocks.local and design.totals.rows * (design.size + 10) ** 2 <= _AFFORDABLE_WORK


def binomial_glm(design: Design, exog: Any) -> Any:
    """The unfitted GLM of the design's rows, with these columns."""
    return _model(_rows(design), exog, design.link.name)


def run_irls(design: Design, start: Floats | None = None) -> Any:
    """statsmodels' results, on the standardised columns: its pseudo-inverse would drop unscaled ones."""
    assert design.x is not None
    return _fitted(binomial_glm(design, design.x.T), start)


def stock_fit(design: Design, guard: Maximum) -> StockFit | None:
    """statsmodels' fit from its own start; or None if that is not the maximum, which our solver found as `guard`.

    Its iterations have no step-halving and clip extreme probabilities, so they can stop far off and report success.
    """
    assert design.x is not None
    if not (found := aside.call(_converged, _rows(design), design.x.T, design.link.name)):
        return None
    params, covariance, history = found
    se = np.sqrt(np.diag(guard.cov_unscaled))
    same_estimates = (abs(params - guard.beta) <= _AGREEMENT * se).all()
    same_covariance = (abs(covariance - guard.cov_unscaled) <= 10 * _AGREEMENT * np.outer(se, se)).all()
    if not (same_estimates and same_covariance):
        return None
    return StockFit(replace(guard, beta=params, cov_unscaled=(covariance + covariance.T) / 2), history)


def _rows(design: Design) -> Observations:
    assert isinstance(design.blocks, LocalParts)
    return Observations.joined([replace(block.observations, values={}) for block in design.blocks.items])


def _model(rows: Observations, exog: Any, link_name: str) -> Any:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    events, trials = rows.row_events, rows.row_trials
    link = {"logit": families.links.Logit, "probit": families.links.Probit, "cloglog": families.links.CLogLog}
    return GLM(
        events if (trials == 1).all() else np.column_stack([events, trials - events]),
        exog,
        # A family remembers the trials of its last fit, so each model gets its own.
        family=families.Binomial(link[link_name]()),
        offset=rows.offset,
        freq_weights=rows.freq_weights,
        var_weights=rows.sampling_weights,
        hasconst=True,
    )


def _fitted(model: Any, start: Floats | None = None) -> Any:
    """The model is made first, since importing statsmodels turns its warnings on."""
    with numerics(), no_warnings():
        # Its covariance is that of the last step's start, so it must stop on the coefficients and not on the deviance.
        return model.fit(start, tol_criterion="params", atol=1e-9, maxiter=50)


def _converged(rows: Observations, exog: Floats, link_name: str) -> tuple[Floats, Floats, Mapping[str, Any]] | None:
    """The estimates, their covariance and the iterations, in types that need no statsmodels."""
    try:
        results = _fitted(_model(rows, exog, link_name))
    except (ValueError, np.linalg.LinAlgError):
        return None
    return (results.params, results.normalized_cov_params, results.fit_history) if results.converged else None
