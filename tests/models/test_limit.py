"""A separated level beside errors or links that Firth's method cannot serve: the other estimates are a stock GLM's."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import logit_report as lr


def patients(lone="d", outcome=0):
    """Site `lone` has six patients, all with the same outcome."""
    random, rows = np.random.default_rng(4), 600
    others = [site for site in "abcd" if site != lone]
    frame = pd.DataFrame(
        {"x": random.normal(size=rows), "site": random.choice(others, rows), "turn": np.arange(rows) % 60}
    )
    frame["y"] = (random.logistic(size=rows) < frame.x + (frame.site == "c") - 0.5).astype(int)
    frame.loc[:5, ["site", "y"]] = lone, outcome
    return frame


def stock(formula, frame, link=None, **fitting):
    with warnings.catch_warnings(action="ignore"):
        return smf.glm(formula, frame, family=sm.families.Binomial(link)).fit(tol=1e-13, maxiter=60, **fitting)


def slope_of(analysis, term="x"):
    return analysis.coefficients.set_index("term").loc[term]


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("lone", ["a", "d"])
@pytest.mark.parametrize("design", ["robust", "cluster", "probit", "cloglog"])
def test_the_other_estimates_are_those_of_a_stock_glm(design, lone, outcome):
    frame = patients(lone, outcome)
    options, fitting = {
        "robust": ({"robust": True}, {"cov_type": "HC0"}),
        "cluster": ({"cluster": "turn"}, {"cov_type": "cluster", "cov_kwds": {"groups": frame.turn}}),
        "probit": ({"link": "probit"}, {"link": sm.families.links.Probit()}),
        "cloglog": ({"link": "cloglog"}, {"link": sm.families.links.CLogLog()}),
    }[design]
    analysis = lr.analyze(frame, outcome="y", predictors=["x", "site"], reference={"site": "a"}, **options)
    expected, result = stock("y ~ x + C(site, Treatment('c'))", frame, **fitting), analysis.to_dict()
    assert_allclose(
        slope_of(analysis)[["estimate", "se"]].astype(float), [expected.params.x, expected.bse.x], rtol=1e-5
    )
    fit = result["model"]
    assert_allclose([fit["aic"], fit["null_deviance"]], [expected.aic, expected.null_deviance], rtol=1e-6)
    assert (fit["method"], fit["df_resid"], result["data"]["rows_used"]) == ("ml", expected.df_resid, 600)
    assert "separation" in [finding.code for finding in analysis.findings]
    told = {(it["from"], it["to"]): it["estimate"] for it in result["comparisons"] if it["variable"] == "site"}
    assert all(estimate is None for pair, estimate in told.items() if lone in pair)
    first = "b" if lone == "a" else "a"
    gap = -expected.params[f"C(site, Treatment('c'))[T.{first}]"]
    assert told[first, "c"] == pytest.approx(gap, rel=1e-5)
    assert analysis.coefficients.set_index("level").estimate["c"] == pytest.approx(gap, rel=1e-5)


def test_no_row_leaves_the_denominators_and_the_crude_estimate_uses_them_all():
    frame = patients()
    analysis = lr.analyze(frame, outcome="y", predictors=["x", "site"], robust=True)
    expected = stock("y ~ x + site", frame)
    for row in (it for it in analysis.to_dict()["adjusted_probabilities"] if it["variable"] == "x"):
        assert row["probability"] == pytest.approx(expected.predict(frame.assign(x=row["at"])).mean(), rel=1e-6)
    assert slope_of(analysis).crude_estimate == pytest.approx(stock("y ~ x", frame).params.x, rel=1e-6)


def test_a_separated_level_is_given_no_probability():
    frame = patients()
    scored = lr.analyze(frame, outcome="y", predictors=["x", "site"], robust=True).predict(frame)
    assert scored.probability[:6].isna().all() and (scored.note[:6] != "").all()
    assert_allclose(scored.probability[6:], stock("y ~ x + site", frame).fittedvalues[6:], rtol=1e-6)


def test_a_separated_cell_of_an_interaction():
    frame = patients().query("site != 'd'").assign(arm=lambda it: np.where(it.turn % 2, "p", "q"))
    frame.loc[(frame.site == "b") & (frame.arm == "q"), "y"] = 1
    analysis = lr.analyze(frame, formula="y ~ x + site * arm", link="probit")
    expected = stock("y ~ x + site * arm", frame, sm.families.links.Probit())
    assert slope_of(analysis).estimate == pytest.approx(expected.params.x, rel=1e-5)
    arms = {it["given"]["site"]: it["estimate"] for it in analysis.to_dict()["comparisons"] if it["variable"] == "arm"}
    assert arms["b"] is None and arms["a"] == pytest.approx(expected.params["arm[T.q]"], rel=1e-5)


def test_overdispersed_groups_with_a_level_that_has_no_events():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"kind": list("aaaaaaaabbbbbbbbccc"), "x": random.normal(size=19), "total": 40})
    frame["dead"] = random.binomial(40, random.beta(2, 3, 19)) * (frame.kind != "c")
    frame["alive"] = 40 - frame.dead
    analysis = lr.analyze(frame, outcome="dead", trials="total", predictors=["kind", "x"])
    # The groups without events are fitted exactly, so counting them would understate the dispersion.
    expected = stock("dead + alive ~ kind + x", frame[frame.kind != "c"])
    assert analysis.to_dict()["model"]["covariance"] == "quasi"
    scale = np.sqrt(expected.pearson_chi2 / expected.df_resid)
    assert slope_of(analysis).se == pytest.approx(expected.bse.x * scale, rel=1e-5)


def test_a_sole_predictor_that_is_separated_is_told_by_its_rates(tmp_path):
    frame = pd.DataFrame({"pair": np.arange(120) // 2, "arm": ["a", "b"] * 60})
    frame["y"] = ((frame.arm == "a") | (frame.pair < 25)).astype(int)
    analysis = lr.analyze(frame, outcome="y", predictors="arm", cluster="pair", reference={"arm": "a"})
    result = analysis.to_dict()
    assert [(it["events"], it["rate"]) for it in result["arms"]] == [(60, 1), (25, pytest.approx(25 / 60))]
    assert result["arms"][1]["difference_low"] < -35 / 60 < result["arms"][1]["difference_high"] < 0
    assert [it["estimate"] for it in result["comparisons"]] == [None] and result["data"]["rows_used"] == 120
    for name in ("a.html", "a.json"):
        analysis.save(tmp_path / name)
    scored = lr.load(tmp_path / "a.json").predict(frame[:2]).probability
    assert np.isnan(scored[0]) and scored[1] == pytest.approx(25 / 60)


def test_separation_by_an_amount_is_still_refused():
    frame = patients().assign(y=lambda it: (it.x > 0).astype(int))
    with pytest.raises(lr.FitError, match="robust=True"):
        lr.analyze(frame, outcome="y", predictors=["x", "site"], robust=True)
