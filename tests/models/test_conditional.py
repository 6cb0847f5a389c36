"""Conditional logistic regression, against survival::clogit and against the definition."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logit_report as lr
from logit_report.core.errors import LogitReportError
from logit_report.models.conditional_likelihood import batches_of
from tests.support import CASES, EXAMPLES, messages

R = json.loads((CASES / "designs" / "expected.json").read_text())
SETS = pd.read_csv(CASES / "designs" / "sets.csv")


def matched(data=SETS, **options):
    return lr.analyze(data, outcome="y", matched="set", **options)


def assert_as_in_r(analysis, expected):
    np.testing.assert_allclose(analysis.coefficients.estimate, expected["estimate"], rtol=1e-6)
    np.testing.assert_allclose(analysis.coefficients.se, expected["se"], rtol=1e-6)


def test_sets_with_several_cases_agree_with_r():
    analysis, expected = matched(predictors=["x", "diet", "age"]), R["matched"]
    assert_as_in_r(analysis, expected)
    document = analysis.to_dict()
    x = document["coefficients"][0]
    assert [x["ci_low"], x["ci_high"]] == pytest.approx(expected["limits"], rel=1e-5)
    assert x["crude_estimate"] == pytest.approx(expected["crude"])
    assert document["model"]["loglik"] == pytest.approx(expected["loglik"])
    assert analysis.results.terms[1].statistic == pytest.approx(expected["diet_chi_square"], rel=1e-5)
    assert f"{expected['idle']} of these lack a case or a control" in str(analysis.results.data.design[0])
    assert any("“age” (the same throughout each matched set)" in it["message"] for it in document["choices"])
    assert document["performance"] is None and not document["adjusted_probabilities"]


def test_a_matching_variable_modifies_an_odds_ratio_and_has_none_of_its_own():
    analysis = matched(formula="y ~ x * age")
    assert_as_in_r(analysis, R["modified"])
    x, age = analysis.results.predictors
    assert all(it.adjusted for it in x.comparisons) and not any(it.adjusted for it in age.comparisons)
    assert "no odds ratio of its own" in messages(analysis, "aliased")


def test_an_offset_agrees_with_r():
    assert_as_in_r(matched(predictors=["x"], offset="shift"), R["offset"])


def test_a_column_that_differs_within_sets_only_as_another_does_is_aliased():
    analysis = matched(SETS.assign(twin=SETS.x + SETS.age), predictors=["x", "twin"])
    assert list(analysis.coefficients.estimate) == pytest.approx([R["matched"]["crude"]])
    assert "determined by “x”" in messages(analysis, "aliased")


def test_statsmodels_fits_small_studies():
    fit = lr.analyze(EXAMPLES / "infert.csv", outcome="case").results.fit
    assert "ConditionalLogit" in str(fit.software)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(2, 7), min_size=1, max_size=5), st.integers(0, 999), st.sampled_from([0.1, 1, 20]))
def test_the_sums_are_those_over_every_choice_of_cases(sizes, seed, spread):
    random = np.random.default_rng(seed)
    sets = np.repeat(np.arange(len(sizes)), sizes)
    cases = np.concatenate([random.permutation(size) < random.integers(1, size) for size in sizes])
    x, beta = random.normal(size=(2, len(sets))), spread * random.normal(size=2)
    expected = [0, 0, 0]
    for rows in (np.flatnonzero(sets == it) for it in range(len(sizes))):
        totals = np.array([x[:, list(it)].sum(axis=1) for it in combinations(rows, cases[rows].sum())])
        log_sum, observed = np.logaddexp.reduce(totals @ beta), x[:, rows] @ cases[rows]
        chances = np.exp(totals @ beta - log_sum)
        gaps = totals - chances @ totals
        own = observed @ beta - log_sum, observed - chances @ totals, gaps.T * chances @ gaps
        expected = [total + part for total, part in zip(expected, own, strict=True)]
    found = [it.sums(beta, True) for it in batches_of(x, np.zeros(len(sets)), cases, sets)]
    for parts, total in zip(zip(*found, strict=True), expected, strict=True):
        np.testing.assert_allclose(sum(parts), total, atol=1e-9)


@pytest.mark.parametrize("marker", [SETS.y + SETS.age, SETS.y * (SETS.x > 1.5), SETS.y * 9 - SETS.x])
def test_separation_is_never_a_number(marker):
    with pytest.raises(LogitReportError, match="no finite estimate") as refusal:
        matched(SETS.assign(marker=marker), predictors=["shift", "marker"], numeric=["marker"])
    assert "marker" in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"method": "firth"}, "--method firth"),
        ({"link": "probit"}, "--link probit"),
        ({"cluster": "age"}, "--cluster"),
        ({"folds": 5}, "--folds"),
        ({"prevalence": 0.1}, "--prevalence"),
        ({"exposure": "age"}, "“age” is the same"),
    ],
)
def test_what_is_not_served_is_refused_by_name(options, named):
    with pytest.raises(LogitReportError) as refusal:
        matched(**options)
    assert named in refusal.value.message.text()


def test_there_are_no_probabilities_to_predict():
    with pytest.raises(LogitReportError, match="matched sets"):
        matched(predictors=["x"]).predict(SETS)
