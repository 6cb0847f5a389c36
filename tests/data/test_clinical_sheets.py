"""What clinical sheets hold, in English and Japanese."""

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.data.support import ROWS, chosen, plan, table
from tests.support import CLEAN, assert_twin, fit, with_cells


def beside(outcome, **columns):
    """The outcome comes first and `z` next, so that no rule goes by a column's place."""
    return table(**columns).rename(columns={"y": outcome})


@pytest.mark.parametrize(
    "name",
    ["los_days", "LOS", "length of stay", "time_in_hospital", "icu_days", "在院日数", "入院期間（日）", "ICU滞在日数"],
)
def test_length_of_stay_is_left_out_beside_death_but_not_readmission(name):
    stay = {name: range(2, 60)}
    for outcome in ("died", "院内死亡"):
        found = plan(beside(outcome, **stay))
        assert list(found.spec.variables) == ["z"] and "length of stay" in str(found.findings[0].message)
    assert name in plan(beside("died", **stay), as_is=name).spec.variables
    for outcome in ("readmitted", "退院後死亡", "infection"):
        assert name in plan(beside(outcome, **stay), outcome=outcome).spec.variables


def test_a_stay_that_a_complication_prolongs_is_asked_about():
    frame = beside("infection", los=range(2, 20))
    frame["los"] += 10 * frame.infection
    with pytest.raises(lr.QuestionError, match="length of stay") as asked:
        plan(frame, outcome="infection")
    assert list(plan(frame, outcome="infection", **asked.value.answers[0]).spec.variables) == ["z"]
    assert "los" in plan(frame.rename(columns={"infection": "readmitted"})).spec.variables


@pytest.mark.parametrize(
    "name", ["exit", "age_at_death", "exit_age", "age at last contact", "死亡時年齢", "最終観察時の年齢"]
)
def test_age_at_exit_is_follow_up(name):
    assert list(plan(beside("death", **{name: range(60, 99)})).spec.variables) == ["z"]
    assert name in plan(beside("dementia", **{name: range(60, 99)}), outcome="dementia").spec.variables


@pytest.mark.parametrize(
    "name",
    ["entry", "age_at_last_birth", "preop_los", "stay_cost", "術前在院日数", "罹病期間", "発症時年齢", "最終出産年齢"],
)
def test_what_came_before_stays_though_deaths_have_less_of_it(name):
    frame = beside("death", **{name: range(30, 60)})
    frame[name] -= 10 * frame.death
    assert name in plan(frame[["z", name, "death"]]).spec.variables


@pytest.mark.parametrize(
    ("other", "event"),
    [
        ("コントロール", "ケース"),
        ("対照群", "症例群"),
        ("生存退院", "死亡退院"),
        ("discharged alive", "died in hospital"),
    ],
)
def test_the_event_is_the_case_or_death_though_commoner(other, event):
    assert plan(table(w=[other, event, event]).drop(columns="y")).account.event == event


@pytest.mark.parametrize("word", ["不明", "未測定", "Unknown", "not measured"])
def test_a_word_for_not_known_among_numbers_is_missing(word, tmp_path):
    frame = with_cells("weight", {3: word})
    analysis = fit(frame)
    assert_twin(analysis, CLEAN.drop(3))
    assert f"“{word}” (1 record) was taken as missing" in chosen(plan(frame))
    assert_twin(fit(frame, where="weight > 0"), CLEAN.drop(3))
    analysis.save(tmp_path / "model.json")
    scored = lr.load(tmp_path / "model.json").predict(with_cells("weight", {5: "未検"}))
    assert scored.probability.isna().tolist() == [row == 5 for row in range(80)] and "missing" in scored.note[5]


@pytest.mark.parametrize("word", ["ND", "未施行", "測定不能"])
def test_a_word_that_may_be_a_value_is_refused(word):
    with pytest.raises(lr.DataError, match="text among"):
        plan(with_cells("weight", {3: word}))


@pytest.mark.parametrize(
    ("values", "given"),
    [(["なし", "あり", "不明"], {}), ([0, 1, "不明"], {"categorical": "x"}), ([0, 1, 5], {"recode": "x:5=不明"})],
)
def test_not_known_is_a_level_among_words_or_if_asked(values, given):
    assert plan(table(x=values), **given).spec.variables["x"].levels == (*map(str, values[:2]), "不明")


def test_signs_are_merged_with_positive_and_negative():
    frame = table(x=["陽性", "陽性", "陽性", "+", "(＋)", "陰性", "陰性", "-", "ー", "±"])
    by_hand = frame.assign(x=frame.x.replace({"+": "陽性", "(＋)": "陽性", "-": "陰性", "ー": "陰性"}))
    analysis = fit(frame)
    assert analysis.coefficients.equals(fit(by_hand).coefficients)
    np.testing.assert_allclose(analysis.predict(frame).probability, analysis.predict(by_hand).probability)
    assert plan(frame, reference="x=+").spec.variables["x"].levels[0] == "陽性"


def test_a_dash_with_no_plus_is_not_taken_for_no():
    assert plan(table(x=["あり", "なし", "-"])).spec.variables["x"].levels == ("なし", "-", "あり")


@pytest.mark.parametrize(
    "levels",
    [
        ("-", "±", "+", "2+", "3+"),
        ("(-)", "(±)", "(1+)", "(2+)"),
        ("非喫煙", "過去喫煙", "現喫煙"),
        ("賛成", "どちらともいえない", "反対"),
        ("高分化", "中分化", "低分化"),
        ("自立", "一部介助", "全介助"),
        ("なし", "要支援2", "要介護1"),
    ],
)
def test_grades_are_ordered(levels):
    variable = plan(table(x=levels)).spec.variables["x"]
    assert variable.levels == levels and variable.ordered


def test_the_other_kind_of_kana_is_a_slip():
    with pytest.raises(lr.QuestionError, match="らくな"):
        plan(table(x=["ラクナ", "心原性"] * 20 + ["らくな"]))


@pytest.mark.parametrize("name", ["surgery_date", "手術日"])
def test_a_spreadsheets_day_numbers_are_dates(name):
    numbers = table(**{name: range(45000, 45300, 7)})
    dates = pd.Timestamp("2023-03-15") + pd.to_timedelta(numbers[name] - 45000, "D")
    written = numbers.assign(**{name: dates.dt.strftime("%Y/%m/%d")})
    mixed = pd.concat([numbers[:100].astype({name: str}), written[100:]])
    expected = fit(numbers.assign(**{name: (pd.Timestamp("2026-03-31") - dates).dt.days}))
    for frame in (numbers, mixed):
        analysis = fit(frame, as_of="2026-03-31")
        np.testing.assert_allclose(analysis.coefficients.estimate, expected.coefficients.estimate)
        np.testing.assert_allclose(analysis.predict(frame).probability, analysis.predict(written).probability)
        assert "spreadsheet" in chosen(plan(frame, as_of="2026-03-31"))
        assert list(plan(frame).spec.variables) == ["z"]


def test_a_date_that_is_not_known_is_missing():
    assert (
        plan(table(x=["2023/1/5", "R5.3.2", "2022-01-01", "不明"]), as_of="2026-03-31").account.rows_used == ROWS * 0.75
    )


@pytest.mark.parametrize("name", ["strata", "校区", "保健所"])
def test_numbered_strata_and_districts_are_no_amounts(name):
    assert len(plan(table(**{name: range(1, 9)})).spec.variables[name].levels) == 8


def test_a_japanese_weight_is_no_bodys():
    with pytest.raises(lr.QuestionError, match="--survey-weights"):
        plan(table(ウェイト=np.linspace(500, 9000, 77)))


def test_shuffled_groups_under_any_name_are_known_by_their_rates():
    random = np.random.default_rng(2)
    number = random.integers(1, 61, 1500)

    def cluster(log_odds, **others):
        frame = pd.DataFrame({"y": random.logistic(size=1500) < log_odds, "z": random.normal(size=1500), "q": number})
        return plan(frame.assign(**others)).spec.cluster

    assert cluster(random.normal(0, 1, 61)[number]) == "q"
    for log_odds in (0, number / 10 - 3, 4 * (number > 30) - 2, (number - 30) ** 2 / 200 - 2):
        assert cluster(log_odds) is None
    assert cluster(random.normal(0, 1, 61)[number], patient=2 * number + np.arange(1500) % 2) == "patient"
    number[:500] = 10 * random.integers(1, 6, 500)
    assert cluster(random.normal(0, 1, 61)[number]) is None, "heaped, as a rounded amount is"


@pytest.mark.parametrize(
    "name",
    [
        "転帰（死亡=1、生存=2）",
        "再発 (有;1、無;2)",
        "再発(1あり 2なし)",
        "relapse (yes=1, no=2)",
        "status 1=dead 2=alive",
    ],
)
def test_a_legend_either_way_round_tells_the_event(name):
    assert plan(table(**{name: [1, 2]}), outcome=name).account.event == "1"


def test_numbers_that_a_legend_explains_are_a_category():
    coded, scored = "治療 (無;0、有;1、不明;2)", "pain (0=none, 10=worst)"
    variables = plan(table(**{coded: [0, 1, 2], scored: range(11)})).spec.variables
    assert (variables[coded].levels, variables[scored].levels) == (("0", "1", "2"), ())


@pytest.mark.parametrize(("tick", "blank"), [("○", "なし"), (1.0, "0"), ("済", "未")])
def test_blanks_beside_ticks_are_answers_and_not_gaps(tick, blank, tmp_path):
    frame = table(x=[tick, None, None])
    with pytest.raises(lr.DataError, match="If a blank means no"):
        plan(frame, predictors="x")
    analysis = fit(frame, impute={"x": blank})
    by_hand = fit(frame.assign(x=frame.x.notna() * 1))
    np.testing.assert_allclose(analysis.coefficients.estimate, by_hand.coefficients.estimate)
    assert not analysis.findings and not analysis.results.data.fills
    analysis.save(tmp_path / "model.json")
    scored = lr.load(tmp_path / "model.json").predict(frame)
    np.testing.assert_allclose(scored.probability, by_hand.predict(frame.assign(x=frame.x.notna() * 1)).probability)


def test_an_outcome_of_ticks_is_completed_by_recoding_its_blanks(tmp_path):
    frame = table(死亡=["○", None, None]).drop(columns="y")
    with pytest.raises(lr.DataError, match="死亡:=0"):
        plan(frame, outcome="死亡")
    analysis = fit(frame, recode="死亡:=0")
    assert (analysis.results.data.events, analysis.results.data.trials) == (ROWS / 3, ROWS)
    analysis.save(tmp_path / "model.json")
    assert lr.load(tmp_path / "model.json").validate(frame).to_dict()["data"]["rows_used"] == ROWS


def test_a_condition_reads_dates_as_the_preparation_does():
    frame = table(手術日=["R5.3.2", "2023/4/1 9:30", "令和5年5月1日", "2023-06-01T10:00:00"])
    assert plan(frame, where="手術日 >= 2023-04-01 and 手術日 < R5.6.1").account.rows_used == ROWS / 2
    with pytest.raises(lr.DataError, match="which day “2023-04” is"):
        plan(frame, where="手術日 <= 2023-04")


def test_as_is_keeps_unknown_as_a_level_beside_a_few_numbers():
    frame = CLEAN.assign(stage=["1", "2", "3", "unknown"] * 20)
    analysis = fit(frame, outcome="died", predictors=["stage"], as_is=["stage"])
    assert analysis.to_dict()["data"]["rows_used"] == 80
    assert analysis.coefficients.level[1:].tolist() == ["2", "3", "unknown"]
