"""Any sample can be fitted by a settled specification, and its weights are not its size."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_report as lr
from logit_report.models.estimators import fit_model
from logit_report.spec.options import Options
from logit_report.workflows import pipeline
from tests.support import CLEAN


@pytest.fixture(scope="module")
def plan():
    with pipeline.planned(CLEAN, Options.of({"predictors": ["age", "weight"]})) as planned:
        return planned


def assert_fits(sample, spec, frame, formula="died ~ age + weight", **weights):
    fit = fit_model(sample, spec)
    stock = smf.glm(formula, frame, family=sm.families.Binomial(), **weights).fit(tol=1e-13)
    np.testing.assert_allclose(fit.design_info.to_own_units() @ fit.params, stock.params, rtol=1e-6)


def test_a_subset(plan):
    assert_fits(plan.sample.subset(lambda rows: rows.values["age"] > 40), plan.spec, CLEAN[CLEAN.age > 40])


def test_other_values(plan):
    turned = CLEAN.weight.to_numpy()[::-1]
    assert_fits(plan.sample.with_values({"weight": turned}), plan.spec, CLEAN.assign(weight=turned))


def test_fewer_terms(plan):
    assert_fits(plan.sample, plan.spec.with_terms(plan.spec.terms[:1]), CLEAN, "died ~ age")


def test_sampling_weights_move_the_estimates_and_not_the_sample_size(plan):
    weighted = plan.sample.reweight(lambda rows: rows.values["age"] / 7)
    assert_fits(weighted, plan.spec, CLEAN, var_weights=CLEAN.age / 7)
    assert (weighted.totals.trials, weighted.totals.events) == (len(CLEAN), CLEAN.died.sum())


def test_descriptive_figures_leave_out_filled_values():
    frame = CLEAN.assign(age=CLEAN.age.mask(CLEAN.index < 25))
    age = lr.analyze(frame, impute={"age": 0}, folds=0).results.predictors[0]
    recorded = frame.age[frame.died == 1]
    assert (age.with_event.mean, age.with_event.sd) == pytest.approx((recorded.mean(), recorded.std()))
    assert sum(rate.trials for rate in age.observed) == frame.age.count()
