"""An option means the same as a command's words, as a Python keyword and as a TOML key."""

import json
import shlex
import tomllib

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from logit_report.cli.main import main
from logit_report.cli.parser import parse
from logit_report.spec.options import Options
from tests.data.support import table
from tests.support import fit


@pytest.mark.parametrize(
    ("words", "toml"),
    [
        ("--header none", 'header = "none"'),
        ("--header 3", "header = 3"),
        (
            "--exposure 喫煙 --adjust a 'spline(b, 4)' --adjust c --subgroups d e --randomised",
            'exposure = "喫煙"\nadjust = [["a", "spline(b, 4)"], ["c"]]\nsubgroups = ["d", "e"]\nrandomised = true',
        ),
        ("--add a b --add c --pairwise a", 'add = [["a", "b"], ["c"]]\npairwise = "a"'),
        ("--matched set", 'matched = "set"'),
        ("--survey-weights w --strata s --cluster u", 'survey-weights = "w"\nstrata = "s"\ncluster = "u"'),
        ("--case-control --prevalence 0.02", "case_control = true\nprevalence = 0.02"),
        ("--ed 50 90 99 --control-mortality abbott", 'ed = [50, 90, 99]\ncontrol_mortality = "abbott"'),
        ("--impute multiple --imputations 5 --auxiliary a", 'impute = "multiple"\nimputations = 5\nauxiliary = ["a"]'),
        ("--prediction --bootstrap 50 --shrink", "prediction = true\nbootstrap = 50\nshrink = true"),
        ("--penalty cv --threshold top:10% --cutoff a", 'penalty = "cv"\nthreshold = "top:10%"\ncutoff = ["a"]'),
        ("--threshold 0.2", "threshold = 0.2"),
        (
            "-o x.xlsx -o x.tex --figures f --figure-format tiff",
            'output = ["x.xlsx", "x.tex"]\nfigures = "f"\nfigure_format = "tiff"',
        ),
        ("--sections a b --decimals 3 --template t", 'sections = ["a", "b"]\ndecimals = 3\ntemplate = "t"'),
    ],
)
def test_three_spellings_give_the_same_options(words, toml, tmp_path):
    (path := tmp_path / "options.toml").write_text(toml, encoding="utf-8")
    typed = Options.of(parse(["data.csv", *shlex.split(words)])[-1])
    assert typed != Options() and typed == Options.of(tomllib.loads(toml))
    assert Options.of({"config": path}).arguments(without=["config"]) == typed.arguments()


ENGLISH = "result age sex asa crp ldl smoking city joined channel income score"
JAPANESE = "転帰 年齢 性別 重症度 炎症反応 脂質 喫煙 居住地 登録日 経路 収入 得点"
WORDS = """--outcome {0} --event B C --where "{1} >= 25 and {7} not in ('F')" --as-of 2026-03-31 --as-is {11}
    --recode {2}:0=male {2}:1=female {3}:3,4=3+ {4}:<0.1=0.05 --cut {1}=45,65 {5}=quartiles --pool {7}=30
    --order {6}=now,once,no --impute {9}=unknown {10}=indicator --unit "{8}=7 days" """
TOML = """
outcome = "{0}"
event = ["B", "C"]
where = "{1} >= 25 and {7} not in ('F')"
as-of = 2026-03-31
as_is = ["{11}"]
cut = {{ "{1}" = [45, 65], "{5}" = "quartiles" }}
pool = {{ "{7}" = 30 }}
order = {{ "{6}" = ["now", "once", "no"] }}
impute = {{ "{9}" = "unknown", "{10}" = "indicator" }}
unit = {{ "{8}" = "7 days" }}
[recode]
"{2}" = {{ 0 = "male", 1 = "female" }}
"{3}" = {{ "3,4" = "3+" }}
"{4}" = {{ "<0.1" = 0.05 }}
"""


@pytest.mark.parametrize("names", [ENGLISH.split(), JAPANESE.split()])
def test_three_spellings_prepare_the_rows_as_by_hand_and_the_model_replays_them(names, tmp_path):
    raw = table(
        result=[*"ABCA"],
        age=range(20, 80),
        sex=[0, 1],
        asa=[1, 2, 3, 4],
        crp=["<0.1", *np.arange(1, 30) / 4],
        ldl=range(70, 190),
        smoking=["no", "once", "now"],
        city=[*"AB" * 8, *"CDEF"],
        joined=[f"2025-03-{day:02}" for day in range(1, 29)],
        channel=["web", "shop", None],
        income=[*range(30, 70, 3), None],
        score=[*range(12), 999],
    ).drop(columns=["y", "z"])
    kept = raw[(raw.age >= 25) & (raw.city != "F")]
    by_hand = kept.assign(
        result=kept.result != "A",
        age=np.digitize(kept.age, [45, 65]),
        asa=kept.asa.clip(upper=3),
        crp=kept.crp.replace("<0.1", 0.05).astype(float),
        ldl=np.digitize(kept.ldl, kept.ldl.quantile([0.25, 0.5, 0.75])),
        city=kept.city.where(kept.city < "C", "rest"),
        joined=(pd.Timestamp("2026-03-31") - pd.to_datetime(kept.joined)).dt.days,
        channel=kept.channel.fillna("unknown"),
        income=kept.income.fillna(0),
        gap=kept.income.isna(),
    )
    expected = fit(by_hand, formula="result ~ . - age - asa - ldl + C(age) + C(asa) + C(ldl)", as_is="score")

    raw.set_axis(names, axis=1).to_csv(data := tmp_path / "data.csv", index=False)
    (config := tmp_path / "options.toml").write_text(TOML.format(*names), encoding="utf-8")
    assert main([str(data), *shlex.split(WORDS.format(*names)), "--folds", "0", "-o", str(tmp_path / "a.json")]) == 0
    typed = json.loads((tmp_path / "a.json").read_bytes())["coefficients"]
    for given in ({"config": config}, tomllib.loads(TOML.format(*names).replace("as-of", "as_of"))):
        assert lr.analyze(data, folds=0, **given).to_dict()["coefficients"] == typed
    scored = lr.load(tmp_path / "a.json").predict(raw.set_axis(names, axis=1)).probability
    np.testing.assert_allclose(scored[kept.index], expected.predict(by_hand).probability, rtol=1e-6)
    assert scored.notna().all(), "--where is not replayed"
