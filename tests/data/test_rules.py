"""The rules of a run with no options, on tables of each kind and on tables that only look like them."""

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.support import CLEAN, assert_twin, fit, messages, patients

MANY = patients(400)
ROW = np.arange(400)
ARMS = pd.DataFrame(
    {"centre": list("AABBCC"), "arm": ["control", "drug"] * 3, "deaths": [20, 14, 25, 17, 18, 13], "total": 100}
)


def terms(frame, **options):
    return fit(frame, **options).terms.term.tolist()


@pytest.mark.parametrize("name", ["time", "rfstime", "days_to_death", "観察期間", "months"])
def test_follow_up_time_is_left_out_unless_meant(name):
    frame = MANY.assign(**{name: ROW * 37 % 101 + 5})
    assert "survival" in messages(fit(frame), "leak")
    assert name in terms(frame, as_is=name)


def test_other_times_stay():
    assert "operation_time" in terms(MANY.assign(operation_time=ROW * 37 % 101 + 5))


def test_an_identifier_that_repeats_in_a_tenth_of_the_rows_is_the_cluster():
    ids = np.where(ROW < 50, ROW // 2, ROW)
    assert fit(MANY.assign(patient_id=ids, subject=ids + 1000)).results.data.cluster == "patient_id"
    assert fit(MANY.assign(patient_id=np.where(ROW < 10, ROW // 2, ROW))).results.data.cluster is None


def test_numbered_groups_are_a_category_or_the_clusters():
    herds = MANY.assign(herd=ROW % 8 + 11)
    assert fit(herds).terms.set_index("term").df["herd"] == 7
    assert fit(herds.assign(treated=herds.herd % 2)).results.data.cluster == "herd"
    assert fit(MANY.assign(kennel=ROW // 10 + 1)).results.data.cluster == "kennel"


@pytest.mark.parametrize(
    ("header", "names"),
    [("seen", ["John Smith", "Mary Jones", "Xu Quist"]), ("主治医", ["佐藤", "鈴木", "勅使河原"])],
)
def test_peoples_names_are_never_printed(header, names):
    analysis = fit(MANY.assign(**{header: np.resize(names, 400)}))
    assert header not in analysis.terms.term.tolist()
    assert not any(name in str(analysis.to_dict()) for name in names)


def test_years_of_school_are_an_amount():
    years = np.resize([12, 12, 12, 12, 8, 9, 10, 11, 16], 400)
    assert fit(MANY.assign(school=years)).terms.set_index("term").df["school"] == 1


def test_places_are_no_peoples_names():
    assert "home" in terms(MANY.assign(home=np.resize(["New York", "San Diego", "Las Vegas"], 400)))


def test_frequencies_have_any_name_and_decide_which_level_is_rarer():
    table = pd.DataFrame({"ward": list("aabbcc"), "left": ["p", "q"] * 3, "Anzahl": [4, 30, 9, 22, 15, 18]})
    data = fit(table, outcome="left").results.data
    assert (data.weights, data.event, data.trials) == ("Anzahl", "p", 98)


def test_events_beside_a_total_are_no_frequencies():
    assert fit(ARMS, outcome="arm").results.data.weights is None


def test_the_event_of_a_cut_outcome_is_its_upper_group():
    assert fit(MANY, outcome="age", cut="age=30").results.data.events == (MANY.age >= 30).sum()


def test_margins_and_subtotals_are_left_out_whatever_their_label():
    margin = ARMS.groupby("arm", as_index=False)[["deaths", "total"]].sum().assign(centre="Nationwide")
    blocks = [
        part
        for name, rows in ARMS.groupby("centre")
        for part in (rows, rows[:1].assign(centre=f"{name}+", arm=None, deaths=rows.deaths.sum(), total=200))
    ]
    for frame in (pd.concat([ARMS, margin]), pd.concat(blocks)):
        data = fit(frame).results.data
        assert (data.trials, data.rows_read, data.exclusions[0].kind) == (600, len(frame), "sums")


def test_a_sum_that_chance_could_give_is_asked_about():
    trial = pd.DataFrame({"arm": ["low", "high", "placebo"], "deaths": [11, 9, 20], "total": [50, 50, 100]})
    with pytest.raises(lr.OptionError, match=r"as_is=.?arm"):
        fit(trial)
    assert fit(trial, as_is="arm").results.data.trials == 200


def test_a_column_recorded_for_one_outcome_is_a_leak():
    analysis = fit(CLEAN.assign(cause=np.where(CLEAN.died, CLEAN.age % 3, np.nan)))
    assert_twin(analysis)
    assert "cause" in messages(analysis, "leak")


def test_an_event_rate_among_those_left_out_says_how_few_it_is_known_for():
    frame = MANY.astype({"died": float, "weight": float})
    frame.loc[frame.index[frame.died == 0][-4:], "weight"] = np.nan
    assert "is 0% in those left out" in messages(fit(frame.tail(50)), "missing")
    frame.loc[frame.index[:60], "died"] = np.nan
    told = messages(fit(frame, outcome="died"), "missing")
    assert "known for only 4 of those left out" in told
    assert "is 0% in those 4 and" in told
    assert "multiple keeps the rows that lack only predictors" in repr(fit(frame, outcome="died"))


def test_rows_lost_are_compared_with_rows_kept():
    frame = MANY.assign(weight=MANY.weight.mask(MANY.age > 70))
    told = messages(fit(frame), "missing")
    assert f"{MANY.died[MANY.age > 70].sum()} of the {MANY.died.sum()} events" in told
    assert f"{MANY.age[MANY.age > 70].mean():.1f}" in told


@pytest.mark.parametrize("options", [{"case_control": True}, {"prevalence": 0.02}])
def test_a_case_control_study_can_be_declared(options):
    assert fit(CLEAN, **options).results.data.case_control


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("30 <= age < 70 and not sex = Male", MANY.age.between(30, 69) & (MANY.sex == "female")),
        ("age ≧ ５０ or `sex` in ('male')", (MANY.age >= 50) | (MANY.sex == "male")),
        ("not (age > weight)", MANY.age <= MANY.weight),
        ("not mark == 1", ROW % 3 == 0),
        ("mark is missing", ROW % 3 == 2),
    ],
)
def test_where_is_the_same_as_dropping_the_rows(where, kept):
    analysis = fit(MANY.assign(mark=np.resize([0, 1, np.nan], 400), k=ROW + 1), where=where, exclude="mark")
    np.testing.assert_allclose(analysis.coefficients.estimate, fit(MANY[kept]).coefficients.estimate)
    assert analysis.results.data.exclusions[0].rows == (~kept).sum()


def test_where_can_empty_whole_parts_of_a_long_table():
    frame = patients(10_000).assign(k=range(10_000))
    assert_twin(fit(frame, where="k < 300", exclude="k"), frame[:300])


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("len(age) > 0", "no functions"),
        ("agee > 1", "Did you mean “age”"),
        ("sex == 'mle'", "no “mle”"),
        ("sex > 'a'", "cannot compare"),
        ("age + 1 > 2", "no arithmetic"),
        ("(age > 1", "stops short"),
        ("age > 200", "none of the 80"),
    ],
)
def test_a_bad_condition_is_refused(where, words):
    with pytest.raises(lr.LogitReportError, match=words):
        fit(CLEAN, where=where)


def test_weights_near_a_million_are_split_by_their_counts():
    data = fit(patients(200).assign(w=1_000_000), weights="w", test_size=0.25).results.data
    assert data.trials == 150_000_000
