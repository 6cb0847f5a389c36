"""Each pair of features is fitted, or refused by the names of both."""

import numpy as np
import pytest

import logit_report as lr
from tests.support import CLEAN, fitted, messages

TABLE = CLEAN.assign(set=np.arange(80) // 4, w=1 + np.arange(80) % 3)
MODEL = {"outcome": "died", "predictors": ("age", "sex")}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"exposure": "sex", "randomised": True, "method": "ridge"}, ["--randomised", "--method ridge"]),
        ({"exposure": "sex", "randomised": True, "prevalence": 0.1}, ["--randomised", "--prevalence"]),
        ({"exposure": "sex", "randomised": True, "survey_weights": "w"}, ["--randomised", "--survey-weights"]),
        ({"prediction": True, "matched": "set"}, ["--prediction", "matched"]),
        ({"method": "gradient", "survey_weights": "w"}, ["--method gradient", "--survey-weights"]),
        ({"ci": "profile", "robust": True}, ["--ci profile", "--robust"]),
        ({"prevalence": 0.1, "link": "cloglog"}, ["--prevalence", "--link cloglog"]),
    ],
)
def test_a_clash_is_refused_before_any_report(options, names):
    with pytest.raises(lr.OptionError) as refusal:
        fitted(TABLE, **MODEL, **options)
    assert all(name in refusal.value.message.text() for name in names)


@pytest.mark.parametrize(("options", "advised"), [({}, True), ({"link": "probit"}, False), ({"matched": "set"}, False)])
def test_firths_method_is_advised_only_where_it_would_be_served(options, advised):
    told = messages(lr.analyze(TABLE[:28], **MODEL, folds=0, **options), "few_events")
    assert told and ("firth" in told) == advised
