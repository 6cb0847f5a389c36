"""The experiments that several tests share, and R's values for them."""

import json

import pandas as pd

from tests.support import CASES, EXAMPLES

EXPECTED = json.loads((CASES / "experiments" / "expected.json").read_text())
SEEDS = pd.read_csv(EXAMPLES / "orobanche.csv").set_axis(["seed", "extract", "seeds", "germinated"], axis=1)
TREATMENTS = SEEDS.assign(treatment=SEEDS.seed + SEEDS.extract).drop(columns=["seed", "extract"])
TITANIC = pd.read_csv(EXAMPLES / "titanic.csv", na_values="?")[["survived", "pclass", "sex", "age"]].dropna()
TITANIC["pclass"] = TITANIC.pclass.map({1: "first", 2: "second", 3: "third"})
CROSSED = {"formula": "survived ~ pclass * sex + sex * age", "reference": ("pclass=first", "sex=female")}
