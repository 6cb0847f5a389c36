"""Random sparse tables, and a plain solver of Firth's likelihood that shares nothing with the engine."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit


def sparse_table(seed, sizes=(30, 100, 400, 2000, 5000)):
    """An amount, a category with a level of one row and other rare ones, rare flags, and often a rare outcome."""
    random = np.random.default_rng(seed)
    rows, levels = random.choice(sizes), random.integers(2, 7)
    shares = np.arange(1, levels + 1) ** -random.uniform(0, 4)
    level = random.choice(levels, rows, p=shares / shares.sum())
    level[random.integers(rows)] = levels
    frame = pd.DataFrame({"x": random.normal(size=rows).round(2), "g": [f"g{it}" for it in level]})
    eta = random.uniform(-5, 1) + random.uniform(0, 2.5) * frame.x + random.normal(size=levels + 1)[level]
    for flag in range(random.integers(3)):
        carriers = random.choice(rows, random.integers(2, 12), replace=False)
        frame[f"f{flag}"] = np.isin(np.arange(rows), carriers).astype(int)
        eta += random.normal(scale=2) * frame[f"f{flag}"]
    frame["y"] = (random.random(rows) < expit(eta)).astype(int)
    frame.loc[:3, "y"] = [0, 1, 0, 1]
    return frame


def model_matrix(frame):
    """The columns in the order of the report's coefficients, with the first level as the reference."""
    levels = pd.get_dummies(frame.g, drop_first=True)
    return np.column_stack([np.ones(len(frame)), frame.x, levels, frame.filter(regex="^f")]).astype(float)


def options_for(frame):
    predictors = list(frame.columns.drop("y"))
    return {"outcome": "y", "predictors": predictors, "reference": {"g": frame.g.min()}, "method": "firth", "folds": 0}


def penalised(x, y, beta):
    """Firth's log-likelihood and its gradient, by a QR decomposition."""
    eta = x @ beta
    log_p, log_q, p = log_expit(eta), log_expit(-eta), expit(eta)
    q, r = np.linalg.qr(x * np.exp((log_p + log_q) / 2)[:, None])
    value = y @ log_p + (1 - y) @ log_q + np.log(np.maximum(abs(r.diagonal()), 1e-300)).sum()
    return value, x.T @ (y - p + (q * q).sum(axis=1) * (0.5 - p))


def firth_maximum(x, y, start, held=None):
    """The value and the coefficients that scipy's BFGS climbs to, with the coefficient at `held` left as it starts."""
    free = np.arange(len(start)) != held

    def whole(part):
        beta = np.array(start, float)
        beta[free] = part
        return beta

    def loss(part):
        value, gradient = penalised(x, y, whole(part))
        return -value, -gradient[free]

    found = minimize(loss, np.asarray(start, float)[free], jac=True, method="BFGS", options={"gtol": 1e-7})
    return -found.fun, whole(found.x)
