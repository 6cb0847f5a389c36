"""--prediction, against R (cases/prediction/values.R) and against the same resamples refitted by stock statsmodels."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import mannwhitneyu

import logit_report as lr
from logit_report.validation.appraisal import bootstrap
from logit_report.validation.appraisal.optimism import auc_difference
from logit_report.validation.redraws import Redraws
from tests.support import CASES, EXAMPLES

R = json.loads((CASES / "prediction" / "values.json").read_text(encoding="utf-8"))
PIMA = pd.read_csv(EXAMPLES / "pima_train.csv")
PIMA = PIMA.assign(y=(PIMA.pop("type") == "Yes").astype(int))
FEW = ["glu", "bmi", "age"]


def developed(frame=PIMA, **options):
    return lr.analyze(frame, **{"outcome": "y", "prediction": True, "bootstrap": 20, "ci": "wald"} | options)


@cache
def pima():
    return developed(bootstrap=600, folds=0)


def glm(y, x, **keywords):
    return sm.GLM(np.asarray(y), np.asarray(x, float), sm.families.Binomial(), **keywords).fit(tol=1e-12).params


def auc(y, score):
    y, score = np.asarray(y), np.asarray(score)
    return mannwhitneyu(score[y == 1], score[y == 0]).statistic / y.sum() / (1 - y).sum()


def measures(y, eta):
    p, ones = expit(eta), np.ones((len(y), 1))
    line = glm(y, sm.add_constant(eta))[1], glm(y, ones, offset=eta)[0]
    return np.array([auc(y, eta), *line, np.log(y.sum() / p.sum()), np.mean((y - p) ** 2)])


def drawn(frame, whole=None, count=20, **options):
    """How often each resample holds each row."""
    design = lr.plan(frame, outcome="y", **options).fit()._fit.design
    blocks = Redraws(design, whole).blocks_of(range(count))
    return np.hstack(blocks.collect(lambda block: block.observations.resampled_trials)).astype(int)


def test_the_corrected_figures_are_those_of_rms():
    found = pima().to_dict()["performance"]["bootstrap"]
    for name, tolerance in {"auc": 0.003, "calibration_slope": 0.015, "brier": 0.002}.items():
        assert found[name] == pytest.approx(R["corrected"][name], abs=tolerance)
    assert pima().to_dict()["development"]["auc"] == found["auc"]


@pytest.mark.parametrize("kind", ["plain", "clusters", "filled"])
def test_each_resample_is_refitted_and_refilled_as_statsmodels_would(kind):
    frame = PIMA.assign(family=np.arange(200) // 4, glu=PIMA.glu.mask((np.arange(200) % 5 == 0) & (kind == "filled")))
    options = {"plain": {}, "clusters": {"cluster": "family"}, "filled": {"impute": {"glu": "median"}}}[kind]
    frame = frame if kind == "clusters" else frame.drop(columns="family")
    counts = drawn(frame, "clusters" if kind == "clusters" else None, predictors=FEW, **options)
    assert (counts.sum(axis=1) == 200).all()
    assert (counts[:, ::4] == counts[:, 3::4]).all() == (kind == "clusters")

    def tried(rows):
        x = sm.add_constant(frame[FEW].fillna(frame.glu.iloc[rows].median())).to_numpy()
        eta, y = x @ glm(frame.y.iloc[rows], x[rows]), frame.y.to_numpy()
        return measures(y[rows], eta[rows]), measures(y, eta), expit(eta)

    (apparent, _, p), again = tried(np.arange(200)), [tried(np.repeat(np.arange(200), it)) for it in counts]
    expected = apparent - np.mean([own - original for own, original, _ in again], axis=0)
    expected[3] = np.exp(expected[3])
    document = developed(frame, predictors=FEW, **options).to_dict()
    found = document["performance"]["bootstrap"]
    names = "auc", "calibration_slope", "calibration_intercept", "observed_expected", "brier"
    assert_allclose([found[name] for name in names], expected, atol=1e-6)
    if kind != "filled":
        error = np.mean([abs(own - p) for _, _, own in again])
        assert document["instability"]["mean_error"] == pytest.approx(error, rel=1e-5)


def test_batches_change_no_number(monkeypatch):
    whole = developed().to_dict()["performance"]["bootstrap"]
    monkeypatch.setattr(bootstrap, "_BATCH", 3)
    assert developed().to_dict()["performance"]["bootstrap"] == pytest.approx(whole, abs=1e-7)


def test_groups_and_weights_are_resampled_as_individuals():
    people = PIMA.assign(glu=PIMA.glu // 40, old=(PIMA.age > 30) * 1)[["glu", "old", "y"]]
    weighted = people.value_counts().reset_index()
    grouped = people.groupby(["glu", "old"]).y.agg(y="sum", n="size").reset_index()
    options = {"formula": "y ~ glu + old", "numeric": "glu", "bootstrap": 200, "folds": 0}
    found = [
        developed(frame, **options, **more).to_dict()
        for frame, more in ((people, {}), (weighted, {"weights": "count"}), (grouped, {"trials": "n"}))
    ]
    assert (drawn(weighted, weights="count").sum(axis=1) == 200).all()
    for other in found[1:]:
        assert other["sample_size"] == pytest.approx(found[0]["sample_size"])
        assert other["points"]["totals"][3] == pytest.approx(found[0]["points"]["totals"][3])
        assert other["instability"]["mean_error"] == pytest.approx(found[0]["instability"]["mean_error"], rel=0.1)


def test_resamples_that_lack_a_level_are_counted_and_kept():
    frame = PIMA.assign(site=["rare"] * 2 + ["a", "b"] * 99)
    counts = drawn(frame, count=40, predictors=["glu", "site"])
    analysis = developed(frame, predictors=["glu", "site"], bootstrap=40)
    found = analysis.to_dict()["performance"]["bootstrap"]
    # The rare level's two rows differ in outcome, so a resample without both is separated or lacks it.
    assert (found["rescued"], found["resamples"], found["incomplete"]) == (
        (counts[:, :2] == 0).any(axis=1).sum(),
        40,
        0,
    )
    assert "unstable_resamples" in [it.code for it in analysis.findings]


def test_perfect_separation_has_no_slope_and_cannot_be_shrunk():
    frame = PIMA.assign(marker=PIMA.y + PIMA.ped / 10)
    assert developed(frame, predictors=["marker"]).to_dict()["performance"]["bootstrap"]["calibration_slope"] is None
    with pytest.raises(lr.LogitReportError, match="shrink=True needs"):
        developed(frame, predictors=["marker"], shrink=True)


@pytest.mark.parametrize(("name", "predictors"), [("strong", None), ("weak", ["bp", "skin", "ped"])])
@pytest.mark.parametrize("penalty", [None, "cv"])
def test_the_sample_size_is_pmsampsizes(name, predictors, penalty):
    found = developed(predictors=predictors, penalty=penalty, ci=None).to_dict()["sample_size"]
    criteria = [found["for_shrinkage"], found["for_optimism"], found["for_overall_risk"]]
    assert criteria == R["sample_size"][name]
    assert found["required"] == max(criteria)


def test_noise_has_no_sufficient_sample():
    frame = pd.DataFrame({"x": np.repeat(np.linspace(0, 3, 50), 2), "y": [0, 1] * 50}).drop(index=0)
    assert developed(frame).to_dict()["sample_size"]["required"] is None


def test_the_comparison_of_aucs_is_procs():
    fits = [lr.plan(PIMA, outcome="y", predictors=["glu", "age", *more]).fit()._fit for more in (["bmi", "ped"], [])]
    difference, variance = auc_difference(*fits)
    assert (difference, variance**0.5) == pytest.approx((R["paired"]["difference"], R["paired"]["se"]), rel=1e-7)
    base, larger = developed(predictors=["glu", "age"], add=["bmi", "ped"]).to_dict()["added_value"]
    alone = developed(predictors=["glu", "age"]).to_dict()
    assert base["auc"] == pytest.approx(alone["performance"]["bootstrap"]["auc"])
    assert larger["auc_change"] == pytest.approx(larger["auc"] - base["auc"])
    assert larger["auc_change_se"] == pytest.approx(
        np.hypot(variance**0.5, (difference - larger["auc_change"]) / 2**0.5)
    )
    at_half = [
        next(it["net_benefit"] for it in rows if it["threshold"] == 0.5)
        for rows in (base["net_benefit"], alone["thresholds"])
    ]
    assert at_half[0] == pytest.approx(at_half[1], abs=1 / 200)  # the table of thresholds counts whole people


def test_copies_within_a_cluster_add_no_certainty_to_a_difference():
    copies = pd.concat([PIMA.assign(person=np.arange(200))] * 3)
    fits = [
        lr.plan(copies, outcome="y", predictors=["glu", "age", *more], cluster="person").fit()._fit
        for more in (["bmi", "ped"], [])
    ]
    assert auc_difference(*fits)[1] ** 0.5 == pytest.approx(R["paired"]["se"], rel=0.01)


def test_the_shrunk_model_is_the_one_that_is_saved_and_measured():
    analysis = developed(shrink=True, folds=0)
    document, x = analysis.to_dict(), PIMA.drop(columns="y")
    factor = document["performance"]["bootstrap"]["calibration_slope"]
    slopes = x.to_numpy() @ glm(PIMA.y, sm.add_constant(x))[1:] * factor
    expected = slopes + glm(PIMA.y, np.ones((200, 1)), offset=slopes)[0]
    assert_allclose(logit(analysis.predict(x).probability.astype(float)), expected, atol=1e-6)
    assert document["shrinkage"] == factor < 1 and document["scoring"]["covariance"] is None
    assert document["performance"]["apparent"]["calibration_slope"] == pytest.approx(1 / factor)


def test_the_penalty_is_near_the_best_by_exact_leave_one_out():
    frame = PIMA[:80]
    chosen = lr.analyze(frame, outcome="y", penalty="cv", folds=0).to_dict()["model"]["penalty"]
    x, y = frame.drop(columns="y"), frame.y.to_numpy()
    x = sm.add_constant((x - x.mean()) / x.std(ddof=0)).to_numpy()

    def loss(penalty):
        def objective(beta, kept):
            eta, slopes = x @ beta, np.append(0, beta[1:])
            value = kept @ (np.logaddexp(0, eta) - y * eta) + penalty * slopes @ slopes / 2
            return value, x.T @ (kept * (expit(eta) - y)) + penalty * slopes

        etas = np.array(
            [
                row @ minimize(objective, np.zeros(8), (kept,), jac=True).x
                for row, kept in zip(x, 1 - np.eye(80), strict=True)
            ]
        )
        return (np.logaddexp(0, etas) - y * etas).sum()

    assert loss(chosen) < min(loss(chosen / 1.5), loss(chosen * 1.5))


def test_copies_in_a_resample_do_not_weaken_its_penalty():
    """Left out one copy at a time, an individual would be predicted by its own twins, and little would be shrunk."""
    plain = pima().to_dict()["performance"]["bootstrap"]["calibration_slope_optimism"]
    fit = lr.plan(PIMA, outcome="y", penalty="cv").fit()._fit
    (run,) = bootstrap.resample([fit], 40)
    assert plain > 0.1 and np.linalg.norm(run.betas[:, 1:], axis=1).mean() < 1.15 * np.linalg.norm(fit.params[1:])


@pytest.mark.parametrize("options", [{}, {"shrink": True}, {"formula": "y ~ spline(age, 3) + log(ped) + kind + npreg"}])
def test_the_points_added_by_hand_give_the_reported_counts_and_cost(options):
    frame = PIMA.assign(kind=np.where(PIMA.bmi > 30, "heavy", "light"), npreg=PIMA.npreg.clip(upper=4)).drop(
        columns="bmi"
    )
    analysis = developed(frame, **options)
    score, totals, matches = analysis.to_dict()["points"], np.zeros(200, int), np.zeros(200, int)
    for band in score["items"]:
        values = frame[band["variable"]]
        low, high = (end if band[key] is None else band[key] for key, end in (("low", -np.inf), ("high", np.inf)))
        inside = values.between(low, high, inclusive="left") if band["value"] is None else values == band["value"]
        totals, matches = totals + band["points"] * inside.to_numpy(), matches + inside.to_numpy()
    assert (matches == len({it["variable"] for it in score["items"]})).all()
    rows = pd.DataFrame(score["totals"])
    assert rows.events.tolist() == np.bincount(totals, frame.y, len(rows)).tolist()
    errors = abs(rows.risk[totals].to_numpy() - analysis.predict(frame).probability.to_numpy(float))
    assert (score["auc"], score["mean_error"]) == pytest.approx((auc(frame.y, totals), errors.mean()))
    assert errors.mean() < 0.06


def test_subgroups_get_the_one_models_performance():
    frame = PIMA.assign(band=np.select([PIMA.age > 58, PIMA.age > 30], ["oldest", "older"], "young"))
    rows = developed(frame, predictors=FEW, subgroups="band", folds=0).to_dict()["subgroup_performance"]
    x = sm.add_constant(frame[FEW]).to_numpy()
    eta, found = x @ glm(frame.y, x), {row["level"]: row for row in rows}
    assert "auc" not in found.pop("oldest") and len(found) == 2
    for level, row in found.items():
        kept = (frame.band == level).to_numpy()
        expected = measures(frame.y[kept].to_numpy(), eta[kept])
        assert_allclose([row["auc"], row["calibration_slope"], row["brier"]], expected[[0, 1, 4]], rtol=1e-6)


def test_imputations_share_the_resamples_and_one_shrinkage():
    options = {"outcome": "type", "predictors": ["glu", "skin"], "impute": "multiple", "imputations": 5, "folds": 2}
    options |= {"cut": {"age": 30}, "subgroups": "age"}
    gaps = pd.read_csv(CASES / "studies" / "pima_gaps.csv")
    plain, shrunk = (developed(gaps, **options, shrink=it).to_dict() for it in (False, True))
    assert plain["performance"]["bootstrap"]["resamples"] == 20
    assert_allclose(shrunk["scoring"]["beta"][1:], np.multiply(plain["scoring"]["beta"][1:], shrunk["shrinkage"]))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"case_control": True}, "chosen by outcome"),
        ({"survey_weights": "ped"}, "survey_weights=.* and prediction=True"),
        ({"shrink": True, "penalty": "cv"}, "shrink=True and penalty="),
        ({"bootstrap": 3}, "bootstrap="),
        ({"where": "glu < 100"}, "too little to validate"),
    ],
)
def test_what_cannot_be_served_is_refused_by_name(options, reason):
    with pytest.raises(lr.LogitReportError, match=reason):
        developed(predictors=["glu"], **options)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_format_is_written(lang, tmp_path):
    options = {"predictors": ["age", "smoke"], "add": "lwt", "subgroups": "race", "shrink": True, "lang": lang}
    analysis = developed(EXAMPLES / "birthwt.csv", outcome="low", **options)
    for suffix in ("html", "docx", "xlsx", "json"):
        analysis.save(tmp_path / f"report.{suffix}")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "TRIPOD+AI" in page and {"en": "final, shrunk model", "ja": "縮小後の最終モデル"}[lang] in page
