"""Past each stated limit comes a refusal that names it."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

import logit_report as lr
from logit_report.core import limits
from tests.support import CLEAN, HEADER, LINES, TEXT, fit, joined


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (joined(",".join(f"x{n}" for n in range(5001)), "1," * 5000 + "1"), "limit is 5,000"),
        (joined(HEADER, *LINES, "50,60.5," + "m" * 100_001 + ",1"), "line 82 is longer than the limit of 100,000"),
        (joined(HEADER, "50,60.5," + "m" * 200_000 + ",1", *LINES), "line 2 is longer than the limit of 100,000"),
        (TEXT.replace("age", "a" * 100_001), "header is longer"),
    ],
    ids=["columns", "late cell", "early cell", "header"],
)
def test_text(tmp_path, text, words):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(lr.DataError, match=words):
        fit(tmp_path / "a.csv")


def test_a_long_parquet_cell_is_refused_before_it_is_repeated(tmp_path):
    pd.DataFrame({"y": [0, 1] * 15_000, "text": pd.Categorical.from_codes([0] * 30_000, ["m" * 200_000])}).to_parquet(
        tmp_path / "a.parquet"
    )
    with pytest.raises(lr.DataError, match="row 1 is longer"):
        fit(tmp_path / "a.parquet")


def test_coefficients():
    frame = pd.DataFrame({"y": [0, 1] * 1200, "k": np.arange(2400) // 2})
    with pytest.raises(lr.DataError, match="1,200 coefficients"):
        fit(frame, categorical="k")
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 1000))).assign(y=[0, 1] * 5)
    with pytest.raises(lr.DataError, match="1,000 predictors"):
        fit(wide)


@pytest.mark.parametrize(
    ("formula", "words"),
    [("*".join(f"x{n}" for n in range(12)), "1,000 terms"), ("x0+" * 7000 + "x0", "20,000 characters")],
    ids=["terms", "length"],
)
def test_formulas(formula, words):
    with pytest.raises(lr.OptionError, match=words):
        fit(CLEAN.assign(**{f"x{n}": CLEAN.age for n in range(12)}), formula=f"died ~ {formula}")


def test_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    CLEAN.to_excel(tmp_path / "a.xlsx")
    for name in ("a.csv.gz", "a.xlsx"):
        with pytest.raises(lr.DataError, match="unpacks to more than"):
            fit(tmp_path / name)


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576", "XFD2000"])
def test_a_stray_cell_far_from_the_table(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(lr.DataError, match="stray cells"):
        fit(tmp_path / "a.xlsx")


def test_memory_is_judged_by_the_unpacked_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_free_memory", lambda: 60_000_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x,y\n" + b"1,0\n2,1\n" * 500_000))
    with pytest.raises(lr.DataError, match=r"scheduler=.?local"):
        fit(tmp_path / "a.csv.gz")
