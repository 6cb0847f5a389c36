"""How multiple imputation's 95% intervals fare, with values missing at random.

Usage: python benchmarks/imputation_coverage.py [RUNS] [SCENARIO...]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from logit_report.spec.options import Options
from logit_report.workflows.pipeline import fit_step, planned

ROWS = 500


def study(random):
    """A confounder, x, that drives the exposure."""
    age = random.normal(size=ROWS)
    x = 0.4 * age + random.normal(size=ROWS)
    return pd.DataFrame({"treated": random.binomial(1, expit(0.8 * x)), "x": x, "age": age})


def observed(random, frame, eta, *columns):
    """Each column is about 30% missing, and more often in the treated who had the event."""
    frame = frame.assign(y=random.binomial(1, expit(eta)))
    chance = expit(-1.3 + 1.4 * frame.treated * frame.y + 0.3 * frame.age)
    return frame.assign(**{name: frame[name].mask(random.random(ROWS) < chance) for name in columns})


def null_exposure(random):
    frame = study(random)
    frame = observed(random, frame, -0.5 + 0.8 * frame.x + 0.3 * frame.age, "x")
    return frame, "treated + x + age", {"treated = 1": 0.0, "x": 0.8}


def amount_and_category(random):
    frame = study(random)
    grade = np.argmax(np.outer(frame.x, [0, 0.5, 1]) + random.gumbel(size=(ROWS, 3)), axis=1)
    eta = -1 + 0.5 * frame.treated + 0.5 * frame.x + np.array([0, 0.4, 0.9])[grade]
    frame = observed(random, frame.assign(grade=np.array(list("abc"))[grade]), eta, "x", "grade")
    return frame, "treated + x + grade + age", {"treated = 1": 0.5, "x": 0.5, "grade = c": 0.9}


def interaction(random):
    frame = study(random)
    eta = -0.5 + 0.3 * frame.treated + 0.2 * frame.x + 0.7 * frame.treated * frame.x
    return observed(random, frame, eta, "x"), "treated * x + age", {"treated = 1 × x": 0.7}


def curve(random):
    frame = study(random)
    eta = -1 + 0.3 * frame.treated + 0.5 * frame.x**2
    return observed(random, frame, eta, "x"), "treated + x + I(x**2) + age", {"x^2": 0.5}


SCENARIOS = {it.__name__: it for it in (null_exposure, amount_and_category, interaction, curve)}


def estimates(frame, formula, **options):
    references = ("grade=a",) if "grade" in frame else ()
    with planned(frame, Options(formula=f"y ~ {formula}", reference=references, **options)) as plan:
        fit = fit_step(plan)
    info = fit.design_info
    return dict(zip(map(info.name_of, info.columns), map(fit.contrast, info.to_own_units()), strict=True))


def main(runs, names):
    print("scenario | coefficient | truth | mean estimate | covered | complete cases: mean | covered")
    for name in names:
        random, found = np.random.default_rng(2024), []
        for seed in range(runs):
            frame, formula, truths = SCENARIOS[name](random)
            pooled = estimates(frame, formula, impute=("multiple",), imputations=20, seed=seed)
            found.append((pooled, estimates(frame, formula)))
        for term, truth in truths.items():
            cells = [name, term, truth]
            for each in zip(*found, strict=True):
                covered = np.mean([it[term].low < truth < it[term].high for it in each])
                cells += [f"{np.mean([it[term].value for it in each]):.3f}", f"{covered:.1%}"]
            print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:] or SCENARIOS)
