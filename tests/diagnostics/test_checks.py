"""The checks are quiet about a correct model, and name what is planted. benchmarks/warnings_rate.py measures both."""

import runpy
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import logit_report as lr
from tests.support import ROOT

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
    assert finding.message.endswith("--formula '~ log(dose)' --missing dose=0")
    logged = lr.analyze(groups, formula="~ log(dose)", missing="dose=0", folds=0)
    assert logged.results.dose.logarithmic
    assert not columns_of(logged, "nonlinearity")
