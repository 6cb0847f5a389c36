"""The rules of a run with no options under unfamiliar names, each beside a table on which it must stay quiet."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import logit_report as lr
from tests.io.support import workbook
from tests.support import fit, messages, patients

MANY = patients(400)
ROW = np.arange(400)
SPREAD = ROW * 37 % 101 + 5


def planned(frame, **options):
    return lr.plan(frame, **{"outcome": "died"} | options)._plan


def variable(cells, name="v"):
    return planned(MANY.assign(**{name: np.resize(cells, 400)})).spec.variables[name]


@pytest.mark.parametrize(
    "name", ["OS", "OS(月)", "tstop", "days_in_study", "time_at_risk", "daysalive", "経過日数", "フォローアップ"]
)
def test_follow_up_time_under_other_names(name):
    assert name not in planned(MANY.assign(**{name: SPREAD})).spec.variables


@pytest.mark.parametrize("name", ["protime", "op_time", "study_time", "発症から来院までの時間"])
def test_a_time_that_is_measured_stays(name):
    assert name in planned(MANY.assign(**{name: SPREAD})).spec.variables


@pytest.mark.parametrize("name", ["days", "years", "期間"])
def test_a_bare_time_that_a_disease_cuts_short_is_asked_about(name):
    frame = MANY.rename(columns={"died": "fracture"})
    assert name in planned(frame.assign(**{name: SPREAD}), outcome="fracture").spec.variables
    with pytest.raises(lr.QuestionError, match="could be follow-up time"):
        planned(frame.assign(**{name: SPREAD / (1 + frame.fracture)}), outcome="fracture")


def test_a_school_surveys_weight_asks_and_a_reported_weight_does_not():
    with pytest.raises(lr.QuestionError, match="survey_weights"):
        planned(MANY.assign(W_FSTUWT=SPREAD * 1.37))
    assert "repwt" in planned(MANY.assign(repwt=SPREAD)).spec.variables


def test_the_times_of_visits_stay():
    assert "time" in planned(MANY.assign(time=ROW % 4 * (3 + SPREAD / 100))).spec.variables


def test_a_time_named_only_after_the_outcome_is_known_by_its_values():
    frame = MANY.rename(columns={"died": "rel"})
    assert "edrel" not in planned(frame.assign(edrel=ROW * np.where(frame.rel, 1, 6) + 1), outcome="rel").spec.variables
    assert "edrel" in planned(frame.assign(edrel=SPREAD), outcome="rel").spec.variables


def test_follow_up_time_as_the_only_predictor_is_asked_about():
    frame = MANY[["died"]].assign(time=SPREAD)
    with pytest.raises(lr.QuestionError, match="survival analysis"):
        planned(frame)
    assert list(planned(frame, as_is="time").spec.variables) == ["time"]


@pytest.mark.parametrize("name", ["症例No.", "患者コード", "会員No", "patno", "subjectkey", "cow", "schid", "腹"])
def test_identifiers_under_other_names(name):
    assert planned(MANY.assign(**{name: ROW * 7 % 100 + 1001})).spec.cluster == name


def test_groups_under_any_name_are_known_by_a_predictor_that_they_share():
    number = ROW * 7 % 50 + 3
    assert planned(MANY.assign(resp=number, urban=number % 3 == 0)).spec.cluster == "resp"
    # Bands of an amount are constant within its values too, and so is a subject's own measure.
    assert "iq" in planned(MANY.assign(iq=number, band=number // 10)).spec.variables
    assert "iq" in planned(MANY.assign(id=number * 3, iq=number, urban=number % 3 == 0)).spec.variables


def test_row_numbers_with_gaps_are_no_amount():
    assert "seq" not in planned(MANY.assign(seq=ROW + ROW // 9 + 1)).spec.variables


def test_too_many_countries_for_a_category_are_the_clusters():
    labels = [f"L{it}x" for it in ROW % 125]
    assert planned(MANY.assign(country=labels)).spec.cluster == "country"
    assert planned(MANY.assign(diagnosis=labels)).spec.cluster is None


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("town", ["Lewis", "Harris", "Clark"]),
        ("地区", ["池田", "清水", "山田"]),
        ("name", ["aspirin", "placebo", "warfarin"]),
        ("surgeon", ["Consultant", "Registrar", "Trainee"]),
        ("術者", ["研修医", "専門医", "指導医"]),
    ],
)
def test_what_only_looks_like_peoples_names_is_a_category(name, cells):
    assert set(variable(cells, name).levels) == set(cells)


@pytest.mark.parametrize(
    ("name", "cells"), [("surgeon", ["Okafor", "Lindqvist", "Brandt"]), ("術者", ["五十嵐", "小野寺", "服部"])]
)
def test_peoples_names_are_printed_only_with_consent(name, cells):
    frame = MANY.assign(**{name: np.resize(cells, 400)})
    assert name not in planned(frame).spec.variables
    with pytest.raises(lr.QuestionError, match="people’s names") as asked:
        planned(frame, predictors=["age", name])
    assert not any(it in str(asked.value) for it in cells)
    assert name in planned(frame, predictors=["age", name], as_is=name).spec.variables


def test_frequencies_beside_their_percentages_or_named_like_people():
    table = pd.DataFrame({"sex": list("mmff"), "died": [0, 1, 0, 1], "患者": [120, 31, 207, 18]})
    assert planned(table.assign(**{"% of total": table.患者 / 3.76})).sample.totals.trials == 376


def coded(name, values, codes):
    return fit(MANY.assign(**{name: np.where(ROW < 12, np.resize(codes, 400), np.resize(values, 400))}), outcome="died")


def test_seven_and_nine_after_yes_and_no_are_missing():
    assert coded("smq020", [1, 2], [7, 9]).to_dict()["data"]["rows_used"] == 388


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        ("q1", [1, 2, 3, 4, 5], [8, 9]),
        ("hours", range(40), [-1, -2, -8]),
        ("dose", [1, 3, 10, 33], [99]),
        ("tumour_weight", range(20, 90), [0]),
    ],
)
def test_a_doubtful_code_stays_with_a_warning(name, values, codes):
    analysis = coded(name, values, codes)
    assert analysis.to_dict()["data"]["rows_used"] == 400
    assert name in messages(analysis, "sentinel")


def test_numbered_arms_are_a_category_and_doses_are_not():
    assert variable([0, 1, 2], "treatment").levels == variable([0, 1, 2], "治療群").levels == ("0", "1", "2")
    assert not variable([0, 10, 20], "treatment").levels


@pytest.mark.parametrize(
    "levels",
    [
        ("under 30", "30-50", "over 50"),
        ("非喫煙者", "過去喫煙者", "現在喫煙者"),
        ("賛成", "やや賛成", "やや反対", "反対"),
        ("Obs", "Lev", "Lev+5FU"),
    ],
)
def test_levels_come_in_their_order(levels):
    assert variable(levels).levels == levels


def test_two_spellings_of_a_sex_are_asked_about():
    with pytest.raises(lr.QuestionError, match="same level"):
        variable(["M", "Male", "F", "Female"])


@pytest.mark.parametrize("levels", [("malignant", "benign"), ("悪性", "良性"), ("disease", "disease-free")])
def test_disease_is_the_event_even_where_it_is_commoner(levels):
    assert planned(MANY.assign(died=np.where(ROW % 3, *levels))).spec.outcome_coding.events == levels[:1]


def test_the_event_of_a_cut_outcome_is_its_upper_group():
    assert fit(MANY, outcome="weight", cut={"weight": [50]}).to_dict()["data"]["events"] == (MANY.weight >= 50).sum()


def test_a_condition_reads_a_workbooks_percentages_as_shown(tmp_path):
    def as_percentages(sheet):
        for cell in sheet["E"][1:]:
            cell.number_format = "0%"

    frame = MANY.assign(ef=SPREAD / 100)
    path = workbook(tmp_path / "a.xlsx", [list(frame), *frame.to_numpy().tolist()], as_percentages)
    for condition in ("ef >= 57", "ef >= 57%"):
        assert planned(path, where=condition).sample.totals.trials == (SPREAD >= 57).sum()
    with pytest.raises(lr.OptionError, match="57%"):
        planned(path, where="ef >= 0.57")


def test_text_codes_can_be_named_by_code(tmp_path):
    frame = MANY.assign(sex=MANY.sex.str[0], died=np.where(MANY.died, "x", "z"))
    labels = {"sex": {"f": "Woman", "m": "Man"}, "died": {"x": "Gone", "z": "Here"}}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels)
    plan = planned(path, event="z", reference={"sex": "m"})
    assert (plan.spec.outcome_coding.events, plan.spec.variables["sex"].levels) == (("Here",), ("Man", "Woman"))
    assert planned(path, event="z", where="sex == 'm'").sample.totals.trials == (MANY.sex == "male").sum()


def test_new_rows_can_have_their_own_reference_date():
    def dated(end):
        return MANY.assign(joined=[str(end - timedelta(int(days))) for days in SPREAD])

    analysis, later = fit(dated(date(2024, 3, 31)), as_of="2024-03-31"), dated(date(2025, 6, 30))
    expected = fit(MANY.assign(joined=SPREAD)).predict(MANY.assign(joined=SPREAD)).probability
    np.testing.assert_allclose(analysis.predict(later, as_of="2025-06-30").probability, expected, rtol=1e-6)
    assert not np.allclose(analysis.predict(later).probability, expected)


def test_japanese_counts_groups_as_records():
    table = pd.DataFrame({"x": [1, 2, 3, 4, 5, np.nan], "dead": [2, 5, 9, 14, 19, 1], "n": [20] * 5 + [4]})
    assert "6レコード中1レコード" in messages(fit(table, lang="ja"), "missing")


def test_the_thin_tail_of_a_score_below_zero_is_no_code():
    scores = np.r_[-9, -7, -7, -7, 3, 4, np.resize(np.arange(8, 94), 394)]
    assert planned(MANY.assign(ses=scores)).sample.totals.trials == 400


def test_industries_are_never_an_amount():
    assert "industry" not in planned(MANY.assign(industry=ROW * 7 % 60 * 13 + 2000)).spec.variables


def test_patients_against_controls_are_a_case_control_study():
    assert planned(MANY.assign(group=np.where(ROW % 3, "patient", "control")), outcome="group").spec.case_control


def test_follow_up_in_whole_years_is_told_from_a_planned_exposure():
    early, late = (np.where(MANY.died == side, ROW % 3 + 1, ROW % 5 + 1) for side in (1, 0))
    assert "time" not in planned(MANY.assign(time=early)).spec.variables
    assert "time" in planned(MANY.assign(time=late)).spec.variables


def test_texts_under_any_name_that_come_in_blocks_are_the_clusters():
    assert planned(MANY.assign(対象=[f"K-{it // 2}" for it in ROW])).spec.cluster == "対象"


def test_pupils_numbered_afresh_in_each_school_are_not_the_clusters():
    school = np.repeat(np.arange(25), np.arange(4, 29))
    pupil = ROW - np.searchsorted(school, school) + 1
    assert planned(MANY.assign(student=pupil, school=school + 1)).spec.cluster == "school"
    with pytest.raises(lr.QuestionError):
        planned(MANY.assign(student=ROW % 25 + 1, school=ROW // 16 + 1))


def test_a_clash_of_roles_names_the_option_that_was_typed():
    with pytest.raises(lr.OptionError, match="adjust"):
        planned(MANY, exposure="age", adjust=["sex"], exclude="sex")


def test_a_header_can_be_typed_without_its_unit_unless_two_share_the_rest():
    frame = MANY.rename(columns={"age": "年齢\n（歳）"})
    found = planned(frame, formula="~ log(年齢) + sex", where="年齢 >= 30", label="年齢=Age")
    assert found.spec.variables["年齢\n（歳）"].label == "Age" and found.account.rows_used == (MANY.age >= 30).sum()
    with pytest.raises(lr.OptionError, match="Did you mean “年齢（"):
        planned(MANY.rename(columns={"age": "年齢（歳）", "weight": "年齢（月）"}), predictors="年齢")
