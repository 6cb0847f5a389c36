"""How often the default 95% intervals hold the true slope. Usage: python benchmarks/interval_coverage.py [RUNS]"""

import math
import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

import logit_report as lr

SLOPES = {"x": 0.7, "treated": 0.8}


def predictors(random, rows, intercept):
    frame = pd.DataFrame({"x": random.normal(size=rows), "treated": random.permutation(np.arange(rows) % 2)})
    return frame, expit(intercept + frame @ pd.Series(SLOPES))


def binary(random, rows, intercept):
    frame, p = predictors(random, rows, intercept)
    return frame.assign(y=random.binomial(1, p)), {}


def overdispersed(random, groups, correlation):
    """Beta-binomial groups of 20 to 40, so the dispersion is about 1 + 29 times the correlation."""
    frame, p = predictors(random, groups, -0.5)
    size, weight = random.integers(20, 41, groups), 1 / correlation - 1
    return frame.assign(n=size, y=random.binomial(size, random.beta(p * weight, (1 - p) * weight))), {"trials": "n"}


DESIGNS = {
    "60 rows": lambda random: binary(random, 60, -0.5),
    "rare events: about 20 in 1,000 rows": lambda random: binary(random, 1000, -4.6),
    "rare events: about 8 in 400 rows": lambda random: binary(random, 400, -4.6),
    "30 groups, dispersion 3.9": lambda random: overdispersed(random, 30, 0.1),
    "12 groups, dispersion 3.9": lambda random: overdispersed(random, 12, 0.1),
    "30 groups, dispersion 1.6": lambda random: overdispersed(random, 30, 0.02),
}


def coverage(design, runs):
    """Each slope's coverage among the runs that were not refused, and how many runs took each method."""
    held, methods = Counter(), Counter()
    for seed in range(runs):
        frame, options = design(np.random.default_rng(seed))
        try:
            results = lr.analyze(frame, formula="y ~ x + treated", folds=0, **options).results
        except lr.LogitReportError:
            methods["refused"] += 1
            continue
        methods["quasi" if results.fit.covariance == "quasi" else results.fit.method] += 1
        for (name, truth), coefficient in zip(SLOPES.items(), results.coefficients[1:], strict=True):
            held[name] += coefficient.estimate.low <= truth <= coefficient.estimate.high
    return {name: count / (runs - methods["refused"]) for name, count in held.items()}, methods


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(f"{runs} runs of each; a figure's standard error is {math.sqrt(0.95 * 0.05 / runs):.1%}")
    for title, design in DESIGNS.items():
        shares, methods = coverage(design, runs)
        print(f"{title:38}", *(f"{name} {share:.1%} " for name, share in shares.items()), dict(methods), flush=True)
