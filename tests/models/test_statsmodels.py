"""Against stock statsmodels: a cold fit on the raw columns, converged tightly."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import logit_report as lr
from logit_report.models import glm
from tests.support import CASES, EXAMPLES

LINKS = {"logit": sm.families.links.Logit, "probit": sm.families.links.Probit, "cloglog": sm.families.links.CLogLog}
COLUMNS = ["age", "income", "smokes"]


def stock(endog, exog, link="logit", offset=None, freq_weights=None, **fitting):
    family = sm.families.Binomial(LINKS[link]())
    model = sm.GLM(endog, sm.add_constant(exog), family, offset=offset, freq_weights=freq_weights)
    return model.fit(tol=1e-13, tol_criterion="params", atol=1e-13, maxiter=100, **fitting)


@pytest.fixture(scope="module")
def people():
    random, rows = np.random.default_rng(7), 240
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 80, rows),
            "income": random.lognormal(10, 0.5, rows),
            "smokes": random.integers(0, 2, rows),
            "shift": random.normal(0, 0.5, rows),
            "copies": random.integers(1, 5, rows),
            "turn": random.integers(0, 45, rows),
            "size": random.integers(5, 30, rows),
        }
    )
    p = 1 / (1 + np.exp(2 - 0.03 * frame.age - 0.6 * frame.smokes + 1e-5 * frame.income - frame["shift"]))
    return frame.assign(y=random.binomial(1, p), count=random.binomial(frame["size"], p))


def assert_same_fit(analysis, expected):
    table, fit = analysis.coefficients, analysis.results.fit
    assert_allclose(table.estimate, expected.params, rtol=1e-6)
    assert_allclose(table.se, expected.bse, rtol=1e-6)
    assert_allclose(table.z, expected.tvalues, rtol=1e-6)
    assert_allclose(table[["ci_low", "ci_high"]], expected.conf_int(), rtol=1e-6)
    assert_allclose(np.log(table.p_wald), np.log(expected.pvalues), rtol=1e-6)
    assert_allclose([fit.loglik, fit.deviance, fit.aic], [expected.llf, expected.deviance, expected.aic], rtol=1e-6)
    assert fit.df_resid == expected.df_resid


@pytest.mark.parametrize("link", LINKS)
def test_binary_rows(link):
    frame, columns = pd.read_csv(EXAMPLES / "birthwt.csv"), ["age", "lwt", "smoke", "ht", "ui"]
    analysis = lr.analyze(frame, outcome="low", predictors=columns, ci="wald", link=link, folds=0)
    assert_same_fit(analysis, stock(frame.low, frame[columns], link))


@pytest.mark.parametrize("link", LINKS)
def test_groups(link):
    frame = pd.read_csv(EXAMPLES / "beetles.csv")
    analysis = lr.analyze(frame, outcome="killed", trials="exposed", ci="wald", link=link, folds=0)
    assert_same_fit(analysis, stock(np.column_stack([frame.killed, frame.exposed - frame.killed]), frame.dose, link))


def test_many_rows_give_the_same_fit_though_their_tallies_are_binned():
    random, rows = np.random.default_rng(1), 70_000
    frame = pd.DataFrame({"x": random.normal(50, 10, rows), "z": random.exponential(size=rows)})
    frame["y"] = random.binomial(1, 1 / (1 + np.exp(1 - 0.01 * frame.x + 0.1 * frame.z)))
    analysis = lr.analyze(frame, outcome="y", ci="wald", folds=0)
    assert analysis.results.binned
    assert_same_fit(analysis, stock(frame.y, frame[["x", "z"]]))


def paired_fits(people, design):
    """Our analysis and statsmodels' fit of one design."""
    exog, counts = people[COLUMNS], np.column_stack([people["count"], people["size"] - people["count"]])
    grouped = {"outcome": "count", "trials": "size"}
    match design:
        case "plain":
            options, expected = {}, stock(people.y, exog)
        case "probit":
            options, expected = {"link": "probit"}, stock(people.y, exog, "probit")
        case "offset":
            options, expected = {"offset": "shift"}, stock(people.y, exog, offset=people["shift"])
        case "weights":
            options, expected = {"weights": "copies"}, stock(people.y, exog, freq_weights=people.copies)
        case "robust":
            options, expected = {"robust": True}, stock(people.y, exog, cov_type="HC0")
        case "cluster":
            clustered = {"cov_type": "cluster", "cov_kwds": {"groups": people.turn}, "use_t": True}
            options, expected = {"cluster": "turn"}, stock(people.y, exog, **clustered)
        case "groups":
            options, expected = grouped | {"dispersion": "binomial"}, stock(counts, exog)
        case "quasi":
            binomial = stock(counts, exog)
            scale = float(binomial.pearson_chi2 / binomial.df_resid)
            options, expected = grouped | {"dispersion": "quasi"}, stock(counts, exog, scale=scale, use_t=True)
    return lr.analyze(people, **{"outcome": "y", **options}, predictors=COLUMNS, ci="wald", folds=0), expected


@pytest.mark.parametrize("design", ["plain", "probit", "offset", "weights", "robust", "cluster", "groups", "quasi"])
def test_to_statsmodels_behaves_as_a_stock_fit(people, design):
    analysis, expected = paired_fits(people, design)
    ours = analysis.to_statsmodels()
    assert list(ours.params.index) == ["Intercept", "age", "income", "smokes = 1"]
    for name in ("params", "bse", "pvalues", "fittedvalues", "deviance", "llf", "aic", "df_resid", "scale"):
        assert_allclose(getattr(ours, name), getattr(expected, name), rtol=1e-6, err_msg=name)
    for limits in (ours.conf_int(), analysis.coefficients[["ci_low", "ci_high"]]):
        assert_allclose(limits, expected.conf_int(), rtol=1e-6)
    assert "smokes = 1" in str(ours.summary())
    new = np.array([[1, 30, 20_000, 0], [1, 70, 50_000, 1]])
    assert_allclose(ours.get_prediction(new).summary_frame(), expected.get_prediction(new).summary_frame(), rtol=1e-6)


@pytest.mark.parametrize("method", ["firth", "ridge"])
def test_to_statsmodels_refuses_what_is_no_maximum_likelihood_fit(people, method):
    with pytest.raises(lr.LogitReportError, match=method):
        lr.analyze(people, outcome="y", predictors=COLUMNS, method=method, folds=0).to_statsmodels()


@pytest.fixture
def stock_fits(monkeypatch):
    """Each call of statsmodels' `GLM.fit`, as its start and its results."""
    calls, unwatched = [], sm.GLM.fit

    def watched(model, start_params=None, **settings):
        calls.append((start_params, unwatched(model, start_params, **settings)))
        return calls[-1][1]

    monkeypatch.setattr(sm.GLM, "fit", watched)
    return calls


def test_statsmodels_gives_the_reported_fit_from_its_own_start(stock_fits):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(20_000, 29))).add_prefix("x")
    analysis = lr.analyze(frame.assign(y=random.logistic(size=20_000) < frame.x0), outcome="y", ci="wald", folds=0)
    ((start, results),) = stock_fits
    assert start is None and type(results.model) is sm.GLM
    assert analysis.results.model.beta == tuple(results.params)
    assert analysis.to_dict()["model"]["engine"] == "statsmodels"
    history = analysis.to_statsmodels().fit_history
    assert history["deviance"] == results.fit_history["deviance"] and history["iteration"] > 3
    assert_allclose(history["params"][-1], analysis.coefficients.estimate)


def test_its_false_convergence_is_caught_and_the_methods_say_who_fitted(stock_fits):
    analysis = lr.analyze(CASES / "pitfalls" / "false_convergence.csv", outcome="s", trials="n", dispersion="binomial")
    ((_, results),) = stock_fits
    assert abs(results.params).max() > 1e6 > abs(analysis.coefficients.estimate).max()
    assert "statsmodels" not in str(analysis.results.fit.software)


def test_a_fit_too_large_for_it_says_so(people, stock_fits, monkeypatch):
    monkeypatch.setattr(glm, "_AFFORDABLE_WORK", 0)
    analysis = lr.analyze(people, outcome="y", predictors=COLUMNS, folds=0)
    assert not stock_fits and "own solver" in str(analysis.results.fit.software)
    assert_allclose(analysis.to_statsmodels().params, stock(people.y, people[COLUMNS]).params, rtol=1e-6)


def test_to_statsmodels_predicts_from_the_users_own_frame(people):
    frame = people.assign(site=people.turn.mod(3).map(dict(enumerate("abc")))).drop(columns="turn")
    ours = lr.analyze(frame, formula="y ~ log(income) + site * age", offset="shift", folds=0).to_statsmodels()
    expected = smf.glm(
        "y ~ np.log(income) + site * age", frame, family=sm.families.Binomial(), offset=frame["shift"]
    ).fit()
    new = frame.iloc[::-7, ::-1]
    pd.testing.assert_series_equal(ours.predict(new), expected.predict(new, offset=new["shift"]), rtol=1e-6)
    limits = expected.get_prediction(new, offset=new["shift"]).conf_int()
    assert_allclose(ours.get_prediction(new).conf_int(), limits, rtol=1e-5)


def test_odds_ratios_and_their_limits_share_a_unit(people):
    table = lr.analyze(people, outcome="y", predictors=COLUMNS, ci="wald", unit={"age": 10}, folds=0).coefficients
    expected = stock(people.y, people[COLUMNS])
    ratios = table.set_index("term").loc["age", ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]].astype(float)
    assert_allclose(ratios, np.exp(10 * np.array([expected.params.age, *expected.conf_int().loc["age"]])), rtol=1e-6)
