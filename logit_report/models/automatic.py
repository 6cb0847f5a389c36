"""The default method: maximum likelihood, and under separation Firth's method or the limit of maximum likelihood.

The limit serves where Firth's method cannot, and where a rare level of some other variable would otherwise change how
an exposure's effect is estimated.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.errors import FitError
from ..results.findings import choice
from ..spec.analysis import AnalysisSpec
from ..spec.features import Feature, obstacles_to
from .design_matrix import Design
from .engine.solver import Maximum
from .existence import maximum_or_separation
from .firth import Firth
from .fit import Description, Estimator, Fit
from .inference_choice import is_overdispersed
from .limit import LimitOfMaximumLikelihood, limit_design
from .maximum_likelihood import MaximumLikelihood
from .separation import Separation


@dataclass(frozen=True)
class Automatic(Estimator):
    name = "auto"

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        """Asking for maximum likelihood allows its limit, wherever the default would take that."""
        takes_limit = bool(spec.exposure or obstacles_to(Feature.FIRTH, spec))
        return super().is_asked_for(spec) or (takes_limit and MaximumLikelihood.is_asked_for(spec))

    def fit(self, design: Design) -> Fit:
        spec, found = design.spec, maximum_or_separation(design)
        if isinstance(found, Maximum):
            return LimitOfMaximumLikelihood().fit_from(design, found)
        unserved = [it.value for it in obstacles_to(Feature.FIRTH, spec)]
        limit = limit_design(design) if unserved or spec.exposure else None
        if limit and (unserved or spec.exposure not in _lone_variables(limit[0])):
            return LimitOfMaximumLikelihood().fit_limit(limit, found)
        if unserved:
            raise _unserved(design, found, unserved)
        if spec.options.method != self.name:
            raise FitError("fit.separated", evidence=found.evidence, method=spec.options.method)
        fit = Firth().fit_from(design, found)
        if fit.groups and is_overdispersed(design, fit.groups):
            if limit := limit_design(design):
                return LimitOfMaximumLikelihood().fit_limit(limit, found)
            raise FitError("fit.separated_overdispersed", evidence=found.evidence, ratio=fit.groups.ratio)
        return replace(fit, choices=(choice("firth", "--method"), *fit.choices))

    def describe(self, fit: Fit) -> Description:
        return fit.estimator.describe(fit)


def _lone_variables(design: Design) -> set[str]:
    """Those with a level that is separated by itself."""
    return {cell.levels[0][0] for cell in design.separated if len(cell.levels) == 1}


def _unserved(design: Design, separation: Separation, options: list[str]) -> FitError:
    if design.spec.cluster and not design.spec.options.cluster:
        return FitError("fit.separated_repeats", evidence=separation.evidence, column=design.spec.cluster)
    return FitError("fit.separated_unserved", evidence=separation.evidence, options=options)
