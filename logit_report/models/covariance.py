"""Standard errors: from the model, scaled for overdispersion, or by the sandwich."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.errors import FitError, OptionError
from ..core.parts import Floats
from ..core.tally import Keyed, Tally
from ..design.links import Link
from ..results.fit import CovarianceKind
from ..sample.study import Study
from ..spec.options import Options
from .design_matrix import Design, DesignBlock
from .engine.solver import Likelihood, Maximum
from .estimators import Estimation
from .fitted import NO_VARIANCE, Fitted, InferenceSpec, chi_square_p, variance_ratios

SIZEABLE_GROUP = 5
# A group whose outcome the model all but rules out has a residual without bound, so its square stops here.
_IMPOSSIBLE = 1e15
# Firth's profile needs a Hessian at every step of every limit. Past this many rows × coefficients³, that is hours.
_FIRTH_PROFILE_WORK = 5e11


class _Residuals(NamedTuple):
    pearson: float
    meat: Floats | None
    by_cluster: Keyed | None


@dataclass(frozen=True)
class Dispersion:
    """Pearson's test, for grouped data."""

    pearson: float
    df: int
    median_trials: float

    @property
    def ratio(self) -> float:
        return self.pearson / self.df

    @property
    def p(self) -> float:
        return chi_square_p(self.pearson, self.df)

    @property
    def testable(self) -> bool:
        return self.df > 0 and self.median_trials >= SIZEABLE_GROUP

    @property
    def excessive(self) -> bool:
        return self.testable and self.p < 0.05


def measure_dispersion(design: Design, best: Maximum) -> Dispersion:
    ((pearson, _, _),) = design.blocks.sum(_residuals, design.link, [(None, best.beta)], "quasi")
    return Dispersion(pearson, design.df_resid, design.blocks.sum(_group_sizes).quantile(0.5))


def _group_sizes(block: DesignBlock) -> Tally:
    freq_weights = (
        np.ones(len(block.observations)) if block.observations.freq_weights is None else block.observations.freq_weights
    )
    return Tally.of(
        np.minimum(block.observations.trials / freq_weights, 10_000).astype(np.int64), freq_weights, freq_weights
    )


def choose_errors(
    study: Study, design: Design, estimation: Estimation, dispersion: Dispersion | None, options: Options
) -> InferenceSpec:
    method, cluster = estimation.method, study.summary.cluster
    if options.dispersion == "quasi" and not (dispersion and design.totals.trials > design.totals.expanded_rows):
        raise OptionError("fit.quasi_needs_groups")
    if cluster and (method not in ("ml", "gradient") or options.ci == "profile" or options.dispersion == "quasi"):
        asked = "--ci profile" if options.ci == "profile" else f"--method {method}"
        raise OptionError(
            "fit.repeats_unserved",
            column=cluster,
            option="--dispersion quasi" if options.dispersion == "quasi" else asked,
        )
    kind: CovarianceKind = "cluster" if cluster else "robust" if options.robust else "model"
    overdispersed = kind == "model" and options.dispersion == "auto" and dispersion is not None and dispersion.excessive
    if overdispersed and dispersion and estimation.separation and options.method == "auto":
        raise FitError("fit.separated_overdispersed", evidence=estimation.separation.evidence, ratio=dispersion.ratio)
    if options.dispersion == "quasi" or (overdispersed and method in ("ml", "gradient")):
        if dispersion and options.ci == "profile":
            raise OptionError("fit.profile_overdispersed", ratio=dispersion.ratio)
        kind = "quasi"
    asked_for = "--dispersion quasi" if kind == "quasi" else f"--{kind}"
    if kind != "model" and design.df_resid <= 0:
        raise FitError("fit.no_residual_df", option=asked_for)
    if kind != "model" and dispersion and dispersion.ratio < NO_VARIANCE:
        raise FitError("fit.exact", option=asked_for)
    if kind == "quasi" and dispersion and dispersion.pearson >= _IMPOSSIBLE:
        raise FitError("fit.impossible_group")
    if study.clusters is not None and study.clusters < 2:
        raise FitError("fit.one_cluster", column=cluster)
    if method == "ridge":
        return InferenceSpec("none", options.level, profiled=False, likelihood_tests=False)
    affordable = method != "firth" or design.totals.rows * design.size**3 < _FIRTH_PROFILE_WORK
    by_likelihood = kind == "model" and method != "wls" and (affordable or options.ci == "profile")
    return InferenceSpec(kind, options.level, by_likelihood and options.ci != "wald", by_likelihood)


def with_errors(
    design: Design,
    models: Sequence[tuple[Likelihood, Maximum]],
    errors: InferenceSpec,
) -> list[Fitted]:
    kind = errors.kind
    if kind in ("model", "none"):
        return [Fitted(it, best, best.cov_unscaled if kind == "model" else None, errors) for it, best in models]
    sums = design.blocks.sum(_residuals, design.link, [(it.rows.columns, best.beta) for it, best in models], kind)
    fitted, count = [], design.totals.expanded_rows
    for (likelihood, best), (pearson, meat, by_cluster) in zip(models, sums, strict=True):
        df, bread = count - len(best.beta), best.cov_unscaled
        if by_cluster is not None:
            groups, scores = len(by_cluster.keys), bread @ by_cluster.sums
            covariance = scores @ scores.T * (groups / (groups - 1) * (count - 1) / df)
            fitted.append(Fitted(likelihood, best, covariance, errors, t_df=groups - 1))
        elif meat is not None:
            fitted.append(Fitted(likelihood, best, bread @ meat @ bread, errors))
        else:
            fitted.append(Fitted(likelihood, best, bread * pearson / df, errors, dispersion=pearson / df, t_df=df))
    return fitted


def _residuals(
    block: DesignBlock, link: Link, models: list[tuple[tuple[int, ...] | None, Floats]], kind: CovarianceKind
) -> tuple[_Residuals, ...]:
    observations, sums = block.observations, []
    for columns, beta in models:
        x = block.x if columns is None else block.x[list(columns)]
        eta = block.eta(beta, x)
        if kind == "quasi":
            log_p, log_q, _ = link.logs(eta)
            p, q = np.exp(log_p), np.exp(log_q)
            gap = observations.events * q - (observations.trials - observations.events) * p
            squares = np.minimum(gap * gap / (observations.trials * p * q), _IMPOSSIBLE)
            sums.append(_Residuals(float(np.nansum(squares)), None, None))
            continue
        scores = x * link.derivatives(eta, observations.events, observations.trials, weighted=False).residual
        if kind == "cluster" and observations.cluster is not None:
            sums.append(_Residuals(0, None, Keyed.of(observations.cluster, scores)))
        else:
            sums.append(
                _Residuals(
                    0,
                    (scores if observations.freq_weights is None else scores / observations.freq_weights) @ scores.T,
                    None,
                )
            )
    return tuple(sums)


def design_effect(fitted: Fitted) -> float:
    """How much more the estimates vary than the binomial model allows, on average. It scales the checks' tests."""
    if fitted.covariance is None or fitted.errors.kind == "model":
        return 1.0
    return max(1.0, float(variance_ratios(fitted.covariance, fitted.best.cov_unscaled)[0].mean()))


def unmeasured_columns(fitted: Fitted) -> list[int]:
    """The columns with a coefficient that one cluster or row alone decides, which leaves it no residual to vary by."""
    if fitted.covariance is None:
        return []
    ratios, moves = variance_ratios(fitted.covariance, fitted.best.cov_unscaled)
    shifts = np.linalg.norm(moves[:, ratios < NO_VARIANCE], axis=1) / np.sqrt(np.diag(fitted.best.cov_unscaled))
    return np.flatnonzero(shifts > 1e-3).tolist()
