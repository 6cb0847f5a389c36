"""Formulas give the design that statsmodels' own give, and are never evaluated."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_report as lr
from tests.support import CLEAN, fit

FRAME = CLEAN.assign(k=np.arange(80) % 3 + 1)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("died ~ age * sex", "age * sex"),
        ("died ~ . - weight", "age + sex + k"),
        ("died ~ (age + weight):sex", "(age + weight):sex"),
        ("died ~ C(k) * sex - C(k):sex", "C(k) + sex"),
        ("died ~ log(age) + sqrt(weight) + 1", "np.log(age) + np.sqrt(weight)"),
        ("~ age + I(age**2) + I(weight^-1)", "age + I(age**2) + I(weight**-1)"),
        ("died ～ `age` ＋ log10（weight）", "age + np.log10(weight)"),
        ("died ~ spline(age, [30, 50, 70])", "cr(age, knots=[50], lower_bound=30, upper_bound=70) - 1"),
    ],
)
def test_the_fit_is_that_of_the_same_design(ours, theirs):
    frame = FRAME.assign(age=FRAME.age.clip(30, 70))
    stock = smf.glm(f"died ~ {theirs}", frame, family=sm.families.Binomial()).fit()
    model = fit(frame, formula=ours).to_dict()["model"]
    assert (model["loglik"], model["df_resid"]) == (pytest.approx(stock.llf), stock.df_resid)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("died ~ age - 1", "intercept"),
        ("died ~ -1 + age", "intercept"),
        ("died ~ 0 + age", "intercept"),
        ("died ~ age +", "ends too soon"),
        ("died ~ age weight", "character 12"),
        ("died ~ exp(age)", "no function “exp”"),
        ("died ~ print(1)", "no function “print”"),
        ("died ~ spline(age, 9)", "3 to 7 knots"),
        ("died ~ .:died", "both"),
        ("died ~ sex - .", "no predictor"),
        ("died ~ log(sex)", "“sex”"),
        ("died ~ C(age) + log(age)", "Choose one"),
        ("died ~ " + "(" * 99 + "age" + ")" * 99, "cannot be read"),
    ],
)
def test_refusal(formula, words):
    with pytest.raises(lr.LogitReportError, match=words):
        fit(FRAME, formula=formula)


def test_a_name_is_only_a_name():
    frame = FRAME.rename(columns={"age": "1/0", "weight": "k-sex"})
    assert fit(frame, formula="died ~ `1/0` + `k-sex`").terms.term.tolist() == ["1/0", "k-sex"]


def test_a_hyphenated_name_is_not_taken_for_a_removal():
    frame = FRAME.assign(**{"age-weight": FRAME.age - FRAME.weight})
    with pytest.raises(lr.OptionError, match="backticks"):
        fit(frame, formula="died ~ sex + age-weight")
    assert fit(frame, formula="died ~ age + weight - weight").terms.term.tolist() == ["age"]
