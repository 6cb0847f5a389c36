"""What the report of one exposure says, and what it must not."""

import re

import pandas as pd
import pytest

import logit_report as lr
from tests.report.cohort import COHORT, written
from tests.support import EXAMPLES

TRIAL = pd.read_csv(EXAMPLES / "indo_rct.csv")


def test_a_cohort_leads_with_its_groups_and_claims_no_effect(tmp_path):
    first, body, appendix = written(tmp_path, exposure="qsmk", adjust=[["age", "sex"]], subgroups=["race"])
    assert "102 of 428 (23.8%)" in first and "216 of 1,201 (18.0%)" in first
    assert "adjusted for age and sex" in first
    assert not re.search(r"\beffect", first + body)
    assert "E-value" in body and "through infinity" in body
    assert "STROBE" in appendix and "Coefficients" in appendix


def test_an_exposure_alone_says_that_nothing_was_adjusted_for(tmp_path):
    first, _, _ = written(tmp_path, exposure="qsmk")
    assert "Nothing was adjusted for" in first and "Adjusted" not in first
    assert "5.8 percentage points higher" in first


def test_a_trial_has_an_effect_and_a_number_needed_to_treat(tmp_path):
    first, body, appendix = written(tmp_path, TRIAL, exposure="rx", randomised=True, subgroups=["site"])
    assert "lowered the risk" in first and "by 7.8 percentage points" in first
    assert "number needed to treat was 13 for one event fewer" in first
    assert re.search(r"4.?_Case \| 0/2 \| 0/1 \| not estimable", body)
    assert "Ye, Shao" in body and "E-value" not in body and "STROBE" not in appendix


def test_an_arm_with_no_event_gets_no_wald_interval_for_its_risk():
    frame = TRIAL[(TRIAL.rx == "0_placebo") | (TRIAL.outcome == "0_no")]
    effects = lr.analyze(frame, outcome="outcome", exposure="rx", randomised=True).to_dict()["effects"]
    with_interval = {(row["measure"], row["level"]) for row in effects if row["low"] is not None}
    assert with_interval == {("odds_ratio", "1_indomethacin"), ("risk", "0_placebo")}


def test_a_case_control_study_shows_no_share_of_events(tmp_path):
    first, body, _ = written(tmp_path, exposure="qsmk", subgroups=["sex"], case_control=True)
    assert "102 cases and 326 controls" in first
    assert "23.8%" not in first + body and "Risk difference," not in first + body


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        ({"exposure": "spline(age, 3)", "subgroups": ["sex"]}, {"exposure_curve", "subgroup_forest", "risks"}),
        ({"exposure": "exercise", "order": ["exercise=0,1,2"], "link": "probit"}, {"differences", "numbers_needed"}),
        ({"exposure": "qsmk", "adjust": [["sex", "qsmk:sex"]], "subgroups": ["race"]}, {"odds_ratios", "subgroups"}),
        ({"predictors": ["age"], "add": [["sex"]], "folds": 0}, {"nested_models"}),
    ],
)
def test_each_kind_of_question_has_its_tables_and_figures(options, pieces, lang):
    analysis = lr.analyze(COHORT, outcome="death", lang=lang, **options)
    assert pieces | {"coefficients"} <= {*analysis.tables, *analysis.figures}


def test_performance_is_told_only_when_it_is_asked_for(tmp_path):
    assert "Specificity" not in written(tmp_path, exposure="qsmk", adjust=[["age"]])[2]
    assert "Specificity" in written(tmp_path, exposure="qsmk", adjust=[["age"]], threshold=0.2)[2]


def test_the_forest_has_a_row_for_each_model():
    analysis = lr.analyze(COHORT, outcome="death", exposure="qsmk", adjust=[["age", "sex"], ["race"]])
    (axes,) = analysis.figure("forest").axes
    dots = [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "o"]
    ratios = [row["estimate"] for row in analysis.to_dict()["effects"] if row["measure"] == "odds_ratio"]
    assert axes.get_xscale() == "log" and len(dots) == 3 and dots == pytest.approx(ratios)


def test_the_manuals_example_has_the_numbers_that_the_manual_gives(tmp_path):
    adjust = [["age", "sex"], ["race", "education", "sbp"]]
    first, body, _ = written(tmp_path, exposure="qsmk", adjust=adjust, subgroups=["sex", "race"])
    assert all(text in first for text in ("22.4%", "17.1%", "18.0%", "18.6%", "another 77", "−0.7", "−4.3 to 3.0"))
    assert re.search(r"\| 1\.40 \(.*\| 0\.96 \(", body)
    assert re.findall(r"\*\*(\w+ \d)\.\*\* (\w+)", body)[:7] == [
        *(("Figure 1", "Flow"), ("Table 1", "Characteristics"), ("Table 2", "Odds"), ("Figure 2", "Odds")),
        *(("Table 3", "Standardised"), ("Table 4", "Adjusted"), ("Figure 3", "Adjusted")),
    ]
