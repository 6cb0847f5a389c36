"""An exposure, models side by side, subgroups and markers become terms and columns of the sample."""

import pytest

import logit_report as lr
from logit_report.design.terms import term_name
from tests.data.support import plan, table
from tests.support import EXAMPLES

NHEFS = EXAMPLES / "nhefs.csv"


def spec_of(**options):
    return lr.plan(NHEFS, outcome="death", **options).spec


def models(**options):
    return [" + ".join(map(term_name, terms)) for terms in spec_of(**options).nested]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exposure": "qsmk"}, ["qsmk"]),
        ({"exposure": "qsmk", "predictors": ["age"]}, ["qsmk", "qsmk + age"]),
        ({"exposure": "qsmk", "formula": "~ age * qsmk"}, ["qsmk", "qsmk + age + age:qsmk"]),
        (
            {"exposure": "qsmk", "adjust": [["age,sex"], ["log(wt71)"]]},
            ["qsmk", "qsmk + age + sex", "qsmk + age + sex + log(wt71)"],
        ),
        ({"exposure": "sbp", "adjust": ["spline(sbp, 4)", "age"]}, ["spline(sbp)", "spline(sbp) + age"]),
        ({"exposure": "log(sbp)", "adjust": "age"}, ["log(sbp)", "log(sbp) + age"]),
        ({"predictors": ["age", "sex"], "add": ["spline(age, 3)"]}, ["age + sex", "sex + spline(age)"]),
        (
            {"exposure": "qsmk", "adjust": [["sbp"], ["age"]], "impute": {"sbp": "indicator"}},
            ["qsmk", "qsmk + sbp + sbp_missing", "qsmk + sbp + age + sbp_missing"],
        ),
    ],
)
def test_the_models(options, expected):
    assert models(**options) == expected


def test_a_bare_column_keeps_its_usual_coding_beside_a_formula():
    assert spec_of(exposure="qsmk", formula="~ age", adjust=["education"]).variables["education"].levels
    assert not spec_of(exposure="qsmk", formula="~ education").variables["education"].levels


def test_a_subgroup_is_a_complete_category_outside_the_model():
    spec = spec_of(exposure="qsmk", subgroups=["exercise"])
    assert list(spec.variables) == ["qsmk"] and spec.companions["exercise"].levels == ("0", "1", "2")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exposure": "qsmkk"}, "Did you mean “qsmk”"),
        ({"exposure": "age + sex"}, "one column"),
        ({"exposure": "qsmk", "subgroups": ["age"]}, "cut"),
        ({"exposure": "qsmk", "subgroups": ["qsmk"]}, "both"),
        ({"exposure": "qsmk", "adjust": ["death"]}, "both"),
        ({"adjust": ["age"]}, "exposure"),
        ({"predictors": ["age"], "add": ["age"]}, "add to"),
        ({"predictors": ["age"], "pairwise": ["education"]}, "not one of the predictors"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(lr.OptionError, match=words):
        spec_of(**options)


def test_rows_lost_only_to_a_subgroups_gaps_are_told():
    frame = table(arm=["a", "b"], region=["east", "west"])
    frame.loc[:4, "region"], frame.loc[3:6, "z"] = None, None
    (told,) = plan(frame, exposure="arm", adjust="z", subgroups="region").findings
    assert "3 records lack only “region”" in str(told.message)
    assert not plan(frame, exposure="arm", adjust=["z", "region"], subgroups="region").findings
