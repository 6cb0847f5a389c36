"""What an analysis can ask of its estimator. Each estimator lists those that it supports, and the rest are refused."""

from __future__ import annotations

from enum import Enum

from .analysis import AnalysisSpec


class Feature(Enum):
    """Each is named by the option that asks for it."""

    GROUPS = "--trials"
    FREQUENCY_WEIGHTS = "--weights"
    OFFSET = "--offset"
    CLUSTERS = "--cluster"
    ROBUST = "--robust"
    QUASI = "--dispersion quasi"
    PROBIT = "--link probit"
    CLOGLOG = "--link cloglog"
    PROFILE = "--ci profile"
    WALD = "--ci wald"
    FOLDS = "--folds"
    TEST_ROWS = "--test-size"
    DOSE = "--dose"
    PREVALENCE = "--prevalence"
    DASK = "--scheduler"


def features_of(spec: AnalysisSpec, in_memory: bool) -> list[Feature]:
    options = spec.options
    asked = {
        Feature.GROUPS: spec.grouped,
        Feature.FREQUENCY_WEIGHTS: spec.weights,
        Feature.OFFSET: spec.offset,
        Feature.CLUSTERS: spec.cluster,
        Feature.ROBUST: options.robust,
        Feature.QUASI: options.dispersion == "quasi",
        Feature.PROBIT: options.link == "probit",
        Feature.CLOGLOG: options.link == "cloglog",
        Feature.PROFILE: options.ci == "profile",
        Feature.WALD: options.ci == "wald",
        Feature.FOLDS: options.folds,
        Feature.TEST_ROWS: options.test_size,
        Feature.DOSE: spec.dose,
        Feature.PREVALENCE: options.prevalence,
        Feature.DASK: not in_memory,
    }
    return [feature for feature, wanted in asked.items() if wanted]
