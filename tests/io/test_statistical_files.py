"""SPSS, Stata and SAS files: weights, dates, floats, labels, encodings and data sets."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import logit_report as lr
from tests.io.support import cells, opened, said
from tests.support import CLEAN, assert_twin, fit

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}
# 1 March 2020 is day 21,975 for Stata and SAS, and second 13,802,400,000 for SPSS.
DAY, SPSS_SECOND = 21_975, 13_802_400_000


def written(folder, suffix, frame, **settings):
    WRITERS[suffix](pd.DataFrame(frame), str(path := folder / f"a.{suffix}"), **settings)
    return path


@pytest.mark.parametrize(
    ("suffix", "display", "number", "read"),
    [
        *(("sav", it, SPSS_SECOND, "2020-03-01") for it in ("DATE11", "ADATE10", "SDATE10", "MOYR8", "QYR8", "WKYR10")),
        ("sav", "DATETIME20", SPSS_SECOND + 37_800, "2020-03-01 10:30:00"),
        ("sav", "TIME8", 36 * 3600, 1.5),
        ("sav", "DTIME11", -6 * 3600, -0.25),
        ("sav", "DOLLAR8", 12, 12),
        *(("dta", it, DAY, "2020-03-01") for it in ("%td", "%tdDD/NN/CCYY", "%-tdnn/dd/YY", "%dD_m_Y")),
        ("dta", "%td", 2_936_549, "9999-12-31"),
        ("dta", "%td", -131_487, "1600-01-01"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", DAY * 86_400e3 + 1500, "2020-03-01 00:00:01.500"),
        ("dta", "%tcHH:MM", 36 * 3600e3, 1.5),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tmMon_CCYY", 60 * 12 + 2, "2020-03-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%ty", 2020, 2020),
        *(("xpt", it, DAY, "2020-03-01") for it in ("DATE9", "YYMMDDS10", "MONYY7", "WORDDATE", "NENGO", "E8601DA")),
        ("xpt", "E8601DT19", DAY * 86_400 + 60, "2020-03-01 00:01:00"),
        ("xpt", "DTDATE9", DAY * 86_400, "2020-03-01"),
        ("xpt", "HHMM5", 36 * 3600, 1.5),
        ("xpt", "TOD8", 37_800, "10:30:00"),
        ("xpt", "DAYGROUP", 3, 3),
    ],
)
def test_a_display_format_tells_what_a_number_is(tmp_path, suffix, display, number, read):
    path = written(tmp_path, suffix, {"x": [float(number), np.nan], "y": [1.0, 2.0]}, variable_format={"x": display})
    assert cells(path)["x"] == [read, None]


def test_a_date_beyond_any_calendar_spoils_no_other(tmp_path):
    path = written(tmp_path, "dta", {"x": [1e30, DAY]}, variable_format={"x": "%td"})
    assert cells(path)["x"][1].startswith("2020-03-01")


def test_durations_are_said_to_be_in_days(tmp_path):
    assert "in days" in said(written(tmp_path, "sav", {"x": [3600.0]}, variable_format={"x": "TIME8"}))


def test_statas_float_keeps_its_digits(tmp_path):
    frame = pd.DataFrame({"dose": [0.1, 0.3, 26.7], "id": [16_777_216, 123_456_792, 5]}, dtype="float32")
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    assert cells(tmp_path / "a.dta") == {"dose": [0.1, 0.3, 26.7], "id": [16_777_216, 123_456_792, 5]}


@pytest.mark.parametrize("compressed", [False, True])
def test_the_case_weight_is_found_behind_long_text(tmp_path, compressed):
    frame = {"note": ["x" * 20, "y"], "age": [1.0, 2.0], "count": [10.0, 90.0], "last": [0.0, 1.0]}
    settings = {"column_labels": {"note": "Notes", "age": "Age"}, "missing_ranges": {"age": [{"lo": 98, "hi": 99}]}}
    path = written(tmp_path, "sav", frame, row_compress=compressed, **settings)
    assert opened(path).weights is None
    content = bytearray(path.read_bytes())
    # The text takes three records, so the count's is the fifth.
    struct.pack_into("<i", content, 76, 5)
    path.write_bytes(content)
    assert opened(path).weights == "count"


def test_a_portable_files_case_weight(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"X": [1.0, 2.0], "COUNT": [10.0, 90.0]}), str(path := tmp_path / "a.por"))
    assert opened(path).weights is None
    text = "".join(path.read_text("latin-1").splitlines()).replace("/70/", "/65/COUNT70/", 1)
    path.write_text("".join(text[at : at + 80].ljust(80, "Z") + "\n" for at in range(0, len(text), 80)), "latin-1")
    assert opened(path).weights == "COUNT"


def test_every_declared_label_is_kept_with_its_code(tmp_path):
    labels = {"sex": {"m": "man", "f": "woman", "u": "unknown"}, "region": {1: "EU", 2: "NA"}, "age": {99: "refused"}}
    frame = {"sex": ["m", "f", ""], "region": [2.0, 1.0, np.nan], "age": [40.0, 99.0, 50.0]}
    path = written(tmp_path, "sav", frame, variable_value_labels=labels)
    assert cells(path) == {"sex": ["man", "woman", None], "region": ["NA", "EU", None], "age": [40, 99, 50]}
    assert (opened(path).value_labels, opened(path).labelled) == (labels, {"sex", "region"})


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_of_two_data_sets(tmp_path, version):
    first = written(tmp_path, "xpt", {"x": [1.0, 2.0]}, table_name="DM", file_format_version=version).read_bytes()
    path = written(tmp_path, "xpt", CLEAN, table_name="ADSL", file_format_version=version)
    path.write_bytes(first + path.read_bytes()[240:])
    with pytest.raises(lr.OptionError, match=r"sheet=.?ADSL"):
        fit(path)
    assert cells(path, sheet="DM") == {"x": [1, 2]}
    assert_twin(fit(path, sheet="adsl"))
    with pytest.raises(lr.OptionError, match="no data set “AE”"):
        fit(path, sheet="AE")


@pytest.mark.parametrize(("suffix", "settings"), [("dta", {"version": 12}), ("dta", {"version": 13}), ("xpt", {})])
@pytest.mark.parametrize(("word", "encoding"), [("死亡", "cp932"), ("décè", "cp1252"), ("éé", "utf-8")])
def test_a_file_that_does_not_state_its_encoding(tmp_path, suffix, settings, word, encoding):
    path = written(tmp_path, suffix, {"x": ["QQQQ", "b"]}, **settings)
    path.write_bytes(path.read_bytes().replace(b"QQQQ", word.encode(encoding)))
    assert cells(path) == cells(path, encoding=encoding) == {"x": [word, "b"]}


@pytest.mark.parametrize(("number", "needs_naming"), [(138, False), (0, False), (20, True), (69, True), (250, True)])
def test_sas_character_sets(saved, number, needs_naming):
    # From R: haven::write_sas(data.frame(x = c(1, 2), s = c("QQQQ", "b"), d = as.Date("2020-03-01")), path)
    content = gzip.decompress(Path(__file__).with_name("two_rows.sas7bdat.gz").read_bytes())
    path = saved(content[:70] + bytes([number]) + content[71:].replace(b"QQQQ", "死亡".encode("cp932")), "a.sas7bdat")
    assert cells(path, encoding="cp932") == {"x": [1, 2], "s": ["死亡", "b"], "d": ["2020-03-01"] * 2}
    if needs_naming:
        with pytest.raises(lr.DataError, match="Name its encoding"):
            opened(path)
    else:
        assert cells(path)["s"] == ["死亡", "b"]


def test_an_encoding_goes_by_any_of_its_names(tmp_path):
    path = written(tmp_path, "sav", CLEAN)
    for name in ("latin1", "sjis", "euc_jp", "UTF8", "windows-1252", "mac_roman"):
        assert list(cells(path, encoding=name)) == list(CLEAN)
    with pytest.raises(lr.OptionError, match="no encoding “klingon”"):
        opened(path, encoding="klingon")


def test_files_that_threads_read_keep_their_own_rows(tmp_path):
    for number in range(20):
        pyreadstat.write_sav(pd.DataFrame({"x": [float(number)] * 2000}), tmp_path / f"{number:02}.sav")
    assert cells(tmp_path)["x"] == np.repeat(range(20), 2000).tolist()
