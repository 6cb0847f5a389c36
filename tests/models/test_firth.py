"""Firth's fits of sparse tables, against R's logistf and a plain solver."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import chi2, norm

import logit_report as lr
from logit_report.core.errors import FitError
from logit_report.models import existence, firth, firth_profiles
from logit_report.models.engine import solver
from tests.models.sparse_designs import firth_maximum, model_matrix, options_for, penalised, sparse_table
from tests.support import CASES, messages

LOGISTF = json.loads((CASES / "firth" / "values.json").read_text())


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("name", LOGISTF)
def test_estimates_limits_and_p_are_logistfs(monkeypatch, name, guided):
    if guided:
        monkeypatch.setattr(firth_profiles, "GUIDED_WORK", 0)
    frame = pd.read_csv(CASES / "firth" / name)
    found, tolerance = lr.analyze(frame, **options_for(frame)).coefficients, 5e-3 if guided else 1e-5
    for column in ("estimate", "ci_low", "ci_high", "p"):
        assert_allclose(found[column], LOGISTF[name][column], rtol=tolerance, atol=tolerance, err_msg=column)


@pytest.mark.parametrize("name", LOGISTF)
def test_probabilities_take_the_corrected_intercept(name):
    frame, expected = pd.read_csv(CASES / "firth" / name), LOGISTF[name]
    predicted = lr.analyze(frame, **options_for(frame)).predict(frame).probability
    beta = [expected["flic_intercept"], *expected["estimate"][1:]]
    assert_allclose(predicted, expit(model_matrix(frame) @ beta), atol=1e-6)
    assert predicted.mean() == pytest.approx(frame.y.mean())


def with_a_lone_event(seed, rows=5000):
    """The one row of its level has the event, where the others' rate and its own x make that most unlikely."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=rows), "g": random.choice(["g0", "g1"], rows)})
    frame["y"] = (random.random(rows) < expit(1.5 * frame.x - 4)).astype(int)
    frame.loc[0] = [-1.0, "g2", 1]
    return frame


@pytest.mark.parametrize(
    ("make", "seed"), [(make, it) for make in (sparse_table, with_a_lone_event) for it in range(4)]
)
def test_a_level_of_one_row_has_the_plain_solvers_estimate(make, seed):
    frame = make(seed)
    x = model_matrix(frame)
    found = lr.analyze(frame, ci="wald", **options_for(frame)).coefficients.estimate
    assert_allclose(found, firth_maximum(x, frame.y.to_numpy(), np.zeros(x.shape[1]))[1], atol=1e-4)


def test_a_fit_that_stopped_short_is_refused_whatever_the_solver_says(monkeypatch):
    def hasty(likelihood, start, tolerance):
        return solver.maximise(likelihood, start, 30)

    monkeypatch.setattr(existence, "maximise", hasty)
    frame = with_a_lone_event(0)
    with pytest.raises(FitError, match="did not converge"):
        lr.analyze(frame, **options_for(frame))


def test_the_largest_models_keep_the_profile_for_a_separated_level(monkeypatch):
    monkeypatch.setattr(firth, "SCREENED_WORK", 0)
    frame = with_a_lone_event(0, 20_000)
    analysis = lr.analyze(frame, **options_for(frame))
    rows, x, y = analysis.coefficients, model_matrix(frame), frame.y.to_numpy()
    assert rows.ci_high[1] == pytest.approx(rows.estimate[1] + norm.ppf(0.975) * rows.se[1])
    beta = rows.estimate.to_numpy()
    held = firth_maximum(x, y, [*beta[:3], rows.ci_high[3]], held=3)[0]
    assert 2 * (penalised(x, y, beta)[0] - held) == pytest.approx(chi2.ppf(0.95, 1), abs=5e-3)
    assert [it.test for it in analysis.results.terms] == ["wald", "lr"]
    assert any("Wald" in str(it.message) for it in analysis.results.choices)
    asked = lr.analyze(frame, ci="profile", **options_for(frame))
    assert [it.test for it in asked.results.terms] == ["lr", "lr"]


@pytest.mark.parametrize("on_boundary", [0, 6])
@pytest.mark.parametrize("seed", range(4))
def test_joint_separation_counts_every_separated_row(seed, on_boundary):
    """Rows on the dividing plane come in pairs with both outcomes, so that no plane separates them."""
    random = np.random.default_rng(seed)
    x, tied = random.normal(size=(80, 4)).round(2), random.normal(size=(on_boundary // 2, 4)).round(2)
    x[:, 3] += 0.005
    tied[:, 3] = -tied[:, :3].sum(axis=1)
    frame = pd.DataFrame(np.vstack([x, tied, tied]), columns=list("abcd"))
    frame["y"] = [*(x.sum(axis=1) > 0).astype(int), *[0] * len(tied), *[1] * len(tied)]
    assert "80" in messages(lr.analyze(frame, outcome="y", ci="wald", folds=0), "separation")


def test_a_table_so_wide_that_noise_separates_it_is_refused():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 120))).add_prefix("x").assign(y=random.integers(2, size=150))
    with pytest.raises(FitError, match="121 coefficients for only 150"):
        lr.analyze(frame, outcome="y")


def test_guided_profiles_of_a_sparse_design_with_counts_and_an_offset_are_the_thorough_ones(monkeypatch):
    random = np.random.default_rng(0)
    shop = np.append(np.arange(45), random.integers(30, size=355))
    frame = pd.DataFrame({"shop": [f"s{it:02}" for it in shop], "x": random.normal(size=400)})
    frame["shift"], frame["n"] = random.normal(scale=0.3, size=400), random.integers(1, 4, size=400)
    frame["y"] = random.binomial(frame.n, expit(frame.x + frame["shift"] - 1))
    options = {"outcome": "y", "trials": "n", "offset": "shift", "predictors": ["x", "shop"], "method": "firth"}
    thorough = lr.analyze(frame, folds=0, **options)
    monkeypatch.setattr(firth_profiles, "GUIDED_WORK", 0)
    guided = lr.analyze(frame, folds=0, **options)
    columns = ["ci_low", "ci_high", "p"]
    assert_allclose(guided.coefficients[columns], thorough.coefficients[columns], atol=2e-3)
    assert guided.results.terms[1].statistic == pytest.approx(thorough.results.terms[1].statistic, abs=2e-3)
