"""The fits of all the imputations, as one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.parts import Floats
from ...design.terms import DesignInfo
from ...i18n.messages import Message
from ...results.fit import Estimate
from ..fit import Estimator, Fit, FitStatistics, K, WaldTest
from .chains import Imputations
from .rubin import VarianceParts, joint_test, pooled


@dataclass(frozen=True, kw_only=True)
class PooledFit(Fit):
    """Its `design` is the first imputation's, so whatever reads the rows' values must go through `pool` or `completed`.

    Each contrast has degrees of freedom of its own. `t_df` is the least of the coefficients', for the few intervals
    that need one figure for all: Fieller's, and the saved model's.
    """

    imputations: Imputations
    fits: tuple[Fit, ...]
    within: Floats  # (k, k): the mean of the fits' covariances
    between: Floats  # (k, k): the covariance of their coefficients

    @classmethod
    def of(cls, estimator: Estimator, imputations: Imputations, fits: Sequence[Fit]) -> PooledFit:
        """The fits have the same columns."""
        turns = [_turn(it.design_info, fits[0].design_info) for it in fits]

        def mean(matrices: list[Floats | None]) -> Floats:
            turned = (turn @ it @ turn.T for turn, it in zip(turns, matrices, strict=True) if it is not None)
            return sum(turned, np.zeros_like(turns[0])) / len(fits)

        params = np.array([turn @ it.params for turn, it in zip(turns, fits, strict=True)])
        within, between = mean([it.vcov for it in fits]), np.atleast_2d(np.cov(params, rowvar=False))
        unmeasured = mean([it.unmeasured for it in fits])
        fit = cls(
            estimator=estimator,
            design=fits[0].design,
            params=params.mean(axis=0),
            vcov=within + (1 + 1 / len(fits)) * between,
            cov_unscaled=mean([it.cov_unscaled for it in fits]),
            unmeasured=unmeasured if unmeasured.any() else None,
            imputations=imputations,
            fits=tuple(fits),
            within=within,
            between=between,
        )
        return replace(fit, t_df=min(map(fit.df, np.eye(fit.design.size))))

    @property
    def completed(self) -> tuple[Fit, ...]:
        return self.fits

    def with_completed(self, fits: Sequence[Fit]) -> PooledFit:
        return replace(self, fits=tuple(fits))

    @property
    def complete_df(self) -> float:
        return max(self.fits[0].t_df or self.design.df_resid, 1)

    @cached_property
    def prediction_params(self) -> Floats | None:
        if all(it.prediction_params is it.params for it in self.fits):
            return self.params
        turned = [
            _turn(it.design_info, self.design_info) @ params
            for it in self.fits
            if (params := it.prediction_params) is not None
        ]
        return np.mean(turned, axis=0) if turned else None

    @property
    def probability_note(self) -> Message | None:
        return self.fits[0].probability_note

    def statistics(self) -> FitStatistics:
        """Only the mean R²: the likelihoods are of different data, and their mean compares no models."""
        each = [it.statistics() for it in self.fits]
        if each[0].r2_mcfadden is None:
            return FitStatistics()
        mcfadden, nagelkerke = np.array([(it.r2_mcfadden, it.r2_nagelkerke) for it in each]).mean(axis=0).tolist()
        return FitStatistics(r2_mcfadden=mcfadden, r2_nagelkerke=nagelkerke)

    def variances(self, gradient: Floats) -> VarianceParts:
        within, between = (max(float(gradient @ it @ gradient), 0) for it in (self.within, self.between))
        return VarianceParts(within, between, len(self.fits), self.complete_df)

    def df(self, gradient: Floats) -> float:
        return self.variances(gradient).df

    def wald_test(self, contrasts: Floats) -> WaldTest | None:
        # A few clusters cannot estimate the covariance of many contrasts, however many imputations there are.
        if super().wald_test(contrasts) is None or self.fits[0].wald_test(contrasts) is None:
            return None
        within, between = (contrasts @ it @ contrasts.T for it in (self.within, self.between))
        return joint_test(contrasts @ self.params, within, between, len(self.fits), self.complete_df)

    def pool(self, compute: Callable[[Fit], Mapping[K, Estimate]]) -> dict[K, Estimate]:
        """Without whatever some imputation cannot estimate."""
        each = [compute(it) for it in self.fits]
        shared = [key for key in each[0] if all(key in it for it in each)]
        return {key: pooled([it[key] for it in each], self.complete_df, self.level) for key in shared}


def _turn(source: DesignInfo, target: DesignInfo) -> Floats:
    """The matrix that carries coefficients from one centring and scaling of the same columns to another."""
    turn = np.diag(np.divide(target.scales, source.scales))
    turn[0, 1:] = (np.subtract(target.centres, source.centres) / source.scales)[1:]
    return turn
