"""On a real two-process cluster, the same code gives the same numbers."""

import logging
import os
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from logit_report.cli.main import main
from logit_report.core import limits, tally
from logit_report.core.progress import ANALYSIS, Stage, watched
from logit_report.distributed.parts import ClusterParts
from logit_report.report.writers.json import as_dict
from logit_report.spec.options import Options
from logit_report.workflows import pipeline


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
    }
    with (
        distributed.LocalCluster(host="127.0.0.1", **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        # Every test then has parts both on disk and in memory.
        client.run(set_memory_share, 0, workers=list(client.nthreads())[:1])
        yield client


def set_memory_share(share):
    """Returns the worker's share until now."""
    before = dask.config.get("logit_report.memory_share", 0.25)
    dask.config.set({"logit_report.memory_share": share})
    return before


@pytest.fixture
def on_disk(client):
    shares = client.run(set_memory_share, 0)
    yield
    for worker, share in shares.items():
        client.run(set_memory_share, share, workers=[worker])


def table(rows):
    """Its last rows hold a level, a decimal and gaps that no earlier row does."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=rows).round(4),
            "visits": random.poisson(3, rows).astype(float),
            "arm": random.choice(["a", "b", "c"], rows),
            "site": random.integers(60, size=rows),
            "n": random.integers(5, 30, rows),
        }
    )
    frame.loc[rows - 60 :, "arm"] = "late"
    frame.loc[rows - 1, "visits"] = 2.5
    p = 1 / (1 + np.exp(1 - frame.x - 0.1 * frame.visits - (frame.arm == "b")))
    frame["y"], frame["s"] = random.binomial(1, p), random.binomial(frame.n, p)
    frame.loc[rows - 100 :: 5, "x"] = np.nan
    return frame


def in_files(frame, folder, suffix, count=5):
    folder.mkdir()
    for index, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
        part = frame.iloc[rows]
        (part.to_csv if suffix == "csv" else part.to_parquet)(folder / f"part-{index}.{suffix}", index=False)
    return folder


def assert_same(found, expected, where=""):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        # These say where and from what files the work was done.
        for key in expected.keys() - {"engine", "command", "digest", "cleaning", "place", "evidence", "message"}:
            assert_same(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_same(one, other, where)
    else:
        assert found == (pytest.approx(expected, rel=1e-8, abs=1e-8) if isinstance(expected, float) else expected), (
            where
        )


BINARY = {"outcome": "y", "predictors": ["x", "visits", "arm"]}
PREDICTION = BINARY | {"prediction": True, "bootstrap": 20, "folds": 3}


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("csv", BINARY),
        ("parquet", {"outcome": "s", "trials": "n", "formula": "~ x * arm + spline(visits, 3)"}),
        ("parquet", BINARY | {"impute": {"x": "median"}, "test_size": 0.25, "folds": 4, "weights": "n"}),
        ("csv", BINARY | {"cluster": "site", "link": "probit"}),
        ("csv", PREDICTION | {"predictors": ["x", "arm"], "add": "visits", "subgroups": "arm", "shrink": True}),
        ("csv", PREDICTION | {"weights": "n", "impute": {"x": "median"}, "penalty": "cv", "exclude": "site"}),
        ("parquet", {"outcome": "y", "formula": "~ x + arm", "cluster": "visits"}),
        ("csv", BINARY | {"exposure": "arm", "randomised": True, "cluster": "site"}),
        ("csv", BINARY | {"exposure": "x", "subgroups": ["arm"], "exclude": ["site"]}),
    ],
)
def test_files_on_a_cluster_equal_one_frame_in_memory(client, tmp_path, suffix, options):
    frame = table(3000)
    spread = lr.analyze(in_files(frame, tmp_path / "data", suffix), scheduler=client.scheduler.address, **options)
    assert_same(spread.to_dict(), lr.analyze(frame, **options).to_dict())
    assert "late" in spread.coefficients.level.tolist()
    assert spread.results.fit.engine == "kernel"


@pytest.mark.parametrize(
    "options",
    [{}, {"where": "x > -1 and arm != 'c'", "cut": {"x": [0, 1]}, "recode": "arm:late=a", "as_of": "2025-01-01"}],
)
def test_rules_and_preparation_decide_on_a_cluster_as_in_memory(client, tmp_path, options):
    frame, row = table(1200).drop(columns=["s", "n", "site"]).rename(columns={"y": "died"}), np.arange(1200)
    frame = frame.assign(
        futime=row * 37 % 101 + 5,
        unit=row * 7 % 60,
        urban=row * 7 % 60 % 4 // 2,
        income=np.where(row % 50, row * 13 % 307, 9999),
        smoker=np.resize(["Y", "no", "Yes", "N", "Y", "no", "no"], 1200),
        joined=(np.datetime64("2020-01-01") + row * 11 % 700).astype(str),
    )
    spread = lr.analyze(in_files(frame, tmp_path / "data", "csv"), scheduler=client.scheduler.address, **options)
    assert_same(spread.to_dict(), lr.analyze(frame, **options).to_dict())
    terms = spread.terms.set_index("term").df
    assert (spread.results.data.cluster, terms["smoker"], "futime" in terms) == ("unit", 1, False)
    assert ("joined" in terms, terms["x"]) == ((True, 2) if options else (False, 1))


def test_a_dask_frame_with_binned_scores(client):
    frame = table(tally.EXACT_ROWS + 5000)
    parts = dd.from_pandas(frame, npartitions=3)
    spread, local = lr.analyze(parts, scheduler=client.scheduler.address, **BINARY), lr.analyze(frame, **BINARY)
    assert spread.results.binned
    assert_same(spread.to_dict(), local.to_dict())
    pd.testing.assert_series_equal(
        spread.predict(parts).compute(scheduler=client).probability, local.predict(frame).probability
    )


def test_a_dask_frame_keeps_its_named_index_and_its_order_of_levels(client, tmp_path):
    frame = table(600).dropna()[["y", "x", "arm"]].set_index("x").sort_index()
    frame["arm"] = pd.Categorical(frame.arm, ["c", "late", "a", "b"], ordered=True)
    frame.to_parquet(tmp_path / "data.parquet")
    spread = lr.analyze(dd.read_parquet(tmp_path / "data.parquet"), scheduler=client.scheduler.address)
    assert_same(spread.to_dict(), lr.analyze(frame).to_dict())
    assert spread.coefficients.level.tolist()[2:] == ["late", "a", "b"]


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr("logit_report.distributed.client._CONNECT_SECONDS", 1)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty,
        pytest.raises(lr.OptionError, match="no workers"),
    ):
        lr.analyze(table(500), scheduler=empty.scheduler_address)


def test_a_killed_worker_changes_nothing(client, tmp_path):
    frame, killed = table(3000), []

    def kill_one(progress):
        if progress.work == Stage.INTERVALS.value and not killed:
            held = client.has_what()
            victim = max(held, key=lambda worker: len(held[worker]))
            killed.append(len(held[victim]))
            os.kill(client.run(os.getpid)[victim], 9)

    options = Options.of(BINARY | {"scheduler": client.scheduler.address})
    with watched(kill_one, ANALYSIS):
        results = pipeline.run(in_files(frame, tmp_path / "data", "parquet"), options).report.results
    assert killed[0] > 0
    assert_same(as_dict(results, "en"), lr.analyze(frame, **BINARY).to_dict())
    client.wait_for_workers(2)


def stored_files(dask_worker):
    return {path.name for path in Path(dask_worker.local_directory).glob("logit_report-*")}


def test_parts_move_between_workers_and_leave_no_file_behind(client, on_disk):
    def files():
        return set().union(*client.run(stored_files).values())

    earlier, parts = files(), ClusterParts(client, [10, 20, 30]).map(np.arange).keep()
    for worker in client.nthreads():
        loaded = client.submit(
            lambda stored: [it.load().sum() for it in stored], parts.stored, workers=worker, pure=False
        )
        assert loaded.result() == [45, 190, 435]
    assert len(files() - earlier) >= 3
    del parts, loaded
    for _ in range(600):
        if not (left := files() - earlier):
            break
        time.sleep(0.1)
    assert not left


def test_parts_stay_in_memory_until_they_fill_its_share(client, on_disk):
    def kept(count):
        parts = ClusterParts(client, [1_000_000] * count).map(np.arange).keep()
        assert parts.sum(len) == 1_000_000 * count
        return parts

    def files():
        return set().union(*client.run(stored_files).values()) - earlier

    earlier = set().union(*client.run(stored_files).values())
    limit = next(iter(client.scheduler_info()["workers"].values()))["memory_limit"]
    client.run(set_memory_share, 30e6 / limit)  # room for three parts of 8 MB
    few = kept(2)
    assert not files()
    more = kept(10)
    assert 6 <= len(files()) <= 9
    del few, more


def test_a_full_disk_is_refused(client, on_disk, tmp_path):
    def set_folder(dask_worker, folders):
        before, dask_worker.local_directory = dask_worker.local_directory, folders[dask_worker.address]
        return before

    folders = client.run(set_folder, folders=dict.fromkeys(client.nthreads(), str(tmp_path / "absent")))
    try:
        with pytest.raises(lr.OptionError, match="DASK_TEMPORARY_DIRECTORY"):
            lr.analyze(in_files(table(500), tmp_path / "data", "csv"), scheduler=client.scheduler.address, **BINARY)
    finally:
        client.run(set_folder, folders=folders)


def test_a_full_disk_is_refused_by_a_part_that_moved_with_its_source(client, on_disk, tmp_path):
    def set_folder(dask_worker, folder):
        before, dask_worker.local_directory = dask_worker.local_directory, folder
        return before

    first, second = client.nthreads()
    with dask.annotate(workers=[first]):
        parts = ClusterParts(client, [10]).map(np.arange).keep().map(np.square).cache()
        assert parts.sum(np.sum) == 285
    folder = client.run(set_folder, folder=str(tmp_path / "absent"), workers=[second])[second]
    try:
        with dask.annotate(workers=[second]), pytest.raises(lr.OptionError, match="DASK_TEMPORARY_DIRECTORY"):
            parts.sum(np.sum)
    finally:
        client.run(set_folder, folder=folder, workers=[second])


def test_a_worker_names_the_file_and_line_of_a_fault(client, tmp_path):
    frame = table(500).astype({"x": object})
    frame.loc[403, "x"] = "<0.1"
    with pytest.raises(lr.DataError, match=r"“<0.1” at line 5 of part-4.csv"):
        lr.analyze(in_files(frame, tmp_path / "data", "csv"), scheduler=client.scheduler.address, **BINARY)


def test_the_command_line_starts_its_own_cluster_and_predict_uses_one(client, tmp_path):
    frame = table(500)
    pattern, model = str(in_files(frame, tmp_path / "data", "csv") / "part-*.csv"), str(tmp_path / "m.json")
    report = tmp_path / "r.md"
    assert (
        main([pattern, "--outcome", "y", "--exclude", "s", "--scheduler", "local", "-o", model, "-o", str(report)]) == 0
    )
    assert "Dask" in report.read_text(encoding="utf-8")
    assert (
        main(["predict", model, pattern, "-o", str(tmp_path / "out.csv"), "--scheduler", client.scheduler.address]) == 0
    )
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").probability, lr.load(model).predict(frame).probability)


def test_without_a_scheduler_too_large_an_input_is_refused_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_free_memory", lambda: 100_000_000)
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(200_000_000)
    with pytest.raises(lr.DataError, match=r"scheduler=.?local"):
        lr.analyze(tmp_path / "large.csv")


def test_a_model_is_validated_alike_on_the_cluster(client):
    frame = table(600)
    model, options = lr.analyze(frame, **BINARY), {"threshold": "youden", "where": "visits > 0", "cluster": "arm"}
    spread = model.validate(dd.from_pandas(frame, npartitions=3), scheduler=client.scheduler.address, **options)
    assert_same(spread.to_dict(), model.validate(frame, **options).to_dict())
