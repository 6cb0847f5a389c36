"""What a workbook shows beyond its values."""

from datetime import time, timedelta
from zipfile import ZipFile

import pytest
import xlwt

from tests.io.support import cells, opened, said, workbook
from tests.support import CLEAN, assert_twin, fit

ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]


def formatted(**formats):
    def change(sheet):
        for letter, number_format in formats.items():
            for cell in sheet[letter]:
                cell.number_format = number_format

    return change


@pytest.mark.parametrize("number_format", ["[h]:mm", "h:mm"])
def test_durations_do_not_wrap_at_a_day(tmp_path, number_format):
    days = [0.25, 1.0, 1.5, 70.125, None, 0.0]
    path = workbook(tmp_path / "a.xlsx", [["n", "stay"], *enumerate(days)], formatted(B=number_format))
    assert cells(path)["stay"] == days
    assert "“stay” holds durations" in said(path)


def test_a_time_of_day_is_no_duration(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["n", "seen", "stay"], [1, time(8, 30), timedelta(hours=6)]])
    assert cells(path) == {"n": [1], "seen": ["08:30:00"], "stay": [0.25]}


def test_hidden_rows_of_data_are_counted(tmp_path):
    def hide(sheet):
        for number in (1, 5, 6, 82, 200):
            sheet.row_dimensions[number].hidden = True
        sheet.column_dimensions["B"].hidden = True

    path = workbook(tmp_path / "a.xlsx", [["Title"], *ROWS], hide)
    assert "3 rows that are hidden" in said(path)
    assert "“weight”, hidden" in said(path)
    assert_twin(fit(path))
    assert not said(workbook(tmp_path / "b.xlsx", ROWS))


def test_percentages_are_known_by_their_format(tmp_path):
    formats = formatted(B="0%", C="0.0%;[Red]-0.0%", D='0"%"', E="0\\%")
    path = workbook(tmp_path / "a.xlsx", [[None, *"abcde"], [None, 0.5, 0.5, 50, 50, 0.5]], formats)
    assert opened(path).percentages == opened(path).pieces[0]().percentages == {"a", "b"}


def test_the_old_format_shows_the_same(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for index, row in enumerate([["n", "share"], [1, 0.5], [2, 0.25]]):
        sheet.write(index, 0, row[0])
        sheet.write(index, 1, row[1], xlwt.easyxf(num_format_str="0.0%"))
    sheet.row(2).hidden = True
    book.save(path := tmp_path / "a.xls")
    assert opened(path).percentages == {"share"}
    assert "1 row that is hidden" in said(path)


def test_formats_that_cannot_be_followed_do_not_cost_the_values(tmp_path):
    with ZipFile(workbook(tmp_path / "a.xlsx", ROWS)) as whole, ZipFile(path := tmp_path / "b.xlsx", "w") as changed:
        for name in whole.namelist():
            changed.writestr(name, whole.read(name) + b"<stray" * (name == "xl/styles.xml"))
    assert "could not be read" in said(path)
    assert_twin(fit(path))
