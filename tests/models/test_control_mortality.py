"""Bioassays, against R (tests/cases/assay/values.R)."""

import json

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.support import CASES, CLEAN, EXAMPLES, fit, messages

ASSAY = pd.read_csv(EXAMPLES / "assay.csv")
R = json.loads((CASES / "assay" / "values.json").read_text(encoding="utf-8"))
IS_CONTROL = ASSAY.conc == 0


def analyze(frame=ASSAY, **options):
    return lr.analyze(frame, **{"formula": "dead ~ compound + log10(conc)", "link": "probit", "ed": [50, 99]} | options)


def limits(row, key):
    return [row[key], row["low"], row["high"]]


def assert_agrees(found, expected):
    assert [it["estimate"] for it in found["coefficients"]] == pytest.approx(expected["coefficients"], rel=1e-5)
    assert limits(found["effective_doses"][-1], "dose") == pytest.approx(expected["ed99"], rel=1e-5)
    assert limits(found["dose_ratios"][0], "estimate") == pytest.approx(expected["ratio"], rel=1e-5)
    assert found["model"]["control_mortality"] == pytest.approx(expected["share"] or 26 / 180, rel=1e-5)


def one_row_each(frame):
    animals = frame.loc[frame.index.repeat(frame.total)]
    return animals.assign(dead=1 * (animals.groupby(level=0).cumcount() < animals.dead)).drop(columns="total")


@pytest.mark.parametrize("link", ["probit", "logit", "cloglog"])
def test_the_joint_fit_is_rs(link):
    found = analyze(link=link).to_dict()
    assert_agrees(found, R[link])
    assert (found["model"]["loglik"], found["model"]["df_resid"]) == pytest.approx((R[link]["loglik"], 44))


def test_abbott_fixes_the_controls_rate():
    assert_agrees(analyze(control_mortality="abbott").to_dict(), R["abbott"])


def test_heterogeneity_widens_the_limits():
    found = analyze(ASSAY.assign(dead=R["scattered"]["dead"])).to_dict()
    assert_agrees(found, R["scattered"])
    assert (found["model"]["dispersion"], found["model"]["t_df"]) == pytest.approx((R["scattered"]["dispersion"], 44))
    assert found["parallelism"]["test"] == "f"


@pytest.mark.parametrize("formula", ["compound + log10(conc)", "compound * log10(conc)"])
def test_own_slopes_parallelism_and_ratios_do_not_hang_on_the_formula(formula):
    found = analyze(formula=f"dead ~ {formula}").to_dict()
    for key in ("slope", "se", "chi_square"):
        assert [it[key] for it in found["dose_slopes"]] == pytest.approx(R["separate"][key], rel=1e-5)
    assert found["parallelism"]["statistic"] == pytest.approx(R["separate"]["parallelism"], rel=1e-5)
    assert limits(found["dose_ratios"][0], "estimate") == pytest.approx(R["probit"]["ratio"], rel=1e-5)
    if "*" in formula:
        assert limits(found["effective_doses"][2], "dose") == pytest.approx(R["separate"]["ed50"], rel=1e-5)


@pytest.mark.parametrize(
    "frame",
    [
        ASSAY.assign(compound=ASSAY.compound.mask(IS_CONTROL)),
        ASSAY.assign(compound=ASSAY.compound.mask(IS_CONTROL, "control")),
        one_row_each(ASSAY),
        one_row_each(ASSAY).value_counts().rename("Freq").reset_index(),
    ],
    ids=["blank", "named", "animals", "frequencies"],
)
def test_any_way_of_writing_the_assay_gives_the_same_fit(frame):
    weights = {"weights": "Freq"} if "Freq" in frame else {}
    assert_agrees(analyze(frame, **weights).to_dict(), R["probit"])


@pytest.mark.parametrize("handling", [None, "none"])
def test_without_deaths_or_without_correction_it_is_the_plain_fit(handling):
    frame = ASSAY if handling else ASSAY.assign(dead=ASSAY.dead.mask(IS_CONTROL, 0))
    found, plain = analyze(frame, control_mortality=handling).to_dict(), analyze(ASSAY[~IS_CONTROL]).to_dict()
    assert (found["model"]["control_mortality"], found["controls"]["trials"]) == (0, 180)
    assert found["effective_doses"] == plain["effective_doses"]
    assert ("control_mortality" in [it["code"] for it in found["findings"]]) == bool(handling)


def test_a_saved_model_predicts_with_the_control_mortality(tmp_path):
    analyze().save(tmp_path / "model.json")
    scored = lr.load(tmp_path / "model.json").predict(ASSAY.iloc[R["predicted"]["rows"]])
    found = scored[["probability", "probability_low", "probability_high"]].to_numpy()
    assert found == pytest.approx(np.array(R["predicted"]["values"]), rel=1e-5)


@pytest.mark.parametrize("label", ["rep", "Replicate no.", "tank", "block", "反復"])
def test_a_replicates_label_does_not_hide_the_dose(label):
    frame = ASSAY.drop(columns="rep").assign(**{label: np.arange(48) % 12 + 1})
    doses = lr.analyze(frame).to_dict()["effective_doses"]
    assert [it["given"] for it in doses] == [{"compound": "A"}] * 3 + [{"compound": "B"}] * 3


def test_a_group_that_was_never_dosed_has_no_effective_dose():
    found = lr.analyze(ASSAY.assign(compound=ASSAY.compound.mask(IS_CONTROL, "control"))).to_dict()
    assert {it["given"]["compound"] for it in found["effective_doses"]} == {"A", "B"}


def test_lines_that_are_not_parallel_are_warned_of():
    steep = ASSAY.dead.mask((ASSAY.compound == "B") & ~IS_CONTROL, 8 + np.log2(ASSAY.conc.clip(0.5) * 2) * 2)
    assert "not_parallel" in [it["code"] for it in analyze(ASSAY.assign(dead=steep)).to_dict()["findings"]]


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (ASSAY, {"ed": [100]}, "percentages"),
        (ASSAY, {"ed": [0.5, 0.9]}, "percentages"),
        (ASSAY, {"formula": "dead ~ compound"}, "--ed needs a dose"),
        (ASSAY[~IS_CONTROL], {"control_mortality": "abbott"}, "needs controls"),
        (ASSAY, {"exposure": "compound"}, "--exposure"),
        (ASSAY, {"method": "firth"}, "--method firth"),
        (ASSAY, {"ci": "profile"}, "--ci profile"),
        (ASSAY, {"folds": 5}, "--folds"),
        (ASSAY.assign(dead=ASSAY.dead.mask(IS_CONTROL, 30)), {}, "Every control"),
        (ASSAY.assign(dead=ASSAY.dead.mask(ASSAY.compound == "B", 2)), {}, "no finite estimate"),
        (ASSAY.assign(dead=np.where(ASSAY.conc > 3, 30, 3)), {}, "no finite estimate"),
        (ASSAY.assign(dead=np.where(ASSAY.conc > 3, 30, 3)), {"control_mortality": "abbott"}, "no finite estimate"),
    ],
)
def test_what_cannot_be_served_is_refused(frame, options, words):
    with pytest.raises(lr.LogitReportError) as refusal:
        analyze(frame, **options)
    assert words in refusal.value.message.text()


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_report_is_written_in_every_format_with_no_auc(lang, tmp_path):
    analysis = analyze(link="logit", lang=lang, pairwise=["compound"])
    for suffix in ("html", "docx", "md", "xlsx", "tex"):
        analysis.save(tmp_path / f"assay.{suffix}")
    text = (tmp_path / "assay.md").read_text(encoding="utf-8")
    assert "AUC" not in text and "ED99" in text and f"{R['logit']['ratio'][0]:.2f}" in text


def test_a_dose_is_extrapolated_beyond_its_own_groups_doses():
    shortened = ASSAY[(ASSAY.compound != "B") | (ASSAY.conc <= 8)]
    doses = analyze(shortened, ed=[90]).to_dict()["effective_doses"]
    assert all(ASSAY.conc[~IS_CONTROL].min() < it["dose"] < ASSAY.conc.max() for it in doses)
    assert [it["extrapolated"] for it in doses] == [False, True]


def test_the_table_gives_up_every_number_that_it_shows():
    analysis = analyze()
    table, slopes = analysis.table("effective_doses"), pd.DataFrame(analysis.to_dict()["dose_slopes"])
    assert table[["slope_se", "chi_square_df"]].to_numpy() == pytest.approx(slopes[["se", "df"]].to_numpy())


def test_a_threshold_is_not_ignored():
    assert "confusion" not in analyze().tables
    assert "confusion" in analyze(threshold=0.3).tables


def test_an_f_test_of_parallelism_has_both_its_degrees_of_freedom():
    # 42 dosed groups and 6 of controls, less two intercepts, two slopes and the control mortality
    assert "on 1 and 43 df" in analyze(dispersion="quasi")._repr_html_()


@pytest.mark.parametrize("handling", [None, "abbott"])
def test_a_count_of_survivors_is_not_fitted_above_the_controls(handling):
    with pytest.raises(lr.LogitReportError, match=r"rarer among the dosed \(47%\) than among the controls \(86%\)"):
        analyze(ASSAY.assign(dead=ASSAY.total - ASSAY.dead), control_mortality=handling)


def test_uncorrected_survival_says_what_its_ed50_is():
    analysis = analyze(ASSAY.assign(dead=ASSAY.total - ASSAY.dead), control_mortality="none")
    assert "not to half of the controls’ rate" in repr(analysis)


def warned(frame):
    return {it.code for it in analyze(frame, link="logit").findings}


def test_an_inactive_compound_does_not_borrow_its_ed50_unremarked():
    inactive = ASSAY[ASSAY.compound == "A"].assign(compound="C", dead=np.resize([3, 5, 4, 2, 6, 4, 4], 24))
    assert warned(pd.concat([ASSAY, inactive])) - warned(ASSAY) == {"no_response"}
    assert "“compound = C”" in messages(analyze(pd.concat([ASSAY, inactive])), "no_response")


def test_the_json_has_a_control_mortality_only_where_there_are_controls():
    assert analyze(control_mortality="none").to_dict()["model"]["control_mortality"] == 0
    assert analyze(ASSAY[~IS_CONTROL]).to_dict()["model"]["control_mortality"] is None
    assert fit(CLEAN).to_dict()["model"]["control_mortality"] is None


def test_controls_that_differ_are_not_pooled_unremarked():
    assert "unlike_controls" not in warned(ASSAY)
    assert "unlike_controls" in warned(ASSAY.assign(dead=ASSAY.dead.mask(IS_CONTROL, 12 * (ASSAY.compound == "B"))))


def test_an_exposures_confounder_is_not_taken_for_the_dose():
    with pytest.raises(lr.OptionError, match="needs a dose"):
        lr.plan(EXAMPLES / "birthwt.csv", outcome="low", exposure="smoke", adjust=["age"], ed=50)
