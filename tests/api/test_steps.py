"""Plan, fit and report, each called alone."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_report as lr
from logit_report.models import estimators
from tests.support import CLEAN, EXAMPLES


def test_a_plan_fits_nothing(monkeypatch):
    monkeypatch.delattr(estimators, "fit_model")
    plan = lr.plan(EXAMPLES / "titanic.csv")
    assert (plan.spec.outcome, plan.spec.variables["sex"].levels) == ("survived", ("female", "male"))
    assert plan.roles["survived"] == "outcome" and any("survived" in it.message for it in plan.choices)


def test_a_question_offers_its_answers_as_keywords():
    with pytest.raises(lr.QuestionError) as asked:
        lr.plan(EXAMPLES / "birthwt.csv")
    assert {"outcome": ["low"]} in asked.value.answers
    assert all(lr.plan(EXAMPLES / "birthwt.csv", **it).spec.outcome == it["outcome"][0] for it in asked.value.answers)


def test_a_fit_alone_is_a_stock_glms():
    fit = lr.plan(CLEAN, predictors=["age", "weight"]).fit()
    stock = smf.glm("died ~ age + weight", CLEAN, family=sm.families.Binomial()).fit(tol=1e-13)
    np.testing.assert_allclose(fit.params, stock.params, rtol=1e-6)
    np.testing.assert_allclose(fit.vcov, stock.cov_params(), rtol=1e-5)


def test_a_fit_of_matched_sets_has_no_intercept():
    """The values are those of R's clogit."""
    terms = ["spontaneous", "induced"]
    fit = lr.plan(EXAMPLES / "infert.csv", outcome="case", matched="stratum", numeric=terms).fit()
    assert fit.params.to_dict() == pytest.approx({"spontaneous": 1.985876, "induced": 1.409012}, abs=1e-6)
    assert list(fit.vcov) == terms
    assert np.sqrt(np.diag(fit.vcov)) == pytest.approx([0.3524435, 0.3607124], abs=1e-6)


def test_the_three_steps_are_the_whole_analysis():
    assert lr.plan(CLEAN).fit().report().to_dict() == lr.analyze(CLEAN).to_dict()
