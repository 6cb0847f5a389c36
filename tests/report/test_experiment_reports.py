"""The baseline table, the flow diagram and the reports of experiments, as a reader gets them."""

import re

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.inference.support import SEEDS, TITANIC
from tests.support import EXAMPLES, awkward, fit, titanic

AB = pd.DataFrame({"variant": ["A", "B"], "orders": [200, 250], "visitors": [10_000, 10_100]})


def written(analysis, folder, suffix=".md"):
    analysis.save(folder / f"report{suffix}")
    return (folder / f"report{suffix}").read_text(encoding="utf-8")


def test_an_ab_test_leads_with_the_rates_the_difference_and_the_lift(tmp_path):
    analysis = lr.analyze(AB, outcome="orders", trials="visitors")
    first_screen = written(analysis, tmp_path).split("\n## ")[0]
    assert re.search(r"2\.00%.*2\.48%.*\+0\.48 points.*\+23\.8%", first_screen, re.DOTALL)
    assert analysis.tables[0] == "rates"
    assert {"odds_ratios", "coefficients"} <= set(analysis.tables)
    assert titanic().to_dict().keys() - analysis.to_dict().keys() == {"baseline"}


def test_rows_and_counts_give_the_same_arms():
    rows = AB.loc[AB.index.repeat(AB.visitors)]
    rows = pd.DataFrame({"variant": rows.variant, "ordered": rows.groupby(level=0).cumcount() < rows.orders})
    counted = fit(AB, outcome="orders", trials="visitors", reference={"variant": "A"})
    assert fit(rows, outcome="ordered", reference={"variant": "A"}).to_dict()["arms"] == counted.to_dict()["arms"]


def test_clusters_widen_the_difference():
    random = np.random.default_rng(2)
    user = np.repeat(np.arange(200), 10)
    clicked = random.random(2000) < random.beta(1, 2, 200)[user]
    frame = pd.DataFrame({"user": user, "variant": np.where(user % 2, "B", "A"), "clicked": clicked})
    arm = fit(frame, outcome="clicked", cluster="user").to_dict()["arms"][1]
    means = frame.groupby(["variant", "user"]).clicked.mean().groupby("variant")
    se = np.sqrt((means.var() / 100).sum())
    assert arm["difference_high"] - arm["difference"] == pytest.approx(1.97 * se, rel=0.02)


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("formula", ["germinated ~ seed * extract", "germinated ~ seed + extract"])
def test_a_designed_experiment_leads_with_its_cells_in_every_format(formula, lang, tmp_path):
    analysis = fit(SEEDS, formula=formula, trials="seeds", lang=lang)
    assert analysis.tables[:3] == ["cells", "rates", "tests"]
    assert analysis.figures[0] == "interaction"
    assert "baseline" not in analysis.tables
    for suffix in (".html", ".docx", ".xlsx", ".tex", ".json"):
        analysis.save(tmp_path / f"report{suffix}")
    assert "201/295" in written(analysis, tmp_path)


def crossover(**more):
    """A cover helps in dry soil, and harms as much in damp soil."""
    grown = {"dry": [20, 22, 60, 62], "damp": [60, 62, 20, 22], **more}
    soils, counts = np.repeat(list(grown), 4), np.ravel(list(grown.values()))
    frame = pd.DataFrame({"soil": soils, "cover": ["no", "no", "yes", "yes"] * len(grown), "grown": counts, "n": 100})
    return frame, {"formula": "grown ~ soil * cover", "trials": "n"}


def test_opposite_effects_are_not_averaged_away_on_the_first_screen(tmp_path):
    frame, options = crossover()
    first_screen = written(fit(frame, **options), tmp_path).split("\n## ")[0]
    assert "do not show which rate is higher" not in first_screen
    for odds_ratio in (61 / 39 / (21 / 79), 21 / 79 / (61 / 39)):
        assert f"{odds_ratio:.2f} (" in first_screen


@pytest.mark.parametrize("reference", ["dry", "flooded"])
@pytest.mark.parametrize("count", [0, 100])
def test_a_level_with_one_outcome_leaves_the_other_factor_its_rates(count, reference):
    frame, options = crossover(flooded=[count] * 4)
    found = fit(frame, reference={"soil": reference}, dispersion="quasi", **options)
    bare, covered = (arm for arm in found.to_dict()["arms"] if arm["variable"] == "cover")
    assert [bare["rate"], covered["rate"]] == pytest.approx([(0.21 + 0.61 + count / 100) / 3] * 2)
    assert covered["difference_low"] == pytest.approx(-covered["difference_high"])


def test_the_interaction_plot_shows_a_cell_with_no_events(tmp_path):
    frame, options = crossover(flooded=[0] * 4)
    analysis = fit(frame, dispersion="quasi", **options)
    drawn = {
        len(line.get_xdata())
        for axes in analysis.figure("interaction").axes
        for line in axes.lines
        if line.get_marker() in ("o", "s")
    }
    assert max(drawn) == 3
    assert "drawn at its observed 0% or 100%" in written(analysis, tmp_path)


def test_the_inflation_of_an_interaction_is_explained(tmp_path):
    frame, options = crossover()
    assert "overlap by construction" in written(fit(frame, **options), tmp_path)
    assert "overlap by construction" not in written(titanic(), tmp_path)


def test_no_test_of_all_levels_is_told_when_it_left_one_out(tmp_path):
    frame = pd.DataFrame({"arm": [*"ABC"] * 3, "sold": [20, 0, 45, 50, 0, 15, 20, 0, 85], "shown": 1000})
    text = written(lr.analyze(frame, outcome="sold", trials="shown"), tmp_path)
    assert "ranged from 0% for arm = B" in text
    assert "due to chance" not in text


def test_cases_and_controls_get_no_probabilities_of_cells():
    analysis = fit(TITANIC, formula="survived ~ pclass * sex", case_control=True, pairwise=["pclass"])
    assert "cells" not in analysis.to_dict()
    assert len(analysis.to_dict()["pairwise"]) == 6
    assert not any(column.startswith("overall") for column in analysis.table("baseline"))


def test_the_flow_is_drawn_only_when_rows_were_excluded(tmp_path):
    assert "flow" not in fit(EXAMPLES / "birthwt.csv", outcome="low").figures
    page = written(titanic(), tmp_path, ".html")
    for text in ("In the data (n = 1,309)", "missing values (n = 266)", "age: 263", "Analysed (n = 1,043)"):
        assert text in page


def test_a_wide_baseline_table_folds_the_rest_away():
    random = np.random.default_rng(5)
    frame = pd.DataFrame({f"x{at}": random.choice(["left", "right"], 900) for at in range(34)})
    frame["town"], frame["y"] = random.choice([*"abcdefghijkl"], 900), random.integers(0, 2, 900)
    analysis = fit(frame, outcome="y")
    lengths = {name: len(analysis.table(name)) for name in analysis.tables if name.startswith("baseline")}
    assert lengths == {"baseline": 30, "baseline_rest": 6, "baseline_of_town": 13}


def test_names_stay_text_in_the_baseline_table(tmp_path):
    assert "<b>y" not in written(awkward(), tmp_path, ".html")
