"""Coverage of 95% intervals in matched sets and surveys. Usage: python benchmarks/design_coverage.py [RUNS]"""

import math
import sys

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from logit_report.inference.intervals import estimate_contrasts
from logit_report.spec.options import Options
from logit_report.workflows.pipeline import fit_step, planned

SLOPES = pd.Series({"x": 0.7, "treated": 0.8})


def people(random, shared):
    """`shared` is what each person's group adds to both predictors."""
    size = len(shared)
    return pd.DataFrame({"x": shared + random.normal(size=size), "treated": random.binomial(1, expit(shared))})


def matched(random, sets, size, cases):
    """Each set has a risk of its own, which goes with its predictors. Those with so many cases are kept."""
    group = np.repeat(np.arange(30 * sets), size)
    shared = random.normal(size=30 * sets)[group]
    frame = people(random, shared)
    frame = frame.assign(y=random.binomial(1, expit(frame @ SLOPES + shared - 1)), set=group)
    return frame[frame.groupby("set").y.transform("sum").isin(cases)].head(sets * size), {"matched": "set"}


def survey(random, strata, size, **options):
    """Two units to a stratum. Outcomes are alike within a unit, and the chance of being sampled depends on them."""
    unit = np.repeat(np.arange(2 * strata), size)
    frame = people(random, random.normal(0, 0.5, 2 * strata)[unit])
    luck = ndtr(0.3 * random.normal(size=2 * strata)[unit] + math.sqrt(1 - 0.3**2) * random.normal(size=len(unit)))
    y = luck < expit(frame @ SLOPES - 1.5)
    chance = expit(-1 + 1.2 * y * frame.treated + 0.4 * (unit // 2 % 3))
    frame = frame.assign(y=1 * y, w=1 / chance, stratum=unit // 2, psu=unit % 2, part=random.random(len(unit)))
    design = {"strata": "stratum", "cluster": "psu"} if size > 1 else {"exclude": ["stratum", "psu"]}
    return frame[random.random(len(unit)) < chance], {"survey_weights": "w", **design, **options}


DESIGNS = {
    "100 pairs": lambda random: matched(random, 100, 2, [1]),
    "40 sets of 6, with 2 to 4 cases": lambda random: matched(random, 40, 6, [2, 3, 4]),
    "survey: 15 strata of 2 units": lambda random: survey(random, 15, 150),
    "a fifth of that survey": lambda random: survey(random, 15, 150, where="part < 0.2"),
    "weights alone, about 600 people": lambda random: survey(random, 800, 1),
}


def holds(frame, options):
    with planned(frame, Options.of({"outcome": "y", "predictors": list(SLOPES.index), **options})) as plan:
        fit = fit_step(plan)
    found = estimate_contrasts(fit, dict(zip(SLOPES.index, fit.design_info.to_own_units()[1:], strict=True)))
    return [found[name].low <= truth <= found[name].high for name, truth in SLOPES.items()]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(f"{runs} runs of each; a figure's standard error is {math.sqrt(0.95 * 0.05 / runs):.1%}")
    for title, design in DESIGNS.items():
        shares = np.mean([holds(*design(np.random.default_rng(seed))) for seed in range(runs)], axis=0)
        print(f"{title:34}", *(f"{name} {it:.1%} " for name, it in zip(SLOPES.index, shares, strict=True)), flush=True)
