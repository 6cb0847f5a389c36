"""Small tables with a column of any values, and what a run plans for them."""

import numpy as np
import pandas as pd

from logit_report.spec.options import Options
from logit_report.workflows.pipeline import planned

ROWS = 240


def table(**columns):
    """Each column repeats its values, shuffled, beside an outcome `y` and an amount `z`."""
    rng = np.random.default_rng(3)
    made = {name: rng.permutation(np.resize(np.array(it, object), ROWS)).tolist() for name, it in columns.items()}
    return pd.DataFrame({"y": rng.integers(0, 2, ROWS), "z": rng.normal(size=ROWS), **made})


def plan(frame, **given):
    """The outcome is `y`, if there is one."""
    with planned(frame, Options.of({"outcome": "y" if "y" in frame else None, **given})) as made:
        return made


def chosen(made):
    return " ".join(str(it.message) for it in made.choices)
