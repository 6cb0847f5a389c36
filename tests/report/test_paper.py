"""What a reviewer would query in a paper's tables: labels, counts, and estimates that are absent."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2

import logit_report as lr
from logit_report.inference.exposure import subgroups
from logit_report.report.sections import thresholds
from logit_report.report.translator import Translator
from tests.report.cohort import COHORT, written
from tests.support import EXAMPLES, titanic

SETS = pd.read_csv(EXAMPLES / "infert.csv").assign(abortion=lambda it: (it.spontaneous > 0).astype(int))
MATCHED = {"outcome": "case", "matched": "stratum", "exposure": "abortion"}


def line_with(text, *starts):
    return next(line for line in text.splitlines() if all(it in line for it in starts))


def test_one_and_zero_that_answer_yes_and_no_are_written_so(tmp_path):
    _, body, _ = written(tmp_path, exposure="qsmk", adjust=[["age"]])
    assert "qsmk: No (n = 1,201)" in body and "| Yes | 102/428" in body
    assert not re.search(r"qsmk:? [01]\b", body)


def test_matched_cases_and_controls_are_no_population_and_the_ratio_names_its_groups(tmp_path):
    first, body, _ = written(tmp_path, SETS, **MATCHED)
    assert "Cases (n = 83) | Controls (n = 165)" in body and "Overall (n" not in body
    assert "odds ratio, Yes vs No" in first


def late_sets():
    frame = SETS.assign(late=(SETS.stratum > 70).astype(int))
    frame.loc[frame.late == 1, "abortion"] = frame.case
    return frame


def test_a_separated_subgroup_of_matched_sets_leaves_the_others_their_estimates(tmp_path):
    _, body, _ = written(tmp_path, late_sets(), subgroups=["late"], **MATCHED)
    assert re.search(r"No \| 45/86 \| 25/124 \| \d", body) and "Yes | 13/13 | 0/25 | not estimable" in body


def test_subgroups_without_a_finite_model_are_not_blamed_on_an_empty_arm(tmp_path, monkeypatch):
    def fail(*arguments):
        raise lr.FitError("subgroups.untested")

    monkeypatch.setattr(subgroups, "_within_levels", fail)
    first, body, _ = written(tmp_path, late_sets(), subgroups=["late"], **MATCHED)
    assert "could not be tested" in first and "no finite estimates" in body
    assert "an arm of that subgroup is empty" not in body and "Judge a difference" not in body


def test_subgroups_keep_their_counts_under_an_interaction(tmp_path):
    _, body, _ = written(tmp_path, exposure="qsmk", adjust=[["sex", "qsmk:sex"]], subgroups=["race"])
    assert "| 102/428 | 216/1,201 |" in line_with(body.partition("## Subgroups")[2], "**Overall**")


def test_counts_of_an_imputed_exposure_say_who_is_not_in_them(tmp_path):
    frame = COHORT.assign(qsmk=COHORT.qsmk.mask(COHORT.index < 100))
    first, body, _ = written(tmp_path, frame, exposure="qsmk", adjust=[["age"]], impute="multiple", imputations=2)
    assert "Another 100 had no record of qsmk" in first and "Counts are of recorded values" in body
    assert "performance" not in body.partition("## Methods")[2]


def test_a_curve_is_compared_with_the_value_that_the_user_names():
    options = {"outcome": "death", "exposure": "age", "adjust": [["I(age**2)"]], "ci": "wald"}
    found = lr.analyze(COHORT, reference={"age": 40}, **options).to_dict()
    stock = smf.logit("death ~ age + I(age**2)", COHORT).fit(disp=0)
    rows = [it for it in found["effects"] if it["measure"] == "odds_ratio"] + found["exposure"]["curve"]
    assert len(rows) > 50 and {it["reference"] for it in rows} == {"40"}
    for row in rows:
        at = float(row["level"])
        assert row["estimate"] == pytest.approx(np.exp(stock.params @ [0, at - 40, at**2 - 1600]), rel=1e-5)
    with pytest.raises(lr.OptionError, match="outside the values"):
        lr.analyze(COHORT, reference={"age": 400}, **options)


def test_a_factor_has_an_overall_crude_test(tmp_path):
    frame = pd.read_csv(EXAMPLES / "birthwt.csv")
    stock = smf.logit("low ~ C(race)", frame).fit(disp=0)
    _, body, _ = written(tmp_path, frame, outcome="low", predictors=["race", "smoke"], folds=0)
    assert f"|  |  | {chi2.sf(stock.llr, 2):.3f} |" in line_with(body, "**race**")


def test_crude_and_adjusted_ratios_have_the_same_decimals(tmp_path):
    frame = pd.read_csv(EXAMPLES / "birthwt.csv")
    for predictors in (["age", "lwt", "smoke"], ["age", "lwt", "race", "ht", "ui"]):
        options = {"outcome": "low", "predictors": predictors, "unit": {"lwt": 1}, "folds": 0}
        ratios = re.findall(r"\| \d\.(\d+) \(\d\.\d+ to", line_with(written(tmp_path, frame, **options)[1], "lwt, per"))
        assert len(ratios) == 2 and len(set(map(len, ratios))) == 1


def test_a_quantile_is_named_briefly_and_splits_the_same_people(tmp_path):
    values = np.random.default_rng(1).normal(100, 0.01, 302)
    frame = pd.DataFrame({"y": np.arange(302) % 2, "whole": np.arange(302), "close": values})
    _, body, _ = written(tmp_path, frame, exposure="whole", adjust=[["close"]], cut={"whole": "tertiles"})
    assert "<100.33 (n = 101)" in body and "≥200.67 (n = 101)" in body
    counts = lr.analyze(frame, outcome="y", exposure="close", cut={"close": "tertiles"}).to_dict()["exposure"]["counts"]
    assert [it["size"] for it in counts] == [101, 100, 101]


@pytest.mark.parametrize("header", ["age (years)", "年齢（歳）"])
def test_a_filter_takes_a_header_with_its_unit_and_is_told_in_print(tmp_path, header):
    frame = COHORT.rename(columns={"age": header})
    for name in (header, f"`{header}`"):
        _, body, _ = written(tmp_path, frame, exposure="qsmk", where=f"{name}>=40 and qsmk != 2")
        assert f"{(COHORT.age >= 40).sum():,} of 1,629 records where {header} ≥ 40 and qsmk ≠ 2." in body


def test_numbered_subgroups_keep_their_order_whatever_the_reference(tmp_path):
    _, body, _ = written(tmp_path, exposure="qsmk", subgroups=["education"], reference={"education": 3})
    assert re.findall(r"&emsp;(\d) \|", body.partition("## Subgroups")[2]) == list("12345")


def test_a_trial_that_loses_participants_says_what_that_costs(tmp_path):
    assert "intention to treat" in written(tmp_path, exposure="qsmk", adjust=[["sbp"]], randomised=True)[0]
    assert "intention to treat" not in written(tmp_path, exposure="qsmk", adjust=[["age"]], randomised=True)[0]


def test_cases_that_are_only_called_cases_are_not_said_to_have_that_outcome(tmp_path):
    first, _, _ = written(tmp_path, SETS, **MATCHED)
    assert "associated with being a case?" in first and "There were 83 cases and 165 controls." in first


def test_a_column_called_outcome_is_told_by_its_level(tmp_path):
    frame = pd.DataFrame({"outcome": np.where(COHORT.death, "poor", "good"), "age": COHORT.age})
    assert "had the outcome “poor”." in written(tmp_path, frame, event="poor", folds=0)[0]


def test_the_mean_of_a_year_has_no_thousands_separator(tmp_path):
    _, body, _ = written(tmp_path, COHORT.assign(born=1971 - COHORT.age), predictors=["born"], folds=0)
    assert "| 1927 (12) |" in body and "1,92" not in line_with(body, "born, per")


def test_rounded_counts_never_stand_beside_a_percentage_that_they_do_not_give():
    say, found = Translator("en"), titanic().results.validation.apparent
    counts = {"true_positives": 165.6, "false_positives": 33.6, "false_negatives": 0.4, "true_negatives": 0.4}
    cut = replace(found.at_threshold, **counts)
    assert thresholds.listed(replace(found, thresholds=(cut, found.at_threshold))) == [found.at_threshold]
    for one, has_counts in ((cut, False), (found.at_threshold, True)):
        table = thresholds.classification_table(say, one, "", "", [])
        assert ("counts" in [column.key for column in table.columns]) == has_counts


def test_a_matched_study_has_the_odds_ratio_explained_and_no_note_on_what_it_lacks(tmp_path):
    _, _, appendix = written(tmp_path, SETS, **MATCHED)
    assert "An odds ratio multiplies the odds" in appendix
    assert "R²" not in appendix and "statsmodels prints" not in appendix
