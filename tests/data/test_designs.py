"""Matched sets and survey columns are noticed unasked, and ordinary tables are left alone."""

import numpy as np
import pandas as pd
import pytest

from logit_report.core.errors import OptionError, QuestionError
from tests.support import fit, patients


def sets(count=40, size=3, name="k"):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({name: np.repeat(np.arange(count) + 7, size), "died": np.tile(np.arange(size) == 0, count)})
    return frame.assign(died=frame.died.astype(int), x=random.normal(size=len(frame)) + frame.died / 2)


def method(frame, **options):
    return fit(frame, **options).results.fit.method


@pytest.mark.parametrize(
    "frame",
    [
        sets(),
        sets(3000, 2).sample(frac=1, random_state=1),
        sets().assign(k=lambda it: "S" + it.k.astype(str)),
        sets().assign(pooled=lambda it: it.k // 2, again=lambda it: it.k + 100),
        sets(name="pair_id").drop(range(0, 30, 3)),
        sets().drop([0]),
    ],
)
def test_sets_with_one_case_are_found(frame):
    assert method(frame) == "conditional"
    assert list(fit(frame).coefficients.term) == ["x"]


def test_repeated_measures_are_not_matched_sets():
    random = np.random.default_rng(5)
    visits = sets(60, 4, "patient_id").assign(died=random.binomial(1, 0.25, 240))
    lengths = random.integers(2, 6, 50)
    until_event = pd.DataFrame(
        [(who, visit, int(visit == last - 1)) for who, last in enumerate(lengths) for visit in range(last)],
        columns=["patient_id", "visit", "died"],
    )
    assert method(visits) == method(until_event) == method(sets(), cluster="k") == "ml"


PEOPLE = patients(400)
SKEWED = np.random.default_rng(2).lognormal(size=400)


@pytest.mark.parametrize(
    "columns",
    [
        {"pweight": SKEWED},
        {"抽出ウェイト": SKEWED},
        {"v17": SKEWED / SKEWED.mean()},
        {"pw": np.resize([44.21, 20.36, 15.1], 400)},
        {"wt": SKEWED * 900, "psu": np.arange(400) % 20},
        {"psu": np.arange(400) % 20},
    ],
)
def test_survey_columns_ask(columns):
    with pytest.raises(QuestionError, match="survey_weights=") as asked:
        fit(PEOPLE.assign(**columns), predictors=["age"])
    for answer in asked.value.answers:
        options = {name: it if name in ("exclude", "as_is") else it[0] for name, it in answer.items()}
        assert (method(PEOPLE.assign(**columns), **options) == "survey") == ("survey_weights" in answer)


def test_body_weights_and_a_trials_strata_do_not_ask():
    assert method(PEOPLE.assign(stratum=np.arange(400) % 4, birth_weight=SKEWED * 3000, wt=PEOPLE.age + SKEWED)) == "ml"


def test_a_design_that_is_half_declared_asks_for_the_rest():
    with pytest.raises(QuestionError, match=r"cluster=.?psu.?,? strata=.?strata"):
        fit(PEOPLE.assign(w=SKEWED, psu=np.arange(400) % 20, strata=np.arange(400) % 4), survey_weights="w")


def test_rounded_sampling_weights_are_not_frequencies_unless_the_user_insists():
    frame = PEOPLE.assign(w=(SKEWED * 900).round())
    with pytest.raises(OptionError, match=r"survey_weights=.?w"):
        fit(frame, weights="w")
    assert fit(frame, weights="w", as_is=["w"]).results.data.trials == frame.w.sum()
