"""Which standard errors and intervals a maximum-likelihood fit gets."""

from __future__ import annotations

from ..core.errors import FitError, OptionError
from ..spec.features import Feature
from .covariance import Clustered, ModelBased, QuasiBinomial, Robust
from .design_matrix import Design
from .dispersion import IMPOSSIBLE, Dispersion
from .fit import NO_VARIANCE, Covariance, InferenceSpec


def is_overdispersed(design: Design, groups: Dispersion | None) -> bool:
    """Whether the data call for quasi-binomial errors, and the choice was left to them."""
    options = design.spec.options
    undecided = options.dispersion == "auto" and not (design.spec.cluster or options.robust)
    return undecided and groups is not None and groups.excessive


def choose_inference(design: Design, groups: Dispersion | None) -> InferenceSpec:
    spec, options = design.spec, design.spec.options
    covariance: Covariance
    if options.dispersion == "quasi" or is_overdispersed(design, groups):
        _check_quasi(design, groups)
        covariance, feature = QuasiBinomial(), Feature.QUASI
    elif spec.cluster:
        if design.sample.clusters < 2:
            raise FitError("fit.one_cluster", column=spec.cluster)
        covariance, feature = Clustered(), Feature.CLUSTERS
    elif options.robust:
        covariance, feature = Robust(), Feature.ROBUST
    else:
        return InferenceSpec(ModelBased(), profiled=options.ci != "wald", likelihood_tests=True)
    if design.df_scatter <= 0:
        raise FitError("fit.no_residual_df", option=feature.value)
    if groups and groups.ratio < NO_VARIANCE:
        raise FitError("fit.exact", option=feature.value)
    return InferenceSpec(covariance)


def _check_quasi(design: Design, groups: Dispersion | None) -> None:
    if groups is None or not design.totals.has_groups:
        raise OptionError("fit.quasi_needs_groups")
    if design.spec.options.ci == "profile":
        raise OptionError("fit.profile_overdispersed", ratio=groups.ratio)
    if groups.pearson >= IMPOSSIBLE:
        raise FitError("fit.impossible_group")
