"""What must not matter: the order of rows, the names of columns, their units, and the layout of the same people."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import logit_report as lr

seeded = settings(max_examples=12, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
INFERENCE = ["estimate", "se", "ci_low", "ci_high", "p", "p_wald", "crude_estimate", "std_estimate", "ame", "ame_se"]


def groups(seed):
    random, count = np.random.default_rng(seed), 18
    frame = pd.DataFrame({"x": random.normal(size=count).round(2), "arm": np.resize(["a", "b", "c"], count)})
    frame["n"] = random.integers(1, 12, count)
    frame["y"] = random.binomial(frame.n, 1 / (1 + np.exp(0.5 - frame.x - (frame.arm == "b"))))
    return frame


def weighted(frame):
    both = pd.concat([frame.assign(w=frame.y, y=1), frame.assign(w=frame.n - frame.y, y=0)], ignore_index=True)
    return both.drop(columns="n")


def expanded(frame):
    rows = weighted(frame)
    return rows.loc[rows.index.repeat(rows.w)].drop(columns="w").reset_index(drop=True)


def fit(frame, y="y", x="x", arm="arm", **options):
    return lr.analyze(frame, outcome=y, predictors=[x, arm], numeric=[x], dispersion="binomial", folds=0, **options)


def conclusions(analysis):
    """Everything that depends on neither the units nor the layout."""
    model, apparent = analysis.results.fit, analysis.results.validation.apparent
    return [
        *analysis.coefficients[["z", "p", "std_estimate"]][1:].to_numpy().ravel(),
        *analysis.terms[["statistic", "p", "gvif"]].to_numpy().ravel(),
        *(model.r2_mcfadden, model.r2_nagelkerke, model.r2_tjur),
        *(apparent.auc.value, apparent.auc.se, apparent.brier, apparent.average_precision, apparent.accuracy),
    ]


def assert_same(first, second, fields=INFERENCE):
    assert first.results.fit.method == second.results.fit.method
    assert_allclose(first.coefficients[fields], second.coefficients[fields], rtol=1e-5, atol=1e-7)
    assert_allclose(conclusions(first), conclusions(second), rtol=1e-5, atol=1e-7)


def codes(analysis):
    return [finding.code for finding in analysis.findings]


@seeded
@given(seeds, seeds)
def test_row_order(seed, shuffle):
    frame = expanded(groups(seed))
    first, second = fit(frame), fit(frame.sample(frac=1, random_state=shuffle))
    assert_same(first, second)
    assert codes(first) == codes(second)


NAMES = ["a-b", "a b", "log(x)", "x:y", "C", "1", "ｽｺｱ", "年齢", "__import__('os')", "$10k", "Intercept", "a=b", "I"]


@seeded
@given(seeds, st.permutations(NAMES))
def test_column_names(seed, names):
    frame = expanded(groups(seed))
    renamed = dict(zip(["y", "x", "arm"], names, strict=False))
    first, second = fit(frame), fit(frame.rename(columns=renamed), **renamed)
    assert_same(first, second)
    assert codes(first) == codes(second)


@seeded
@given(seeds, st.integers(-9, 12), st.sampled_from([0, 3, -2000, 1e5]))
def test_units(seed, power, origin):
    frame, factor = expanded(groups(seed)), 10.0**power
    first, second = fit(frame), fit(frame.assign(x=(frame.x + origin) * factor))
    assert_same(first, second, fields=[])
    slopes = [it.coefficients.loc[1, ["estimate", "se", "ci_low", "ci_high", "ame"]] for it in (first, second)]
    assert_allclose(slopes[0].astype(float), slopes[1].astype(float) * factor, rtol=1e-5)
    assert codes(first) == codes(second)


@pytest.mark.parametrize("options", [{}, {"method": "firth"}], ids=str)
@seeded
@given(seed=seeds)
def test_groups_weights_and_single_rows(options, seed):
    frame = groups(seed)
    single = fit(expanded(frame), **options)
    assert_same(single, fit(frame, trials="n", **options))
    assert_same(single, fit(weighted(frame), weights="w", **options))


@pytest.mark.parametrize("options", [{"robust": True}, {"cluster": "site"}, {"link": "cloglog"}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_weights_are_repeated_rows(options, seed):
    frame = groups(seed).assign(site=np.arange(18) // 2)
    repeated, counted = fit(expanded(frame), **options), fit(weighted(frame), weights="w", **options)
    assert_same(repeated, counted)
    for name in ("loglik", "deviance", "aic", "bic", "df_resid"):
        assert getattr(counted.results.fit, name) == pytest.approx(getattr(repeated.results.fit, name))


@seeded
@given(seeds)
def test_the_other_event_mirrors_every_estimate(seed):
    frame = expanded(groups(seed))
    first, second = fit(frame).coefficients, fit(frame, event="0").coefficients
    assert_allclose(first[["estimate", "ci_low", "ci_high"]], -second[["estimate", "ci_high", "ci_low"]], atol=1e-6)
    assert_allclose(first.p, second.p, rtol=1e-5)
