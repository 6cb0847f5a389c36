"""Short cuts that only large or wide tables take give what stock statsmodels, or the plain formula, gives."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from scipy.stats import chi2

import logit_report as lr
from logit_report.models.engine.solver import invert
from logit_report.models.imputation.draws import multinomial_mode
from logit_report.results.predictors import MOST_PLOTTED

ROWS = 80_000  # enough for the loosest tolerance, and for crude models to be fitted on the rows


@cache
def large():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"strong": random.normal(size=ROWS), "skewed": random.lognormal(size=ROWS)})
    frame["rare"], frame["shift"] = (np.arange(ROWS) < 12) * 1, random.normal(scale=0.5, size=ROWS)
    frame["times"] = random.integers(1, 4, ROWS)
    eta = 1.5 * frame.strong + 0.01 * frame.skewed + 2 * frame.rare + frame["shift"] - 2
    return frame.assign(y=random.binomial(1, expit(eta)))


@pytest.mark.parametrize("options", [{}, {"offset": "shift"}, {"weights": "times", "link": "probit"}], ids=str)
def test_a_large_tables_tests_limits_and_crude_models(options):
    frame, names = large(), ["strong", "skewed", "rare"]
    link = sm.families.links.Probit() if "link" in options else sm.families.links.Logit()
    weights = frame.times.to_numpy() if "weights" in options else None

    def stock(columns, held=0.0):
        x, offset = np.column_stack([np.ones(ROWS), frame[columns]]), frame["shift"] * ("offset" in options) + held
        return sm.GLM(frame.y.to_numpy(), x, sm.families.Binomial(link), offset.to_numpy(), freq_weights=weights).fit()

    analysis = lr.analyze(frame, outcome="y", predictors=names, ci="profile", folds=0, **options)
    document, table = analysis.to_dict(), analysis.coefficients.set_index("term")
    tests, whole, null = {it["term"]: it["statistic"] for it in document["terms"]}, stock(names), stock([])
    assert document["model"]["null_deviance"] == pytest.approx(null.deviance, rel=1e-10)
    for name in names:
        others, row, alone = [it for it in names if it != name], table.loc[name], stock([name])
        assert tests[name] == pytest.approx(stock(others).deviance - whole.deviance, rel=2e-6, abs=1e-4)
        assert row.crude_estimate == pytest.approx(alone.params[1], abs=1e-4 * alone.bse[1])
        assert row.crude_p == pytest.approx(chi2.sf(null.deviance - alone.deviance, 1), rel=1e-4)
    drops = [stock(names[:2], it * frame.rare).deviance - whole.deviance for it in (row.ci_low, row.ci_high)]
    assert_allclose(drops, chi2.isf(0.05, 1), atol=4e-4)  # a ten-thousandth of a standard error


@pytest.mark.parametrize("size", [5, 60])
def test_the_inverse_and_the_determinant(size):
    x = np.random.default_rng(0).normal(size=(size, 200))
    inverse, log_determinant = invert(information := x @ x.T)
    assert_allclose(inverse @ information, np.eye(size), atol=1e-12)
    assert log_determinant == pytest.approx(np.linalg.slogdet(x @ x.T)[1])


@pytest.mark.parametrize("rows", [3000, 21_000], ids=["at once", "in threads"])
def test_the_precision_of_an_imputed_categorys_model(rows):
    random = np.random.default_rng(0)
    x = np.vstack([np.ones(rows), random.normal(size=(2, rows))])
    codes = (softmax(random.normal(size=(4, 3)) @ x, axis=0).cumsum(axis=0) < random.random(rows)).sum(axis=0)
    model = sm.MNLogit(codes, x.T)
    stock = model.fit(disp=False).params
    mode, _ = multinomial_mode(x, codes, np.zeros((3, 3)))
    assert_allclose(mode, stock.T, atol=0.01)
    _, root = multinomial_mode(x, codes, mode)  # from so near, it takes the precision where it starts
    assert_allclose(root @ root.T, np.diag(np.tile([10**-2, 2.5**-2, 2.5**-2], 3)) - model.hessian(mode.T), atol=1e-6)


def test_each_plotted_predictor_has_its_curve_and_the_others_keep_their_numbers():
    random, count = np.random.default_rng(0), MOST_PLOTTED + 3
    x = pd.DataFrame(random.normal(size=(1500, count))).add_prefix("x")
    y = random.binomial(1, expit(x @ np.linspace(0, 0.4, count)))
    analysis = lr.analyze(x.assign(y=y), outcome="y", ci="wald", folds=0)
    ranked = sorted(analysis.results.predictors, key=lambda it: -it.strength)
    assert all(it.curve for it in ranked[:MOST_PLOTTED])
    stock = sm.Logit(y, sm.add_constant(x)).fit(disp=False).get_margeff()
    assert_allclose(analysis.coefficients[["ame", "ame_se"]][1:].T, [stock.margeff, stock.margeff_se], rtol=1e-5)
