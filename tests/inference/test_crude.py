"""Crude estimates take each variable alone."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import chi2

import logit_report as lr
from tests.support import CLEAN


def test_the_crude_p_is_the_likelihood_ratio_test_of_that_variable_alone():
    table = lr.analyze(CLEAN, folds=0).coefficients.set_index("term")
    for name in ("age", "weight", "sex"):
        alone = smf.glm(f"died ~ {name}", CLEAN, family=sm.families.Binomial()).fit()
        assert table.crude_p[name] == pytest.approx(chi2.sf(alone.null_deviance - alone.deviance, 1), rel=1e-6)
