"""A maximum-likelihood fit as statsmodels' own GLMResults, in the data's units and names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from statsmodels.genmod.generalized_linear_model import GLMResults, GLMResultsWrapper

from ..core.errors import OptionError
from ..core.parts import Floats
from ..design.terms import matrix
from .binomial import as_binomial
from .fit import Fit
from .glm import binomial_glm, run_irls

# From a frame of the user's own columns to the design's columns, (rows, k), and any offset.
DesignOfFrame: TypeAlias = Callable[[pd.DataFrame], tuple[Floats, Floats | None]]


class _Results(GLMResults):  # type: ignore[misc]
    """Its predictions also take a frame of the user's own columns, as those of a formula's model do."""

    design_of: DesignOfFrame

    def predict(self, exog: Any = None, transform: bool = True, *args: Any, **kwargs: Any) -> Any:
        exog, offset = self._encoded(exog)
        return super().predict(exog, transform, *args, **offset | kwargs)

    def get_prediction(self, exog: Any = None, *args: Any, **kwargs: Any) -> Any:
        exog, offset = self._encoded(exog)
        return super().get_prediction(exog, *args, **offset | kwargs)

    def _encoded(self, exog: Any) -> tuple[Any, dict[str, Floats]]:
        names = self.model.exog_names
        if not isinstance(exog, pd.DataFrame):
            return exog, {}
        if set(names) <= set(exog.columns):
            return exog[names], {}
        x, offset = self.design_of(exog)
        return pd.DataFrame(x, index=exog.index, columns=names), {} if offset is None else {"offset": offset}


def as_results(fit: Fit, design_of: DesignOfFrame) -> Any:
    """With the covariance that the report used, and the history of the iterations that gave the estimates.

    Where our solver gave them, statsmodels is now started from them, and the history is of that run.
    """
    if (binomial := as_binomial(fit)) is None or not binomial.estimator.maximises_likelihood or fit.ascent:
        raise OptionError("option.not_ml", method=fit.estimator.name)
    if not fit.sample.parts.local:
        raise OptionError("option.not_in_memory")
    design, design_info, rows = fit.design, fit.design_info, fit.sample.in_memory()
    names = ["Intercept", *map(design_info.name_of, design_info.columns[1:])]
    model = binomial_glm(design, pd.DataFrame(matrix(design_info.columns, rows.values, len(rows)).T, columns=names))
    model.data.ynames = fit.spec.outcome
    # statsmodels finds the rank by an SVD, which misjudges unscaled columns.
    model.df_model, model.df_resid = design.rank - 1, design.df_resid
    own = design_info.to_own_units()
    assert fit.vcov is not None
    covariance = own @ fit.vcov @ own.T / fit.dispersion
    results = _Results(model, own @ fit.params, covariance, fit.dispersion, use_t=fit.t_df is not None)
    history = dict(binomial.solution.history or run_irls(design, fit.params).fit_history)
    # The first entry is a placeholder.
    history["params"] = [own @ it if np.shape(it) == fit.params.shape else it for it in history["params"]]
    results.method, results.fit_history, results.converged = "IRLS", history, True
    results.cov_type = fit.inference.covariance.cov_type
    results.df_resid_inference = fit.t_df or design.df_resid
    results.design_of = design_of
    return GLMResultsWrapper(results)
