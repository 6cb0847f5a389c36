"""The batched kernel's short cuts give what stock statsmodels gives."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

import logit_report as lr
from logit_report.core.parts import LocalParts
from logit_report.core.tally import EXACT_ROWS, Span
from logit_report.models.engine import sparse
from logit_report.sample.observations import Observations
from logit_report.sample.statistics import StatisticRequest, exact_statistics
from logit_report.validation.folds import shuffled


def shops(rows, levels):
    random = np.random.default_rng(0)
    code, x = random.integers(levels, size=rows), random.normal(size=rows)
    y = random.random(rows) < 1 / (1 + np.exp(-x - random.normal(scale=0.4, size=levels)[code]))
    return pd.DataFrame({"y": y.astype(int), "x": x, "shop": [f"s{it:03}" for it in code]})


def test_a_category_with_many_levels_agrees_with_statsmodels():
    frame = shops(6000, 70)
    analysis = lr.analyze(frame, outcome="y", predictors=["x", "shop"])
    x = sm.add_constant(pd.get_dummies(frame[["x", "shop"]], drop_first=True, dtype=float)).to_numpy()
    stock, rows = sm.GLM(frame.y, x, sm.families.Binomial()).fit(tol=1e-13), analysis.coefficients
    np.testing.assert_allclose(rows[["estimate", "se"]].T, [stock.params, stock.bse], rtol=1e-6)
    held = sm.GLM(frame.y, np.delete(x, 40, 1), sm.families.Binomial(), offset=x[:, 40] * rows.ci_high[40]).fit(
        tol=1e-13
    )
    assert held.deviance - stock.deviance == pytest.approx(chi2.ppf(0.95, 1), abs=1e-5)
    reference, level = x.copy(), x.copy()
    reference[:, 2:], level[:, 2:] = 0, np.arange(2, x.shape[1]) == 40
    assert rows.ame[40] == pytest.approx(np.mean(stock.predict(level) - stock.predict(reference)))


@pytest.mark.parametrize("options", [{"method": "firth"}, {"formula": "y ~ x * shop + flag"}])
def test_the_sparse_form_changes_no_number(monkeypatch, options):
    frame = shops(900, 7).assign(flag=np.arange(900) % 9 == 0)
    dense = lr.analyze(frame, outcome="y", **options)
    monkeypatch.setattr(sparse, "_FEWEST_COLUMNS", 2)
    analysis = lr.analyze(frame, outcome="y", **options)
    pd.testing.assert_frame_equal(analysis.coefficients, dense.coefficients, rtol=1e-7)
    assert analysis.results.validation.cross_validated.brier == pytest.approx(
        dense.results.validation.cross_validated.brier
    )


def test_sparse_products_are_those_of_the_whole_matrix():
    random = np.random.default_rng(0)
    x = (random.random((60, 300)) < 0.05) * random.normal(size=(60, 300)) + random.normal(size=(60, 1))
    x[0], x[[7, 30]] = 1, random.normal(size=(2, 300))
    design, betas, weights = sparse.SparseDesign.of(x), random.normal(size=(3, 60)), random.random((3, 300))
    assert list(design.dense_columns) == [0, 7, 30]
    np.testing.assert_allclose(design.times(betas), betas @ x)
    np.testing.assert_allclose(design.totals(weights), weights @ x.T)
    design.information(weights[0], information := np.empty((60, 60)))
    np.testing.assert_allclose(information, x * weights[0] @ x.T)
    np.testing.assert_allclose(design.variances(information), np.diag(x.T @ information @ x))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 3000), st.integers(0, 2**32 - 1))
def test_the_shuffle_is_a_permutation_that_parts_can_share(total, seed):
    whole = shuffled(np.arange(total), total, (seed,))
    assert sorted(whole) == list(range(total))
    assert list(shuffled(np.arange(total // 2, total), total, (seed,))) == list(whole[total // 2 :])


@pytest.mark.parametrize("shape", [lambda z: z, lambda z: 1.7e12 + 1e6 * z, lambda z: np.exp(3 * z), np.round])
def test_medians_and_knots_are_exact_even_where_rows_are_binned(shape):
    values = shape(np.random.default_rng(0).normal(size=2 * EXACT_ROWS))
    parts = [Observations({"x": it}, 0 * it, 0 * it + 1, np.arange(len(it))) for it in np.array_split(values, 3)]
    found = exact_statistics(
        LocalParts(parts),
        len(values),
        [StatisticRequest("x", how, Span.of(values)) for how in ("median", 0.05, "mean")],
    )
    np.testing.assert_allclose(found, [np.median(values), np.quantile(values, 0.05), values.mean()], rtol=1e-10)


def test_firth_converges_on_many_completely_separated_rows():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["x", "z"])
    analysis = lr.analyze(frame.assign(y=frame.x > 0.3), formula="y ~ x + z", folds=0, ci="profile")
    intercept, slope, _ = analysis.coefficients.estimate
    assert -intercept / slope == pytest.approx(0.3, abs=0.002)
    assert analysis.coefficients.ci_low[1] > 100
