"""The score tests for bends and steps, against statsmodels' own on columns that are written out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from logit_report.diagnostics.departures import departures
from tests.support import fitted


def doses(rows):
    """Each of the nine values is equally common, so the quartiles are 3, 5 and 7."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": np.arange(rows) % 9 + 1.0, "z": random.normal(size=rows)})
    return frame.assign(y=random.binomial(1, expit(np.log(frame.x) + frame.z - 1.5)))


@pytest.mark.parametrize(("rows", "steps"), [(81, False), (900, True)])
def test_the_p_value_is_raos(rows, steps):
    frame = doses(rows)
    beyond = frame.x.to_numpy()[:, None] - [3, 5, 7]
    added = np.column_stack([np.maximum(beyond, 0), *([beyond > 0] if steps else [])])
    stock = sm.GLM(frame.y, sm.add_constant(frame[["x", "z"]]), sm.families.Binomial()).fit(tol=1e-13)
    fit = fitted(frame, formula="y ~ x + z")
    found = {it.name: it.p for it in departures(fit.design, fit.params, 1.0)}
    assert found["x"] == pytest.approx(stock.score_test(exog_extra=added)[1], rel=1e-6)


def test_rows_that_the_model_is_sure_of_and_right_about_show_no_bend():
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=600), random.uniform(100, 1000, 400))
    fit = fitted(pd.DataFrame({"x": x, "y": random.binomial(1, expit(x))}), formula="y ~ x")
    (found,) = departures(fit.design, fit.params, 1.0)
    assert found.p > 0.05 and found.size < 0.2
