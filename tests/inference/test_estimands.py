"""Each estimand of a two-by-two table is the textbook's."""

import numpy as np
import pytest

from logit_report.inference.estimands import ESTIMANDS, RISK, RISK_DIFFERENCE, RISK_RATIO


def test_ratio_and_difference_have_the_textbook_variances():
    risks, sizes = np.array([0.2, 0.5]), np.array([50, 40])
    spread = np.diag(np.sqrt(risks * (1 - risks) / sizes))
    value, gradient = RISK_RATIO.linearised(risks, spread, 1)
    assert (np.exp(value), gradient @ gradient) == pytest.approx((2.5, 1 / 10 - 1 / 50 + 1 / 20 - 1 / 40))
    value, gradient = RISK_DIFFERENCE.linearised(risks, spread, 1)
    assert (value, gradient @ gradient) == pytest.approx((0.3, 0.16 / 50 + 0.25 / 40))
    assert RISK.scale.back(RISK.linearised(risks, spread, 0)[0]) == pytest.approx(0.2)


@pytest.mark.parametrize("estimand", ESTIMANDS, ids=lambda it: it.name)
def test_gradient_is_the_slope_and_null_is_no_difference(estimand):
    values, unit = np.array([0.2, 0.35, 0.6]), np.eye(3)
    value, gradient = estimand.linearised(values, unit, 2)
    moved = [estimand.linearised(values + 1e-7 * step, unit, 2)[0] for step in unit]
    np.testing.assert_allclose((np.array(moved) - value) / 1e-7, gradient, atol=1e-5)
    if estimand.null is not None:
        assert estimand.scale.back(estimand.linearised(np.full(3, 0.3), unit, 2)[0]) == estimand.null
