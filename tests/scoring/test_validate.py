"""Validating a saved model: the outcome is read as it was in training, and every row is accounted for."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import logit_report as lr
from logit_report.cli.main import main
from logit_report.spec.command_options import VALIDATE_OPTIONS
from logit_report.spec.options import DECLARED
from tests.support import CASES, EXAMPLES, SAVED

TRAIN, TEST = (pd.read_csv(EXAMPLES / f"pima_{part}.csv") for part in ("train", "test"))
# R's, in tests/cases/studies/cases.json.
EXPECTED = {"auc": 0.8658822561, "auc_low": 0.8263554215, "brier": 0.139310594, "calibration_slope": 0.9533818773}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "model.json"
    lr.analyze(TRAIN, outcome="type").save(file)
    return file


def measures(report):
    return {name: report.to_dict()["performance"]["external"][name] for name in EXPECTED}


def reopened(analysis, folder):
    analysis.save(folder / "model.json")
    return lr.load(folder / "model.json")


def spelt(yes, no):
    return TEST.assign(type=TEST.type.map({"Yes": yes, "No": no}))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TEST, {}),
        (spelt(" YES", "no"), {}),
        (spelt("Y", "N"), {}),
        (spelt(1, 0), {}),
        (spelt(2, 1), {"event": 2}),
        (spelt("diabetic", "healthy"), {"event": "diabetic"}),
        (spelt("diabetic", "No"), {"recode": {"type": {"diabetic": "Yes"}}}),
        (TEST.rename(columns={"type": "status"}), {"outcome": "status"}),
        (pd.concat([TEST.assign(site="A"), TRAIN.assign(site="B")]), {"where": "site == 'A'"}),
        (pd.concat([TEST, TRAIN.assign(type="?!")]), {"missing": {"type": "?!"}}),
    ],
)
def test_the_outcome_however_it_is_written(path, data, options):
    assert measures(lr.load(path).validate(data, **options)) == pytest.approx(EXPECTED, rel=1e-6)


@pytest.mark.parametrize(
    ("data", "options", "told"),
    [
        (spelt("diabetic", "No"), {}, "“diabetic” on row 1"),
        (spelt(2, 1), {}, "“2” on row 1"),
        (TEST.drop(columns="type"), {}, "outcome="),
        (TEST[TEST.type == "No"], {}, "both with and without"),
        (TEST.assign(glu="high"), {}, "“glu” is not a number"),
        (TEST, {"event": "Maybe"}, "never has the value"),
        (TEST, {"folds": 5}, "folds= does not apply"),
        (TEST, {"subgroups": "age"}, "grouped with cut="),
        (TEST, {"subgroups": "type"}, "subgroups="),
        (TEST, {"cut": {"age": 30}}, "only makes subgroups"),
        (TEST, {"subgroups": "age", "cut": {"age": "median"}}, "rising order"),
        (TEST.assign(site="A"), {"subgroups": "site", "cut": {"site": 3}}, "makes no subgroups"),
        (TEST.assign(site=None), {"subgroups": "site"}, "makes no subgroups"),
        (TEST[:0], {"subgroups": "age"}, "no rows"),
    ],
)
def test_refusals(path, data, options, told):
    with pytest.raises(lr.LogitReportError, match=told):
        lr.load(path).validate(data, **options)


def test_rows_that_cannot_be_scored_are_counted(path):
    lost = pd.concat([TRAIN[:30].assign(bmi=np.nan), TRAIN[:4].assign(type=None)])
    report = lr.load(path).validate(pd.concat([TEST, lost]))
    data = report.to_dict()["data"]
    assert (data["rows_read"], data["rows_unscored"], data["rows_used"]) == (366, 34, 332)
    assert [it["rows"] for it in data["unscored"]] == [30, 4]
    assert [it.code for it in report.findings] == ["missing"]
    assert measures(report) == pytest.approx(EXPECTED, rel=1e-6)


def test_how_the_predictors_have_moved(path):
    report = lr.load(path).validate(TEST.assign(glu=TEST.glu / 18))
    shifts = {it["variable"]: it for it in report.to_dict()["shifts"]}
    old, new = TRAIN.bmi, TEST.bmi
    assert shifts["bmi"]["smd"] == pytest.approx([(new.mean() - old.mean()) / ((old.var() + new.var()) / 2) ** 0.5])
    assert shifts["bmi"]["outside"] == pytest.approx(1 - new.between(old.min(), old.max()).mean())
    assert shifts["bmi"]["validation"]["median"] == pytest.approx(new.median())
    assert [(it.code, it.columns) for it in report.findings] == [("outside", ["glu"])]


def test_on_its_own_rows_a_model_has_its_apparent_performance(tmp_path):
    housing, beetles = pd.read_csv(CASES / "studies" / "housing.csv"), pd.read_csv(EXAMPLES / "beetles.csv")
    counts = beetles[["dose", "killed", "exposed"]]
    for data, options in (
        (housing, {"outcome": "Sat", "event": ["Medium", "High"], "weights": "Freq"}),
        (housing, {"outcome": "Sat", "recode": {"Sat": {"Medium": "High"}}, "event": "High", "weights": "Freq"}),
        (counts, {"outcome": "killed", "trials": "exposed", "link": "cloglog"}),
        (counts.assign(exposed=counts.exposed - counts.killed), {"outcome": "killed", "failures": "exposed"}),
        (
            counts.assign(killed=(100 * counts.killed / counts.exposed).round(1)),
            {"outcome": "killed", "trials": "exposed"},
        ),
        (TRAIN, {"outcome": "glu", "cut": {"glu": 126}, "event": "126", "predictors": ["age", "bmi"]}),
    ):
        grouped = {"dispersion": "binomial"} if "exposed" in data else {}
        analysis = lr.analyze(data, folds=0, **options, **grouped)
        apparent = analysis.to_dict()["performance"]["apparent"]
        found = measures(reopened(analysis, tmp_path).validate(data))
        assert found == pytest.approx({name: apparent[name] for name in EXPECTED}), options


def test_a_version_1_model():
    model, data = lr.load(SAVED / "birthwt_v1.json"), pd.read_csv(EXAMPLES / "birthwt.csv")
    saved = json.loads((SAVED / "birthwt_v1.json").read_text(encoding="utf-8"))["performance"]["apparent"]
    report = model.validate(EXAMPLES / "birthwt.csv")
    assert measures(report) == pytest.approx({name: saved[name] for name in EXPECTED})
    assert report.findings[0].code == "same_data"
    assert report.table("shift").set_index("predictor").loc["age", "development_median"] == data.age.median()
    with pytest.raises(lr.LogitReportError, match=r"event=.?1"):
        model.validate(data.assign(low=data.low.mask(data.index < 5, 9)))
    assert "“low = 1”, developed on 189 individuals" in repr(model)


def test_a_case_control_model_is_judged_on_its_ranking_alone(tmp_path):
    report = reopened(lr.analyze(TRAIN, outcome="type", case_control=True), tmp_path).validate(TEST)
    found = report.to_dict()
    assert found["performance"]["external"]["auc"] == pytest.approx(EXPECTED["auc"])
    assert "brier" not in found["performance"]["external"]
    assert (report.figures[0], found["decision_curve"], found["thresholds"][0]["ppv"]) == ("discrimination", [], None)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_command_writes_every_format_and_spares_the_model(path, tmp_path, lang):
    data = str(EXAMPLES / "pima_test.csv")
    outputs = [tmp_path / f"report.{suffix}" for suffix in ("html", "docx", "md", "xlsx", "tex", "json")]
    assert main(["validate", str(path), data, "--lang", lang, *(f"-o={it}" for it in outputs)]) == 0
    assert all(it.stat().st_size for it in outputs)
    assert main(["validate", str(path), data, "-o", str(path)]) == 2
    assert measures(lr.load(path).validate(data)) == pytest.approx(EXPECTED, rel=1e-6)


def test_a_model_that_expects_no_events_at_all_still_gets_its_report(path, tmp_path):
    report = lr.load(path).validate(TEST.assign(glu=-1000 * TEST.glu))
    report.save(tmp_path / "report.json", tmp_path / "report.html")
    assert report.to_dict()["performance"]["external"]["observed_expected"] is None


def test_a_subgroup_has_the_performance_of_its_rows_alone(path):
    rows = TEST.assign(site=np.resize(["North", "south ", "South", None], len(TEST)))
    rows.loc[:3, "site"] = "West"
    report = lr.load(path).validate(rows, subgroups=["site", "age"], cut={"age": [30]}, threshold="top:20%")
    found = {(it["variable"], it["level"]): it for it in report.to_dict()["subgroup_performance"]}
    assert [level for _, level in found] == ["North", "South", "West", "<30", "≥30"]
    assert found["site", "West"] == {"variable": "site", "level": "West", "events": 2, "individuals": 4}
    assert measures(report) == pytest.approx(EXPECTED, rel=1e-6)
    risk, y = lr.load(path).predict(TEST).probability, TEST.type == "Yes"
    threshold = report.to_dict()["performance"]["external"]["threshold"]
    for key, within in {("site", "South"): rows.site.isin(["South", "south "]), ("age", "≥30"): TEST.age >= 30}.items():
        assert found[key]["individuals"] == within.sum()
        assert found[key]["auc"] == pytest.approx(roc_auc_score(y[within], risk[within]))
        assert found[key]["observed_expected"] == pytest.approx(y[within].sum() / risk[within].sum())
        assert found[key]["threshold"] == threshold


@pytest.mark.parametrize("levels", [["AA", "Aa", "aa"], ["low", "medium", "high"], ["2", "10"]])
def test_subgroups_are_the_levels_that_an_analysis_would_find(path, levels):
    rows = TEST.assign(kind=np.resize(levels, len(TEST)))
    found = (
        lr.load(path).validate(rows.replace({"kind": {"2": "2.0"}}), subgroups="kind").to_dict()["subgroup_performance"]
    )
    assert [(it["level"], it["individuals"]) for it in found] == [(it, (rows.kind == it).sum()) for it in levels]


def test_a_subgroup_that_the_model_prepares_has_the_models_levels(tmp_path):
    options = {"outcome": "low", "predictors": ["age", "race"], "cut": {"age": 25}, "recode": {"race": {1: "white"}}}
    model = reopened(lr.analyze(EXAMPLES / "birthwt.csv", **options), tmp_path)
    found = model.validate(EXAMPLES / "birthwt.csv", subgroups=["age", "race"]).to_dict()["subgroup_performance"]
    assert {it["level"]: it["individuals"] for it in found} == {"<25": 120, "≥25": 69, "white": 96, "2": 26, "3": 67}


@pytest.mark.parametrize("scheduler", [None, "local"])
def test_a_ragged_row_is_counted_and_none_of_its_cells_is_read(path, tmp_path, scheduler):
    header, *lines = TEST.to_csv(index=False).splitlines()
    (file := tmp_path / "new.csv").write_text("\n".join([header, *lines[:9], lines[0] + ",x", "1,2", *lines[9:]]))
    report = lr.load(path).validate(file, where="age > 0", subgroups="age", cut="age=30", scheduler=scheduler)
    data = report.to_dict()["data"]
    assert (data["rows_read"], data["rows_excluded"], data["rows_unscored"], data["rows_used"]) == (334, 0, 2, 332)
    assert [it["individuals"] for it in report.to_dict()["subgroup_performance"]] == [197, 135]
    assert "more or fewer cells" in data["unscored"][0]["reason"]
    assert measures(report) == pytest.approx(EXPECTED, rel=1e-6)


def test_it_takes_every_output_option(path, tmp_path, capsys):
    assert {name for name, it in DECLARED.items() if it.group == "Output"} <= set(VALIDATE_OPTIONS)
    (tmp_path / "look").mkdir()
    (tmp_path / "look" / "report.css").write_text("body { color: teal }")
    page, figures = tmp_path / "report.html", tmp_path / "figures"
    options = {"title": "Second site", "sections": "calibration", "decimals": 4, "template": tmp_path / "look"}
    options |= {"figures": figures, "figure_format": "svg", "output": page}
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    for validate in (
        lambda: main(["validate", str(path), str(EXAMPLES / "pima_test.csv"), *words, "--quiet"]),
        lambda: lr.load(path).validate(TEST, **options),
    ):
        validate()
        text = page.read_text(encoding="utf-8")
        assert all(it in text for it in ("Second site", "teal", "0.9534")) and "How the data differ" not in text
        assert [it.suffix for it in figures.glob("*calibration*")] == [".svg"] and not capsys.readouterr().out
        page.unlink()
        shutil.rmtree(figures)


def test_the_models_own_condition_is_not_replayed(tmp_path):
    model = reopened(lr.analyze(TRAIN, outcome="type", where="age >= 25"), tmp_path)
    assert (TEST.age < 25).any() and model.predict(TEST).probability.notna().all()
    assert model.validate(TEST).to_dict()["data"]["rows_used"] == len(TEST)


def test_the_report_shows_its_subgroups_and_a_command_that_repeats_it(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(path, "model.json")
    TEST.to_csv("new rows.csv", index=False)
    report = lr.load("model.json").validate("new rows.csv", subgroups="age", cut={"age": 30}, threshold=0.3)
    assert report.table("subgroups").auc.dropna().tolist() == [
        it["auc"] for it in report.to_dict()["subgroup_performance"]
    ]
    report.save("report.md")
    [command] = re.findall(r"^python -m logit_report (.*)", Path("report.md").read_text(encoding="utf-8"), re.M)
    assert main([*shlex.split(command), "-o", "again.json"]) == 0
    assert json.loads(Path("again.json").read_text(encoding="utf-8")) == report.to_dict()
