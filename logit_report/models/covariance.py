"""Standard errors: from the model, scaled for overdispersion, or by the sandwich."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.parts import Floats
from ..core.tally import Keyed
from ..design.links import Link
from ..design.terms import variables_of
from ..i18n.messages import Message
from ..results.findings import Finding
from .design_matrix import Design
from .dispersion import pearson_statistics
from .distributions import critical_value
from .engine.blocks import DesignBlock
from .engine.kernel import weighted_square
from .engine.solver import Likelihood, Maximum
from .fit import NO_VARIANCE, Covariance, Fit, Variance, variance_ratios

FEW_UNITS = 40  # under so many clusters or rows, a plain sandwich runs short
_ALONE = 1e-7  # a unit alone decides what the others hold less than this share of the information about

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
    is_quasi = True

    def of(self, design: Design, models: Models) -> list[Variance]:
        variances = []
        for (_, best), pearson in zip(
            models, design.blocks.sum(pearson_statistics, design.link, _coefficients(models)), strict=True
        ):
            df = float(design.df_scatter + design.size - len(best.beta))
            variances.append(Variance(best.cov_unscaled * pearson / df, df, pearson / df))
        return variances

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        sentence = Message("interval_method.quasi", level=fit.level_text, dispersion=fit.dispersion, df=fit.t_df)
        return Message("interval_note.quasi"), sentence


class Robust(Covariance):
    """HC0: B·(Σ sᵢsᵢᵀ)·B, where B is the inverse information and sᵢ is a row's score."""

    name = "robust"
    cov_type = "HC0"

    def of(self, design: Design, models: Models) -> list[Variance]:
        meats = design.blocks.sum(_score_products, design.link, _coefficients(models))
        return [
            with_unmeasured(design, (likelihood, best), best.cov_unscaled @ meat @ best.cov_unscaled)
            for (likelihood, best), meat in zip(models, meats, strict=True)
        ]

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        return Message("interval_note.robust"), Message("interval_method.robust", level=fit.level_text)

    def findings(self, fit: Fit) -> list[Finding]:
        findings = []
        if (rows := fit.design.totals.expanded_rows) < FEW_UNITS:
            message = Message("finding.few_rows_for_robust", count=rows)
            findings.append(Finding("few_clusters", (), message, Message("check_advice.drop_robust")))
        if names := unmeasured_variables(fit):
            message = Message("finding.lone_row", columns=names)
            findings.append(Finding("few_clusters", names, message, Message("check_advice.lone_row")))
        return findings


class Clustered(Covariance):
    """The sandwich of the G clusters' summed scores, with t on G − 1 df.

    From 40 clusters it is HC1, with the factor G/(G − 1)·(n − 1)/(n − k). Under 40 it is Mancl and DeRouen's.
    """

    name = "cluster"
    cov_type = "cluster"

    def of(self, design: Design, models: Models) -> list[Variance]:
        clusters, coefficients, variances = design.sample.clusters, _coefficients(models), []
        all_scores = design.blocks.sum(cluster_scores, design.link, coefficients)
        informations = design.blocks.sum(_informations, design.link, coefficients) if clusters < FEW_UNITS else None
        for index, ((likelihood, best), scores) in enumerate(zip(models, all_scores, strict=True)):
            if informations:
                own = np.array([informations[index][key] for key in scores.keys.tolist()])
                shifts, factor = jackknife_shifts(best.cov_unscaled, scores.sums.T, own), 1.0
            else:
                shifts = scores.sums.T @ best.cov_unscaled
                factor = clusters / (clusters - 1) * (design.totals.expanded_rows - 1) / _df_resid(design, best)
            variances.append(with_unmeasured(design, (likelihood, best), shifts.T @ shifts * factor, clusters - 1))
        return variances

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        values = {"level": fit.level_text, "name": fit.spec.cluster, "clusters": fit.sample.clusters, "df": fit.t_df}
        if fit.sample.clusters < FEW_UNITS:
            return Message("interval_note.few_clusters"), Message("interval_method.few_clusters", **values)
        return Message("interval_note.cluster"), Message("interval_method.cluster", **values)

    def findings(self, fit: Fit) -> list[Finding]:
        findings = []
        if (clusters := fit.sample.clusters) < FEW_UNITS:
            message = Message("finding.few_clusters", count=clusters)
            findings.append(Finding("few_clusters", (fit.spec.cluster or "",), message))
            if names := _oddly_precise(fit):
                message = Message("finding.oddly_precise", columns=names, count=clusters)
                advice = Message("check_advice.oddly_precise", column=fit.spec.cluster)
                findings.append(Finding("few_clusters", names, message, advice))
        if names := unmeasured_variables(fit):
            message = Message("finding.lone_cluster", columns=names)
            findings.append(Finding("few_clusters", names, message, Message("check_advice.lone_cluster")))
        return findings


def _oddly_precise(fit: Fit) -> tuple[str, ...]:
    """The variables, or the exposure, with an interval under half the model's: few clusters can agree by chance."""
    assert fit.vcov is not None
    widths = fit.critical * np.sqrt(np.diag(fit.vcov) / np.diag(fit.cov_unscaled)) / critical_value(fit.level)
    narrow = variables_of(it.term for it, width in zip(fit.design_info.columns, widths, strict=True) if width < 0.5)
    unmeasured = unmeasured_variables(fit)
    return tuple(name for name in narrow if fit.spec.exposure in (None, name) and name not in unmeasured)


def jackknife_shifts(bread: Floats, scores: Floats, informations: Floats) -> Floats:
    """How far one Newton step moves the estimates when each cluster is left out: (I − I_g)⁻¹·s_g, as (G, k).

    `bread` is I⁻¹, and each cluster has its score s_g, (G, k), and its information I_g, (G, k, k). The shifts' sum of
    squares is the bias-corrected sandwich of Mancl and DeRouen (2001, Biometrics 57:126).
    """
    root, shifts = _root(bread), np.empty_like(scores)
    for shift, score, information in zip(shifts, scores, informations, strict=True):
        leverages, axes = np.linalg.eigh(root.T @ information @ root)
        # Along an axis that this cluster alone decides, its score is zero, and nothing is left to refit from.
        left = np.where(leverages < 1 - _ALONE, 1 - leverages, np.inf)
        shift[:] = root @ (axes @ (score @ root @ axes / left))
    return shifts


def _root(covariance: Floats) -> Floats:
    """R such that R·Rᵀ is the covariance."""
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0)))


def with_unmeasured(
    design: Design, model: tuple[Likelihood, Maximum], vcov: Floats, t_df: float | None = None
) -> Variance:
    """With the part of the model's variance that single units decide, where they leave no residual to vary by.

    A sandwich also has directions without variance when there are fewer units than coefficients, which does no harm to
    any one interval. To tell the two apart, give each unit a different number u. A move of the coefficients touches
    one unit alone if u times its change in η is again a change that the model can make; that is, if the move is in the
    null space of XᵀWu²X − (XᵀWuX)·I⁻¹·(XᵀWuX).
    """
    bread = model[1].cov_unscaled
    if variance_ratios(vcov, bread)[0][0] >= NO_VARIANCE:
        return Variance(vcov, t_df)
    root = _root(bread)
    once, twice = (root.T @ it @ root for it in design.blocks.sum(_marked, design.link, _coefficients([model])))
    left, axes = np.linalg.eigh(twice - once @ once)
    moves = root @ axes[:, left < _ALONE]
    return Variance(vcov, t_df, unmeasured=moves @ moves.T if moves.size else None)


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


def row_scores(block: DesignBlock, link: Link, columns: tuple[int, ...] | None, beta: Floats) -> Floats:
    return next(_scores(block, link, [(columns, beta)]))


def _score_products(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[Floats, ...]:
    weights = block.observations.freq_weights
    return tuple((it if weights is None else it / weights) @ it.T for it in _scores(block, link, models))


def cluster_scores(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[Keyed, ...]:
    assert block.observations.cluster is not None
    return tuple(Keyed.of(block.observations.cluster, it) for it in _scores(block, link, models))


def _weights(block: DesignBlock, link: Link, models: _Coefficients) -> Iterator[tuple[Floats, Floats]]:
    """For each model in turn, its columns X and the weights W of its information XᵀWX."""
    observations = block.observations
    for columns, beta in models:
        x = block.x if columns is None else block.x[list(columns)]
        weight = link.derivatives(block.eta(beta, x), observations.events, observations.trials, weighted=True).weight
        assert weight is not None
        yield x, weight


def _informations(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[dict[int, Floats], ...]:
    """For each model, each cluster's information."""
    cluster = block.observations.cluster
    assert cluster is not None
    members = {key: np.flatnonzero(cluster == key) for key in np.unique(cluster).tolist()}
    return tuple(
        {key: weighted_square(x[:, rows], weight[rows]) for key, rows in members.items()}
        for x, weight in _weights(block, link, models)
    )


def _marked(block: DesignBlock, link: Link, models: _Coefficients) -> tuple[Floats, Floats]:
    """XᵀWuX and XᵀWu²X for one model, where u is a number between 0 and 2 that differs from unit to unit."""
    observations, ((x, weight),) = block.observations, _weights(block, link, models)
    mark = 1 + np.cos(observations.units.astype(float))
    return weighted_square(x, weight * mark), weighted_square(x, weight * mark * mark)


def design_effect(fit: Fit) -> float:
    """How much more the estimates vary than the binomial model allows, on average. It scales the checks' tests."""
    if fit.vcov is None or fit.inference.covariance.is_model_based:
        return 1.0
    return max(1.0, float(variance_ratios(fit.vcov, fit.cov_unscaled)[0].mean()))


def unmeasured_variables(fit: Fit) -> tuple[str, ...]:
    """Those with a coefficient that one cluster or row alone decides, which leaves it no residual to vary by."""
    if fit.unmeasured is None:
        return ()
    alone = zip(fit.design_info.columns, np.eye(len(fit.params)), strict=True)
    return tuple(variables_of(column.term for column, contrast in alone if fit.contrast(contrast).se is None))
