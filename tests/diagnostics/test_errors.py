"""Standard errors under few clusters, and the test of overdispersion in small groups."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.support import CASES, CLEAN, EXAMPLES, ROOT, messages

R = json.loads((CASES / "intervals" / "values.json").read_text())
simulation = runpy.run_path(str(ROOT / "benchmarks" / "null_designs.py"))


def few_children(**options):
    frame = pd.read_csv(CASES / "reference" / "bacteria.csv")
    frame = frame[frame.ID.isin(sorted(set(frame.ID))[::2])]
    return lr.analyze(frame, formula="y ~ week + trt", event="y", reference={"trt": "placebo"}, cluster="ID", **options)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_few_clusters_get_the_corrected_sandwich_of_r(link):
    found = few_children(link=link, folds=0).coefficients
    assert list(found.se) == pytest.approx(R[link]["se"], rel=1e-5)
    assert list(found.p) == pytest.approx(R[link]["p"], rel=1e-4)


def test_so_do_crude_models():
    treatment = few_children(folds=0).results.predictors[1]
    assert [it.crude.p for it in treatment.comparisons if it.crude] == pytest.approx(R["crude"]["p"][1:], rel=1e-4)


@pytest.mark.parametrize("sites", [12, 50])
def test_what_one_cluster_decides_has_no_interval_and_the_rest_keep_theirs(sites):
    random, site = np.random.default_rng(0), np.arange(600) % sites
    frame = pd.DataFrame({"x": random.normal(size=600), "site": site, "y": random.integers(0, 2, 600)})
    analysis = lr.analyze(frame.assign(lone=site == 0), formula="y ~ x + lone", cluster="site")
    assert list(analysis.coefficients.p.isna()) == [False, False, True]
    assert "“lone” rest on a single cluster" in messages(analysis, "few_clusters")


def test_more_parameters_than_clusters_rest_on_no_single_cluster():
    frame = pd.DataFrame({"site": np.arange(800) // 200, "kind": list("abcdefgh") * 100})
    frame["y"] = np.random.default_rng(0).integers(0, 2, 800)
    analysis = lr.analyze(frame, formula="y ~ kind", cluster="site", folds=0)
    assert analysis.coefficients.p.notna().all()
    assert "single cluster" not in messages(analysis, "few_clusters")


def test_small_litters_turn_to_quasi_only_when_littermates_are_alike():
    designs, effects_found = simulation["NO_EFFECT"], simulation["effects_found"]
    assert effects_found(designs["80 litters of 2 to 6, correlation 0.3"], 10)[1] == 1
    assert effects_found(designs["80 litters of 2 to 6, binomial"], 30)[1] <= 0.1


def test_repeating_small_groups_is_the_same_as_weighting_them():
    frame = simulation["litters"](np.random.default_rng(0), 60, 4, 0.4, 0.1)[0].assign(times=[1, 2, 3] * 20)
    weighted, repeated = (
        lr.analyze(rows, formula="y ~ arm", trials="n", folds=0, **options).results.checks[-1].evidence.text()
        for rows, options in ((frame, {"weights": "times"}), (frame.loc[frame.index.repeat(frame.times)], {}))
    )
    assert "Farrington" in weighted
    assert weighted == repeated


@pytest.mark.parametrize("name", ["beetles", "budworm"])
def test_the_textbook_tables_stay_binomial(name):
    assert lr.analyze(EXAMPLES / f"{name}.csv", folds=0).results.fit.covariance == "model"


@pytest.mark.parametrize(("copies", "warned"), [(True, True), (False, False)])
def test_few_clusters_that_happen_to_agree_are_not_taken_for_precision(copies, warned):
    frame = pd.concat([CLEAN] * 5, ignore_index=True).assign(ward=np.arange(400) // 80)
    frame["died"] = frame.died ^ (np.random.default_rng(0).random(400) < (0.01 if copies else 0.4))
    analysis = lr.analyze(frame, outcome="died", predictors=["age"], cluster="ward", folds=0)
    assert ("under half as wide" in messages(analysis, "few_clusters")) == warned
