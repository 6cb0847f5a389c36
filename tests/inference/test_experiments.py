"""Cells, arms, and which tables are taken for experiments."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from logit_report.inference.factors import arms, two_rates
from logit_report.inference.factors.cells import crossing
from logit_report.inference.factors.two_rates import Share
from logit_report.spec.options import Options
from logit_report.workflows.experiment import has_one_factor, is_crossed_by_design
from logit_report.workflows.pipeline import planned
from tests.inference.support import CROSSED, EXPECTED, SEEDS, TITANIC, TREATMENTS
from tests.support import fitted

GERMINATED = {"outcome": "germinated", "trials": "seeds"}


def by_levels(found):
    return {cell.levels: cell for cell in found.cells}


def test_cells_are_standardised_as_in_r():
    cells = by_levels(crossing(fitted(TITANIC, **CROSSED), ("pclass", "sex")))
    counts = TITANIC.groupby(["pclass", "sex"]).survived.agg(["sum", "size"])
    for row in EXPECTED["cells"]:
        cell = cells[row["pclass"], row["sex"]]
        assert [cell.probability.value, cell.probability.se] == pytest.approx([row["estimate"], row["std.error"]], 1e-5)
        assert [cell.events, cell.trials] == counts.loc[cell.levels].tolist()


@pytest.mark.parametrize("options", [{"robust": True}, {}])
@pytest.mark.parametrize("lost", [("first", "female"), ("second", "male")])
@pytest.mark.parametrize("kept", [[], [1]])
def test_an_empty_or_separated_cell_is_not_estimable_and_spoils_no_other(kept, lost, options):
    frame = TITANIC[(TITANIC.pclass != lost[0]) | (TITANIC.sex != lost[1]) | TITANIC.survived.isin(kept)]
    fit = fitted(frame, formula="survived ~ pclass * sex", reference=CROSSED["reference"], **options)
    cells = by_levels(crossing(fit, ("pclass", "sex")))
    assert cells.pop(lost).probability is None
    is_firth = kept and not options
    for cell in cells.values():
        assert cell.probability.value == pytest.approx(cell.events / cell.trials, abs=0.005 if is_firth else 1e-7)


def assert_as_in_r(compared, expected):
    for arm, gap, log_ratio in zip(compared, expected["difference"], expected["log_ratio"], strict=True):
        for ours, theirs, scale in ((arm.difference, gap, float), (arm.ratio, log_ratio, math.exp)):
            limits = [scale(theirs[key]) for key in ("estimate", "conf.low", "conf.high")]
            assert [ours.value, ours.low, ours.high, ours.p] == pytest.approx([*limits, theirs["p.value"]], rel=1e-4)


def test_overdispersion_widens_the_difference_and_the_lift():
    fit = fitted(TREATMENTS, **GERMINATED, dispersion="quasi", reference=("treatment=O73BEAN",))
    assert_as_in_r(arms.of_one_factor(fit, "treatment").by_factor["treatment"][1:], EXPECTED["arms"])


def test_crossed_factors_are_averaged_over_each_other():
    fit = fitted(SEEDS, formula="germinated ~ seed * extract", trials="seeds", reference=("extract=BEAN",))
    assert_as_in_r(arms.of_crossed_factors(fit).by_factor["extract"][1:], EXPECTED["averaged"])


def two_arms(events, trials, **options):
    frame = pd.DataFrame({"arm": np.resize(["A", "B"], len(events)), "sold": events, "shown": trials})
    fit = fitted(frame, outcome="sold", trials="shown", reference=("arm=A",), **options)
    return arms.of_one_factor(fit, "arm").by_factor["arm"]


def test_independent_trials_get_score_intervals():
    """Koopman's (1984) example, for which he gives 2.94 to 7.15."""
    _, arm = two_arms([16, 36], [80, 40])
    assert [arm.ratio.value, arm.ratio.low, arm.ratio.high] == pytest.approx([4.5, 2.94, 7.15], abs=0.005)
    stock = confint_proportions_2indep(36, 40, 16, 80, method="score", compare="ratio", correction=False)
    assert [arm.ratio.low, arm.ratio.high] == pytest.approx(stock)
    assert [arm.rate.low, arm.rate.high] == pytest.approx(proportion_confint(36, 40, method="wilson"))
    assert arm.difference.p == pytest.approx(stats.chi2_contingency([[36, 4], [16, 64]], correction=False).pvalue)


@pytest.mark.parametrize(
    ("counts", "limits"),
    [((56, 70, 48, 80), (0.0533, 0.3377)), ((9, 10, 3, 10), (0.1821, 0.8370)), ((5, 56, 0, 29), (-0.0313, 0.1926))],
)
def test_differences_are_mees(counts, limits):
    """As printed in table II of Newcombe (1998), Statistics in Medicine 17:873."""
    found = two_rates.difference(Share(counts[0] / counts[1], counts[1]), Share(counts[2] / counts[3], counts[3]), 0.95)
    assert (found.low, found.high) == pytest.approx(limits, abs=6e-5)


def test_no_events_in_the_reference_give_a_difference_and_no_lift():
    reference, arm = two_arms([0, 7], [300, 310])
    assert (reference.rate.value, reference.rate.low, arm.ratio) == (0, 0, None)
    assert 0 < arm.difference.low < 7 / 310 == arm.difference.value


def test_an_arm_with_no_events_takes_the_others_design_effect():
    events = np.array([20, 45, 15, 85])
    frame = pd.DataFrame({"arm": [*"AAAABBBBCCCC"], "sold": [*events, 0, 0, 0, 0, *events], "shown": 1000})
    fit = fitted(frame, outcome="sold", trials="shown", reference=("arm=A",))
    _, arm, _ = arms.of_one_factor(fit, "arm").by_factor["arm"]
    square = stats.t.ppf(0.975, fit.t_df) ** 2
    assert fit.dispersion > 10
    assert arm.rate.high == pytest.approx(square / (4000 / fit.dispersion + square))
    assert arm.ratio.value == arm.ratio.low == 0 < arm.ratio.high < 1


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 20), st.integers(0, 20), st.integers(1, 20), st.integers(0, 20))
def test_the_difference_the_ratio_and_p_agree(events, others, reference_events, reference_others):
    sizes = events + others + 1, reference_events + reference_others
    shares = Share(events / sizes[0], sizes[0]), Share(reference_events / sizes[1], sizes[1])
    gap, ratio = two_rates.difference(*shares, 0.95), two_rates.ratio(*shares, 0.95)
    assert -1 <= gap.low <= gap.value <= gap.high <= 1
    assert 0 <= ratio.low <= ratio.value <= ratio.high
    assert (gap.p > 0.05) == (gap.low < 0 < gap.high) == (ratio.low < 1 < ratio.high)


def kind(frame, **options):
    with planned(frame, Options(**options)) as plan:
        return "one" if has_one_factor(plan) else "crossed" if is_crossed_by_design(plan) else None


def test_structure_tells_an_experiment():
    assert kind(SEEDS, **GERMINATED) == "crossed"
    assert kind(TREATMENTS, **GERMINATED) == kind(TITANIC, formula="survived ~ sex") == "one"
    assert kind(TITANIC.groupby(["pclass", "sex"]).head(90), formula="survived ~ pclass + sex") == "crossed"


def test_observational_tables_are_no_experiment():
    counted = TITANIC.groupby(["pclass", "sex"], as_index=False).survived.agg(lived="sum", aboard="size")
    assert kind(counted, outcome="lived", trials="aboard") is None
    assert kind(TITANIC, formula="survived ~ pclass * sex") is kind(TITANIC, formula="survived ~ age") is None
    assert kind(SEEDS[(SEEDS.seed == "O75") | (SEEDS.extract == "BEAN")], **GERMINATED) is None


@pytest.mark.parametrize("options", [{}, {"dispersion": "quasi"}])
def test_a_control_with_no_events_keeps_its_rate_and_its_comparisons(options):
    frame = pd.DataFrame({"spray": np.repeat(["none", "a", "b"], 3), "field": ["x", "y", "z"] * 3, "n": 20})
    frame["dead"] = [0, 0, 0, 4, 9, 6, 15, 11, 17]
    fit = fitted(frame, formula="dead ~ spray + field", trials="n", reference=("spray=none",), **options)
    control, *sprayed = arms.of_crossed_factors(fit).by_factor["spray"]
    assert control.rate.value == 0 < proportion_confint(0, 60, method="wilson")[1] - 1e-9 <= control.rate.high
    assert [arm.difference.value for arm in sprayed] == pytest.approx([19 / 60, 43 / 60], abs=0.01)
    assert all(arm.difference.low < arm.difference.value < arm.difference.high for arm in sprayed)
    assert all(arm.ratio is None for arm in sprayed)
    assert sprayed[-1].difference.low > 0
