"""Number formats, and the axes that place numbers on a chart."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_report.i18n import numbers, precision
from logit_report.report.axes import PlottedEstimate, linear_axis, log_axis, ratio_axis, share_axis


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((2.334, 1.061, 5.288), ["2.33", "1.06", "5.29"]),
        ((0.0736, 0.0514, 0.1039), ["0.07", "0.05", "0.10"]),
        ((13.58, 9.996, 1234.5), ["13.58", "10.00", "1,230"]),
        ((1.0031, 1.0012, 1.0049), ["1.003", "1.001", "1.005"]),
        ((1.21, 0.9996, 1.47), ["1.2100", "0.9996", "1.4700"]),
        ((3e9, 1e-9, 1e30), [">1,000,000", "<0.000001", ">1,000,000"]),
    ],
)
def test_odds_ratios(values, shown):
    assert precision.RATIO.alone(*values) == shown


@pytest.mark.parametrize(
    ("p", "alpha", "shown"),
    [
        (0.025, 0.05, "0.025"),
        (1e-300, 0.05, "<0.001"),
        (0.0496, 0.05, "0.0496"),
        (0.0504, 0.05, "0.0504"),
        (0.0996, 1 - 0.9, "0.0996"),
        (1.0, 0.05, ">0.999"),
    ],
)
def test_p_values_never_round_onto_the_threshold(p, alpha, shown):
    assert numbers.p_value(p, alpha) == shown


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "0%"), (1, "100%"), (0.312, "31%"), (0.0042, "0.42%"), (0.9996, "99.96%"), (1e-9, "<0.001%")],
)
def test_percentages_read_0_or_100_only_when_they_are(share, shown):
    assert numbers.percent(share) == shown


def test_a_fitted_share_rounds_as_the_observed_one_that_it_equals():
    assert {numbers.percent(69 / 240 + error, 1) for error in (-1e-10, 0, 1e-10)} == {"28.8%"}


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((4.69, 3.41, 6.41), ["4.69", "3.41", "6.41"]),
        ((1.7717, 1.7642, 1.7791), ["1.772", "1.764", "1.779"]),
        ((-1.5, -3.0, -0.0004), ["−1.5000", "−3.0000", "−0.0004"]),
        ((0.0,), ["0"]),
    ],
)
def test_an_interval_shows_its_width_and_its_side_of_zero(values, shown):
    assert numbers.together(*values) == shown


def test_other_formats():
    assert numbers.fixed(-0.001, 2) == "0.00"
    assert numbers.outward(0.1667, 80.4) == (0.1, 81)
    assert [numbers.amount(value) for value in (2019, 0.5, 1234567.8)] == ["2019", "0.5", "1,234,568"]
    assert [numbers.score(value) for value in (0.8412, 0.99996, 0.00042, 1)] == ["0.841", ">0.999", "0.00042", "1.000"]
    assert numbers.means((0.492, 0.704), (0.51, 1.03), (2, None)) == ["0.49 (0.70)", "0.51 (1.03)", "2.00"]


@given(st.floats(-50, 50), st.floats(1e-4, 50))
def test_a_shown_limit_is_on_the_same_side_of_one_as_the_true_limit(centre, margin):
    limits = [math.exp(centre - margin), math.exp(centre + margin)]
    for limit, text in zip(limits, precision.RATIO.alone(math.exp(centre), *limits)[1:], strict=True):
        shown = float(text.strip("<>").replace(",", ""))
        assert "e" not in text
        assert shown > 0
        assert abs(limit - 1) < 1e-7 or (shown - 1) * (limit - 1) > 0


@given(st.floats(1e-9, 1e12), st.floats(1, 1e6))
def test_axes_hold_their_values_and_have_distinct_ticks(low, factor):
    values = (low, low * factor)
    for axis in (linear_axis("", values), log_axis("", values)):
        labels = [text for _, text in axis.ticks]
        assert axis.low <= min(values) <= max(values) <= axis.high
        assert len(set(labels)) == len(labels) > 0


@given(st.floats(0, 1))
def test_a_share_axis_starts_at_zero_and_stops_by_100_percent(top):
    axis = share_axis("", [top])
    assert axis.low == 0
    assert top - 1e-9 <= axis.high <= 1


def test_a_forest_axis_labels_one_and_cuts_a_huge_interval_with_an_arrow():
    huge, modest = PlottedEstimate(4, 0.8, math.inf), PlottedEstimate(0.5, 0.3, 0.9)
    axis = ratio_axis("", [huge, modest])
    assert (1, "1") in axis.ticks
    assert (axis.mark(huge).cut_start, axis.mark(huge).cut_end) == (False, True)
    assert not axis.mark(modest).cut_end
    assert axis.place(2) - axis.place(1) == pytest.approx(axis.place(1) - axis.place(0.5))


def test_doses_far_apart_keep_three_digits():
    assert numbers.doses(13.9174812, 1e-40, 33.6479324) == ["13.9", "<0.01", "33.6"]
    assert numbers.doses(200.4, 103.2, 7.9e14) == ["200", "103", ">100,000"]
    assert numbers.doses(4.691, 3.412, 6.413) == ["4.69", "3.41", "6.41"]
