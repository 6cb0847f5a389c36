"""Models saved in every format still open, and score as they did."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import logit_report as lr
from logit_report.core.errors import DataError
from logit_report.design.terms import Alias, BasisFunction, DesignColumn, DesignInfo, TermComponent, Variable
from logit_report.results.saved_model import FORMAT_VERSION, SavedModel, load_model

HERE = Path(__file__).parent


def reopened(model, folder):
    path = folder / "model.json"
    path.write_text(json.dumps({"format_version": FORMAT_VERSION, "scoring": model.to_json()}))
    assert load_model(path) == model
    return lr.load(path)


def test_a_version_1_model_is_whole_when_saved_again(tmp_path):
    model = load_model(HERE / "birthwt_v1.json")
    assert list(model.beta) == json.loads((HERE / "birthwt_v1.json").read_text())["scoring"]["beta"]
    assert model.no_probabilities is None
    reopened(model, tmp_path)


@pytest.mark.parametrize(("design", "advice"), [("case_control", "prevalence="), ("matched", "no intercept")])
def test_a_design_without_probabilities_is_refused(design, advice, tmp_path):
    model = reopened(replace(load_model(HERE / "birthwt_v1.json"), no_probabilities=design), tmp_path)
    with pytest.raises(DataError, match=advice):
        model.predict(pd.DataFrame({"age": [20]}))


def test_a_separated_level_gets_no_probability_though_no_column_holds_its_variable(tmp_path):
    site = Variable("site", "site", ("A", "B"), numbers=False)
    alias = Alias(DesignColumn((BasisFunction(TermComponent("site", "level"), 1),)), 1.0, (0.0,), separated=True)
    design = DesignInfo({"site": site}, (DesignColumn(),), (0.0,), (1.0,), (alias,))
    model = reopened(SavedModel("logit", design, (0.0,), None, 1.96, None), tmp_path)
    scored = model.predict(pd.DataFrame({"site": ["A", "B"]}))
    assert scored.probability[0] == 0.5 and pd.isna(scored.probability[1])
    assert "same outcome" in scored.note[1]


# The probabilities that each model gave when it was saved. The made-up visits hold a Stata float and a date.
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("visits_v1.json", [0.338574114, 0.4377547426, 0.4675846663, 0.7281449179]),
        ("visits_v2.json", [0.3829615649, 0.5637179145, 0.3565675631, 0.5802072648]),
    ],
)
def test_a_stored_model_scores_its_training_file_as_it_did(name, expected):
    assert lr.load(HERE / name).predict(HERE / "visits.dta").probability[:4].tolist() == pytest.approx(expected)


def test_a_stored_model_is_validated_on_its_training_file_as_it_was_fitted():
    found = lr.load(HERE / "visits_v2.json").validate(HERE / "visits.dta").to_dict()
    assert found["performance"]["external"]["auc"] == pytest.approx(0.612233446)
    assert [size for it in found["shifts"] for size in it["smd"] if abs(size) > 1e-6] == []
