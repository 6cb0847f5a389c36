"""How often a bioassay's 95% intervals hold the truth.

Usage: python benchmarks/assay_coverage.py [RUNS [estimate|abbott|none ...]]

Two compounds with parallel probit lines, 12% control mortality, and 3 replicates of 30 at 7 doses and at 0.
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

import logit_report as lr

LC50, SLOPE, CONTROL_MORTALITY = {"A": 2.5, "B": 8.0}, 2.8, 0.12
GROUPS = pd.DataFrame(product(LC50, [0, 0.5, 1, 2, 4, 8, 16, 32] * 3), columns=["compound", "conc"]).assign(total=30)


def held(seed, handling):
    dosed = GROUPS.conc > 0
    corrected = dosed * ndtr(SLOPE * np.log10(GROUPS.conc.where(dosed, 1) / GROUPS.compound.map(LC50)))
    dead = np.random.default_rng(seed).binomial(GROUPS.total, CONTROL_MORTALITY + (1 - CONTROL_MORTALITY) * corrected)
    options = {"formula": "dead ~ compound + log10(conc)", "link": "probit", "ed": [50], "folds": 0}
    found = lr.analyze(GROUPS.assign(dead=dead), control_mortality=handling, **options).to_dict()
    truths = {"LC50 of A": LC50["A"], "LC50 of B": LC50["B"], "ratio": LC50["B"] / LC50["A"]}
    rows = zip(truths.items(), [*found["effective_doses"], *found["dose_ratios"]], strict=True)
    return {name: row["low"] <= truth <= row["high"] for (name, truth), row in rows} | {
        "parallelism kept": found["parallelism"]["p"] >= 0.05
    }


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    for handling in sys.argv[2:] or ("estimate", "abbott", "none"):
        counts = Counter()
        for seed in range(runs):
            counts.update({name: int(it) for name, it in held(seed, handling).items()})
        print(f"{handling:9}", *(f"{name} {count / runs:.1%} " for name, count in counts.items()), flush=True)
