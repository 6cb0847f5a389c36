"""Hard inputs: each gets a right answer or a clear refusal. The oracles here share no code with the product."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import expit, log_expit

import logit_report as lr


def small_sample(seed):
    """So few rows that about half such samples are separated, often only jointly."""
    random = np.random.default_rng(seed)
    rows = random.integers(8, 25)
    frame = pd.DataFrame({"x": random.normal(size=rows).round(1), "z": random.integers(0, 4, rows)})
    frame["b"] = np.arange(rows) % 2
    frame["y"] = random.binomial(1, expit(2 * frame.x + frame.z - 1.5))
    frame.loc[:1, "y"] = [0, 1]
    return frame, sm.add_constant(frame[["x", "z", "b"]]).to_numpy(float)


def is_separated(design, y):
    """Konis's linear programme, on all the rows at once."""
    signed = design * (2 * y - 1)[:, None]
    return -optimize.linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(y)), bounds=(-1, 1)).fun > 1e-7


def loglik(beta, design, y, firth):
    eta = design @ beta
    information = design.T * (expit(eta) * expit(-eta)) @ design
    return log_expit((2 * y - 1) * eta).sum() + (np.linalg.slogdet(information)[1] / 2 if firth else 0)


def assert_coherent(analysis):
    results = analysis.results
    told = [it for predictor in results.predictors for it in predictor.comparisons]
    estimates = [it.estimate for it in results.coefficients] + [it.adjusted for it in told] + [it.crude for it in told]
    for estimate in filter(None, estimates):
        assert np.isfinite(estimate.value)
        if results.fit.ci != "none":
            assert estimate.low < estimate.value < estimate.high
            assert (estimate.p < 1 - results.fit.level) == (not estimate.low < 0 < estimate.high)


@pytest.mark.parametrize("seed", range(30))
def test_small_samples_against_a_full_programme_and_a_general_optimiser(seed):
    frame, design = small_sample(seed)
    y, analysis = frame.y.to_numpy(), lr.analyze(frame, formula="y ~ x + z + b", folds=0)
    firth, table = is_separated(design, y), analysis.coefficients
    assert analysis.results.fit.method == ("firth" if firth else "ml")
    assert_coherent(analysis)

    def highest(slope):
        def loss(others):
            return -loglik(np.insert(others, 1, slope), design, y, firth)

        # Firth's likelihood can have several peaks.
        return -min(optimize.minimize(loss, times * np.delete(table.estimate, 1)).fun for times in (0, 1, 4))

    top = loglik(table.estimate.to_numpy(), design, y, firth)
    assert top >= -optimize.minimize(lambda beta: -loglik(beta, design, y, firth), np.zeros(4)).fun - 1e-8
    drops = [2 * (top - highest(slope)) for slope in (table.ci_low[1], table.ci_high[1], 0)]
    assert_allclose(drops, stats.chi2.isf([0.05, 0.05, table.p[1]], 1), atol=1e-4)


def test_firths_limit_lies_on_the_higher_of_two_peaks():
    random = np.random.default_rng(56)
    frame = pd.DataFrame(random.lognormal(size=(24, 6)).round(1), columns=list("abcdef"))
    design, y = sm.add_constant(frame).to_numpy(), (frame.a + random.normal(size=24) / 2 > frame.b).to_numpy(int)
    table = lr.analyze(frame.assign(y=y), formula="y ~ a + b + c + d + e + f", method="firth", folds=0).coefficients

    def loss(others):
        return -loglik(np.insert(others, 5, table.ci_high[5]), design, y, firth=True)

    starts = np.delete(table.estimate, 5) * random.uniform(0, 3, (12, 6))
    highest = -min(optimize.minimize(loss, start).fun for start in starts)
    drop = 2 * (loglik(table.estimate.to_numpy(), design, y, firth=True) - highest)
    assert drop == pytest.approx(stats.chi2.isf(0.05, 1), abs=1e-4)


def test_joint_separation_names_only_the_columns_that_it_needs():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
    analysis = lr.analyze(frame.assign(y=frame.a + frame.c > 0), formula="y ~ a + b + c", folds=0)
    assert (analysis.findings[0].code, analysis.findings[0].columns) == ("separation", ["a", "c"])


def test_firth_adds_a_half_to_each_cell_of_a_two_by_two_table():
    frame = pd.DataFrame({"arm": ["a", "b"], "y": [0, 7], "n": [9, 12]})
    estimate = lr.analyze(frame, outcome="y", trials="n", folds=0).coefficients.estimate[1]
    assert estimate == pytest.approx(np.log(7.5 / 5.5 / (0.5 / 9.5)))


def trend(rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
    return frame.assign(y=random.binomial(1, expit(frame.x + frame.z)))


def with_outlier(value):
    frame = trend()
    frame.loc[0, ["x", "y"]] = value, 1
    return frame


def test_a_far_value_that_the_trend_predicts_changes_nothing():
    near, far = (lr.analyze(with_outlier(value), formula="y ~ x + z") for value in (100, 1.2e6))
    fields = ["estimate", "se", "ci_low", "ci_high"]
    assert_allclose(far.coefficients[fields], near.coefficients[fields], rtol=1e-4)
    assert far.results.validation.validated.brier == pytest.approx(near.results.validation.validated.brier, rel=1e-4)


@pytest.mark.parametrize(
    ("value", "formula"), [(1.2e9, "y ~ x + z"), (1.2e15, "y ~ x + z"), (1.2e5, "y ~ x + I(x**2)")]
)
def test_a_value_that_rounds_the_others_away_is_refused(value, formula):
    with pytest.raises(lr.LogitReportError, match="“x” reaches"):
        lr.analyze(with_outlier(value), formula=formula)


def test_a_year_and_its_square_give_the_centred_model():
    frame = trend().assign(year=lambda it: 2005 + (5 * it.x).round(), since=lambda it: it.year - 2005)
    raw, centred = (lr.analyze(frame, formula=f"y ~ {name} + I({name}**2)") for name in ("year", "since"))
    fields = ["estimate", "se", "ci_low", "ci_high", "p"]
    assert_allclose(*(it.coefficients[fields].to_numpy()[2] for it in (raw, centred)), rtol=1e-5)
    assert_allclose(*(it.results.validation.validated.brier for it in (raw, centred)), rtol=1e-5)


def test_a_profile_that_starts_far_into_the_tail_is_followed_to_its_end():
    frame = pd.DataFrame(
        {
            "x": [1.718, -98.498, 3.096, -1.576, -0.992, 2.474, -4.563, 0.749],
            "a": ["p", "q", "q", "q", "p", "p", "q", "p"],
            "y": [0, 0, 0, 1, 1, 1, 1, 1],
        }
    )
    assert_coherent(lr.analyze(frame, formula="y ~ spline(x, 3) + a", link="cloglog", level=0.999, folds=0))


def test_an_empty_cell_is_not_estimated():
    frame = trend().assign(a=np.resize(["p", "q"], 300), b=np.resize(["r", "s", "t"], 300))
    analysis = lr.analyze(frame[(frame.a != "q") | (frame.b != "t")], formula="y ~ a * b", folds=0)
    of_a = analysis.results.predictors[0]
    assert [it.given for it in of_a.comparisons if it.adjusted is None] == [(("b", "t"),)]
    assert of_a.adjusted == ()
    assert_coherent(analysis)


def test_huge_counts_give_woolfs_interval():
    events, trials = np.array([4e11, 4.00004e11]), 1e12
    table = lr.analyze(
        pd.DataFrame({"arm": ["a", "b"], "y": events, "n": trials}), outcome="y", trials="n"
    ).coefficients
    ratio, se = np.diff(np.log(events / (trials - events)))[0], np.sqrt((1 / events + 1 / (trials - events)).sum())
    assert_allclose(table.loc[1, ["ci_low", "ci_high"]].astype(float), stats.norm.interval(0.95, ratio, se), rtol=1e-3)


@pytest.mark.parametrize(
    ("trials", "events", "options", "words"),
    [(10, [2, 5, 8], {"dispersion": "quasi"}, "exactly"), (1, [0, 1, 0], {"method": "wls"}, "grouped")],
)
def test_what_has_nothing_to_measure_is_refused(trials, events, options, words):
    with pytest.raises(lr.LogitReportError, match=words):
        lr.analyze(pd.DataFrame({"x": [1, 2, 3], "n": trials, "y": events}), formula="y ~ x", trials="n", **options)


@pytest.mark.parametrize(
    ("method", "link", "errors"),
    list(
        product(
            ["ml", "firth", "wls", "ridge", "gradient"], ["logit", "cloglog"], ["model", "quasi", "robust", "cluster"]
        )
    ),
)
def test_every_option_is_honoured_or_refused(method, link, errors):
    random = np.random.default_rng(1)
    frame = trend(60).assign(n=8, w=random.integers(1, 4, 60), site=np.arange(60) // 3)
    frame = frame.assign(y=random.binomial(8, expit(frame.x + frame.z)), x=frame.x.mask(frame.index % 9 == 0))
    asked = {"model": {"dispersion": "binomial"}, "quasi": {"dispersion": "quasi"}, "robust": {"robust": True}}
    options = {"method": method, "link": link, **asked.get(errors, {"cluster": "site"})}
    design = {"trials": "n", "weights": "w", "offset": "z", "impute": {"x": "mean"}, "test_size": 0.25, "folds": 3}
    if method in ("firth", "wls", "ridge") and (errors != "model" or (link != "logit" and method != "ridge")):
        with pytest.raises(lr.LogitReportError, match=method):
            lr.analyze(frame, formula="y ~ x", **design, **options)
        return
    analysis = lr.analyze(frame, formula="y ~ x", **design, **options)
    fit, validation = analysis.results.fit, analysis.results.validation
    assert (fit.method, fit.link, fit.covariance) == (method, link, "none" if method == "ridge" else errors)
    assert min(validation.test.auc.value, validation.cross_validated.auc.value) > 0.6
    assert_coherent(analysis)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "gradient", "learning_rate": 500}, "diverged"),
        ({"weights": "w"}, "whole"),
        ({"robust": True, "categorical": "dose"}, "more rows than coefficients"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, cause):
    groups = pd.DataFrame({"dose": [1, 2, 4], "killed": [3, 11, 17], "exposed": 20, "w": [1, 1.5, 2]})
    with pytest.raises(lr.LogitReportError, match=cause):
        lr.analyze(groups, predictors=["dose"], **options)


def test_bic_counts_individuals():
    groups = pd.DataFrame({"dose": [1, 2, 4], "killed": [3, 11, 17], "exposed": 20})
    endog = np.column_stack([groups.killed, 20 - groups.killed])
    loglik = sm.GLM(endog, sm.add_constant(groups.dose), sm.families.Binomial()).fit().llf
    assert lr.analyze(groups, folds=0).results.fit.bic == pytest.approx(2 * np.log(60) - 2 * loglik)
