"""Thresholds, the calibration curve and markers' cut-offs, against R (tests/cases/thresholds/values.R)."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logit_report as lr
from logit_report.core.tally import Tally
from logit_report.sample.cuts import settled
from logit_report.spec.options import Options
from logit_report.spec.threshold import TopShare, Youden, is_flagged
from tests.support import CASES, EXAMPLES

R = json.loads((CASES / "thresholds" / "values.json").read_text())
TRAIN, TEST = (pd.read_csv(EXAMPLES / f"pima_{part}.csv") for part in ("train", "test"))
SURVEYED = TEST.assign(ward=TEST.age // 2, w=1 + TEST.npreg % 3 / 2)


@pytest.fixture(scope="module")
def model():
    return lr.analyze(TRAIN, outcome="type")


def at(document, threshold):
    return next(row for row in document["thresholds"] if row["threshold"] == threshold)


def curve(document):
    keys = ("predicted", "observed", "observed_low", "observed_high")
    return np.array([[document["calibration_curve"][row][key] for key in keys] for row in (0, 14, 29, 44, 59)])


def test_the_curve_and_the_measures_at_a_threshold(model):
    found, expected = model.validate(TEST, threshold=0.3).to_dict(), R["independent"]
    assert curve(found) == pytest.approx(np.array(expected["curve"]), rel=1e-5)
    for name in ("sensitivity", "specificity", "ppv", "npv", "positive_lr", "negative_lr"):
        assert [at(found, 0.3)[name + end] for end in ("", "_low", "_high")] == pytest.approx(expected[name], rel=1e-5)
    line = [found["performance"]["external"][name] for name in ("recalibration_intercept", "calibration_slope")]
    assert line == pytest.approx(expected["recalibration"], rel=1e-5)
    point = next(it for it in found["decision_curve"] if it["threshold"] == 0.3)
    assert (point["model"], point["everyone"]) == pytest.approx((0.1923407917, (109 - 223 * 3 / 7) / 332))


def test_intervals_allow_for_clusters_and_sampling_weights(model):
    expected = R["clustered"]
    assert curve(model.validate(SURVEYED, cluster="ward").to_dict()) == pytest.approx(np.array(expected["curve"]), 1e-5)
    found = model.validate(SURVEYED, cluster="ward", survey_weights="w", threshold=0.3).to_dict()
    row = at(found, 0.3) | found["performance"]["external"]
    for name in ("sensitivity", "npv", "net_benefit", "observed_expected"):
        assert [row[name], row[f"{name}_se"]] == pytest.approx(expected[name], rel=1e-5)


def test_youdens_threshold_flags_the_same_people_in_predict(model):
    report = model.validate(TEST, threshold="youden")
    found = report.to_dict()
    row = at(found, found["performance"]["external"]["threshold"])
    assert [row["sensitivity"], row["specificity"]] == pytest.approx(R["independent"]["youden"])
    flags = model.predict(TEST, threshold=row["threshold"]).flag
    assert flags[TEST.type == "Yes"].mean() == pytest.approx(row["sensitivity"])
    assert flags[TEST.type == "No"].mean() == pytest.approx(1 - row["specificity"])
    assert "optimistic" in repr(report)


def test_markers_in_either_direction_and_with_gaps():
    data = TRAIN.assign(youth=100 - TRAIN.age, gappy=TRAIN.bmi.mask(TRAIN.index % 5 == 0))
    options = {"predictors": ["npreg", "gappy"], "impute": {"gappy": "median"}, "cutoff": list(R["cutoffs"])}
    rows = {it["variable"]: it for it in lr.analyze(data, outcome="type", **options).to_dict()["cutoffs"]}
    for name, expected in R["cutoffs"].items():
        assert {key: rows[name][key] for key in expected} == pytest.approx(expected, rel=1e-6)
        assert rows[name]["direction"] == ("below" if name == "youth" else "above")


def test_the_bootstrap_takes_out_most_of_a_cut_offs_optimism():
    """With normal markers one SD apart, what a cut-off does in the population is known."""
    from scipy.special import ndtr

    from logit_report.validation.cutoffs import _bootstrap

    random, apparent, corrected = np.random.default_rng(1), [], []
    for seed in range(40):
        y = np.repeat([1.0, 0.0], 40)
        tally = Tally.of(random.normal(y), y, np.ones(80))
        cuts = (tally.values[1:] + tally.values[:-1]) / 2
        index = (tally.others.cumsum() - tally.events.cumsum())[:-1] / 40
        truth = ndtr(cuts[index.argmax()]) - ndtr(cuts[index.argmax()] - 1)
        apparent.append(index.max() - truth)
        corrected.append(apparent[-1] - _bootstrap(cuts, tally.events, tally.others, seed)[1].sum())
    assert np.mean(apparent) > 0.06
    assert abs(np.mean(corrected)) < np.mean(apparent) / 2


def test_a_rare_outcome_gets_thresholds_that_flag_someone_and_exact_counts():
    random = np.random.default_rng(2)
    x = random.normal(size=70_000)
    data = pd.DataFrame({"x": x, "y": (random.random(len(x)) < 1 / (1 + np.exp(5 - x / 2))).astype(int)})
    analysis = lr.analyze(data, outcome="y", folds=0)
    assert analysis.results.binned
    p, table = analysis.predict(data).probability, analysis.table("thresholds")
    assert len(table) >= 4
    assert "classification" not in analysis.tables
    for row in analysis.to_dict()["thresholds"]:
        flagged = data.y[p >= row["threshold"]]
        assert (row["true_positives"], row["false_positives"]) == (flagged.sum(), (1 - flagged).sum())


def test_repeated_cross_validation_is_told_in_whole_people(model):
    for row in model.to_dict()["thresholds"]:
        assert row["true_positives"] % 1 == row["false_positives"] % 1 == 0
        assert row["sensitivity"] == pytest.approx(row["true_positives"] / 68)


def test_a_case_control_sample_gives_only_what_holds():
    found = lr.analyze(TRAIN, outcome="type", case_control=True, cutoff="glu").to_dict()
    for row in (*found["thresholds"], *found["cutoffs"]):
        assert row["sensitivity"] > 0.5
        assert row["ppv"] is row["npv"] is row["net_benefit"] is row["accuracy"] is row.get("threshold") is None
    with pytest.raises(lr.LogitReportError, match=r"threshold=.?youden"):
        lr.analyze(TRAIN, outcome="type", case_control=True, threshold=0.5)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("20%", 0.2), ("Youden", Youden()), ("top:10%", TopShare(0.1)), ("top: 0.025", TopShare(0.025))],
)
def test_a_threshold_is_read_and_written_back(typed, meant):
    options = Options.of({"threshold": typed})
    assert options.threshold == meant == Options.of({"threshold": options.arguments()[1]}).threshold


@pytest.mark.parametrize("typed", ["0", "1", "20", "top:10", "top:", "nan", "best"])
def test_other_thresholds_are_refused(typed):
    with pytest.raises(lr.LogitReportError, match="--threshold takes"):
        Options.of({"threshold": typed})


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.integers(1, 9999), min_size=1, max_size=40), st.floats(0.01, 0.99))
def test_no_cut_comes_nearer_to_a_top_share(steps, share):
    p = np.array(steps) / 10_000
    cut = settled(TopShare(share), Tally.of(p, np.zeros(len(p)), np.ones(len(p))))
    assert abs(is_flagged(p, cut).mean() - share) == pytest.approx(min(abs((p >= it).mean() - share) for it in p))


def test_youdens_threshold_for_held_out_rows_is_learned_without_them():
    options = {"outcome": "type", "test_size": 0.4, "predictors": ["glu", "bmi", "age"]}
    analysis = lr.analyze(TRAIN, threshold="youden", **options)
    found = analysis.to_dict()["performance"]
    assert found["test"]["threshold"] == found["apparent"]["threshold"]
    given = lr.analyze(TRAIN, threshold=found["apparent"]["threshold"], **options)
    assert found["test"] == given.to_dict()["performance"]["test"]
    page = analysis._repr_html_()
    assert "applied unchanged to the held-out data" in page
    assert "figures at it are optimistic" not in page
