"""The rules about values, and the steps of preparation, from the table to the saved model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import logit_report as lr
from tests.data.support import ROWS, plan, table


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        ("lwt", [*range(80, 250, 3), 999], ["999"]),
        ("x", [*np.linspace(1, 30, 50), 99.9, 999.9], ["99.9", "999.9"]),
        ("income", [*range(10, 90), -9, -8], ["-8", "-9"]),
        ("smoker", [0, 1] * 10 + [9], ["9"]),
        ("RestingBP", [*range(90, 180), 0], ["0"]),
        ("sex", ["m", "f"] * 10 + ["999"], ["999"]),
        ("age", [*range(18, 78), 88, 99], []),
        ("price", [99, 199, 299, 399, 999], []),
        ("weight_change", [*range(5, 40), 0], []),
        ("trend", [-1, 0, 1], []),
        ("celsius", range(-9, 30), []),
        ("dose", [0, 1, 3, 9], []),
    ],
)
def test_only_clear_codes_are_set_missing(name, values, codes):
    frame = table(**{name: list(values)})
    found = plan(frame)
    assert list(found.spec.variables[name].missing_marks) == codes
    assert found.account.rows_used == ROWS - frame[name].isin([*codes, *map(float, codes)]).sum()
    assert plan(frame, as_is=name).account.rows_used == ROWS


def test_a_single_code_stays_with_a_warning():
    frame = table(x=range(40))
    frame.loc[0, "x"] = 99
    found = plan(frame)
    assert found.account.rows_used == ROWS and "sentinel" in [it.code for it in found.findings]


@pytest.mark.parametrize(
    ("rare", "common"), [("Femal", "Female"), ("Fmeale", "Female"), ("F", "Female"), ("男", "男性")]
)
def test_a_slip_is_asked_about_only_if_its_column_is_used(rare, common):
    frame = table(x=[common, "Male" if common.isascii() else "女性"])
    frame.loc[0, "x"] = rare
    with pytest.raises(lr.QuestionError) as asked:
        plan(frame)
    recode, as_is = asked.value.answers
    assert len(plan(frame, **recode).spec.variables["x"].levels) == 2
    assert len(plan(frame, **as_is).spec.variables["x"].levels) == 3
    assert list(plan(frame, predictors="z").spec.variables) == ["z"]


@pytest.mark.parametrize(("rare", "common"), [("Mother", "other"), ("Drug B", "Drug A"), ("stage III", "stage II")])
def test_a_real_level_is_no_slip(rare, common):
    frame = table(x=[common, "none"])
    frame.loc[0, "x"] = rare
    assert rare in plan(frame).spec.variables["x"].levels


def test_spellings_of_yes_are_merged_in_the_outcome_too():
    frame = table(w=["Y", "Yes", "1", "TRUE", "Yes", "No", "0", "N"])
    found = plan(frame.drop(columns="y"), outcome="w")
    assert (found.account.event, found.account.events) == ("Yes", 150)


@pytest.mark.parametrize(
    "levels",
    [("low risk", "medium risk", "high risk"), ("pre", "post"), ("never", "former", "current"), ("術前", "術後")],
)
def test_ordered_words_are_ordered(levels):
    variable = plan(table(x=levels)).spec.variables["x"]
    assert variable.levels == levels and variable.scores == (1, 2, 3)[: len(levels)]


def test_the_reference_is_neither_rare_nor_a_remainder():
    assert plan(table(x=["Asian", *["Other", "White", "Zulu"] * 20])).spec.variables["x"].levels[0] == "White"


def test_codes_and_postal_codes_are_categories():
    frame = table(occupation=[0, 2, 7], visits=[0, 2, 7], postal=["02134", "10001"])
    variables = plan(frame).spec.variables
    assert [variables[it].levels for it in frame.columns[2:]] == [("0", "2", "7"), (), ("02134", "10001")]


def test_a_trailing_minus_is_a_sign_but_not_in_a_band():
    variables = plan(table(x=["0.38-", *map(str, range(9))], band=["20-", "30-", "40-"])).spec.variables
    assert variables["x"].low == -0.38 and variables["band"].levels == ("20-", "30-", "40-")


def test_every_step_matches_statsmodels_and_is_replayed(tmp_path):
    days = [f"{day}/03/2025" for day in range(1, 29)]
    frame = table(
        age=range(20, 80),
        crp=["<0.1", *map(str, np.arange(1, 30) / 4)],
        city=[*"AB" * 10, *"CDE"],
        joined=days,
        channel=["web", "shop", None],
        income=[*range(30, 70, 3), None],
    )
    analysis = lr.analyze(
        frame,
        outcome="y",
        cut="age=quartiles",
        recode="crp:<0.1=0.05",
        pool={"city": 50},
        as_of="2026-03-31",
        impute={"channel": "unknown", "income": "indicator"},
        unit="joined=7 days",
    )
    groups = pd.cut(frame.age, [0, *frame.age.quantile([0.25, 0.5, 0.75]), 99], right=False)
    by_hand = frame.drop(columns="y").assign(
        age=groups,
        crp=frame.crp.replace("<0.1", "0.05").astype(float),
        city=frame.city.where(frame.city.isin(["A", "B"]), "Other"),
        joined=(pd.Timestamp("2026-03-31") - pd.to_datetime(frame.joined, dayfirst=True)).dt.days,
        channel=frame.channel.fillna("unknown"),
        income=frame.income.fillna(0),
        gap=frame.income.isna(),
    )
    design = sm.add_constant(pd.get_dummies(by_hand, drop_first=True).astype(float))
    stock = sm.GLM(frame.y, design, sm.families.Binomial()).fit()
    for suffix in ("json", "html"):
        analysis.save(tmp_path / f"model.{suffix}")
    model = lr.load(tmp_path / "model.json")
    np.testing.assert_allclose(model.predict(frame).probability, stock.fittedvalues, rtol=1e-6)
    new = model.predict(
        frame.head(2).assign(city=["C", "Z"], z=0, age=30, crp=1, joined=days[0], channel="web", income=40)
    )
    assert new.probability[0] == new.probability[1] and "Other" in new.note[1]
    medians = plan(frame, predictors="age", cut="age=quartiles").spec.variables["age"].scores
    assert list(medians) == frame.age.groupby(groups, observed=True).median().tolist()


def test_quantiles_count_individuals():
    frame = table(x=range(60), w=[1, 2, 9, 30, 1, 1, 4])
    expected = np.quantile(np.repeat(frame.x, frame.w), [1 / 3, 2 / 3])
    assert plan(frame, weights="w", cut="x=tertiles").spec.variables["x"].preparation.cut.points == tuple(expected)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"cut": "x=500"}, "would be empty"),
        ({"cut": "x=30,10"}, "rising order"),
        ({"cut": "x=3.2,3.4"}, "no row"),
        ({"reference": "x=30"}, "no reference value"),
        ({"cut": "x=many"}, "quartiles"),
        ({"order": "g=b,a"}, "lacks"),
        ({"recode": "g:q=a"}, "no “q”"),
        ({"recode": "g=a"}, "COL:OLD=NEW"),
        ({"pool": "g=500"}, "one level"),
        ({"as_of": "2026-03-31"}, "no column of dates"),
        ({"formula": "y ~ I(x>=65)"}, "--cut"),
        ({"formula": "y ~ x + (1|g)"}, "--cluster"),
        ({"formula": "Surv(x, y) ~ g"}, "survival"),
        ({"formula": "cbind(y, x) ~ g"}, "--failures"),
        ({"formula": "y ~ factor(g)"}, r"C\(x\)"),
        ({"formula": "y ~ log(x + 1)"}, "sqrt"),
        ({"formula": "y ~ rcs(x, 4)"}, "spline"),
    ],
)
def test_bad_preparation_is_refused(given, words):
    with pytest.raises(lr.OptionError, match=words):
        plan(table(x=range(60), g=["a", "b", "c"]), **given)
