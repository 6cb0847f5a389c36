"""The memory guard asks for about what a run uses."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from logit_report.core import limits
from tests.support import CLEAN, fit


@pytest.fixture
def measured(monkeypatch):
    def measure(frame, **options):
        """The analysis, the bytes that the guard asked for in all, and the most that were in use."""
        fit(CLEAN)  # so that no import is counted
        asked = []
        monkeypatch.setattr(limits, "check_memory", asked.append)
        tracemalloc.start()
        try:
            return fit(frame, outcome="y", **options), sum(asked), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    return measure


def weighted(most):
    random = np.random.default_rng(0)
    return pd.DataFrame({"x": random.normal(size=200), "y": [0, 1] * 100, "w": random.integers(1, most, 200)})


def test_a_wide_table(measured):
    """Rounded values are tallied, and each variable's crude model once took a whole design of its own."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(4000, size=(8100, 60)) / 8).add_prefix("x").assign(y=[0, 1] * 4050)
    _, asked, used = measured(frame)
    assert asked / 3 < used < asked


def test_a_split_of_heavy_weights(measured):
    frame = weighted(50_000)
    _, asked, used = measured(frame, weights="w", as_is="w", test_size=0.3)
    assert asked / 2 < used < 1.1 * asked < 7 * frame.w.sum()


def test_a_split_of_vast_weights_takes_no_memory_for_each_individual(measured):
    analysis, _, used = measured(weighted(1_000_000), weights="w", as_is="w", test_size=0.3)
    assert used < 50e6 < analysis.results.data.trials


def test_weights_are_split_as_scikit_learn_splits_the_individuals():
    frame = weighted(30)
    training, _ = train_test_split(frame.loc[frame.index.repeat(frame.w), ["x", "y"]], test_size=0.3, random_state=1)
    found, expected = fit(frame, outcome="y", weights="w", as_is="w", test_size=0.3), fit(training, outcome="y")
    np.testing.assert_allclose(found.coefficients.estimate, expected.coefficients.estimate, rtol=1e-7)
