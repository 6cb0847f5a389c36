"""How often the checks cry wolf, and how often they name a planted fault.

Usage: python benchmarks/warnings_rate.py [RUNS [FIRST_SEED]]

Every data set has a design of its own: the number of predictors, their distributions, correlation and slopes are drawn
at random, so that the rules cannot be fitted to one design.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

import logit_report as lr

SHAPES = (
    lambda z: z,
    lambda z: (ndtr(z) - 0.5) * 12**0.5,  # uniform
    lambda z: (np.exp(z / 2) - 1.13) / 0.6,  # skewed
    lambda z: np.round(z * 2) / 2,  # a coarse scale
)


def predictors(random, rows, most):
    """Up to so many amounts and a category, with the log odds that they add. `x0` is continuous."""
    count, shared = random.integers(1, most + 1), random.uniform(0, 0.5)
    normal = shared**0.5 * random.normal(size=rows) + (1 - shared) ** 0.5 * random.normal(size=(count, rows))
    frame = pd.DataFrame({f"x{at}": SHAPES[random.integers(4 if at else 3)](z) for at, z in enumerate(normal)})
    slopes = random.choice([-1, 1], count) * random.uniform(0.2, 0.9, count)
    level = random.permutation(np.arange(rows) % random.integers(2, 4))
    eta = frame.to_numpy() @ slopes + random.normal(0, 0.4, 3)[level]
    return frame.assign(arm=np.array(["a", "b", "c"])[level]), eta - eta.mean()


def binary(random, rows, rate, most, extra=lambda x: 0):
    frame, eta = predictors(random, rows, most)
    return frame.assign(y=random.binomial(1, expit(logit(rate) + eta + extra(frame.x0))))


def grouped(random, groups, size):
    frame, eta = predictors(random, groups, 2)
    trials = random.integers(size // 2, size * 3 // 2, groups)
    return frame.assign(n=trials, y=random.binomial(trials, expit(eta - 0.5)))


def step(random):
    cut = random.uniform(0.3, 0.7)
    return binary(random, 1000, 0.2, 4, lambda x: 2.0 * (x > x.quantile(cut)))


def u_shape(random):
    return binary(random, 500, 0.25, 4, lambda x: 0.6 * (x - x.median()) ** 2)


def mistyped(random):
    """One value of `x0` lies 10 to 100 standard deviations out, with the outcome that the trend denies."""
    frame = binary(random, 300, 0.4, 4, lambda x: 1.5 * x)
    frame.loc[0, ["x0", "y"]] = 10 ** random.uniform(1, 2), 0
    return frame


def outlying_group(random):
    frame = grouped(random, 30, 40)
    frame.loc[0, "y"] = round(frame.n[0] * (0.95 if frame.y[0] < frame.n[0] / 2 else 0.05))
    return frame


CORRECT = {
    "150 rows": lambda random: binary(random, 150, 0.45, 2),
    "500 rows": lambda random: binary(random, 500, 0.3, 6),
    "5,000 rows": lambda random: binary(random, 5000, 0.3, 10),
    "rare events: 3% of 3,000 rows": lambda random: binary(random, 3000, 0.025, 3),
    "12 groups of 50": lambda random: grouped(random, 12, 50),
    "40 groups of 20": lambda random: grouped(random, 40, 20),
    "200 groups of 8": lambda random: grouped(random, 200, 8),
}
PLANTED = {
    "step of 2 in the log odds, 1,000 rows": (step, "nonlinearity"),
    "U-shape, 500 rows": (u_shape, "nonlinearity"),
    "mistyped value, 300 rows": (mistyped, "influence"),
    "outlying group among 30": (outlying_group, "influence"),
}


def analyses(design, seeds):
    for seed in seeds:
        frame = design(np.random.default_rng(seed))
        yield lr.analyze(frame, formula="y ~ .", trials="n" if "n" in frame else None, folds=0).results


def false_alarms(design, seeds):
    """How many data sets got each finding, and how many got any."""
    counts = Counter(any=0)
    for results in analyses(design, seeds):
        counts.update({finding.code for finding in results.findings} | ({"any"} if results.findings else set()))
    return counts


def names_the_fault(results, code):
    if code == "influence":
        return any(row.flagged and row.place.values["number"] == 1 for row in results.influential)
    return any(finding.code == code and "x0" in finding.columns for finding in results.findings)


def detections(design, code, seeds):
    return sum(names_the_fault(results, code) for results in analyses(design, seeds))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    first = int(sys.argv[2]) if sys.argv[2:] else 1000  # the thresholds were chosen on other seeds
    seeds = range(first, first + runs)
    for title, design in CORRECT.items():
        counts = false_alarms(design, seeds)
        print(f"{title:40} any finding {counts.pop('any') / runs:6.1%}  {dict(counts)}", flush=True)
    for title, (design, code) in PLANTED.items():
        print(f"{title:40} named       {detections(design, code, seeds) / runs:6.1%}", flush=True)
