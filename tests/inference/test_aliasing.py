"""Terms that hold the same information, wholly or nearly: only what the data determine is told."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.linalg import orth
from scipy.special import expit

import logit_report as lr
from tests.support import EXAMPLES

CITIES = pd.DataFrame(
    {
        "region": ["east", "west", "east", "west"],
        "city": ["Boston", "Denver", "Miami", "Seattle"],
        "dead": [20, 40, 25, 70],
        "total": 100,
    }
)


def glm(formula, frame):
    """On a basis of the design, since statsmodels fits aliased columns badly."""
    model = smf.glm(formula, frame, family=sm.families.Binomial())
    return sm.GLM(model.endog, orth(model.exog), sm.families.Binomial()).fit()


def told(analysis):
    rows = analysis.to_dict()["comparisons"]
    return {(row["from"], row["to"]): np.exp(row["estimate"]) for row in rows if row["estimate"] is not None}


@pytest.mark.parametrize("order", [["region", "city"], ["city", "region"]])
def test_every_odds_ratio_told_for_nested_factors_is_that_of_the_counts(order):
    odds = dict(zip(CITIES.city, CITIES.dead / (100 - CITIES.dead), strict=True))
    found = told(lr.analyze(CITIES, predictors=order, folds=0))
    assert found == pytest.approx({(start, to): odds[to] / odds[start] for start, to in found})
    assert set(found) == (
        {("Boston", "Miami"), ("Denver", "Seattle")}
        if order[0] == "region"
        else {("Boston", city) for city in ("Denver", "Miami", "Seattle")}
    )


@pytest.mark.parametrize("options", [{}, {"ci": "wald"}, {"method": "gradient"}])
def test_crude_odds_ratios_do_not_depend_on_what_is_aliased(options):
    odds = dict(zip(CITIES.city, CITIES.dead / (100 - CITIES.dead), strict=True)) | {"east": 45 / 155, "west": 110 / 90}
    analysis = lr.analyze(CITIES, predictors=["region", "city"], folds=0, **options)
    rows = analysis.to_dict()["comparisons"]
    assert [np.exp(it["crude"]) for it in rows] == pytest.approx([odds[it["to"]] / odds[it["from"]] for it in rows])
    assert np.exp(analysis.coefficients.set_index("level").crude_estimate["Denver"]) == pytest.approx(
        odds["Denver"] / odds["Boston"]
    )


def test_a_term_is_tested_only_for_what_no_other_term_holds():
    churn = pd.read_csv(EXAMPLES / "churn.csv")
    names = ["phone_service", "multiple_lines", "internet_service", "tech_support"]
    terms = lr.analyze(churn, predictors=names, folds=0).terms.set_index("term")
    full = glm("churn ~ " + " + ".join(names), churn)
    for name in names:
        without = glm("churn ~ " + " + ".join(other for other in names if other != name), churn)
        assert terms.df[name] == full.df_model - without.df_model
        assert np.nan_to_num(terms.lr_chi2[name]) == pytest.approx(without.deviance - full.deviance, abs=1e-5)


def test_the_terms_of_a_polynomial_are_tested_together():
    births = pd.read_csv(EXAMPLES / "birthwt.csv")
    analysis = lr.analyze(births, formula="low ~ age + I(age**2) + smoke", folds=0)
    whole = analysis.results.predictors[0].whole
    drop = glm("low ~ smoke", births).deviance - glm("low ~ age + I(age**2) + smoke", births).deviance
    assert (whole.df, whole.statistic) == (2, pytest.approx(drop))
    assert re.search(r"between age and .* is uncertain", repr(analysis))


def test_a_factor_of_many_levels_is_named_beside_the_amount_that_it_repeats():
    random = np.random.default_rng(0)
    grade = random.integers(15, size=3000)
    frame = pd.DataFrame({"grade": [f"g{it}" for it in grade], "rate": grade + random.normal(0, 0.3, 3000)})
    frame["area"] = random.choice(list("abcd"), 3000)
    frame["y"] = random.binomial(1, expit(frame.rate / 7 - 1))
    findings = lr.analyze(frame, folds=0, ci="wald").findings
    assert [it.columns for it in findings if it.code == "collinearity"] == [["grade", "rate"]]


def nested():
    random = np.random.default_rng(1)
    frame = CITIES[["region", "city"]].sample(400, replace=True, random_state=1).assign(age=random.normal(60, 9, 400))
    return frame.assign(y=random.binomial(1, expit((frame.age - 60) * np.where(frame.region == "west", 0.1, -0.1))))


def test_a_main_effect_that_lives_on_in_an_interaction_is_not_tested_with_its_alias():
    frame = nested()
    test = lr.analyze(frame, formula="y ~ city + region * age", folds=0).terms.set_index("term").loc["city"]
    drop = glm("y ~ region * age", frame).deviance - glm("y ~ city + region * age", frame).deviance
    assert (test.df, test.lr_chi2) == (2, pytest.approx(drop, abs=1e-6))


def test_a_model_with_no_adjusted_probabilities_is_written_to_word(tmp_path):
    analysis = lr.analyze(nested(), formula="y ~ city:region", folds=0, output=tmp_path / "report.docx")
    assert not any(predictor.adjusted for predictor in analysis.results.predictors)
    assert (tmp_path / "report.docx").stat().st_size
