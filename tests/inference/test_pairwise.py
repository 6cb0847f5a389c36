"""Pairs of levels against R's emmeans, and the studentised range against SciPy."""

import math
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from logit_report.core.errors import OptionError
from logit_report.inference.factors.pairwise import compare_pairs
from logit_report.inference.factors.studentised_range import tukey_critical, tukey_p
from logit_report.models.distributions import two_sided
from tests.inference.support import CROSSED, EXPECTED, TITANIC, TREATMENTS
from tests.support import fitted


def pairs(fit, name):
    rows = compare_pairs(fit, [name]).as_json("en")["pairwise"]
    return {(row["from"], row["to"], *(row["given"] or {}).values()): row for row in rows}


def assert_as_in_r(found, expected):
    assert len(found) == len(expected)
    for row in expected:
        ours = found[row["from"], row["to"], *([row["given"]] if "given" in row else [])]
        # R's qtukey is good to four digits.
        for key in ("estimate", "low", "high", "p"):
            assert ours[key] == pytest.approx(row[key], rel=2e-4, abs=1e-9)


def test_pairs_are_within_each_level_of_an_interacting_factor():
    assert_as_in_r(pairs(fitted(TITANIC, **CROSSED), "pclass"), EXPECTED["pairs_within"])


def test_overdispersed_pairs_are_on_t():
    fit = fitted(TREATMENTS, outcome="germinated", trials="seeds", dispersion="quasi", reference=("treatment=O73BEAN",))
    assert_as_in_r(pairs(fit, "treatment"), EXPECTED["pairs_on_t"])


def test_an_empty_cell_leaves_its_family_smaller():
    frame = TITANIC[(TITANIC.pclass != "second") | (TITANIC.sex != "male")]
    fit = fitted(frame, formula="survived ~ pclass * sex", reference=CROSSED["reference"])
    found = pairs(fit, "pclass")
    assert found["first", "second", "male"]["estimate"] is found["second", "third", "male"]["p"] is None
    counts = pd.crosstab(*(frame[frame.sex == "male"][name] for name in ("pclass", "survived"))).to_numpy()
    log_ratio, se = math.log(stats.contingency.odds_ratio(counts, kind="sample").statistic), (1 / counts).sum() ** 0.5
    assert found["first", "third", "male"]["high"] == pytest.approx(math.exp(log_ratio + 1.959964 * se), rel=1e-5)


@pytest.mark.parametrize(("name", "told"), [("age", "is an amount"), ("fare", "not in the model")])
def test_what_has_no_pairs_is_refused(name, told):
    with pytest.raises(OptionError, match=told):
        compare_pairs(fitted(TITANIC, **CROSSED), [name])


def test_a_fit_with_no_covariance_is_refused():
    with pytest.raises(OptionError, match="standard errors"):
        compare_pairs(replace(fitted(TITANIC, **CROSSED), vcov=None), ["pclass"])


@pytest.mark.parametrize("df", [1, 2.5, 17, 5000, None])
@pytest.mark.parametrize(("means", "statistic"), [(3, 0.3), (4, 2.6), (12, 4.5), (60, 3.9)])
def test_the_tail_is_scipys(statistic, means, df):
    expected = stats.studentized_range.sf(statistic * math.sqrt(2), means, df or math.inf)
    assert tukey_p(statistic, means, df) == pytest.approx(expected, rel=1e-6)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(0, 30), st.integers(3, 60), st.none() | st.floats(1, 1e8))
def test_p_lies_between_the_unadjusted_and_bonferronis(statistic, means, df):
    alone = two_sided(statistic, df)
    assert alone * (1 - 1e-6) <= tukey_p(statistic, means, df) <= math.comb(means, 2) * alone * (1 + 1e-6)


@pytest.mark.parametrize(("means", "df", "tabled"), [(3, 10, 3.877), (5, 20, 4.232), (10, None, 4.474), (3, 1, 26.98)])
def test_critical_values_are_those_of_the_printed_tables(means, df, tabled):
    assert tukey_critical(0.95, means, df) * math.sqrt(2) == pytest.approx(tabled, rel=2e-4)
