"""The default method: maximum likelihood, unless the data are separated."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.errors import FitError
from ..results.findings import choice
from ..spec.features import Feature, features_of
from .design_matrix import Design
from .engine.solver import Maximum
from .existence import maximum_or_separation
from .firth import Firth
from .fit import Description, Estimator, Fit
from .inference_choice import is_overdispersed
from .maximum_likelihood import MaximumLikelihood


@dataclass(frozen=True)
class Automatic(Estimator):
    name = "auto"
    supports = frozenset(Feature)

    def fit(self, design: Design) -> Fit:
        found = maximum_or_separation(design)
        if isinstance(found, Maximum):
            return MaximumLikelihood().fit_from(design, found)
        spec = design.spec
        if spec.cluster and not spec.options.cluster:
            raise FitError("fit.separated_repeats", evidence=found.evidence, column=spec.cluster)
        if unserved := [it.value for it in features_of(spec, design.blocks.local) if it not in Firth.supports]:
            raise FitError("fit.separated_unserved", evidence=found.evidence, options=unserved)
        fit = Firth().fit_from(design, found)
        if fit.groups and is_overdispersed(design, fit.groups):
            raise FitError("fit.separated_overdispersed", evidence=found.evidence, ratio=fit.groups.ratio)
        return replace(fit, choices=(choice("firth", "--method"), *fit.choices))

    def describe(self, fit: Fit) -> Description:
        return fit.estimator.describe(fit)
