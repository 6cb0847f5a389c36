"""One exposure and nested models, against values that cases/exposure/values.R computed."""

import json

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from logit_report.results.exposure import EValue, NumberNeeded
from logit_report.results.fit import Estimate
from tests.support import CASES, EXAMPLES

EXPECTED = json.loads((CASES / "exposure" / "values.json").read_text(encoding="utf-8"))
COLUMNS = ["death", "qsmk", "sex", "age", "race", "education", "exercise", "sbp"]
COHORT = pd.read_csv(EXAMPLES / "nhefs.csv")[COLUMNS].dropna().assign(w=lambda frame: frame.age / 10)
TRIAL = pd.read_csv(EXAMPLES / "indo_rct.csv")
ORDERED = {"exposure": "exercise", "order": ["exercise=0,1,2"], "adjust": [["age", "sbp", "sex"]]}
ARMS = {"exposure": "exercise", "categorical": ["exercise"], "adjust": [["age", "sbp"]], "randomised": True}
OPTIONS = {
    "levels": ORDERED,
    "robust": ORDERED | {"robust": True},
    "amount": {"exposure": "sbp", "adjust": [["age"]]},
    "interaction": {"exposure": "qsmk", "formula": "death ~ qsmk * sex + age + sbp", "ci": "wald"},
    "probit": {"exposure": "qsmk", "adjust": [["age", "sbp"]], "link": "probit", "ci": "wald"},
    "survey": {"exposure": "qsmk", "adjust": [["sbp"]], "survey_weights": "w"},
    "three_arms": ARMS,
    "three_arms_cloglog": ARMS | {"link": "cloglog"},
}


def analysed(frame=COHORT, **options):
    return lr.analyze(frame, **({} if "formula" in options else {"outcome": "death"}) | options).to_dict()


def limits(rows):
    return np.array([[row["estimate"], row["low"], row["high"]] for row in rows], dtype=float)


def effects(found, measure, subgroup=None):
    wanted = (measure, found["models"][-1]["model"], subgroup)
    return limits(row for row in found["effects"] if (row["measure"], row["model"], row["subgroup"]) == wanted)


def p_of(found, test):
    (p,) = (row["p"] for row in found["effect_tests"] if row["test"] == test)
    return p


@pytest.mark.parametrize("name", OPTIONS)
def test_effects_agree_with_r(name):
    found = analysed(**OPTIONS[name])
    for measure, expected in EXPECTED[name].items():
        ours = p_of(found, measure) if measure == "trend" else effects(found, measure)
        np.testing.assert_allclose(ours, expected, rtol=2e-4, atol=1e-6, err_msg=measure)


def test_a_spline_gives_a_curve_against_the_median_and_a_test_of_its_bend():
    found = analysed(exposure="spline(sbp, 4)", adjust=[["age"]])
    curve = found["exposure"]["curve"]
    assert float(curve[0]["reference"]) == COHORT.sbp.median()
    np.testing.assert_allclose(limits([curve[0], curve[-1]]), EXPECTED["spline"]["curve_ends"], rtol=1e-5)
    assert p_of(found, "nonlinearity") == pytest.approx(EXPECTED["spline"]["nonlinearity"], rel=1e-4)


def test_a_curves_risks_are_compared_with_its_reference_as_its_odds_ratios_are():
    options = {"exposure": "spline(sbp, 4)", "adjust": ["age"], "reference": {"sbp": 120}}
    analysis = lr.analyze(COHORT, outcome="death", **options)
    found = analysis.to_dict()
    np.testing.assert_allclose(effects(found, "risk")[:, 0], EXPECTED["referred"], rtol=1e-6)
    compared = {(it["reference"], it["level"]) for it in found["effects"] if it["measure"] != "risk"}
    assert compared == {("120", "116"), ("120", "126"), ("120", "140")}
    assert len(analysis.table("risks")) == 4


def test_a_subgroup_with_no_event_is_not_estimable_and_leaves_the_others_as_they_are():
    found = analysed(TRIAL, outcome="outcome", exposure="rx", adjust=[["age"]], subgroups=["site"], ci="wald")
    within = effects(found, "odds_ratio", "site")
    np.testing.assert_allclose(within[:3], EXPECTED["sites"]["odds_ratio"], rtol=1e-5)
    assert np.isnan(within[3]).all()
    assert p_of(found, "interaction") == pytest.approx(EXPECTED["sites"]["interaction"], rel=1e-4)


def test_a_subgroup_with_an_empty_arm_is_not_estimable():
    frame = COHORT[(COHORT.race == 0) | (COHORT.qsmk == 0)]
    found = analysed(frame, exposure="qsmk", subgroups=["race"])
    alone = analysed(frame[frame.race == 0], exposure="qsmk")
    within = effects(found, "odds_ratio", "race")
    np.testing.assert_allclose(within[:1], effects(alone, "odds_ratio"), rtol=1e-5)
    assert np.isnan(within[1]).all()
    assert p_of(found, "interaction") is None


def test_matched_sets_have_a_trend_and_subgroups_and_no_risks():
    sets = pd.read_csv(EXAMPLES / "infert.csv").assign(late=lambda frame: frame.stratum > 40)
    options = {"exposure": "spontaneous", "order": ["spontaneous=0,1,2"], "adjust": [["induced"]]}
    found = analysed(sets, outcome="case", matched="stratum", subgroups=["late"], numeric=["induced"], **options)
    assert {test: p_of(found, test) for test in EXPECTED["matched"]} == pytest.approx(EXPECTED["matched"], rel=1e-4)
    assert {row["measure"] for row in found["effects"]} == {"odds_ratio"}


def separated_sets():
    sets = pd.read_csv(EXAMPLES / "infert.csv").eval("ever = 1 * (spontaneous > 0)")
    chosen = sets.stratum.isin(sets.query("case == 1 and ever == 1").stratum[:10])
    rare = np.where((sets.case == 0) & (sets.stratum <= 3), "yes", "no")
    return sets.assign(part=np.where(chosen, "c", np.where(sets.stratum > 50, "b", "a")), rare=rare)


MATCHED = {"outcome": "case", "matched": "stratum", "exposure": "ever", "numeric": "induced", "ci": "wald"}


def test_a_separated_subgroup_of_matched_sets_leaves_the_others_their_estimates():
    found = analysed(separated_sets(), **MATCHED, adjust=["induced"], subgroups="part")
    *others, separated = effects(found, "odds_ratio", "part")
    np.testing.assert_allclose(others, EXPECTED["matched_limit"]["odds_ratio"], rtol=1e-5)
    assert np.isnan(separated).all()
    assert found["effect_tests"][0]["p"] == pytest.approx(EXPECTED["matched_limit"]["interaction"], rel=1e-5)


def test_a_confounders_separated_level_in_matched_sets_is_taken_to_its_limit():
    found = analysed(separated_sets(), **MATCHED, adjust=[["induced", "rare"]])
    last = effects(found, "odds_ratio")
    np.testing.assert_allclose(last, EXPECTED["matched_limit"]["adjusted"], rtol=1e-5)
    assert [it["columns"] for it in found["findings"] if it["code"] == "separation"] == [["rare"]]
    with pytest.raises(lr.FitError, match="no finite estimate"):
        analysed(separated_sets(), **MATCHED | {"exposure": "rare"}, adjust=["induced"])


def test_a_subgroup_that_is_separated_in_some_imputations_leaves_the_others_their_estimates():
    frame = COHORT[:500].reset_index(drop=True).assign(part=lambda it: np.where(it.sex, "a", "b"))
    frame.loc[:19, ["part", "qsmk", "death"]] = [["c", at % 2, int(at in (0, 2))] for at in range(20)]
    frame.loc[4, ["qsmk", "death"]] = None, 1  # the only event that the exposed of "c" could have
    options = {"exposure": "qsmk", "subgroups": "part", "ci": "wald"}
    *others, separated = effects(analysed(frame, **options, impute="multiple"), "odds_ratio", "part")
    assert np.isnan(separated).all()
    # Nothing of theirs is missing, so only t in place of z sets them apart from the complete cases'.
    np.testing.assert_allclose(others, effects(analysed(frame, **options), "odds_ratio", "part")[:2], rtol=5e-3)


def test_imputed_risks_are_pooled_and_near_those_of_the_complete_data():
    options = {"exposure": "qsmk", "adjust": [["age"]]}
    gaps = COHORT.assign(age=COHORT.age.where(np.arange(len(COHORT)) % 3 > 0))
    ((value, low, high),) = effects(analysed(gaps, impute="multiple", imputations=20, **options), "risk_difference")
    ((whole, whole_low, whole_high),) = effects(analysed(**options), "risk_difference")
    assert value == pytest.approx(whole, abs=0.015)
    assert high - low > 1.02 * (whole_high - whole_low)


def test_added_terms_agree_with_r():
    models = analysed(predictors=["age"], add=[["sbp"], ["exercise", "sex"]], categorical=["exercise"])["models"]
    for name, expected in EXPECTED["added"].items():
        np.testing.assert_allclose([it[name] for it in models if it[name] is not None], expected, rtol=1e-5)


@pytest.mark.parametrize("randomised", [False, True])
def test_groups_and_frequencies_give_what_their_individuals_do(randomised):
    options = {"exposure": "qsmk", "adjust": [["sex"]], "subgroups": ["race"], "randomised": randomised}
    names = ["qsmk", "sex", "race"]
    groups = COHORT.groupby(names).death.agg(death="sum", n="size").reset_index()
    frequencies = COHORT.groupby([*names, "death"]).size().reset_index(name="n")
    expected = analysed(**options)
    for found in (
        analysed(groups, trials="n", dispersion="binomial", **options),
        analysed(frequencies, weights="n", **options),
    ):
        np.testing.assert_allclose(limits(found["effects"]), limits(expected["effects"]), rtol=1e-5)
        assert found["exposure"]["counts"] == expected["exposure"]["counts"]


def test_a_trial_of_clusters_of_one_is_nearly_a_trial_of_individuals_and_copies_add_nothing():
    options = {"exposure": "qsmk", "adjust": [["age", "sbp"]], "randomised": True}
    numbered = COHORT.assign(ward=np.arange(len(COHORT)))
    single, doubled = (analysed(pd.concat([numbered] * copies), cluster="ward", **options) for copies in (1, 2))
    expected = effects(analysed(**options), "risk")
    np.testing.assert_allclose(effects(doubled, "risk"), effects(single, "risk"), rtol=1e-3)
    np.testing.assert_allclose(effects(single, "risk")[0], expected[0], rtol=0.01)


def test_a_case_control_study_has_odds_ratios_and_no_risks():
    found = analysed(exposure="qsmk", adjust=[["age"]], case_control=True)
    assert {row["measure"] for row in found["effects"]} == {"odds_ratio"}
    assert not found["exposure"]["e_values"]


def test_a_trial_of_an_amount_is_refused():
    with pytest.raises(lr.OptionError, match=r"categorical=.?age"):
        analysed(exposure="age", randomised=True)


def test_e_values_are_those_of_vanderweele_and_ding():
    """Their example of breastfeeding and respiratory death, and the same ratio inverted."""
    assert EValue.of(Estimate(3.9, None, 1.8, 8.7)) == pytest.approx((7.26, 3.0), abs=0.005)
    assert EValue.of(Estimate(1 / 3.9, None, 1 / 8.7, 1 / 1.8)) == pytest.approx((7.26, 3.0), abs=0.005)
    assert EValue.of(Estimate(1.5, None, 0.9, 2.5)).limit == 1


def test_a_number_needed_passes_through_infinity_where_the_difference_may_be_zero():
    needed = NumberNeeded.of(Estimate(0.1, None, -0.05, 0.25))
    assert (*needed, needed.through_infinity) == (10, -20, 4, True)
    assert not NumberNeeded.of(Estimate(-0.1, None, -0.2, -0.05)).through_infinity
