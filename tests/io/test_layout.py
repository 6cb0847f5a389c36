"""Headers, titles and notes, in text and in workbooks."""

import csv

import pytest

import logit_report as lr
from tests.io.support import cells, opened, workbook
from tests.support import HEADER, LINES, TEXT, assert_twin, fit, joined

QUESTIONS = 'How old are you?,"Weight,\nin kg",sex,Did they die?'
IDENTIFIERS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(4))


@pytest.fixture(params=["csv", "xlsx"])
def either(request, saved, tmp_path):
    if request.param == "csv":
        return saved
    return lambda text: workbook(tmp_path / "a.xlsx", csv.reader(text.splitlines(keepends=True)))


@pytest.mark.parametrize(
    "above",
    [
        "# exported 2024-01-01, version 2, site A, wave 1\n# units: years, kg\n",
        "#exported,version 2,site A,wave 1,final\n",
        "Ward study,second wave,site A,final\n\n",
    ],
)
def test_a_title_as_wide_as_the_header(either, above):
    assert cells(either(above + TEXT)) == cells(either(TEXT))


def test_a_title_in_prose(saved):
    assert_twin(fit(saved("Deaths by age, weight, sex, and ward\n" + TEXT)))


@pytest.mark.parametrize("header", ["# age,weight,sex,died", "age, weight, sex, died", HEADER + "\n"])
def test_a_header_that_looks_like_a_title(saved, header):
    assert_twin(fit(saved(joined(header, *LINES))))


NOTES = [
    ["Notes", "a Measured on admission", "b Self-reported"],
    ["Abbreviations: BMI, body mass index; CI, confidence interval; OR, odds ratio"],
    ["Source: ward records, 2024, 2025, 2026", "", "* rounded", "BMI=kg/m2"],
    ["注1）体重は入院時", "※ 欠測は除いた", "単位", "出典：病棟記録"],
    ["Legend", "BMI,body mass index", "SD,standard deviation"],
    [f"Remark number {number}" for number in range(30)],
]


@pytest.mark.parametrize("notes", NOTES, ids=range(len(NOTES)))
def test_several_notes_below(either, notes):
    assert cells(either(TEXT + joined(*notes))) == cells(either(TEXT))


@pytest.mark.parametrize("note", ["Weights are in kg, as measured", "Ages, weights, and sexes, as first recorded"])
def test_a_note_with_commas(saved, note):
    assert_twin(fit(saved(TEXT + joined(note, "Checked twice"))))


@pytest.mark.parametrize("last", ["Mary Ann, 61, female, 1", "source,61,female,1", "* Ann,61,female,1", "Ann,,,no"])
def test_a_last_row_that_looks_like_a_note(saved, last):
    rows = [f"P{number},{line.partition(',')[2]}" for number, line in enumerate(LINES)]
    assert len(cells(saved(joined(HEADER, *rows, last)))["died"]) == 81


def test_a_surveys_three_header_rows(either):
    path = either(joined(HEADER, QUESTIONS, IDENTIFIERS, *LINES))
    assert opened(path).labels == {"age": "How old are you?", "weight": "Weight, in kg", "died": "Did they die?"}
    assert_twin(fit(path, outcome="died"))
    path = either(joined("ResponseId,Progress,Q1", "Response ID,Progress,Age?", "R_1,100,61"))
    assert cells(path)["Q1"] == ["61"]


def test_no_header(either):
    with pytest.raises(lr.DataError, match=r"header=.?none"):
        fit(path := either(joined("", *LINES)))
    analysis = fit(path, header="none", outcome="V4")
    assert_twin(analysis)
    assert list(analysis.terms.term) == ["V1", "V2", "V3"]
    assert len(analysis.predict(path, header="none")) == 80


def test_a_named_header(either):
    path = either(joined("a,b,c,d", "", "2019,2020,2021,2022", *LINES))
    assert_twin(fit(path, header=3, outcome="2022"))
    for wrong, words in ((2, "row 2 is empty"), (500, "row 500"), (0, "counted from 1"), ("first", "counted from 1")):
        with pytest.raises(lr.OptionError, match=words):
            fit(path, header=wrong)


def test_a_named_header_far_down(either):
    assert_twin(fit(either(joined(*["a,b,c,d"] * 150) + TEXT), header=151))


def test_a_last_row_that_ends_in_two_lines_of_prose(saved):
    text = joined("ward,sex,remark", *["a,f,none", "b,m,none"] * 5, 'far east wing,m,"seen at home\nand in the ward"')
    assert len(cells(saved(text))["sex"]) == 11
