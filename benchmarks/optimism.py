"""How near the corrected figures of --prediction are to the truth. Usage: python benchmarks/optimism.py [RUNS]

Each run develops a model on 300 rows and 10 predictors, of which half are noise, and tries it on 50,000 new rows.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import mannwhitneyu

import logit_report as lr

SLOPES = np.array([0.7, -0.5, 0.4, 0.3, 0.2, 0, 0, 0, 0, 0])


def people(random, rows):
    """The predictors correlate by 0.2, and about 3 in 10 have the event."""
    x = random.normal(size=(rows, len(SLOPES))) * 0.8**0.5 + random.normal(size=(rows, 1)) * 0.2**0.5
    return pd.DataFrame(x).add_prefix("x"), random.binomial(1, expit(x @ SLOPES - 1))


def run(seed):
    random = np.random.default_rng(seed)
    (x, y), (new_x, new_y) = people(random, 300), people(random, 50_000)
    analysis = lr.analyze(x.assign(y=y), outcome="y", prediction=True, folds=0, ci="wald", seed=seed)
    found, scores = analysis.to_dict()["performance"], new_x.to_numpy() @ analysis.coefficients.estimate.to_numpy()[1:]
    true = mannwhitneyu(scores[new_y == 1], scores[new_y == 0]).statistic / new_y.sum() / (1 - new_y).sum()
    corrected = found["bootstrap"]
    return {
        "true AUC": true,
        "apparent less true": found["apparent"]["auc"] - true,
        "corrected less true": corrected["auc"] - true,
        "interval holds the true AUC": corrected["auc_low"] <= true <= corrected["auc_high"],
    }


if __name__ == "__main__":
    runs = pd.DataFrame(map(run, range(int(sys.argv[1]) if len(sys.argv) > 1 else 300))).astype(float)
    print(runs.agg(["mean", "sem"]).T.round(4))
    raise SystemExit(int(abs(runs["corrected less true"].mean()) > 0.01))
