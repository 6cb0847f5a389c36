"""Long work says what it is doing, and what remains."""

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from logit_report.cli.main import main
from logit_report.core import progress
from logit_report.core.progress import ANALYSIS, SCORING, VALIDATION, Stage, announce, counted, counting, watched
from logit_report.i18n.messages import Message
from tests.support import EXAMPLES


def heard_of(work, stages=ANALYSIS):
    heard = []
    with watched(heard.append, stages):
        work()
    assert [it.stage for it in heard] == sorted(it.stage for it in heard)
    return heard


def counts(heard, work):
    return [(it.done, it.total) for it in heard if it.total and it.work.text() == work]


def test_what_remains_is_judged_by_the_pace_and_a_count_within_a_count_is_silent(monkeypatch):
    clock = iter([1.0, 4.0])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))

    def work():
        announce(Stage.FURTHER)
        with counting(200, Message("progress.resampling")) as advance:
            assert list(counted("abc")) == ["a", "b", "c"]
            advance(40)

    assert [it.message.text() for it in heard_of(work)] == [
        "[1/7] Reading the data",
        "[6/7] Further analyses",
        "[6/7] Resampling, 0 of 200",
        "[6/7] Resampling, 40 of 200, about 12 s to go",
        "[6/7] Further analyses",
    ]


def test_imputations_and_resamples_are_counted():
    options = {"predictors": ["age", "sex"], "impute": "multiple", "imputations": 3, "bootstrap": 30, "folds": 2}
    heard = heard_of(lambda: lr.analyze(EXAMPLES / "titanic.csv", prediction=True, **options))
    assert counts(heard, "Imputing") == counts(heard, "Fitting the imputed data sets") == [(n, 3) for n in range(4)]
    assert counts(heard, "Resampling") == [(0, 30), (10, 30), (20, 30), (30, 30)]
    assert {it.stage for it in heard} == {1, 2, 3, 4, 5, 6}


def test_firths_profiles_are_counted():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"y": rng.integers(2, size=300), "ward": [f"w{it % 30}" for it in range(300)]})
    heard = heard_of(lambda: lr.analyze(rows, outcome="y", predictors="ward", method="firth", folds=0))
    done, totals = zip(*counts(heard, "Profiling the likelihood"), strict=True)
    assert done[0] == 0 < done[1] < done[-1] == totals[0] >= 30


@pytest.mark.parametrize(
    ("command", "stages", "work"),
    [
        ("parts -o r.json", ANALYSIS, "Reading the data"),
        ("validate m.json parts -o r.json", VALIDATION, "Validating"),
        ("predict m.json parts -o r.csv", SCORING, "Scoring"),
    ],
)
def test_the_pieces_of_an_input_are_counted(command, stages, work, tmp_path):
    rows = pd.read_csv(EXAMPLES / "pima_train.csv").rename(columns={"type": "outcome"})
    lr.analyze(rows).save("m.json")
    (tmp_path / "parts").mkdir()
    for at in range(4):
        rows[at::4].to_csv(tmp_path / "parts" / f"{at}.csv", index=False)
    heard = heard_of(lambda: main(command.split()), stages)
    assert {(0, 4), (4, 4)} <= set(counts(heard, work))
    assert heard[-1].stage == len(stages)
