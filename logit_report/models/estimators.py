"""The second step: fitting any sample by the estimator that its specification asks for."""

from __future__ import annotations

from ..core.errors import OptionError
from ..sample.sample import Sample
from ..spec.analysis import AnalysisSpec
from ..spec.features import Feature, features_of
from .automatic import Automatic
from .conditional import Conditional
from .control_mortality import AboveControlMortality
from .design_matrix import build_design
from .firth import Firth
from .fit import Estimator, Fit
from .gradient import GradientAscent
from .imputation.estimator import MultipleImputation
from .maximum_likelihood import MaximumLikelihood
from .ridge import Ridge
from .survey import Survey
from .wls import WeightedLeastSquares

# The first that is asked for is used.
ESTIMATORS: tuple[type[Estimator], ...] = (
    AboveControlMortality,
    Conditional,
    Survey,
    Automatic,
    MaximumLikelihood,
    Firth,
    WeightedLeastSquares,
    Ridge,
    GradientAscent,
)
# A profile takes the likelihood at its word, and quasi-binomial errors are a rival to the sandwich.
_RIVALS = {
    Feature.PROFILE: (Feature.ROBUST, Feature.CLUSTERS, Feature.QUASI),
    Feature.QUASI: (Feature.ROBUST, Feature.CLUSTERS),
}


def fit_model(sample: Sample, spec: AnalysisSpec) -> Fit:
    return estimator_for(spec, sample.parts.local).fit(build_design(sample, spec))


def estimator_for(spec: AnalysisSpec, in_memory: bool) -> Estimator:
    """Whatever the estimator cannot honour is refused by name."""
    estimator, option = next((it, option) for it in ESTIMATORS if (option := it.asked_by(spec)))
    features = features_of(spec, in_memory)
    for feature in features:
        if feature not in estimator.supports:
            raise _conflict(spec, option, feature)
        for rival in _RIVALS.get(feature, ()):
            if rival in features:
                raise _conflict(spec, feature.value, rival)
    return MultipleImputation.around(estimator(), spec, in_memory) if spec.imputed else estimator()


def _conflict(spec: AnalysisSpec, option: str, feature: Feature) -> OptionError:
    if feature is Feature.CLUSTERS and not spec.options.cluster:
        return OptionError("fit.repeats_unserved", column=spec.cluster, option=option)
    if spec.matched and not spec.options.matched:
        return OptionError("matched.found_unserved", column=spec.matched, option=feature.value)
    return OptionError("option.conflict", first=option, second=feature.value)
