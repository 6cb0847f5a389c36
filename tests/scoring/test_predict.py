"""Scoring new rows, from an analysis and from its JSON."""

import csv
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_report as lr
from logit_report.cli.main import main
from logit_report.io import delimited
from tests.support import EXAMPLES, SAVED

BOUNDS = ["probability", "probability_low", "probability_high"]
LINKS = {"logit": sm.families.links.Logit, "probit": sm.families.links.Probit, "cloglog": sm.families.links.CLogLog}


@pytest.fixture(scope="module")
def births():
    return pd.read_csv(EXAMPLES / "birthwt.csv")


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "titanic.json"
    formula = "survived ~ sex + age + log(fare) + C(pclass)"
    lr.analyze(EXAMPLES / "titanic.csv", formula=formula, missing=["fare=0", "age=999"], folds=0).save(path)
    return path


def stock(fit, frame, **settings):
    return fit.get_prediction(frame, **settings).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy()


def restricted_cubic(x, knots):
    """The truncated-power basis of The Elements of Statistical Learning, (5.4) and (5.5)."""

    def d(k):
        return (np.maximum(x - knots[k], 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knots[k])

    return np.column_stack([x, *(d(k) - d(-2) for k in range(len(knots) - 2))])


@pytest.mark.parametrize("link", LINKS)
def test_saved_model_agrees_with_statsmodels(births, link, tmp_path):
    knots = [17, 21, 25, 32]  # noqa: F841 (the formula below reads it)
    formula = "low ~ spline(age, [17, 21, 25, 32]) + log(lwt) * smoke + C(race) + I(ftv**2)"
    lr.analyze(births, formula=formula, offset="ptl", link=link, folds=0).save(tmp_path / "m.json")
    same = "low ~ restricted_cubic(age, knots) + np.log(lwt) * smoke + C(race) + I(ftv**2)"
    fit = smf.glm(same, births, family=sm.families.Binomial(LINKS[link]()), offset=births.ptl).fit(tol=1e-14)
    new = births.sample(40, random_state=0).iloc[:, ::-1]
    scored = lr.load(tmp_path / "m.json").predict(new)
    np.testing.assert_allclose(scored[BOUNDS], stock(fit, new, offset=new.ptl), rtol=1e-6)
    pd.testing.assert_frame_equal(scored[new.columns], new)


def test_quasi_binomial_limits_use_the_dispersion():
    groups = pd.DataFrame({"x": range(8), "s": [8, 30, 14, 52, 31, 70, 49, 85], "n": 100})
    counts = np.column_stack([groups.s, groups.n - groups.s])
    model = sm.GLM(counts, sm.add_constant(groups.x), sm.families.Binomial())
    plain = model.fit(tol=1e-14)
    line = plain.t_test(model.exog, cov_p=plain.cov_params() * plain.pearson_chi2 / plain.df_resid, use_t=True)
    scored = lr.analyze(groups, outcome="s", trials="n").predict(groups)
    np.testing.assert_allclose(scored[BOUNDS[1:]], 1 / (1 + np.exp(-line.conf_int())), rtol=1e-6)


def test_published_tutorial_passenger():
    analysis = lr.analyze(
        EXAMPLES / "titanic.csv",
        outcome="survived",
        predictors=["pclass", "age", "fare", "sibsp", "parch", "sex", "embarked"],
        numeric=["pclass"],
        impute={"age": 28, "fare": 33.2955},
        test_size=0.3,
        seed=42,
        method="ridge",
    )
    passenger = {"pclass": 1, "age": 31, "fare": 7.25, "sibsp": 0, "parch": 0, "sex": "male", "embarked": "S"}
    scored = analysis.predict(pd.DataFrame([passenger, passenger | {"age": None}, passenger | {"age": 28}]))
    assert scored.probability[0] == pytest.approx(0.4235, abs=0.001)
    assert scored.probability_low.isna().all()
    assert scored.probability[1] == scored.probability[2]
    assert "filled with 28" in scored.note[1]


def test_a_version_1_model_still_opens(births):
    fit = smf.glm(
        "low ~ restricted_cubic(age, [17, 23, 32]) + np.log(lwt) * smoke + C(race)",
        births,
        family=sm.families.Binomial(),
        offset=births.ptl,
    ).fit(tol=1e-14)
    scored = lr.load(SAVED / "birthwt_v1.json").predict(births)
    np.testing.assert_allclose(scored[BOUNDS], stock(fit, births, offset=births.ptl), rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "words", "scorable"),
    [
        ({"sex": " MALE "}, "", True),
        ({"pclass": "２"}, "", True),
        ({"fare": "$10"}, "", True),
        ({"sex": "other"}, "has not seen", False),
        ({"pclass": "4"}, "has not seen", False),
        ({"age": ""}, "missing", False),
        ({"age": "?"}, "missing", False),
        ({"age": "999"}, "missing", False),
        ({"age": "thirty"}, "not a number", False),
        ({"age": "inf"}, "not a number", False),
        ({"fare": "-3"}, "no value", False),
        ({"age": "95"}, "outside the training range", True),
    ],
)
def test_one_odd_row_gets_a_note_and_stops_nothing(model_path, change, words, scorable):
    usual = {"sex": "male", "age": "30", "fare": "10", "pclass": "2"}
    scored = lr.load(model_path).predict(pd.DataFrame([usual, usual | change, usual]))
    assert scored.probability.notna().tolist() == [True, scorable, True]
    assert scored.note[0] == scored.note[2] == ""
    assert words in scored.note[1]
    if not words:
        assert (scored.note[1], scored.probability[1]) == ("", pytest.approx(scored.probability[0]))


def test_a_combination_that_training_never_saw_has_no_probability():
    churn = pd.read_csv(EXAMPLES / "churn.csv")
    analysis = lr.analyze(churn, outcome="churn", predictors=["internet_service", "tech_support"], folds=0)
    new = pd.DataFrame({"internet_service": ["No", "No"], "tech_support": ["No internet service", "Yes"]})
    scored = analysis.predict(new)
    assert scored.probability[0] == pytest.approx((churn.churn[churn.internet_service == "No"] == "Yes").mean())
    assert np.isnan(scored.probability[1])


def score(model_path, tmp_path, text, encoding="utf-8", name="out.csv"):
    (tmp_path / "new.csv").write_text(text, encoding=encoding)
    assert main(["predict", str(model_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / name)]) == 0
    return tmp_path / name


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_cells_are_kept_and_formulas_stay_text(model_path, tmp_path):
    remarks = ["=1+1", "@SUM(A1)", "+cmd|x", "-5", "-", 'a "b", c', "two\nlines", "年齢"]
    frame = pd.DataFrame(
        {"id": "007", "=note": remarks, "note": "mine", "sex": "male", "age": "30.50", "fare": 9, "pclass": 1}
    )
    path = score(model_path, tmp_path, frame.to_csv(index=False))
    header, *rows = rows_of(path)
    assert header == ["id", "'=note", "note", "sex", "age", "fare", "pclass", *BOUNDS, "note_new"]
    assert [row[1] for row in rows] == ["'=1+1", "'@SUM(A1)", "'+cmd|x", *remarks[3:]]
    assert {(row[0], row[2], row[4]) for row in rows} == {("007", "mine", "30.50")}
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_european_file_scores_like_a_clean_one(model_path, tmp_path):
    clean = rows_of(score(model_path, tmp_path, "sex,age,fare,pclass\nmale,30.5,1250,1\nfemale,4,7.25,3\n"))
    text = "Passagers;;;\nSex;Age;Fare;Pclass\nMale;30,5;1.250;1\nFemale;4;7,25;3\n"
    european = rows_of(score(model_path, tmp_path, text, "cp1252"), ";")
    assert [row[4].replace(",", ".") for row in european] == [row[4] for row in clean]


def test_streaming_keeps_every_row_in_order(model_path, tmp_path, monkeypatch):
    text = (EXAMPLES / "titanic.csv").read_text()
    expected = lr.load(model_path).predict(pd.read_csv(EXAMPLES / "titanic.csv", na_values="?"))
    monkeypatch.setattr(delimited, "PIECE_BYTES", 9000)
    for read, name in ((pd.read_csv, "out.csv"), (pd.read_parquet, "out.parquet")):
        scored = read(score(model_path, tmp_path, text, name=name))
        assert scored.name.tolist() == expected.name.tolist()
        np.testing.assert_allclose(scored[BOUNDS], expected[BOUNDS], rtol=1e-12)


def test_a_missing_column_is_refused_with_a_suggestion(model_path):
    with pytest.raises(lr.DataError, match=r"“fare”.*Did you mean “fares”"):
        lr.load(model_path).predict(pd.DataFrame({"sex": ["male"], "age": [1], "fares": [1], "pclass": [1]}))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-200], "is damaged"),
        (lambda text: "[1, 2]", "not a model"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 3'), "Upgrade"),
        (lambda text: text.replace('"transform": "log"', '"transform": "__import__"'), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"scoring": {}}), "is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model_path, tmp_path, damage, words):
    (tmp_path / "m.json").write_text(damage(model_path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(lr.ModelFileError, match=words):
        lr.load(tmp_path / "m.json")


def test_the_saved_model_holds_no_row(model_path):
    assert "Allison" not in model_path.read_text(encoding="utf-8")


def test_a_number_with_the_wrong_decimal_mark_is_not_taken_for_a_gap(births, tmp_path):
    analysis = lr.analyze(births, outcome="low", predictors=["age"], impute={"age": "median"}, folds=0)
    (tmp_path / "new.csv").write_text("id;age\n1;29.5\n2;21.5\n")
    assert analysis.predict(tmp_path / "new.csv", decimal=",").probability.isna().all()


def test_parquet_columns_go_out_as_they_came_in(births, tmp_path):
    lr.analyze(births, outcome="low", predictors=["age"], folds=0, output=tmp_path / "m.json")
    new = pd.DataFrame({"age": [20, 30], "seen": pd.to_datetime(["2026-01-31", "2026-02-01"]), "paid": [True, False]})
    new["id"] = [Decimal(12345678901234567891), Decimal(12345678901234567892)]
    new.to_parquet(tmp_path / "new.parquet")
    for name in ("out.parquet", "out.csv"):
        assert (
            main(["predict", *(str(tmp_path / it) for it in ("m.json", "new.parquet")), "-o", str(tmp_path / name)])
            == 0
        )
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet")[list(new)], new)
    assert "12345678901234567892" in (tmp_path / "out.csv").read_text()


def test_files_whose_types_differ_are_scored_together(births, tmp_path):
    analysis = lr.analyze(births, outcome="low", predictors=["age"], folds=0, output=tmp_path / "m.json")
    (folder := tmp_path / "new").mkdir()
    pd.DataFrame({"age": [20], "memo": [np.nan], "id": [2**60 + 1]}).to_parquet(folder / "a.parquet")
    pd.DataFrame({"age": [20.5], "memo": ["called"], "id": [7.0]}).to_parquet(folder / "b.parquet")
    assert main(["predict", str(tmp_path / "m.json"), str(folder), "-o", str(tmp_path / "out.parquet")]) == 0
    for scored in (pd.read_parquet(tmp_path / "out.parquet"), analysis.predict(folder)):
        assert scored.id.tolist() == [str(2**60 + 1), "7"]
        assert scored.age.tolist() == [20, 20.5]
        assert scored.memo.fillna("").tolist() == ["", "called"]
        assert scored.probability.notna().all()


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_a_dose_of_0_has_the_control_mortality_and_its_limits(link):
    assay = lr.analyze(EXAMPLES / "assay.csv", formula="dead ~ compound + log10(conc)", link=link)
    controls = assay.to_dict()["controls"]
    scored = assay.predict({"compound": ["A", "control", None, "A", "A"], "conc": [0, 0, 0, -1, None]})
    for row in scored[:3].itertuples():
        found = row.probability, row.probability_low, row.probability_high, row.note
        assert found == pytest.approx((controls["estimate"], controls["low"], controls["high"], ""))
    assert scored.probability[3:].isna().all() and all(scored.note[3:])
