"""A user's own statsmodels fit is reported with its own numbers, or refused."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import logit_report as lr
from tests.support import EXAMPLES

BIRTHS = pd.read_csv(EXAMPLES / "birthwt.csv").assign(ward=lambda it: it.index % 25)
BEETLES = pd.read_csv(EXAMPLES / "beetles.csv").assign(spared=lambda it: it.exposed - it.killed)
BINOMIAL = sm.families.Binomial


def glm(formula, frame=BIRTHS, family=None, **model):
    return smf.glm(formula, frame, family=family or BINOMIAL(), **model)


def with_dummies():
    exog = pd.get_dummies(BIRTHS[["age", "race"]], columns=["race"], drop_first=True, dtype=float)
    return sm.Logit(BIRTHS.low, sm.add_constant(exog.assign(age2=exog.age**2))).fit(disp=0)


FITS = {
    "formula": lambda: glm("low ~ C(race, Treatment(3)) + age + np.log(lwt)").fit(),
    "interaction": lambda: smf.logit("low ~ age * smoke", BIRTHS).fit(disp=0),
    "probit, whose information is the observed": lambda: smf.probit("low ~ age + lwt", BIRTHS).fit(disp=0),
    "rows dropped": lambda: glm("low ~ age + lwt", BIRTHS.assign(age=BIRTHS.age.mask(BIRTHS.index % 9 == 0))).fit(),
    "arrays": lambda: sm.Logit(BIRTHS.low.to_numpy(), sm.add_constant(BIRTHS[["age", "lwt"]].to_numpy())).fit(disp=0),
    "dummies and a square": with_dummies,
    "robust": lambda: glm("low ~ age + lwt").fit(cov_type="HC0"),
    "clusters": lambda: glm("low ~ age + lwt").fit(cov_type="cluster", cov_kwds={"groups": BIRTHS.ward}, use_t=True),
    "offset and weights": lambda: glm("low ~ age", offset=BIRTHS.lwt / 100, freq_weights=BIRTHS.ftv + 1).fit(),
    "groups": lambda: glm("killed + spared ~ dose", BEETLES, BINOMIAL(sm.families.links.CLogLog())).fit(),
    "shares": lambda: glm("I(killed / exposed) ~ dose", BEETLES, var_weights=BEETLES.exposed).fit(),
    "scaled": lambda: glm("killed + spared ~ dose", BEETLES).fit(scale=1.7, use_t=True),
}


@pytest.mark.parametrize("name", FITS)
def test_the_numbers_are_the_users_own(name):
    theirs = FITS[name]()
    ours = lr.from_statsmodels(theirs, folds=0).coefficients
    expected = np.column_stack([theirs.params, theirs.bse, theirs.pvalues, theirs.conf_int()])
    assert_allclose(ours[["estimate", "se", "p", "ci_low", "ci_high"]].astype(float), expected, rtol=1e-7)


def test_dummies_and_squares_are_told_as_their_variables():
    report = lr.from_statsmodels(with_dummies(), folds=0).to_dict()
    assert [(it["term"], it["df"]) for it in report["terms"]] == [("age", 1), ("race", 2), ("age^2", 1)]


def test_the_level_that_statsmodels_modelled_is_named():
    theirs = glm("low ~ smoke", BIRTHS.assign(low=BIRTHS.low.map({0: "no", 1: "yes"}))).fit()
    ours = lr.from_statsmodels(theirs, folds=0)
    assert ours.to_dict()["data"]["event"] == "no"
    assert_allclose(ours.coefficients.estimate, theirs.params)


REFUSED = {
    "Gaussian": lambda: glm("bwt ~ age", family=sm.families.Gaussian()).fit(),
    "penalised": lambda: glm("low ~ age").fit_regularized(alpha=0.1),
    "constant column": lambda: sm.Logit(BIRTHS.low, BIRTHS[["age"]]).fit(disp=0),
    "a curve is written": lambda: glm("low ~ bs(age, df=4)").fit(),
    "did not converge": lambda: glm("low ~ age + lwt").fit(maxiter=1),
    "separation": lambda: glm("low ~ bwt").fit(),
    "var_weights": lambda: glm("low ~ age", var_weights=BIRTHS.lwt / 7).fit(),
    "HAC": lambda: glm("low ~ age").fit(cov_type="HAC", cov_kwds={"maxlags": 2}),
    "ignores the group sizes": lambda: glm("killed + spared ~ dose", BEETLES).fit(scale="X2"),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_read_or_trusted_is_refused(words):
    with warnings.catch_warnings(action="ignore"):
        theirs = REFUSED[words]()
    with pytest.raises(lr.LogitReportError, match=words):
        lr.from_statsmodels(theirs)


def test_an_option_that_would_change_the_model_is_refused():
    with pytest.raises(lr.OptionError, match="exclude"):
        lr.from_statsmodels(FITS["robust"](), exclude=["age"])
