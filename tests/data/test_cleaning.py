"""Cells as people type them: numbers, missing marks and levels."""

import numpy as np
import pytest

import logit_report as lr
from tests.support import CLEAN, assert_twin, cleaning, fit, messages, with_cells

WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")


@pytest.mark.parametrize(
    ("write", "factor"),
    [
        (lambda x: f"{x}".translate(WIDE), 1),
        (lambda x: f" {x}% ", 1),
        (lambda x: f"{x:e}", 1),
        (lambda x: f"${x * 100:,.2f}", 100),
        (lambda x: f"{x * 100:,.0f}円", 100),
        (lambda x: f"{x * 100:,.2f} €".translate(str.maketrans(",.", ".,")), 100),
        (lambda x: f"{x * 100:,.0f}".replace(",", "\u202f"), 100),
        (lambda x: f"({x})", -1),
        (lambda x: f"▲{x}", -1),
        (lambda x: f"−{x}", -1),
    ],
)
def test_spellings_of_numbers(write, factor):
    assert_twin(fit(CLEAN.assign(weight=CLEAN.weight.map(write))), CLEAN.assign(weight=CLEAN.weight * factor))


@pytest.mark.parametrize("mark", ["?", "NA", ".", "#N/A", "#DIV/0!", " ", "-", "－", "nan", "欠測"])
def test_missing_marks(mark):
    assert_twin(fit(with_cells("weight", {3: mark})), CLEAN.drop(3))


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        ({3: "999.0"}, 999),
        ({3: "inf"}, "inf"),
        ({3: "不明"}, "weight=不明"),
        ({3: "999", 4: "888"}, {"weight": [999, 888]}),
    ],
)
def test_given_marks(cells, missing):
    analysis = fit(with_cells("weight", cells), missing=missing)
    assert_twin(analysis, CLEAN.drop(list(cells)))
    assert "read as missing" in cleaning(analysis)
    assert not messages(analysis, "sentinel")


@pytest.mark.parametrize("mark", ["999,888", "wieght=999"])
def test_a_mark_that_matches_nothing_is_pointed_out(mark):
    assert f"“{mark}” was declared missing" in messages(fit(with_cells("weight", {3: "999"}), missing=mark), "sentinel")


@pytest.mark.parametrize(
    ("cell", "words"),
    [("heavy", "text among"), ("<40", "text among"), ("-inf", "infinite"), ("60,5", "mixes"), ("60%", "percentages")],
)
def test_a_doubtful_cell_is_refused_with_its_place(cell, words):
    with pytest.raises(lr.DataError, match=f"“weight”.*{words}.*“{cell}” at row 4"):
        fit(with_cells("weight", {3: cell}))
    assert fit(with_cells("weight", {3: cell}), exclude="weight").to_dict()["data"]["rows_used"] == 80


def test_a_mark_that_could_be_either_is_refused():
    frame = CLEAN.assign(weight=[f"{x * 100:,.0f}" for x in CLEAN.weight])
    with pytest.raises(lr.DataError, match="decimal="):
        fit(frame)
    assert_twin(fit(frame, decimal="."), CLEAN.assign(weight=CLEAN.weight * 100))


def test_listed_answers_do_not_make_points_into_thousands(tmp_path):
    frame = CLEAN.assign(weight=[f"{x / 10:.3f}" for x in CLEAN.weight], answers=["1,2", "3"] * 40)
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(lr.DataError, match="decimal="):
        fit(tmp_path / "a.csv", exclude="answers")


def test_levels_merge_only_by_case_width_and_spaces():
    assert_twin(fit(CLEAN.assign(sex=[[sex, sex, f" {sex.upper()}"][row % 3] for row, sex in enumerate(CLEAN.sex)])))
    for levels in (["drug", "drug+", "None", "-"], ["AA", "Aa", "aa", "AA"]):
        assert fit(CLEAN.assign(sex=levels * 20), predictors="sex").terms.df.tolist() == [len(set(levels)) - 1]


@pytest.mark.parametrize("slip", ["Male.", "mle", "m"])
def test_a_slip_is_asked_about(slip):
    with pytest.raises(lr.QuestionError, match=f"“{slip}”"):
        fit(with_cells("sex", {3: slip}))


def test_a_slip_for_the_event_is_asked_about():
    frame = with_cells("died", {3: "yes."}, CLEAN.assign(died=np.where(CLEAN.died, "yes", "no")))
    with pytest.raises(lr.QuestionError, match=r"recode=.?died:yes\.=yes"):
        fit(frame, outcome="died", event="yes")


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(20, 98), 998, 999], ["998", "999"]),
        ([*range(0, 790, 10), -9], ["-9"]),
        ([1, 2] * 39 + [1, 9], ["9"]),
        ([*range(20, 99), -1], ["-1"]),
        ([*range(20, 100)], []),
        ([-1, 0, 1, 2] * 20, []),
        ([*range(10)] * 8, []),
    ],
)
def test_doubtful_codes_for_missing_are_pointed_out(values, codes):
    findings = fit(CLEAN.assign(age=values)).findings
    assert [it.message.split("age=")[1][:-1] for it in findings if it.code == "sentinel"] == codes


def test_a_point_marks_thousands_beside_decimal_commas(tmp_path):
    frame = CLEAN.assign(pay=1557 + 31 * (CLEAN.index % 17))
    written = frame.assign(pay=[f"{it:,}".replace(",", ".") for it in frame.pay])
    written.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    assert fit(tmp_path / "a.csv").coefficients.equals(fit(frame).coefficients)
