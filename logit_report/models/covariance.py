"""Standard errors: from the model, scaled for overdispersion, or by the sandwich."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.parts import Floats
from ..core.tally import Keyed
from ..design.links import Link
from ..i18n.messages import Message
from .design_matrix import Design
from .dispersion import pearson_statistics
from .engine.blocks import DesignBlock
from .engine.solver import Likelihood, Maximum
from .fit import NO_VARIANCE, Covariance, Fit, Variance, variance_ratios

FEW_UNITS = 40  # under so many clusters or rows, a plain sandwich runs short

Models = Sequence[tuple[Likelihood, Maximum]]
_Coefficients = list[tuple[tuple[int, ...] | None, Floats]]  # for each model, its columns and their coefficients


class ModelBased(Covariance):
    name = "model"
    is_model_based = True

    def of(self, design: Design, models: Models) -> list[Variance]:
        return [Variance(best.cov_unscaled) for _, best in models]

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        return Message("interval_note.wald"), Message("interval_method.wald", level=fit.level_text)


class NoCovariance(Covariance):
    """For estimates that are biased on purpose."""

    name = "none"

    def of(self, design: Design, models: Models) -> list[Variance]:
        return [Variance(None) for _ in models]

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        return Message("interval_note.ridge"), Message("interval_method.ridge")


class QuasiBinomial(Covariance):
    """The model's covariance times Pearson's χ² over the residual df, with t on that df."""

    name = "quasi"

    def of(self, design: Design, models: Models) -> list[Variance]:
        variances = []
        for (_, best), pearson in zip(
            models, design.blocks.sum(pearson_statistics, design.link, _coefficients(models)), strict=True
        ):
            df = _df_resid(design, best)
            variances.append(Variance(best.cov_unscaled * pearson / df, df, pearson / df))
        return variances

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        sentence = Message("interval_method.quasi", level=fit.level_text, dispersion=fit.dispersion, df=fit.t_df)
        return Message("interval_note.quasi"), sentence


class Robust(Covariance):
    """HC0: B·(Σ sᵢsᵢᵀ)·B, where B is the inverse information and sᵢ is a row's score."""

    name = "robust"

    def of(self, design: Design, models: Models) -> list[Variance]:
        meats = design.blocks.sum(_score_products, design.link, _coefficients(models))
        return [
            Variance(best.cov_unscaled @ meat @ best.cov_unscaled)
            for (_, best), meat in zip(models, meats, strict=True)
        ]

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        return Message("interval_note.robust"), Message("interval_method.robust", level=fit.level_text)


class Clustered(Covariance):
    """HC1: the sandwich of the G clusters' summed scores, times G/(G − 1)·(n − 1)/(n − k), with t on G − 1 df."""

    name = "cluster"

    def of(self, design: Design, models: Models) -> list[Variance]:
        variances, rows = [], design.totals.expanded_rows
        for (_, best), scores in zip(
            models, design.blocks.sum(cluster_scores, design.link, _coefficients(models)), strict=True
        ):
            clusters, shifts = len(scores.keys), best.cov_unscaled @ scores.sums
            correction = clusters / (clusters - 1) * (rows - 1) / _df_resid(design, best)
            variances.append(Variance(shifts @ shifts.T * correction, clusters - 1))
        return variances

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        values = {"level": fit.level_text, "name": fit.spec.cluster, "clusters": fit.sample.clusters, "df": fit.t_df}
        return Message("interval_note.cluster"), Message("interval_method.cluster", **values)


def _coefficients(models: Models) -> _Coefficients:
    return [(likelihood.rows.columns, best.beta) for likelihood, best in models]


def _df_resid(design: Design, best: Maximum) -> float:
    """Of a model that may hold only some of the design's columns."""
    return float(design.df_resid + design.size - len(best.beta))


def _scores(block: DesignBlock, link: Link, models: _Coefficients) -> Iterator[Floats]:
    """Each row's gradient of the log-likelihood, for each model in turn: (columns, rows)."""
    observations = block.observations
    for columns, beta in models:
        x = block.x if columns is None else block.x[list(columns)]
        yield (
            x * link.derivatives(block.eta(beta, x), observations.events, observations.trials, weighted=False).residual
        )


def _score_products(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[Floats, ...]:
    weights = block.observations.freq_weights
    return tuple((it if weights is None else it / weights) @ it.T for it in _scores(block, link, models))


def cluster_scores(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[Keyed, ...]:
    assert block.observations.cluster is not None
    return tuple(Keyed.of(block.observations.cluster, it) for it in _scores(block, link, models))


def design_effect(fit: Fit) -> float:
    """How much more the estimates vary than the binomial model allows, on average. It scales the checks' tests."""
    if fit.vcov is None or fit.inference.covariance.is_model_based:
        return 1.0
    return max(1.0, float(variance_ratios(fit.vcov, fit.cov_unscaled)[0].mean()))


def unmeasured_columns(fit: Fit) -> list[int]:
    """The columns with a coefficient that one cluster or row alone decides, which leaves it no residual to vary by."""
    if fit.vcov is None:
        return []
    ratios, moves = variance_ratios(fit.vcov, fit.cov_unscaled)
    shifts = np.linalg.norm(moves[:, ratios < NO_VARIANCE], axis=1) / np.sqrt(np.diag(fit.cov_unscaled))
    return np.flatnonzero(shifts > 1e-3).tolist()
