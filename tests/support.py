"""What the tests share: folders, a small clean table, and short ways to fit and read it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

import logit_report as lr
from logit_report.spec.options import Options
from logit_report.workflows.pipeline import fit_step, planned

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"
SAVED = ROOT / "tests" / "saved"


def patients(rows=80):
    random = np.random.default_rng(7)
    frame = pd.DataFrame({"age": random.integers(20, 80, rows), "weight": random.normal(60, 9, rows).round(1)})
    frame["sex"] = random.choice(["female", "male"], rows)
    frame["died"] = (random.random(rows) < frame.age / 100).astype(int)
    return frame


CLEAN = patients()

TEXT = CLEAN.to_csv(index=False, lineterminator="\n")

HEADER, *LINES = TEXT.splitlines()


def fit(data, **options):
    return lr.analyze(data, folds=0, ci="wald", **options)


def fitted(frame, **options):
    """The estimator's own `Fit`, with no report."""
    with planned(frame, Options(**options)) as plan:
        return fit_step(plan)


def assert_twin(analysis, frame=CLEAN):
    design = np.column_stack([np.ones(len(frame)), frame.age, frame.weight, frame.sex == "male"])
    stock = sm.GLM(frame.died.to_numpy(), design, sm.families.Binomial()).fit(tol=1e-12)
    np.testing.assert_allclose(analysis.coefficients.estimate, stock.params, rtol=1e-6)
    assert analysis.to_dict()["data"]["rows_used"] == len(frame)


def cleaning(analysis):
    return " ".join(map(str, analysis.results.data.cleaning))


def joined(*lines):
    return "\n".join(lines) + "\n"


def with_cells(column, cells, frame=CLEAN):
    changed = frame.astype({column: str})
    changed.loc[list(cells), column] = list(cells.values())
    return changed


def messages(analysis, code):
    return " ".join(finding.message for finding in analysis.findings if finding.code == code)


AWKWARD = [
    *("<script>", "</script>", "a|b", "*x*", "$5-$10", "{{7*7}}", "_other", "50% & up", "年齢"),
    *("two\nlines", "\x1b[31mred", "[x](y)", "`c`\\", "&lt;", "1. one", "<!--"),
]


@cache
def awkward():
    """Every awkward text is a header, and a level of one of two factors."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({name: random.normal(size=600) for name in AWKWARD})
    frame["first"], frame["second"] = random.choice(AWKWARD[:8], 600), random.choice(AWKWARD[8:], 600)
    frame["<b>y"] = np.where(random.logistic(size=600) + frame["<script>"] > 0, "</title>", "no")
    return lr.analyze(frame, outcome="<b>y", event="</title>", folds=2)


@cache
def titanic():
    return lr.analyze(EXAMPLES / "titanic.csv")
