"""A table saved in any ordinary way gives the fit of its clean twin; a broken file is refused with the place."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

import logit_report as lr
from logit_report.io import delimited
from tests.support import CLEAN, HEADER, LINES, TEXT, assert_twin, cleaning, fit, joined

GROUPS = "dose,killed,exposed\n1,2,20\n2,6,21\n4,11,19\n8,17,22\n"


TWINS = {
    "mac line ends": TEXT.replace("\n", "\r"),
    "bars": TEXT.replace(",", "|"),
    "spaces": TEXT.replace(",", "  "),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": TEXT.replace(",", "\t").replace(".", ","),
    "separator hint": "sep=;\n" + TEXT.replace(",", ";"),
    "utf-16": TEXT.encode("utf-16"),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "row names without a header cell": joined(HEADER, *(f"{row},{line}" for row, line in enumerate(LINES, 1))),
    "long preamble": joined(*(f"Item {n}:,value {n},remark," for n in range(8)), "") + TEXT,
    "joined end to end": joined(HEADER, *LINES[:30], "\ufeff" + HEADER, *LINES[30:]),
    "totals and notes": TEXT + ",,Total (n = 80),40\n\nSource: ward records\n",
    "statistics below": TEXT + "Min,40,,0\nMax,80,,1\nMean,60.2,,0.5\n",
    "cells guarded from Excel": joined(HEADER, *(f'="{line[:2]}"{line[2:]}' for line in LINES)),
    "end-of-file mark": TEXT + "\x1a",
}


@pytest.mark.parametrize("name", TWINS)
def test_text_twin(saved, name):
    assert_twin(fit(saved(TWINS[name])))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_japanese_text(saved, encoding):
    text = TEXT.replace(HEADER, "年齢,体重,性別,死亡").replace("female", "女").replace("male", "男")
    analysis = fit(saved(gzip.compress(text.encode(encoding)), "表.csv.gz"))
    assert_twin(analysis)
    assert list(analysis.terms.term) == ["年齢", "体重", "性別"]


def test_a_header_that_begins_like_another_format(saved):
    assert_twin(fit(saved(TEXT.replace("age", "PAR1"))))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (joined(*LINES), "no header"),
        (joined(*(f"P{row},{line}" for row, line in enumerate(LINES))), "no header"),
        (joined(HEADER), "no rows"),
        ("", "empty"),
        (joined(HEADER, *LINES[:5], "1,2", *LINES[5:]), "line 7 has 2 cells"),
        (joined(HEADER, *LINES[:5], '50,60.5,"male,1', *LINES[5:]), "opened on line 7"),
        (joined(HEADER, "years,kg,,", *LINES), "“years” at line 2"),
        (joined(HEADER, "年齢,体重,性別,死亡", *LINES), "line 2"),
        (TEXT.replace("weight", "age"), "columns 1 and 2"),
        (b"%PDF-1.4\n", "PDF"),
    ],
    ids=range(10),
)
def test_refusal(saved, content, words):
    with pytest.raises(lr.LogitReportError, match=words):
        fit(saved(content), outcome=None if "no header" in words else "died")


@pytest.mark.parametrize(
    ("text", "trials"),
    [
        (GROUPS + "Total,36,82\n", 82),
        (GROUPS + "15,36,82\n", 82),
        (GROUPS + "15,36,82\nSource: notebook 4\n", 82),
        ("Survey,2020,\nward,sex,died\n" + "a,f,yes\nb,m,no\na,m,no\nb,f,no\nb,m,yes\na,f,no\n" * 2, 12),
        ("resection,dead,total\npartial,4,50\nsubtotal,6,30\ntotal,12,40\n", 120),
        ("effort,dead,total\nlow,4,40\naverage,6,40\nmax,12,40\n", 120),
        ("site,dead,total\nNorth,4,50\nSouth,6,30\nWest,12,40\nAll,22,120\n", 120),
        ("群,死亡,総数\n甲,4,50\n乙,6,30\n丙,12,40\n合計,22,120\n注1 単位は匹\n", 120),
    ],
    ids=range(8),
)
def test_totals_go_and_real_rows_stay(saved, text, trials):
    assert fit(saved(text)).to_dict()["data"]["trials"] == trials


def test_a_dog_called_max_is_a_row(saved):
    frame = CLEAN.drop(columns="sex").assign(dog=[*(f"dog {n}" for n in range(79)), "Max"])
    assert fit(saved(frame.to_csv(index=False))).to_dict()["data"]["rows_used"] == 80


@pytest.mark.parametrize("size", [40, 97, 300])
def test_pieces_keep_the_rows_and_their_lines(saved, monkeypatch, size):
    monkeypatch.setattr(delimited, "PIECE_BYTES", size)
    notes = [f'{line},"seen\r\ntwice"' if row == 9 else f"{line}," for row, line in enumerate(LINES)]
    lines = ["Ward 3", "", HEADER + ",note", *notes[:40], "", *notes[40:]]
    analysis = fit(saved("\r\n".join(lines)))
    assert_twin(analysis)
    assert "1 blank row" in cleaning(analysis)
    lines[70] = "old," + lines[70].partition(",")[2]
    with pytest.raises(lr.DataError, match="“old” at line 72"):
        fit(saved("\r\n".join(lines)))


def test_a_folder_names_the_file_at_fault(saved, tmp_path):
    saved(joined(HEADER, *LINES[:30]), "a.csv")
    saved(CLEAN[30:][["died", "sex", "weight", "age"]].to_csv(index=False), "b.csv")
    assert_twin(fit(tmp_path))
    saved(joined(HEADER, "old,60.5,male,1"), "c.csv")
    with pytest.raises(lr.DataError, match=r"line 2 of c\.csv"):
        fit(tmp_path)


def workbook(path, sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path)
    return path


ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]


def test_a_table_on_a_later_sheet_below_a_title(tmp_path):
    notes = [[f"Remark {n}"] for n in range(150)] + [[None] * 30 + ["stray"]]
    table = [[], [None, "Ward 3"], [], *([None, *row] for row in ROWS)]
    analysis = fit(workbook(tmp_path / "a.xlsx", {"Notes": notes, "Data": table}))
    assert_twin(analysis)
    assert "“Notes”" in cleaning(analysis)


def test_like_sheets_are_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"2023": ROWS[:50], "2024": ROWS})
    with pytest.raises(lr.OptionError, match=r"sheet=.?2024"):
        fit(path)
    assert_twin(fit(path, sheet=2024))


def test_a_header_of_two_rows_with_merged_cells(tmp_path):
    rows = [["body", None, "sex", "died"], ["age", "weight"], *ROWS[1:]]
    analysis = fit(workbook(tmp_path / "a.xlsx", {"Data": rows}, ["A1:B1", "C1:C2", "D1:D2"]))
    assert_twin(analysis)
    assert list(analysis.terms.term) == ["body age", "body weight", "sex"]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_keep_their_codes(tmp_path, suffix):
    frame = CLEAN.assign(sex=(CLEAN.sex == "male") + 1, died=2 - CLEAN.died, grade=np.arange(80) % 3 + 1)
    frame.loc[80] = [50, 60.0, 9, 1, 1]
    labels = {"sex": {1: "woman", 2: "man", 9: "not told"}, "died": {1: "A", 2: "B"}, "grade": {1: "z", 2: "y", 3: "x"}}
    path = tmp_path / f"a.{suffix}"
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, str(path), column_labels={"age": "Age in years"}, variable_value_labels=labels)
    analysis = fit(path, outcome="died", event=1, missing="sex=9", exclude="grade")
    assert_twin(analysis)
    assert analysis.results.model.design_info.variables["age"].label == "Age in years"
    graded = fit(path, outcome="died", event=1, predictors="grade", numeric="grade")
    stock = sm.GLM(frame.died == 1, sm.add_constant(frame.grade), sm.families.Binomial()).fit()
    np.testing.assert_allclose(graded.predict(path).probability, stock.fittedvalues, rtol=1e-6)


def test_sas_transport_and_parquet(tmp_path):
    pyreadstat.write_xport(CLEAN, str(tmp_path / "a.xpt"))
    CLEAN.astype({"weight": "float32", "sex": "category"}).to_parquet(tmp_path / "a.parquet", row_group_size=30)
    assert_twin(fit(tmp_path / "a.xpt"))
    assert_twin(fit(tmp_path / "a.parquet"))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "sav", "dta", "xpt", "sas7bdat", "parquet", "csv.gz"])
def test_text_under_another_name(saved, suffix):
    with pytest.raises(lr.DataError, match="wrong name"):
        fit(saved(TEXT, f"a.{suffix}"))


def test_a_format_that_is_not_read_says_so(saved):
    with pytest.raises(lr.DataError, match=r"\.ods files cannot be read"):
        fit(saved(b"PK\x03\x04", "a.ods"))


FRAMES = {
    "nullable": CLEAN.convert_dtypes().astype({"died": "boolean"}),
    "arrow": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "objects": CLEAN.astype(object).assign(age=[str(age) if age % 2 else age for age in CLEAN.age]),
    "sparse": CLEAN.astype({"died": pd.SparseDtype(int, 0)}),
    "duration": CLEAN.assign(age=pd.to_timedelta(CLEAN.age, unit="D")),
    "dates": CLEAN.assign(
        seen=pd.date_range("2020", periods=80, tz="UTC"), month=pd.period_range("2020", periods=80, freq="M")
    ),
    "named index": CLEAN.set_index("age"),
    "repeated index": CLEAN.set_axis([0] * 80),
    "column levels": CLEAN.set_axis(pd.MultiIndex.from_product([list(CLEAN), [""]]), axis=1),
    "odd labels": CLEAN.set_axis([0, 1.5, None, "died"], axis=1),
}


@pytest.mark.parametrize("name", FRAMES)
def test_data_frame_twin(name):
    assert_twin(fit(FRAMES[name]))


def test_a_declared_category_of_numerals_is_a_category():
    ward = pd.Categorical(np.array(["10", "20", "40"])[np.arange(80) % 3])
    assert fit(CLEAN.assign(ward=ward), predictors="ward").terms.df.tolist() == [2]


def test_a_folders_hidden_copies_are_not_read(tmp_path):
    for name in ("a.csv", ".ipynb_checkpoints/a-checkpoint.csv", "_temporary/0/a.csv", "._site=A.csv"):
        (path := tmp_path / "_data" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(TEXT)
    assert fit(tmp_path / "_data").results.data.rows_read == len(CLEAN)


def test_files_that_are_written_differently_are_refused(tmp_path):
    CLEAN.to_csv(tmp_path / "a.csv", index=False)
    CLEAN.to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",")
    with pytest.raises(lr.DataError, match="different separators"):
        fit(tmp_path)
    for name, codes in (("a", [1, 2]), ("b", [1, 9])):
        labels = {"arm": {1: "drug", 2: "placebo"}}
        pyreadstat.write_sav(CLEAN.assign(arm=codes * 40), tmp_path / f"{name}.sav", variable_value_labels=labels)
    with pytest.raises(lr.DataError, match="“arm” has a label in one"):
        fit(tmp_path / "*.sav")
