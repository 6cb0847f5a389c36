"""Design-based estimates and descriptions, against R's survey."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import logit_report as lr
from logit_report.core.errors import LogitReportError
from tests.support import CASES, EXAMPLES, messages

R = json.loads((CASES / "designs" / "expected.json").read_text())
NHANES = pd.read_csv(EXAMPLES / "nhanes.csv")
DESIGN = {"strata": "SDMVSTRA", "cluster": "SDMVPSU"}
KEPT = (NHANES.SDMVSTRA != 75) | (NHANES.SDMVPSU == 1)
DESIGNS = {
    "lonely": (NHANES[KEPT], DESIGN),
    "domain": (NHANES, DESIGN | {"where": "race == 4 and (SDMVSTRA > 80 or SDMVPSU == 1)"}),
    "zero_weights": (NHANES.assign(WTMEC2YR=NHANES.WTMEC2YR * KEPT), DESIGN),
    "weights_alone": (NHANES, {"exclude": ["SDMVSTRA", "SDMVPSU"]}),
    "strata_alone": (NHANES, {"strata": "SDMVSTRA", "exclude": ["SDMVPSU"], "where": "race == 3"}),
    "units_alone": (NHANES, {"cluster": "SDMVSTRA"}),
    "probit": (NHANES, DESIGN | {"link": "probit"}),
}


def surveyed(data=NHANES, predictors=("agecat", "RIAGENDR"), **options):
    return lr.analyze(data, outcome="HI_CHOL", survey_weights="WTMEC2YR", predictors=list(predictors), **options)


@pytest.mark.parametrize("name", DESIGNS)
def test_designs_agree_with_r(name):
    (data, options), expected = DESIGNS[name], R["survey"][name]
    analysis = surveyed(data, folds=0, **options)
    np.testing.assert_allclose(analysis.coefficients.estimate[1:], expected["estimate"][1:], rtol=1e-5)
    np.testing.assert_allclose(analysis.coefficients.se[1:], expected["se"][1:], rtol=1e-5)
    assert analysis.results.fit.t_df == expected["df"]
    assert ("“75”" in messages(analysis, "lonely_strata")) == (name == "lonely")


def test_counts_are_of_people_and_shares_are_weighted():
    results, expected = surveyed(folds=0, **DESIGN).results, R["described"]
    age = results.predictors[0]
    assert results.data.share == pytest.approx(expected["share"])
    assert [it.trials for it in age.observed] == expected["people"]
    assert [it.share for it in age.observed] == pytest.approx(expected["shares"])
    assert [it.probability.value for it in age.adjusted] == pytest.approx(expected["risks"])
    for rate, share, se in zip(age.observed, expected["shares"], expected["se"], strict=True):
        size, alpha = min(rate.trials, share * (1 - share) / se**2), 2 * stats.norm.sf(stats.t.ppf(0.975, 16))
        assert (rate.low, rate.high) == pytest.approx(proportion_confint(share * size, size, alpha, "wilson"))
    assert age.whole.p == pytest.approx(stats.f.sf(expected["wald"] * 14 / 16 / 3, 3, 14), rel=1e-4)
    assert results.fit.aic is results.fit.loglik is results.fit.deviance is None


def numbers_in(value):
    if isinstance(value, dict | list):
        return [it for part in (value.values() if isinstance(value, dict) else value) for it in numbers_in(part)]
    return [value] if isinstance(value, int | float) else []


def test_nothing_depends_on_the_unit_of_the_weights():
    data = NHANES.assign(bmi=np.random.default_rng(1).normal(27, 4, len(NHANES)).round(1))
    first, second = (
        numbers_in(surveyed(data.assign(WTMEC2YR=data.WTMEC2YR * unit), ["agecat", "bmi"], **DESIGN).to_dict())
        for unit in (1e-6, 1000)
    )
    assert first == pytest.approx(second, rel=1e-5, abs=1e-8)


def test_strata_merged_by_recoding_hold_outside_the_subpopulation_too():
    options = DESIGN | {"where": "race == 4", "folds": 0}
    recoded = surveyed(recode=["SDMVSTRA:75=76"], **options)
    by_hand = surveyed(NHANES.replace({"SDMVSTRA": {75: 76}}), **options)
    assert list(recoded.coefficients.se) == pytest.approx(list(by_hand.coefficients.se))


def test_a_level_without_events_is_told_by_its_people():
    rare = (NHANES.HI_CHOL == 0) & (NHANES.index < 30)
    analysis = surveyed(NHANES.assign(rare=np.where(rare, "yes", "no")), ["agecat", "rare"], folds=0, **DESIGN)
    assert str(rare.sum()) in messages(analysis, "separation")
    assert not any(it.adjusted for it in analysis.results.predictors[1].comparisons)


@pytest.mark.parametrize(
    ("options", "named"),
    [({"method": "firth"}, "--method firth"), ({"ci": "profile"}, "--ci profile"), ({"test_size": 0.2}, "--test-size")],
)
def test_what_is_not_served_is_refused_by_name(options, named):
    with pytest.raises(LogitReportError) as refusal:
        surveyed(**DESIGN, **options)
    assert named in refusal.value.message.text()


def test_a_level_within_one_sampling_unit_gets_no_interval():
    inside = (NHANES.SDMVSTRA == 83) & (NHANES.SDMVPSU == 1)
    analysis = surveyed(NHANES.assign(town=np.where(inside, "this", "rest")), ["town"], folds=0, **DESIGN)
    assert analysis.results.predictors[0].comparisons[0].adjusted.low is None
    assert "single sampling unit" in messages(analysis, "few_clusters")
