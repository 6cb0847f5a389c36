"""What an analysis can ask for, and which of those go together. Any other pair is refused by name."""

from __future__ import annotations

from enum import Enum
from itertools import product

from ..core.errors import OptionError
from .analysis import AnalysisSpec


class Feature(Enum):
    """Each is named by the option that asks for it."""

    CONTROL_MORTALITY = "--control-mortality"
    MATCHED = "--matched"
    SURVEY = "--survey-weights"
    IMPUTATION = "--impute multiple"
    FIRTH = "--method firth"
    LEAST_SQUARES = "--method wls"
    RIDGE = "--method ridge"
    GRADIENT = "--method gradient"
    EXPOSURE = "--exposure"
    RANDOMISED = "--randomised"
    PREDICTION = "--prediction"
    MARKERS = "--cutoff"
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
    CASE_CONTROL = "--case-control"
    DASK = "--scheduler"


_F = Feature
_SANDWICHES = {_F.CLUSTERS, _F.ROBUST}
_OTHER_LINKS = {_F.PROBIT, _F.CLOGLOG}
_QUESTIONS = {_F.EXPOSURE, _F.MARKERS, _F.CASE_CONTROL}

# These have a likelihood or a variance of their own, so whatever they do not list is refused, a new feature too.
_SERVES_ONLY = {
    _F.CONTROL_MORTALITY: {*_OTHER_LINKS, _F.GROUPS, _F.FREQUENCY_WEIGHTS, _F.QUASI, _F.WALD, _F.DOSE},
    _F.MATCHED: {*_QUESTIONS, _F.RANDOMISED, _F.OFFSET, _F.PROFILE, _F.WALD},
    _F.SURVEY: {*_QUESTIONS, *_SANDWICHES, *_OTHER_LINKS, _F.OFFSET, _F.WALD, _F.FOLDS},
    _F.IMPUTATION: {*_QUESTIONS, *_SANDWICHES, *_OTHER_LINKS, _F.OFFSET, _F.WALD, _F.FOLDS}
    | {_F.RANDOMISED, _F.PREDICTION, _F.PREVALENCE, _F.FIRTH},
}
_REFUSES = {feature: set(Feature) - served - {feature} for feature, served in _SERVES_ONLY.items()} | {
    _F.FIRTH: {*_SANDWICHES, *_OTHER_LINKS, _F.QUASI},
    _F.LEAST_SQUARES: {*_SANDWICHES, *_OTHER_LINKS, _F.QUASI, _F.PROFILE},
    _F.RIDGE: {*_SANDWICHES, _F.QUASI, _F.PROFILE, _F.WALD, _F.RANDOMISED},  # it gives no variance
    _F.RANDOMISED: {_F.PREVALENCE},
    _F.PREDICTION: {_F.CASE_CONTROL},
    _F.PROFILE: {*_SANDWICHES, _F.QUASI},  # it takes the likelihood at its word
    _F.QUASI: _SANDWICHES,
    _F.PREVALENCE: _OTHER_LINKS,
}


def corrects_for_controls(spec: AnalysisSpec) -> bool:
    """Where no control had the event there is nothing to correct for, and the fit is the plain one."""
    return bool(spec.controls and spec.controls.events) and spec.options.control_mortality != "none"


def features_of(spec: AnalysisSpec, in_memory: bool = True) -> list[Feature]:
    options = spec.options
    asked = {
        _F.CONTROL_MORTALITY: corrects_for_controls(spec),
        _F.MATCHED: spec.matched,
        _F.SURVEY: spec.survey_weights,
        _F.IMPUTATION: spec.imputed,
        _F.FIRTH: options.method == "firth",
        _F.LEAST_SQUARES: options.method == "wls",
        _F.RIDGE: options.method == "ridge",
        _F.GRADIENT: options.method == "gradient",
        _F.EXPOSURE: spec.exposure,
        _F.RANDOMISED: options.randomised,
        _F.PREDICTION: options.prediction,
        _F.MARKERS: spec.markers,
        _F.GROUPS: spec.grouped,
        _F.FREQUENCY_WEIGHTS: spec.weights,
        _F.OFFSET: spec.offset,
        _F.CLUSTERS: spec.cluster,
        _F.ROBUST: options.robust,
        _F.QUASI: options.dispersion == "quasi",
        _F.PROBIT: options.link == "probit",
        _F.CLOGLOG: options.link == "cloglog",
        _F.PROFILE: options.ci == "profile",
        _F.WALD: options.ci == "wald",
        _F.FOLDS: options.folds,
        _F.TEST_ROWS: options.test_size,
        _F.DOSE: spec.dose,
        _F.PREVALENCE: options.prevalence,
        _F.CASE_CONTROL: spec.case_control,
        _F.DASK: not in_memory,
    }
    return [feature for feature in Feature if asked[feature]]


def obstacles_to(feature: Feature, spec: AnalysisSpec) -> list[Feature]:
    """What the analysis asks for that could not go with this as well."""
    return [it for it in features_of(spec) if it in _REFUSES.get(feature, ()) or feature in _REFUSES.get(it, ())]


def check_features(spec: AnalysisSpec, in_memory: bool) -> None:
    for first, second in product(features_of(spec, in_memory), repeat=2):
        if second in _REFUSES.get(first, ()):
            raise _refusal(spec, first, second)


def _refusal(spec: AnalysisSpec, first: Feature, second: Feature) -> OptionError:
    """What the data implied, and the user never typed, is named by its column."""
    options = spec.options
    option = "--penalty cv" if first is _F.RIDGE and options.ridge_penalty is None else first.value
    match first, second:
        case _F.MATCHED, _ if not options.matched:
            return OptionError("matched.found_unserved", column=spec.matched, option=second.value)
        case _, _F.CLUSTERS if not options.cluster:
            return OptionError("fit.repeats_unserved", column=spec.cluster, option=option)
        case _F.CONTROL_MORTALITY, _:
            option = f"{option} {options.control_mortality or 'estimate'}"
            return OptionError("assay.unserved", first=option, second=second.value)
        case (_F.MATCHED, _F.PREDICTION) | (_F.PREDICTION, _F.CASE_CONTROL):
            return OptionError("prediction.chosen_by_outcome")
        case (_F.SURVEY, _F.RANDOMISED) | (_F.RANDOMISED, _F.PREVALENCE):
            return OptionError("exposure.randomised_with", options=[(first if first is _F.SURVEY else second).value])
        case _F.PREVALENCE, _:
            return OptionError("fit.prevalence_needs_logit", link=options.link)
        case _F.IMPUTATION, _:
            return OptionError("imputation.unserved", option=second.value)
    return OptionError("option.conflict", first=option, second=second.value)
