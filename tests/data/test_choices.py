"""What a run with no options decides, and where it must ask."""

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.support import CLEAN, assert_twin, fit, with_cells

GROUPS = pd.DataFrame({"dose": [1, 2, 4, 8, 16], "killed": [2, 6, 11, 17, 19], "exposed": [20, 21, 19, 22, 20]})
TABLE = pd.DataFrame({"ward": list("aabbcc"), "died": ["yes", "no"] * 3, "Freq": [4, 30, 9, 22, 15, 18]})
UNNAMED = CLEAN.rename(columns={"died": "low"}).drop(columns="sex")
FLAG = [0, 1] * 40


def data(frame, **options):
    return fit(frame, **options).to_dict()["data"]


def codes(analysis):
    return {finding.code for finding in analysis.findings}


def test_the_outcome_is_found_by_name_or_as_the_only_candidate():
    assert data(CLEAN.assign(flag=FLAG))["outcome"] == "died"
    assert data(UNNAMED)["outcome"] == "low"
    assert data(CLEAN.assign(died=2 - CLEAN.died, total=CLEAN.age + 100), event=1)["trials"] == 80


@pytest.mark.parametrize(
    ("frame", "answer"),
    [
        (UNNAMED.assign(flag=FLAG), "low"),
        (CLEAN.drop(columns="died"), "sex"),
        (with_cells("low", {3: "x"}, UNNAMED.assign(flag=FLAG)), "low"),
        (with_cells("died", {3: "9"}, CLEAN.assign(relapse=FLAG)), "died"),
        (CLEAN.assign(died=CLEAN.died.replace(0, np.nan), flag=FLAG).drop(columns="sex"), "died"),
    ],
)
def test_a_doubtful_outcome_is_asked_about(frame, answer):
    with pytest.raises(lr.OptionError, match=f"outcome=.?{answer}"):
        fit(frame)


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (with_cells("died", {3: "pending"}), {"outcome": "died"}, "“pending” at row 4"),
        (with_cells("died", {3: "pending"}), {"outcome": "died", "event": 1}, "“pending” at row 4"),
        (with_cells("killed", {3: "n.d."}, GROUPS), {}, "“n.d.” at row 4"),
        (with_cells("exposed", {3: "2O"}, GROUPS), {}, "“2O” at row 4"),
        (with_cells("dose", {3: "8mg"}, GROUPS), {}, "“8mg” at row 4"),
        (with_cells("killed", {3: "71"}, GROUPS), {}, "row 4, “killed” is 71"),
        (with_cells("Freq", {0: "<5", 2: "<5"}, TABLE), {}, "“<5” at row 1"),
        (with_cells("Freq", {0: "4.5"}, TABLE), {"weights": "Freq"}, "4.5 at row 1"),
    ],
)
def test_a_slip_in_the_outcome_or_counts_is_refused(frame, options, words):
    with pytest.raises(lr.DataError, match=words):
        fit(frame, **options)


def test_an_unrelated_total_is_no_group_size():
    frame = CLEAN.assign(stage=np.arange(80) % 3 + 1, total_cholesterol=CLEAN.age + 150)
    with pytest.raises(lr.OptionError, match="event="):
        fit(frame, outcome="stage")


@pytest.mark.parametrize(
    ("other", "event"),
    [
        (0, 1),
        ("しなかった", "した"),
        ("受けていない", "受けた"),
        ("did not buy", "bought"),
        ("A", "D"),
        ("living", "expired"),
        ("no", "yes"),
        ("control", "case"),
        ("なし", "あり"),
        ("再発なし", "再発あり"),
        ("0: no", "1: yes"),
        ("2.無", "1.有"),
        ("(-)", "(+)"),
        ("non-responder", "responder"),
        ("Not admitted", "Admitted"),
    ],
)
def test_the_event_is_the_level_that_affirms_even_when_commoner(other, event):
    assert data(CLEAN.assign(died=[other, event, event, event] * 20))["event"] == str(event)


def test_else_the_event_is_the_rarer_level():
    assert data(CLEAN.assign(died=["N", "S", "S", "S"] * 20))["event"] == "N"


@pytest.mark.parametrize(
    ("killed", "name"),
    [
        (GROUPS.killed, "killed"),
        ((GROUPS.killed / GROUPS.exposed).round(2), "share"),
        ((100 * GROUPS.killed / GROUPS.exposed).round(), "killed %"),
    ],
)
def test_counts_are_recovered_from_shares(killed, name):
    frame = GROUPS.drop(columns="killed").assign(**{name: killed})
    assert data(frame, outcome=name, trials="exposed")["events"] == 55


def test_a_frequency_table_is_weighted():
    assert data(TABLE)["trials"] == 98
    assert data(TABLE.assign(percent=TABLE.Freq / 0.98), exclude="percent")["trials"] == 98


def test_a_few_named_groups_are_compared():
    frame = GROUPS.assign(dose=list("vwxyz"), rate=GROUPS.killed / GROUPS.exposed)
    assert fit(frame).terms.df.tolist() == [4]


@pytest.mark.parametrize(
    "extra",
    [
        {"k": range(1, 81)},
        {"patient_id": np.arange(80) * 7 % 83},
        {"id": [str(10**17 + row) for row in range(80)]},
        {"remark": [f"seen by {row}" for row in range(80)]},
        {"ward": "A"},
        {"seen": [f"2024/3/{row % 28 + 1}" for row in range(80)]},
        {"受診日": 45000 + CLEAN.age**2 % 97},
        {"rare": [1.5, 2.5] * 10 + [None] * 60},
        {"drug": [f"drug {row % 25}" for row in range(80)]},
        {"pounds": (CLEAN.weight * 2.2046).round(2)},
        {"bill": CLEAN.died * 100 + CLEAN.age / 7},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_left_out(extra):
    analysis = fit(CLEAN.assign(**extra))
    assert_twin(analysis)
    assert "clustered" not in codes(analysis)
    assert any(next(iter(extra)) in choice.message for choice in analysis.choices if choice.option == "--predictors")


@pytest.mark.parametrize("name", ["id", "No."])
def test_row_labels_of_a_small_table_are_left_out(name):
    assert name not in fit(CLEAN[:18].assign(**{name: range(1, 19)})).terms.term.tolist()


def test_a_repeated_identifier_is_the_cluster():
    frame = CLEAN.assign(subject=np.arange(80) // 2)
    assert "clustered" in codes(fit(frame))
    with pytest.raises(lr.OptionError, match=r"cluster=.?subject"):
        fit(frame.assign(store_id=np.arange(80) % 20))


@pytest.mark.parametrize(("name", "df"), [("race", 2), ("dose", 1), ("bedrooms", 1)])
def test_small_codes_are_categories_unless_named_as_amounts(name, df):
    assert fit(CLEAN.assign(**{name: np.arange(80) % 3 + 1}), predictors=name).terms.df.tolist() == [df]


@pytest.mark.parametrize(
    ("levels", "reference"),
    [(["a", "placebo"], "placebo"), (["既往あり", "既往なし"], "既往なし"), (["stage 10", "stage 2"], "stage 2")],
)
def test_the_reference_level(levels, reference):
    assert reference not in fit(CLEAN.assign(sex=levels * 40)).coefficients.level.tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"predictors": "age", "categorical": "sex"}, "not one of the predictors"),
        ({"predictors": "sex", "numeric": "age"}, "not one of the predictors"),
        ({"predictors": "agee"}, "Did you mean “age”"),
        ({"outcome": "died", "predictors": "died"}, "both"),
        ({"reference": "sex=x"}, "no “x”"),
        ({"penalty": 1}, "ridge"),
        ({"predictors": "(column 5)"}, "no values"),
        ({"outcome": "(column 5)"}, "no values"),
        ({"weights": "(column 5)"}, "no values"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, words):
    with pytest.raises(lr.LogitReportError, match=words):
        fit(CLEAN.assign(**{"": None}), **options)


def test_a_small_predictor_is_not_taken_for_the_share_of_a_rare_outcome():
    ads = pd.DataFrame(
        {"discount": [0, 0.1, 0.2, 0.3, 0.4], "clicks": [130, 170, 230, 310, 410], "impressions": 100_000}
    )
    ads["rate"] = ads.clicks / 1000
    assert fit(ads).coefficients.term.tolist()[1:] == ["discount"]


def test_a_shared_code_for_missing_makes_no_twins():
    coded = CLEAN.copy()
    coded.loc[:2, ["age", "weight"]] = 9999
    assert {"age", "weight"} <= set(fit(coded).coefficients.term)


def test_twins_are_a_finding_and_stay_when_named():
    twins = CLEAN.assign(pounds=(CLEAN.weight * 2.2046).round(1))
    assert "duplicate" in codes(fit(twins))
    assert "pounds" in fit(twins, predictors=["weight", "pounds"]).coefficients.term.tolist()


def test_one_lost_row_of_frequencies_can_be_most_of_the_sample():
    rows = pd.DataFrame({"ward": list("abcdefghijkl") * 2, "died": ["yes"] * 12 + ["no"] * 12, "freq": 10})
    rows.loc[24] = [None, "no", 760]
    (missing,) = (it for it in fit(rows, weights="freq").findings if it.code == "missing")
    assert "760 of the 1,000 counted (76%)" in missing.message


def test_blanks_beside_ones_can_be_filled_with_zero():
    ticked = CLEAN.assign(flag=[1, np.nan] * 40)
    filled = fit(ticked, outcome="died", predictors=["flag"], impute={"flag": 0}).coefficients.estimate
    expected = fit(ticked.fillna(0), outcome="died", predictors=["flag"]).coefficients.estimate
    np.testing.assert_allclose(filled, expected)


def test_cases_out_of_a_total_are_no_case_control_study():
    assert not fit(GROUPS.rename(columns={"killed": "cases"})).results.data.case_control


def test_a_near_leak_stays_with_a_finding():
    score = CLEAN.died * 100 + np.arange(80.0)[::-1] % 50
    score[CLEAN.died.idxmin()] = 125
    analysis = fit(CLEAN.assign(score=score))
    assert "leak" in codes(analysis)
    assert "score" in analysis.coefficients.term.tolist()


def test_an_identifier_with_few_values_is_a_category():
    levels = fit(CLEAN.assign(subject=[11, 25, 37, 48] * 20)).coefficients.query("term == 'subject'").level
    assert levels.tolist() == ["25", "37", "48"]


def test_an_outcome_of_one_and_two_is_asked_about():
    with pytest.raises(lr.OptionError, match=r"event=.?1"):
        fit(CLEAN.assign(died=CLEAN.died + 1))
    assert data(CLEAN.assign(died=CLEAN.died + 1), as_is="died")["event"] == "2"


def test_a_value_or_a_name_may_hold_an_equals_sign():
    frame = CLEAN.assign(**{"size": ["<=2in", ">2in"] * 40, "a=b": ["p", "p", "q", "q"] * 20})
    analysis = fit(frame, predictors=["size", "a=b"], reference=["size=<=2in", "a=b=q"])
    assert analysis.coefficients.level.tolist()[1:] == [">2in", "p"]


@pytest.mark.parametrize(
    "rate", [lambda share: [float(f"{100 * it:.3g}") for it in share], lambda share: np.floor(1000 * share) / 10]
)
def test_a_share_is_the_outcome_again_however_it_was_rounded(rate):
    groups = GROUPS.assign(exposed=[70, 61, 19, 23, 21])
    assert fit(groups.assign(seen=rate(groups.killed / groups.exposed))).coefficients.term.tolist()[1:] == ["dose"]


def test_other_measures_of_a_counted_outcome_are_left_out():
    trial = GROUPS.rename(columns={"killed": "dead 48h"})
    trial = trial.assign(**{"dead 24h": [1, 3, 4, 9, 12], "corrected mortality": [5.3, 24.8, 55.7, 76.1, 94.7]})
    assert fit(trial, outcome="dead 48h", trials="exposed").coefficients.term.tolist()[1:] == ["dose"]
    split = pd.DataFrame(
        {"variant": ["A", "B"], "visitors": 10_000, "conversions": [300, 380], "rate": ["3.0%", "3.8%"]}
    )
    assert fit(split).results.data.dispositions[-1].role.key == "role.restates"


def test_flags_that_share_a_code_for_missing_are_no_twins():
    flags = CLEAN.assign(u=FLAG, v=[0, 0, 1, 1] * 20)
    flags.loc[:5, ["u", "v"]] = 999
    assert {"u", "v"} <= set(fit(flags).coefficients.term)


@pytest.mark.parametrize("name", ["futime", "Follow-up (days)", "OS_months", "生存期間(日)"])
def test_follow_up_time_is_left_out_with_a_warning(name):
    analysis = fit(CLEAN.assign(**{name: np.arange(80) * 37 % 101 + 5, "followup_visits": np.arange(80) % 13}))
    assert [it.columns for it in analysis.findings if it.code == "leak"] == [[name]]
    assert analysis.coefficients.term.tolist()[1:] == ["age", "weight", "sex", "followup_visits"]


def test_numbers_that_are_labels_are_no_amounts():
    numbers = {
        "MRN": 7_000_000 + np.arange(80) * 37 % 101,
        "入会年月": 202001 + np.arange(80) % 12,
        "施設": 1 + np.arange(80) % 8,
    }
    rows = fit(CLEAN.assign(**numbers)).coefficients
    assert rows[rows.term.isin(numbers)].level.tolist() == list("2345678")


def test_a_header_can_say_which_number_is_the_event():
    assert data(CLEAN.assign(died=2 - CLEAN.died).rename(columns={"died": "死亡（1：あり 2：なし）"}))["event"] == "1"


@pytest.mark.parametrize("levels", [["軽症", "中等症", "重症"], ["65歳未満", "65歳以上"], ["1-10", "11-999", "1,000+"]])
def test_graded_levels_keep_their_order(levels):
    rows = fit(CLEAN.assign(band=np.resize(levels[::-1], 80))).coefficients
    assert rows[rows.term == "band"].level.tolist() == levels[1:]


def test_look_alike_marks_are_one_level_and_ticks_can_be_filled():
    expected = fit(CLEAN.assign(mark=[1, 0] * 40)).coefficients.estimate
    np.testing.assert_allclose(fit(CLEAN.assign(mark=["○", "×", "〇", "✕"] * 20)).coefficients.estimate, expected)
    ticked = CLEAN.assign(mark=["○", None] * 40)
    assert "--impute mark=0" in fit(ticked).to_dict()["data"]["columns"][-1]["role"]
    filled = fit(ticked, impute={"mark": "×"})
    np.testing.assert_allclose(filled.coefficients.estimate, expected)
    assert filled.predict(ticked).probability.notna().all()
