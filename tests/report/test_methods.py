"""The methods paragraph tells what ran and what the body shows, with the right numbers."""

import pandas as pd
import pytest

import logit_report as lr
from tests.report.documents import build, methods_of, summary
from tests.report.runs import BIRTHS, document_of
from tests.support import EXAMPLES, fit

# Nobody on diet c died, so under a probit link its coefficient is infinite, and is not listed.
TANKS = pd.DataFrame({"diet": list("aaabbbccc"), "x": [1, 2, 3] * 3, "dead": [2, 5, 9, 4, 8, 12, 0, 0, 0], "total": 20})


@pytest.mark.parametrize(
    ("weights", "told"), [({}, "180 observations in 9 groups"), ({"weights": "times"}, "360 observations in 18 groups")]
)
def test_groups_with_an_infinite_coefficient_are_counted(weights, told):
    analysis = fit(TANKS.assign(times=2), formula="dead ~ diet + x", trials="total", link="probit", **weights)
    assert told in methods_of(build(analysis.results))
    assert f"in {told.split()[3]} groups" in "".join(summary(analysis.results))


def methods_for(**options):
    return methods_of(lr.analyze(EXAMPLES / "birthwt.csv", **BIRTHS | options)._report.document)


def test_a_case_control_study_claims_no_calibration_or_predictive_values():
    told = methods_for(case_control=True, folds=2)
    assert "discrimination" in told and "calibration" not in told and "predictive" not in told
    assert "calibration" in methods_of(document_of("titanic", "en"))


def test_an_experiment_tells_its_validation_only_if_that_was_asked_for():
    assert "cross-validation" not in methods_for(predictors=["race"], folds=None)
    assert "cross-validation" in methods_for(predictors=["race"], folds=2)
    assert "held out" in methods_for(predictors=["race"], test_size=0.3)


def test_several_arms_are_said_to_be_compared_with_no_correction():
    assert "not adjusted for their number" in methods_for(predictors=[], exposure="race")
    assert "not adjusted for their number" not in methods_for(predictors=[], exposure="smoke")
