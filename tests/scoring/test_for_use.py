"""Flags, deciles, workbooks and ragged rows."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import logit_report as lr
from logit_report.cli.main import main
from tests.support import EXAMPLES

TEST = pd.read_csv(EXAMPLES / "pima_test.csv")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "model.json"
    lr.analyze(EXAMPLES / "pima_train.csv", outcome="type", predictors=["glu", "bmi", "ped"]).save(file)
    return file


def predict(path, text, output, *options):
    data = output.with_name("new.csv")
    data.write_text(text, encoding="utf-8")
    return main(["predict", str(path), str(data), "-o", str(output), *options])


def test_a_flag_comes_only_when_asked_for(path):
    model = lr.load(path)
    assert "flag" not in model.predict(TEST)
    scored = model.predict(TEST, threshold=0.5)
    assert scored.flag.tolist() == (scored.probability >= 0.5).tolist()
    with pytest.raises(lr.LogitReportError, match="needs known outcomes"):
        model.predict(TEST, threshold="youden")
    with pytest.raises(lr.LogitReportError, match="decile=True is for predict"):
        lr.analyze(TEST, outcome="type", decile=True)


def test_deciles_and_a_top_share_rank_the_rows_that_can_be_scored(path, tmp_path):
    data = TEST[:310].assign(glu=TEST.glu.mask(TEST.index >= 300))
    assert predict(path, data.to_csv(index=False), tmp_path / "out.csv", "--threshold", "top:10%", "--decile") == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_array_equal(scored.decile, pd.qcut(scored.probability, 10, labels=False) + 1)
    np.testing.assert_array_equal(scored.flag, ((scored.decile == 10) * 1.0).where(scored.probability.notna()))


def test_a_dask_frame_is_ranked_as_a_whole(path):
    frames = pytest.importorskip("dask.dataframe").from_pandas(
        TEST.sort_values("glu", ignore_index=True), npartitions=3
    )
    model, options = lr.load(path), {"threshold": "top:10%", "decile": True}
    scored, whole = model.predict(frames, **options).compute(), model.predict(frames.compute(), **options)
    assert scored[["flag", "decile"]].equals(whole[["flag", "decile"]])


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers(path, tmp_path):
    texts = ["=1+1", "http://example.org", "<r>a & b</r>", "{=A1}"]
    data = TEST[:4].assign(remark=texts, code=["007", "12", "13", "14"], version=["1.10", "1.1", "2", "3"])
    assert predict(path, data.to_csv(index=False), tmp_path / "out.xlsx") == 0
    columns = {it[0].value: it[1:] for it in openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns}
    for name in ("remark", "code", "version", "glu", "ped"):
        assert [cell.value for cell in columns[name]] == data[name].tolist()
    assert {(cell.data_type, cell.hyperlink) for cell in columns["remark"]} == {("s", None)}
    assert [cell.value for cell in columns["probability"]] == pytest.approx(lr.load(path).predict(data).probability)


def test_a_folder_of_several_formats_is_scored_into_a_workbook(path, tmp_path):
    data, folder = TEST[:9].assign(seen=pd.Timestamp("2024-03-01")), tmp_path / "new"
    folder.mkdir()
    data[:3].to_csv(folder / "a.csv", index=False)
    data[3:6].to_parquet(folder / "b.parquet", index=False)
    data[6:].to_excel(folder / "c.xlsx", index=False)
    assert main(["predict", str(path), str(folder), "-o", str(tmp_path / "out.xlsx")]) == 0
    scored = pd.read_excel(tmp_path / "out.xlsx", dtype=object, engine="openpyxl")
    assert (scored.bmi.tolist(), scored.seen[3]) == (data.bmi.tolist(), data.seen[3])
    assert scored.probability.tolist() == pytest.approx(lr.load(path).predict(data).probability)


def test_a_ragged_row_gets_a_note_and_keeps_its_cells(path, tmp_path):
    lines = ["glu,bmi,ped,name", *["100,30,0.5,Ann"] * 3, "100,30,5,0.5,Bo", "100,30", "100,30,0.5,Cy"]
    assert predict(path, "\n".join(lines), tmp_path / "out.csv") == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored.probability.isna().tolist() == [False, False, False, True, True, False]
    assert scored.note[3] == scored.note[4]
    assert ("cells than the header" in scored.note[3], scored.name[3]) == (True, "0.5,Bo")
    assert predict(path, "\n".join([lines[0], lines[1], *lines[4:6] * 2]), tmp_path / "most.csv") == 2
