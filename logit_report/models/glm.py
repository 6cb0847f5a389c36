"""statsmodels' binomial GLM, which gives the reported maximum-likelihood fit."""

from __future__ import annotations

import warnings
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..core.parts import Floats, LocalParts
from ..design.terms import matrix
from .design_matrix import Design
from .engine.blocks import DesignBlock
from .engine.kernel import weighted_square
from .engine.solver import Maximum
from .fit import Fit

_AGREEMENT = 1e-7


def _arguments(design: Design) -> dict[str, Any]:
    """All that a GLM needs besides its design."""
    from statsmodels.genmod import families

    def joined(name: str) -> Floats | None:
        arrays = [getattr(block.observations, name) for block in _blocks(design)]
        return None if arrays[0] is None else np.concatenate(arrays)

    events, trials, freq_weights = (joined(name) for name in ("row_events", "row_trials", "freq_weights"))
    assert events is not None and trials is not None
    link = {"logit": families.links.Logit, "probit": families.links.Probit, "cloglog": families.links.CLogLog}
    return {
        "endog": events if (trials == 1).all() else np.column_stack([events, trials - events]),
        # A family remembers the trials of its last fit, so each model gets its own.
        "family": families.Binomial(link[design.link.name]()),
        "offset": joined("offset"),
        "freq_weights": freq_weights,
        "hasconst": True,
    }


def _set_rank(model: Any, design: Design) -> None:
    """statsmodels finds the rank by an SVD, which is slow, and which misjudges unscaled columns."""
    model.df_model, model.df_resid, model.wnobs = design.size - 1, design.df_resid, design.totals.expanded_rows


def _blocks(design: Design) -> list[DesignBlock]:
    assert isinstance(design.blocks, LocalParts)
    return list(design.blocks.items)


@cache
def _lean_glm() -> Any:
    """The GLM without its two costliest steps. The class is made late, since the import is slow."""
    from statsmodels.genmod.generalized_linear_model import GLM

    class LeanGLM(GLM):  # type: ignore[misc]
        def __init__(self, design: Design, exog: Floats) -> None:
            self.design = design
            super().__init__(exog=exog, **_arguments(design))

        def initialize(self) -> None:
            _set_rank(self, self.design)

        def hessian(self, params: Floats, scale: float | None = None, observed: bool | None = None) -> Floats:
            """statsmodels' own weights, summed by parts: its sum makes a copy of the whole design."""
            weights = self.hessian_factor(params, scale=scale, observed=bool(observed))
            ends = np.cumsum([len(block.observations) for block in _blocks(self.design)])
            return -self.design.blocks.map(_information, each=np.split(weights, ends[:-1])).sum(np.asarray)

    return LeanGLM


def fit_glm(design: Design, start: Maximum, constant: float) -> Maximum | None:
    """statsmodels' fit, or None where its clipping of probabilities spoils it.

    From the kernel's maximum it normally finds no step left to take, and the two must agree on the coefficients, the
    covariance and the log-likelihood. `constant` is the part of the last that the binomial coefficients make.
    """
    assert design.x is not None
    lean_glm = _lean_glm()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = lean_glm(design, design.x.T)
        fit = model.fit(start.beta, method="bfgs", gtol=1e-8, maxiter=20, skip_hessian=True, cov_type="eim")
        beta, cov_unscaled, loglik = (
            fit.params,
            fit.normalized_cov_params,
            -fit.mle_retvals["fopt"] * design.totals.rows,
        )
    se = np.sqrt(np.diag(start.cov_unscaled))
    agrees = (
        cov_unscaled is not None
        and fit.mle_retvals["converged"]
        and (abs(beta - start.beta) <= _AGREEMENT * se).all()
        and (abs(cov_unscaled - start.cov_unscaled) <= 100 * _AGREEMENT * np.outer(se, se)).all()
        and abs(loglik - constant - start.value) <= _AGREEMENT + 1e-12 * abs(start.value)
    )
    if not agrees:
        return None
    return replace(
        start,
        beta=beta,
        cov_unscaled=(cov_unscaled + cov_unscaled.T) / 2,
        point=start.point._replace(loglik=loglik - constant),
    )


def _information(block: DesignBlock, weights: Floats) -> Floats:
    total = np.zeros((len(block.x),) * 2)
    for rows in block.chunks(len(block.x)):
        total += weighted_square(block.x[:, rows], weights[rows])
    return total


def as_results(fit: Fit) -> Any:
    """GLMResults in the data's own units and names, with the covariance that the report used."""
    import pandas as pd
    from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper

    design, outcome = fit.design, fit.spec.outcome
    blocks, design_info = _blocks(design), design.design_info
    exog = np.hstack(
        [matrix(design_info.columns, block.observations.values, len(block.observations)) for block in blocks]
    ).T
    names = ["Intercept", *map(design_info.name_of, design_info.columns[1:])]
    model = GLM(exog=pd.DataFrame(exog, columns=names), **_arguments(design))
    model.data.ynames = outcome
    _set_rank(model, design)
    own = design_info.to_own_units()
    assert fit.vcov is not None
    covariance = own @ fit.vcov @ own.T / fit.dispersion
    results = GLMResults(model, own @ fit.params, covariance, fit.dispersion, use_t=fit.t_df is not None)
    results.method, results.fit_history, results.converged = "newton", {"iteration": 0}, True
    results.cov_type = {"robust": "HC0", "cluster": "cluster"}.get(fit.inference.covariance.name, "nonrobust")
    results.df_resid_inference = fit.t_df or design.df_resid
    return GLMResultsWrapper(results)
