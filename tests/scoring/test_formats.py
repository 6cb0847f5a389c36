"""A value means the same whatever the format of the training file and of the new one."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

import logit_report as lr

RNG = np.random.default_rng(5)
OUTCOMES = RNG.integers(0, 2, 200)


def test_a_percentage_is_the_same_from_a_workbook_and_from_text(tmp_path):
    points = RNG.integers(0, 60, 200)
    pd.DataFrame({"x": [f"{it}%" for it in points], "y": OUTCOMES}).to_csv(tmp_path / "a.csv", index=False)
    book = openpyxl.Workbook()
    book.active.append(["x", "y"])
    for row, (x, y) in enumerate(zip(points, OUTCOMES, strict=True), 2):
        book.active.append([x / 100, int(y)])
        book.active.cell(row, 1).number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    plain, shares = (pd.DataFrame({"x": it, "y": OUTCOMES}) for it in (points, points / 100))
    expected = lr.analyze(plain).predict(plain).probability
    for training in (tmp_path / "a.csv", tmp_path / "a.xlsx", plain, shares):
        model = lr.analyze(training)
        for new in ("a.csv", "a.xlsx"):
            np.testing.assert_allclose(model.predict(tmp_path / new).probability, expected, rtol=1e-6)


def test_codes_and_labels_score_alike_and_a_stray_code_spoils_only_its_row(tmp_path):
    labels = {1: "0", 2: "1", 3: "2+"}
    codes = pd.DataFrame({"children": RNG.integers(1, 4, 200).astype(float), "y": OUTCOMES})
    stray = codes.assign(children=[9, *codes.children[1:]])
    for name, frame in (("a.sav", codes), ("stray.sav", stray)):
        pyreadstat.write_sav(frame, str(tmp_path / name), variable_value_labels={"children": labels})
    model, rates = lr.analyze(tmp_path / "a.sav"), codes.groupby("children").y.transform("mean")
    for new in (tmp_path / "a.sav", codes, codes.assign(children=codes.children.map(labels))):
        np.testing.assert_allclose(model.predict(new).probability, rates, rtol=1e-6)
    for new in (tmp_path / "stray.sav", stray):
        np.testing.assert_allclose(model.predict(new).probability, [np.nan, *rates[1:]], rtol=1e-6)
    assert "code or a value label" in model.predict(pd.DataFrame({"children": [1]})).note[0]
