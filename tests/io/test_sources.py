"""Folders, standard input, Parquet and tables in memory."""

import gzip
import io
import sys
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import logit_report as lr
from logit_report.io.source import input_files, load_locally
from tests.io.support import cells, opened, said, workbook
from tests.support import CLEAN, HEADER, LINES, TEXT, assert_twin, fit, joined

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def test_a_folder_of_every_format(tmp_path):
    for index, (suffix, write) in enumerate(WRITERS.items()):
        write(CLEAN[10 * index : 10 * index + 10].reset_index(drop=True), tmp_path / f"{index}.{suffix}")
    assert_twin(fit(tmp_path))
    assert_twin(fit(tmp_path, encoding="utf-8", header=1))
    assert not said(tmp_path)


def test_what_a_folder_skips_is_named(saved, tmp_path):
    for name in ("a.csv", "b.ods", "_old.csv", "README.txt", "_SUCCESS", ".DS_Store", "~$a.xlsx"):
        saved(TEXT, name)
    assert [path.name for path in input_files(tmp_path)] == ["a.csv"]
    assert said(tmp_path).endswith("“README.txt”, “_old.csv” and “b.ods”.")


def test_a_pattern_can_match_folders(tmp_path):
    for site, rows in (("A", CLEAN[:30]), ("B", CLEAN[30:])):
        (tmp_path / f"site={site}").mkdir()
        rows.to_csv(tmp_path / f"site={site}" / "part.csv", index=False)
    assert cells(tmp_path / "site=*")["site"] == ["A"] * 30 + ["B"] * 50


@pytest.mark.parametrize(
    ("log", "name"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/1.commit", "Hudi")],
)
@pytest.mark.parametrize("named", [".", "table", "table/site=A", "table/*/*.parquet"])
def test_a_table_that_keeps_superseded_rows_is_refused(tmp_path, log, name, named):
    for path in (tmp_path / "table" / log, part := tmp_path / "table/site=A/part.parquet"):
        path.parent.mkdir(parents=True, exist_ok=True)
        CLEAN.to_parquet(path)
    with pytest.raises(lr.DataError, match=name):
        fit(tmp_path / named)
    assert_twin(fit(part))


def test_such_a_table_is_not_known_by_everyday_names(tmp_path):
    (tmp_path / "snapshot").mkdir()
    CLEAN.to_parquet(tmp_path / "snapshot" / "snapshot-2024.parquet")
    assert_twin(fit(tmp_path))
    CLEAN.to_parquet(tmp_path / "ducklake-01970a4b-1c2d-7e3f-8a4b-5c6d7e8f9a0b.parquet")
    with pytest.raises(lr.DataError, match="DuckLake"):
        fit(tmp_path)


@pytest.mark.parametrize(("content", "words"), [("", "empty"), (joined(HEADER, *LINES, "1,2", *LINES), "line 82")])
def test_a_refusal_names_its_file(saved, tmp_path, content, words):
    saved(TEXT, "a.csv")
    saved(content, "b.csv")
    with pytest.raises(lr.DataError, match=rf"In “b\.csv”.*{words}"):
        fit(tmp_path)


def test_percentages_in_one_file_alone_are_refused(saved, tmp_path):
    saved("n,share\n1,50%\n", "a.csv")
    workbook(tmp_path / "b.xlsx", [["n", "share"], [2, 0.5]], lambda sheet: setattr(sheet["B2"], "number_format", "0%"))
    with pytest.raises(lr.DataError, match="percent format in “share”"):
        opened(tmp_path)


def test_small_files_are_worked_on_together(saved, tmp_path):
    for start in range(0, 80, 4):
        saved(joined(HEADER, *LINES[start : start + 4], "", "Source: ward records"), f"{start:02}.csv")
    (sheet,) = load_locally(opened(tmp_path)).items
    assert (len(sheet), sheet.blank_rows, len(sheet.footer_lines)) == (80, 20, 20)
    assert_twin(fit(tmp_path))


@pytest.mark.parametrize("suffix", WRITERS)
def test_standard_input(tmp_path, monkeypatch, suffix):
    WRITERS[suffix](CLEAN, path := tmp_path / f"a.{suffix}")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert input_files("-") == []
    assert_twin(fit("-"))
    with pytest.raises(lr.DataError, match="empty"):
        fit("-")


@pytest.mark.parametrize("encoding", ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"])
def test_delta_encoded_parquet(tmp_path, encoding):
    encodings = {"sex": encoding, "age": "DELTA_BINARY_PACKED"}
    pq.write_table(pa.table(CLEAN), path := tmp_path / "a.parquet", use_dictionary=False, column_encoding=encodings)
    assert_twin(fit(path))


def test_parquet_intervals_are_durations():
    # From DuckDB: from (values (interval 36 hours), (null), (interval '1 month 2 days')) t(stay)
    path = Path(__file__).with_name("intervals.parquet")
    assert cells(path) == {"stay": [1.5, None, 32]}
    assert "in days" in said(path)


NESTED = {
    "list": pa.array([[str(row), "b"] for row in range(80)]),
    "struct": pa.array([{"sex": str(row), "on": date(2020, 1, 1), "in": [row]} for row in range(80)]),
    "map": pa.array([[("a", row)] for row in range(80)], pa.map_(pa.string(), pa.int64())),
    "far dates": pa.array([[10**9 + row] for row in range(80)], pa.list_(pa.date32())),
    "nanoseconds": pa.array([{"at": row + 1} for row in range(80)], pa.struct({"at": pa.time64("ns")})),
    "categories": pa.array([[str(row)] for row in range(80)], pa.list_(pa.dictionary(pa.int32(), pa.string()))),
    "bytes": pa.array([bytes([255, row]) for row in range(80)]),
    "nothing": pa.nulls(80),
}


@pytest.mark.parametrize("kind", NESTED)
def test_nested_parquet_columns(tmp_path, kind):
    pq.write_table(
        pa.table(CLEAN).add_column(0, "extra", NESTED[kind]), path := tmp_path / "a.parquet", row_group_size=30
    )
    assert_twin(fit(path, exclude="extra"))


TABLES = {
    "arrow": lambda: pa.table(CLEAN),
    "batches": lambda: pa.table(CLEAN).to_reader(30),
    "polars": lambda: pl.DataFrame(CLEAN.to_dict("list")),
    "polars categories": lambda: pl.DataFrame(CLEAN.to_dict("list")).cast({"sex": pl.Categorical, "died": pl.Boolean}),
    "lists": lambda: CLEAN.to_dict("list"),
    "arrays": lambda: {name: np.asarray(column) for name, column in CLEAN.items()},
    "polars columns": lambda: pl.DataFrame(CLEAN.to_dict("list")).to_dict(),
    "mixed": lambda: CLEAN.to_dict("list") | {"age": CLEAN.age.set_axis(range(100, 180))},
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_in_memory(kind):
    assert_twin(fit(TABLES[kind]()))


def test_the_types_of_a_polars_frame():
    frame = pl.DataFrame(
        {
            "grade": pl.Series(["high", None], dtype=pl.Enum(["low", "high"])),
            "seen": [date(2020, 3, 1), None],
            "stay": [timedelta(hours=36), None],
            "dose": [Decimal("0.3"), None],
        }
    )
    assert [column[0] for column in cells(frame).values()] == ["high", "2020-03-01", 1.5, 0.3]
    assert opened(frame).orders == {"grade": ["low", "high"]}


def test_single_values_are_one_row():
    assert cells({"age": 61, "sex": "male"}) == {"age": [61], "sex": ["male"]}


@pytest.mark.parametrize(
    ("data", "words"),
    [({"a": [1, 2], "b": [1]}, "differ in length"), ({}, "empty"), ([1], "This list"), (pd.Series([1]), "This Series")],
)
def test_what_is_no_table(data, words):
    with pytest.raises(lr.DataError, match=words):
        opened(data)
