"""Whether intervals keep their promise where individuals are not independent, or a model is refitted.

Usage: python benchmarks/null_designs.py [RUNS [PART_OF_A_TITLE]]

The first designs hold no effect, and 5% of runs should find one. In the others the validated AUC's interval should
hold, in 95% of runs, the AUC that the fitted model has in a large new sample.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata

import logit_report as lr


def trial(random, sizes, spread):
    """Clusters are treated whole, and differ in their log odds by this SD."""
    site = np.repeat(np.arange(len(sizes)), sizes)
    y = random.binomial(1, expit(random.normal(0, spread, len(sizes)))[site])
    return pd.DataFrame({"site": site, "arm": site % 2, "y": y}), {"cluster": "site"}


def litters(random, count, largest, rate, correlation):
    size, weight = random.integers(2, largest + 1, count), 1 / max(correlation, 1e-9) - 1
    y = random.binomial(size, random.beta(rate * weight, (1 - rate) * weight, count))
    return pd.DataFrame({"arm": np.arange(count) % 2, "n": size, "y": y}), {"trials": "n"}


NO_EFFECT = {
    "10 clusters of 10 to 200": lambda random: trial(
        random, random.permutation(np.geomspace(10, 200, 10).astype(int)), 0.6
    ),
    "12 clusters of 40": lambda random: trial(random, np.full(12, 40), 0.6),
    "150 people with one or two eyes": lambda random: trial(random, random.choice([1, 2, 2, 2], 150), 2.5),
    "80 litters of 2 to 6, correlation 0.3": lambda random: litters(random, 80, 6, 0.35, 0.3),
    "80 litters of 2 to 6, binomial": lambda random: litters(random, 80, 6, 0.35, 0),
    "200 litters of 2 to 4, binomial, 5% events": lambda random: litters(random, 200, 4, 0.05, 0),
}


def cohort(random, units, size, slopes):
    """With `size` over 1, clusters differ in their log odds by an SD of 1, and share all but the first predictor."""
    unit = np.repeat(np.arange(units), size)
    x = random.normal(size=(units, len(slopes)))[unit]
    x[:, 0] = random.normal(size=len(unit))
    y = random.binomial(1, expit(x @ slopes + random.normal(0, size > 1, units)[unit]))
    return pd.DataFrame(x).add_prefix("x").assign(y=y, site=unit)


# Units, their size, the true slopes, and any options.
PREDICTION = {
    "noise: 150 rows, 8 predictors": (150, 1, [0] * 8, {}),
    "noise: 150 rows, 2 predictors": (150, 1, [0] * 2, {}),
    "weak signal: 150 rows, 8 predictors": (150, 1, [0.4, 0.4] + [0] * 6, {}),
    "clear signal: 300 rows, 5 predictors": (300, 1, [1, 0.7, 0.5, 0, 0], {}),
    "noise: 50 clusters of 20": (50, 20, [0] * 4, {}),
    "signal: 50 clusters of 20": (50, 20, [0.7, 0.7, 0, 0], {}),
    "signal: 15 clusters of 40": (15, 40, [0.7, 0.7, 0], {}),
    "signal: 100 clusters of 10, test size 0.3": (100, 10, [0.7, 0.7, 0, 0], {"test_size": 0.3}),
}


def effects_found(design, runs):
    """The shares of runs with p < 0.05, and with quasi-binomial errors."""
    found = []
    for seed in range(runs):
        frame, options = design(np.random.default_rng(seed))
        results = lr.analyze(frame, formula="y ~ arm", folds=0, **options).results
        found.append([results.coefficients[1].estimate.p < 0.05, results.fit.covariance == "quasi"])
    return np.mean(found, axis=0)


def auc_coverage(units, size, slopes, options, runs):
    """The share of intervals that hold the true AUC, and their mean SE over the root mean square error."""
    new, names = (
        cohort(np.random.default_rng(10**6), 20_000, min(size, 2), slopes),
        [f"x{at}" for at in range(len(slopes))],
    )
    event, found = new.y.to_numpy() == 1, []
    for seed in range(runs):
        frame = cohort(np.random.default_rng(seed), units, size, slopes)
        given = {**options, "cluster": "site"} if size > 1 else options
        analysis = lr.analyze(frame, outcome="y", predictors=names, ci="wald", **given)
        ranks = rankdata(new[names].to_numpy() @ analysis.coefficients.estimate.to_numpy()[1:])
        truth = (ranks[event].mean() - (event.sum() + 1) / 2) / (~event).sum()
        auc = analysis.results.validation.validated.auc
        found.append([auc.low <= truth <= auc.high, auc.se, (auc.value - truth) ** 2])
    held, se, squared_error = np.mean(found, axis=0)
    return held, se / squared_error**0.5


if __name__ == "__main__":
    runs, wanted = int(sys.argv[1]) if sys.argv[1:] else 1000, "".join(sys.argv[2:])
    for title in (it for it in NO_EFFECT if wanted in it):
        print(
            "{:45} p < 0.05 in {:.1%}, quasi in {:.1%}".format(title, *effects_found(NO_EFFECT[title], runs)),
            flush=True,
        )
    for title in (it for it in PREDICTION if wanted in it):
        print(
            "{:45} held in {:.1%}, SE/error {:.2f}".format(title, *auc_coverage(*PREDICTION[title], runs)), flush=True
        )
