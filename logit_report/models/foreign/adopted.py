"""A user's estimates and covariance, in place of ours for the same model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.errors import FitError, OptionError
from ...i18n.messages import Message
from ..binomial import BinomialFit
from ..design_matrix import Design
from ..existence import maximum_or_separation
from ..fit import Description, Fit, InferenceSpec
from ..maximum_likelihood import MaximumLikelihood
from ..separation import Separation

_NEAR_THE_MAXIMUM = 0.01  # in standard errors


@dataclass(frozen=True)
class UsersOwn(MaximumLikelihood):
    """Further models, such as the crude ones, are ours, with the same kind of standard error."""

    cov_type: str = "nonrobust"

    def describe(self, fit: Fit) -> Description:
        plain = super().describe(fit)._replace(software="users_own")
        if fit.inference.covariance.is_model_based:
            return plain
        sentence = Message("interval_method.users_own", level=fit.level_text, kind=self.cov_type)
        return plain._replace(interval_note=sentence, methods=(plain.methods[0], sentence))


def adopt(results: Any, design: Design) -> BinomialFit:
    """The design must be the user's model in other columns: X_theirs = X_ours·T, so that β_ours = T·β_theirs."""
    assert design.x is not None
    theirs = np.asarray(results.model.exog, float)
    if theirs.shape != design.x.T.shape:
        raise OptionError("foreign.other_columns")
    sizes = np.sqrt(np.mean(theirs**2, axis=0))
    transform = np.linalg.lstsq(design.x.T, theirs, rcond=None)[0]
    if (abs(design.x.T @ transform - theirs) > 1e-8 * sizes).any():
        raise OptionError("foreign.other_columns")
    if isinstance(found := maximum_or_separation(design), Separation):
        raise FitError("foreign.separated", evidence=found.evidence)
    ours = UsersOwn().fit_from(design, found)
    params, vcov = transform @ np.asarray(results.params), transform @ np.asarray(results.cov_params()) @ transform.T
    distance = float((abs(params - ours.params) / np.sqrt(np.diag(ours.cov_unscaled))).max())
    if not distance < _NEAR_THE_MAXIMUM:
        raise FitError("foreign.not_the_maximum", distance=distance)
    _check_scale(results, ours)
    # Its intervals are Wald's, so its tests of terms are too.
    kind = results.cov_type if results.scale == 1 else f"scale = {results.scale:.3g}"
    estimator = UsersOwn(InferenceSpec(ours.inference.covariance), kind)
    t_df = float(getattr(results, "df_resid_inference", results.df_resid)) if results.use_t else None
    return replace(
        ours, estimator=estimator, params=params, vcov=vcov, t_df=t_df, dispersion=float(results.scale), unmeasured=None
    )


def _check_scale(results: Any, ours: BinomialFit) -> None:
    """`scale="X2"` ignores the trials of a two-column outcome, and gives a dispersion many times too small."""
    if results.scale != 1 and ours.groups and results.scale < ours.groups.ratio / 2:
        raise FitError("foreign.scale", scale=results.scale, pearson=ours.groups.ratio)
