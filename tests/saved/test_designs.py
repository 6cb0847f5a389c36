"""What release 0.2.0 stored for each kind of model still opens, whole.

`designs/` holds an options file, the JSON that the release wrote with it (cut to the keys read here), and some of the
rows that it then scored. The clinic's data are made up. None of these files may be written again.
"""

import json
from dataclasses import asdict

import pandas as pd
import pytest

import logit_report as lr
from logit_report.results.development import load_development
from logit_report.results.saved_model import load_model
from tests.support import EXAMPLES, SAVED

HERE = SAVED / "designs"
pytestmark = pytest.mark.parametrize("name", ["prepared", "survey", "imputed", "shrunk", "prevalence", "assay"])


def stored(name):
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def data_of(name):
    return EXAMPLES / "assay.csv" if name == "assay" else HERE / "clinic.csv"


def test_no_field_is_lost(name):
    path = HERE / f"{name}.json"
    read = json.loads(json.dumps([load_model(path).to_json(), asdict(load_development(path))]))
    assert read == [stored(name)["scoring"], stored(name)["development"]]


def test_it_scores_as_it_did(name):
    expected = pd.read_csv(HERE / f"{name}_scored.csv", index_col="row")
    scored = lr.load(HERE / f"{name}.json").predict(data_of(name))
    assert scored.loc[expected.index, expected.columns].to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)


def test_its_options_give_the_same_model(name):
    expected = pd.DataFrame(stored(name)["coefficients"])
    found = lr.analyze(data_of(name), config=HERE / f"{name}.toml").coefficients
    assert found[["term", "level"]].equals(expected[["term", "level"]])
    # Another release may draw other imputations.
    assert found.estimate.tolist() == pytest.approx(expected.estimate.tolist(), abs=0.1 if name == "imputed" else 1e-6)
