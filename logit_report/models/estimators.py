"""The second step: fitting any sample by the estimator that its specification asks for."""

from __future__ import annotations

from ..sample.sample import Sample
from ..spec.analysis import AnalysisSpec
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


def fit_model(sample: Sample, spec: AnalysisSpec) -> Fit:
    estimator = next(it for it in ESTIMATORS if it.is_asked_for(spec))()
    return (MultipleImputation(each=estimator) if spec.imputed else estimator).fit(build_design(sample, spec))
