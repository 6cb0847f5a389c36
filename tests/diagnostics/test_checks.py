"""The checks are quiet about a correct model, and name what is planted. benchmarks/warnings_rate.py measures both."""

import re
import runpy
from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import logit_report as lr
from logit_report.diagnostics.checks import run_checks
from logit_report.diagnostics.influence import influential_rows
from logit_report.i18n.messages import catalogue
from logit_report.inference.predictors import describe
from logit_report.models.fit import Estimator, Fit
from tests.support import CLEAN, EXAMPLES, ROOT, titanic

simulation = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "warnings_rate.py")))


def check(analysis, name):
    return next(it for it in analysis.results.checks if it.name == name)


def columns_of(analysis, code):
    return [finding.columns for finding in analysis.findings if finding.code == code]


def test_correct_models_seldom_get_a_finding():
    alarms = [simulation.false_alarms(design, range(10))["any"] for design in simulation.CORRECT.values()]
    assert sum(alarms) <= 0.1 * 10 * len(alarms)


@pytest.mark.parametrize("fault", simulation.PLANTED)
def test_a_planted_fault_is_named(fault):
    assert simulation.detections(*simulation.PLANTED[fault], range(10)) >= 9


def test_a_bend_too_slight_to_matter_passes_on_large_data():
    x = np.linspace(-2, 2, 200)
    frame = pd.DataFrame({"x": x, "n": 100_000, "y": np.round(100_000 * expit(x + 0.02 * x**2))})
    linearity = check(lr.analyze(frame, outcome="y", trials="n", dispersion="binomial", folds=0), "linearity")
    assert (linearity.verdict, linearity.evidence.key) == ("passed", "check.slight_bend")


def test_a_bend_does_not_pass_by_inflating_the_dispersion():
    x = np.arange(10.0)
    frame = pd.DataFrame({"x": x, "n": 100, "y": np.round(100 * expit(0.15 * (x - 4.5) ** 2 - 1.5))})
    linearity = check(lr.analyze(frame, formula="y ~ x", trials="n", folds=0), "linearity")
    assert linearity.verdict != "passed"
    assert "spline(x, 4)" in str(linearity.action)


def test_collinearity_names_the_pair_but_not_a_square():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=400), "t": random.uniform(40, 60, 400)})
    frame = frame.assign(b=frame.a + random.normal(0, 0.15, 400), y=random.integers(0, 2, 400))
    assert columns_of(lr.analyze(frame, formula="y ~ a + b + t + I(t**2)", folds=0), "collinearity") == [["a", "b"]]


def test_too_few_events_leave_the_shape_unchecked():
    frame = pd.DataFrame({"x": np.sin(np.arange(80)), "y": np.arange(80) % 10 == 0})
    analysis = lr.analyze(frame, outcome="y", folds=0)
    verdicts = [check(analysis, name).verdict for name in ("events", "linearity", "calibration", "dispersion")]
    assert verdicts == ["failed", "unchecked", "unchecked", "unchecked"]


def test_a_level_within_one_cluster_is_named():
    random, site = np.random.default_rng(0), np.arange(400) % 50
    frame = pd.DataFrame({"x": random.normal(size=400), "site": site, "y": random.integers(0, 2, 400)})
    for lone, named in ((site == 0, [["kind"]]), (site < 10, [])):
        frame["kind"] = np.where(lone, "rare", "common")
        assert columns_of(lr.analyze(frame, formula="y ~ x + kind", cluster="site", folds=0), "few_clusters") == named


def test_under_firth_a_flagged_shift_is_that_of_a_refit():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.normal(size=60)})
    frame["y"] = random.binomial(1, expit(2 * frame.x))
    frame.loc[59] = [-9.0, 1]
    whole, without = (lr.analyze(rows, method="firth", folds=0) for rows in (frame, frame[:59]))
    move = (without.coefficients.estimate - whole.coefficients.estimate).to_numpy()
    x = np.column_stack([np.ones(60), frame.x])
    p = expit(x @ whole.coefficients.estimate)
    assert whole.results.influential[0].shift == pytest.approx(np.sqrt(p * (1 - p) @ (x @ move) ** 2), rel=1e-3)


def test_separation_at_a_boundary_counts_the_rows_beyond_it():
    frame = pd.DataFrame({"late": [0] * 40 + [1, 2, 3, 7, 9], "y": [0, 1] * 20 + [0] * 5})
    (finding,) = (it for it in lr.analyze(frame, folds=0).findings if it.code == "separation")
    assert finding.message.startswith("No one with “late” above 0 had the event (0 of 5).")


def test_high_dispersion_in_few_groups_gives_the_wider_interval():
    groups = pd.DataFrame({"dose": [1, 2, 3, 4], "killed": [3, 11, 10, 17], "exposed": 20})
    found, quasi = (lr.analyze(groups, dispersion=it, folds=0) for it in ("auto", "quasi"))
    assert check(found, "dispersion").verdict == "unchecked"
    assert f"{np.exp(quasi.coefficients.ci_low[1]):.2f} to" in check(found, "dispersion").action.text()


def test_doses_that_rise_by_multiples_are_sent_to_a_log_scale():
    groups = pd.DataFrame({"dose": [0, 1, 3.2, 10, 32, 100], "dead": [2, 6, 9, 30, 48, 55], "total": 60})
    (finding,) = (it for it in lr.analyze(groups, folds=0).findings if it.code == "nonlinearity")
    assert finding.message.endswith("--formula '~ log(dose)'")
    logged = lr.analyze(groups, formula="~ log(dose)", folds=0)
    assert logged.to_dict()["controls"]["trials"] == 60
    assert not columns_of(logged, "nonlinearity")


def test_a_failed_fit_names_the_interaction_that_mends_it():
    failed = check(titanic(), "calibration")
    assert failed.verdict == "failed"
    assert "“sex” × “pclass”" in failed.caveat.text()
    mended = lr.analyze(EXAMPLES / "titanic.csv", formula=failed.advice.values["option"][-1], folds=0)
    assert set(mended.coefficients.term) == {*titanic().coefficients.term, "sex:pclass"}
    assert check(mended, "calibration").verdict == "passed"


def test_only_advice_names_an_option_or_a_place():
    advice = {key for key in catalogue("en") if key.startswith("check_advice.")}
    told = {key: text for key, text in catalogue("en").items() if key.startswith("check.")}
    assert any("--" in catalogue("en")[key] for key in advice)
    assert not [key for key, text in told.items() if re.search(r"--|\{place|\{option|\brows?\b| columns?\b", text)]


@pytest.mark.parametrize("seed", range(12))
def test_a_small_p_beside_passed_is_explained(seed):
    x = np.linspace(-2, 2, 40)
    frame = pd.DataFrame({"x": x, "n": 8, "y": np.random.default_rng(seed).binomial(8, expit(x + 0.2 * x * x))})
    for it in lr.analyze(frame, outcome="y", trials="n", folds=0).results.checks:
        if it.verdict == "passed" and re.search(r"p [<=] 0\.0[0-4]", text := it.evidence.text()):
            assert re.search("fails only|follows Pearson|too little to matter", text)


def test_two_predictions_for_many_groups_are_not_a_parameter_for_every_group():
    frame = pd.DataFrame({"arm": [0, 1] * 40, "n": 3, "y": np.random.default_rng(0).binomial(3, [0.3, 0.6] * 40)})
    evidence = check(lr.analyze(frame, outcome="y", trials="n", folds=0), "calibration").evidence
    assert evidence.text() == "The predictions fall into only 2 sets, too few to test a model with 2 parameters."


def test_another_kind_of_fit_gets_the_checks_that_hold_and_a_reason_for_the_rest():
    binomial = lr.plan(CLEAN, outcome="died", ci="wald").fit()._fit
    estimator = type("Other", (Estimator,), {"fit": None, "describe": None})(binomial.inference)
    other = Fit(**{it.name: getattr(binomial, it.name) for it in fields(Fit)} | {"estimator": estimator})
    checks, _ = run_checks(other, describe(binomial), influential_rows(other, None), None)
    assert [it.name for it in checks if it.verdict != "unchecked"] == ["events", "collinearity"]
    assert all("ordinary binomial" in it.evidence.text() for it in checks if it.name in ("linearity", "influence"))
