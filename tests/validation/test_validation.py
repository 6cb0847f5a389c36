"""Performance measures against scikit-learn, and validation that learns nothing from the rows that it holds out."""

import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import logit_report as lr
from logit_report.validation import cross_validation
from tests.support import ROOT

COLUMNS = ["x", "z"]


def sample(rows=300, gaps=0.0, decimals=1):
    """Rounded, so that many predictions tie."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.lognormal(0, 0.7, rows).round(decimals), "z": random.integers(0, 2, rows)})
    frame["y"] = random.binomial(1, expit(frame.x - 2 + 0.8 * frame.z))
    return frame.assign(x=frame.x.mask(random.random(rows) < gaps))


def learner(penalty=None, fill="median"):
    model = LogisticRegression(C=1 / penalty if penalty else np.inf, solver="newton-cholesky", tol=1e-12)
    return make_pipeline(SimpleImputer(strategy=fill), StandardScaler(), model)


def predictions(model, train, test):
    return model.fit(train[COLUMNS], train.y).predict_proba(test[COLUMNS])[:, 1].round(12)


def assert_measures(found, y, p, threshold):
    called = p >= threshold
    assert found.auc.value == pytest.approx(metrics.roc_auc_score(y, p))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(y, p))
    assert found.brier == pytest.approx(metrics.brier_score_loss(y, p))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(y, called))
    assert found.majority_accuracy == pytest.approx(max(y.mean(), 1 - y.mean()))
    cells = [found.true_negatives, found.false_positives, found.false_negatives, found.true_positives]
    assert cells == metrics.confusion_matrix(y, called).ravel().tolist()
    by_class = np.transpose(metrics.precision_recall_fscore_support(y, called))
    for ours, theirs in zip((found.other_class, found.event_class), by_class, strict=True):
        assert [ours.precision, ours.recall, ours.f1, ours.support] == pytest.approx(theirs)
    line = sm.GLM(y.to_numpy(), sm.add_constant(logit(p)), sm.families.Binomial()).fit(tol=1e-13)
    level = sm.GLM(y.to_numpy(), np.ones(len(y)), sm.families.Binomial(), offset=logit(p)).fit(tol=1e-13)
    for ours, theirs in ((found.calibration_slope, line), (found.calibration_intercept, level)):
        assert [ours.value, ours.se] == pytest.approx([theirs.params[-1], theirs.bse[-1]], abs=1e-5)
    across, up = np.transpose(found.roc)
    assert np.trapezoid(up, across) == pytest.approx(found.auc.value, abs=0.005)


@pytest.mark.parametrize("threshold", [0.5, 0.25])
def test_apparent_measures(threshold):
    frame = sample()
    found = lr.analyze(frame, outcome="y", threshold=threshold, folds=0).results.validation.apparent
    assert_measures(found, frame.y, predictions(learner(), frame, frame), threshold)


@pytest.mark.parametrize(("penalty", "fill"), [(None, "median"), (20, "mean")])
def test_a_test_split_is_scikit_learns_and_learns_from_the_rest(penalty, fill):
    frame, ridge = sample(gaps=0.2, decimals=4), {"method": "ridge", "penalty": penalty} if penalty else {}
    found = lr.analyze(frame, outcome="y", test_size=0.3, seed=5, impute={"x": fill}, **ridge).results.validation.test
    train, test = train_test_split(frame, test_size=0.3, random_state=5)
    assert_measures(found, test.y, predictions(learner(penalty, fill), train, test), 0.5)


@pytest.fixture
def held_out(monkeypatch):
    """For each fold of the next analysis, how many of each row's individuals it held out."""
    folds, deal = [], cross_validation.deal

    def watched(*arguments):
        blocks = deal(*arguments)
        folds.extend(
            np.hstack(blocks.collect(lambda block: block.observations.trials - block.observations.resampled_trials))
        )
        return blocks

    monkeypatch.setattr(cross_validation, "deal", watched)
    return folds


@pytest.mark.parametrize(("penalty", "fill"), [(None, "median"), (None, "mean"), (20, "median")])
def test_each_fold_learns_its_own_fill_scale_and_coefficients(held_out, penalty, fill):
    frame, ridge = sample(gaps=0.3, decimals=4), {"method": "ridge", "penalty": penalty} if penalty else {}
    found = lr.analyze(frame, outcome="y", folds=3, impute={"x": fill}, **ridge).results.validation
    assert (np.sum(held_out, axis=0) == found.repeats).all()
    assert np.ptp([frame.y[held > 0].sum() for held in held_out]) <= 1
    folds = [
        (frame.y[held > 0], predictions(learner(penalty, fill), frame[held == 0], frame[held > 0])) for held in held_out
    ]
    y, p = (np.concatenate(side) for side in zip(*folds, strict=True))
    assert found.cross_validated.brier == pytest.approx(metrics.brier_score_loss(y, p), rel=1e-6)
    pairs = [outcomes.sum() * (1 - outcomes).sum() for outcomes, _ in folds]
    within = np.average([metrics.roc_auc_score(*fold) for fold in folds], weights=pairs)
    assert found.cross_validated.auc.value == pytest.approx(within)


def test_clusters_stay_whole(held_out):
    frame = sample().assign(site=np.arange(300) % 50)
    assert lr.analyze(frame, outcome="y", cluster="site").results.validation.whole == "clusters"
    assert all(pd.Series(held).groupby(frame.site).nunique().max() == 1 for held in held_out)


def test_binned_scores_keep_the_auc_within_its_stated_bound():
    frame = sample(rows=70_000, decimals=6)
    found = lr.analyze(frame, outcome="y", folds=0).results.validation.apparent
    p = predictions(learner(), frame, frame)
    assert abs(found.auc.value - metrics.roc_auc_score(frame.y, p)) <= found.auc_bound < 1e-3
    assert found.brier == pytest.approx(metrics.brier_score_loss(frame.y, p))


def test_noise_predicts_nothing():
    found = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(200, 20))).add_prefix("x").assign(y=random.integers(0, 2, 200))
        found.append(lr.analyze(frame, outcome="y", ci="wald").results.validation)
    assert np.mean([it.apparent.auc.value for it in found]) > 0.62
    assert np.mean([it.validated.auc.value for it in found]) == pytest.approx(0.5, abs=0.05)
    assert sum(it.predicts_nothing for it in found) >= 18


def test_a_few_clusters_with_different_rates_do_not_hide_a_real_predictor():
    random = np.random.default_rng(3)
    site, arm = np.repeat(np.arange(4), 500), random.integers(2, size=2000)
    y = random.random(2000) < 1 / (1 + np.exp(np.array([0, 1, 2, 3])[site] - arm))
    found = lr.analyze(pd.DataFrame({"y": y, "arm": arm, "site": site}), cluster="site", folds=4).results.validation
    assert found.cross_validated.auc.value == pytest.approx(metrics.roc_auc_score(y, arm), abs=0.06)
    assert not found.predicts_nothing


def in_clusters(count):
    random, site = np.random.default_rng(5), np.repeat(np.arange(count), 12)
    frame = pd.DataFrame({"x": random.normal(size=count)[site], "z": random.normal(size=len(site)), "site": site})
    return frame.assign(y=random.binomial(1, expit(frame.x + frame.z + random.normal(size=count)[site])))


@pytest.mark.parametrize("test_size", [None, 0.5])
def test_under_clusters_the_intervals_are_the_jackknifes_and_the_sandwichs(test_size):
    frame = in_clusters(100)
    analysis = lr.analyze(frame, formula="y ~ x + z", cluster="site", folds=0, test_size=test_size)
    found, beta = analysis.results.validation, analysis.coefficients.estimate.to_numpy()
    if test_size:
        held = lr.plan(frame, formula="y ~ x + z", cluster="site", test_size=test_size)._plan.test.in_memory()
        frame = frame[frame.z.isin(held.values["z"])]
    shown, eta = found.test or found.apparent, beta[0] + frame[COLUMNS] @ beta[1:]
    without = [metrics.roc_auc_score(frame.y[frame.site != it], eta[frame.site != it]) for it in set(frame.site)]
    assert shown.auc.se == pytest.approx(np.std(without) * np.sqrt(len(without) - 1), rel=0.02)
    line = sm.GLM(frame.y, sm.add_constant(eta), sm.families.Binomial())
    clustered = line.fit(cov_type="cluster", cov_kwds={"groups": frame.site})
    assert shown.calibration_slope.se == pytest.approx(clustered.bse.iloc[1], rel=0.002)
    assert found.dependent


@pytest.mark.parametrize("design", ["noise: 150 rows, 8 predictors", "noise: 50 clusters of 20"])
def test_the_validated_interval_is_as_wide_as_the_error(design):
    simulation = runpy.run_path(str(ROOT / "benchmarks" / "null_designs.py"))
    held, width = simulation["auc_coverage"](*simulation["PREDICTION"][design], 20)
    assert held >= 0.9
    assert 0.85 < width < 1.35


def test_firths_probabilities_average_to_the_observed_rate_in_the_folds_too():
    frame = sample(200).assign(y=np.arange(200) % 20 == 0)
    found = lr.analyze(frame, outcome="y", method="firth").results.validation
    assert found.apparent.calibration_intercept.value == pytest.approx(0, abs=1e-6)
    # With Firth's own intercept it is near −0.15.
    assert found.cross_validated.calibration_intercept.value == pytest.approx(0, abs=0.05)


def _weights(observations, scale):
    return scale * (0.3 + 1.7 * observations.values["x"])


@pytest.mark.parametrize("scale", [1, 1000])
def test_sampling_weights_weigh_the_folds_and_add_nobody(held_out, scale):
    frame = sample(decimals=4)
    planned = lr.plan(frame, outcome="y", folds=3)
    plan, plain = planned._plan, planned.fit()._fit
    fit = plain.like(sample=plain.sample.reweight(_weights, scale))
    found = cross_validation.validate(plan, fit, cross_validation.apparent_scores(fit.design, fit.params, 0.5), True)
    weight, errors = 0.3 + 1.7 * frame.x, []
    for held in (it > 0 for it in held_out):
        model = learner()[-1].fit(frame[COLUMNS][~held], frame.y[~held], weight[~held])
        errors.append(weight[held] @ (model.predict_proba(frame[COLUMNS][held])[:, 1] - frame.y[held]) ** 2)
    assert found.cross_validated.brier == pytest.approx(sum(errors) / weight.sum() / found.repeats, rel=1e-5)
    assert found.cross_validated.individuals == pytest.approx(300)
    p = learner()[-1].fit(frame[COLUMNS], frame.y, weight).predict_proba(frame[COLUMNS])[:, 1]
    wins = (np.sign(p[:, None] - p) + 1) / 2
    events, others = ((weight * side).to_numpy() for side in (frame.y, 1 - frame.y))
    without = [(events * kept) @ wins @ (others * kept) / (events @ kept) / (others @ kept) for kept in 1 - np.eye(300)]
    assert found.apparent.auc.se == pytest.approx(np.std(without) * np.sqrt(299), rel=0.01)


def test_overdispersed_groups_stay_whole_under_robust_errors_too():
    frame = pd.DataFrame({"x": np.arange(40.0), "n": 30, "y": np.random.default_rng(0).integers(1, 30, 40)})
    found = lr.analyze(frame, formula="y ~ x", trials="n", robust=True).results.validation
    assert (found.whole, found.dependent) == ("groups", True)
