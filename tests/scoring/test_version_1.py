"""A model that the first release fitted to SPSS dates and durations, which it read otherwise than this one does."""

import numpy as np
import pandas as pd
import pyreadstat
import statsmodels.api as sm
import statsmodels.formula.api as smf

import logit_report as lr
from tests.support import SAVED

ROW = np.arange(120)
STORED = pd.DataFrame(
    {
        "y": ROW * 7 % 11 % 2,
        "lap": 600.0 + ROW * 37 % 101 * 20,
        "month": 86_400.0 * (160_000 + ROW * 13 % 17 * 31),
        "shift": 86_400.0 * 160_000 + ROW % 3 * 28_800,
        "wait": 3600.0 * (1 + ROW % 4 // 2 * 25),
    }
)


def written(path, frame=STORED):
    formats = {"lap": "MTIME5", "month": "MOYR8", "shift": "DATETIME20", "wait": "TIME8"}
    pyreadstat.write_sav(frame, path, variable_format=formats)
    return path


def test_it_scores_its_training_file_as_it_was_fitted(tmp_path):
    stock = smf.glm("y ~ lap + I(month / 1e8 - 138) + C(shift) + C(wait)", STORED, family=sm.families.Binomial()).fit()
    scored = lr.load(SAVED / "times_v1.json").predict(written(tmp_path / "times.sav"))
    np.testing.assert_allclose(scored.probability, stock.fittedvalues, rtol=1e-6)


def test_times_in_another_unit_get_no_number(tmp_path):
    scored = lr.load(SAVED / "times_v1.json").predict(
        written(tmp_path / "times.sav", STORED.assign(lap=STORED.lap * 1000))
    )
    assert scored.probability.isna().all()
    assert scored.note.str.contains("lap").all()
