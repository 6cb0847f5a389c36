"""What holds of every kind of report, in both languages."""

import re

import pytest

from logit_report.i18n.messages import LANGUAGES
from logit_report.report import pieces
from logit_report.report.blocks import Figure, KeyFigures
from logit_report.report.charts import drawing
from logit_report.report.charts.canvas import Stroke
from logit_report.report.plots import SERIES_STYLES, Plot, Series
from tests.report.documents import body, texts
from tests.report.runs import RUNS, document_of

# Words of machine learning and of software, where a Japanese medical paper has its own.
NOT_OF_A_PAPER = r"未調整のオッズ比|調整[前後]のオッズ比|点検|しきい値|正解率|はっきりしません|矛盾せず|\d件(?!の|）)"


@pytest.mark.parametrize(
    ("run", "sections"),
    [
        ("titanic", "ratios baseline coefficients predictors checks performance"),
        ("exposure", "flow baseline ratios risks subgroups checks methods"),
        ("prediction", "validation performance thresholds sample_size stability coefficients points calculator"),
        ("validation", "performance calibration decision thresholds shift methods"),
        ("dose", "dose ratios coefficients checks"),
        ("one_factor", "rates pairs ratios"),
        ("crossed", "cells rates tests pairs"),
    ],
)
def test_the_answer_comes_first(run, sections):
    names = sections.split()
    assert [section.name for section in document_of(run, "en").sections][: len(names)] == names


@pytest.mark.parametrize(
    ("run", "labels"),
    [
        ("exposure", "Adjusted risk with.*Adjusted risk without.*Risk difference.*Risk ratio.*Adjusted odds ratio"),
        ("prediction", "AUC, corrected.*Calibration slope, corrected.*Sample size"),
        ("validation", "AUC.*Observed/expected.*Calibration slope"),
    ],
)
def test_the_key_figures_answer_the_question(run, labels):
    (block,) = (it for it in document_of(run, "en").opening if isinstance(it, KeyFigures))
    assert re.match(labels, "|".join(figure.label for figure in block.figures))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("run", RUNS)
def test_tables_and_figures_are_numbered_described_and_named_alike_in_any_language(run, lang):
    document = document_of(run, lang)
    tables, figures = pieces.tables(document), pieces.figures(document)
    assert "coefficients" in tables and "coefficients" in figures
    assert list(tables) == pieces.table_names(document_of(run, "en"))
    assert list(figures) == pieces.figure_names(document_of(run, "en"))
    forests = [table.forest for table in tables.values() if table.forest]
    for shown in ([*tables.values()], [*forests, *(it for it in document.blocks() if isinstance(it, Figure))]):
        assert len({it.number for it in shown} - {""}) == len({it.caption for it in shown} - {""}) == len(shown)
    assert all(len(chart.alt) > 8 for charts in figures.values() for chart in charts)
    assert all(forest.axis.log for forest in forests)
    assert not [
        cell.text
        for table in tables.values()
        for row in table.rows
        for cell in row.cells
        if re.search(r"\d ?\*", cell.text)
    ]


@pytest.mark.parametrize("run", RUNS)
def test_no_effect_or_absence_is_claimed_without_grounds(run):
    told = " ".join(body(document_of(run, "en")))
    told = re.sub("calls it the average marginal effect|seem to have an effect that it lacks", "", told)
    assert re.findall(r"(?i).{0,30}(?:\beffects?\b|no association|significan|as likely).{0,30}", told) == []


@pytest.mark.parametrize("run", RUNS)
def test_japanese_has_the_words_of_medical_papers(run):
    told = " ".join(body(document_of(run, "ja")))
    assert re.findall(f".{{0,15}}(?:{NOT_OF_A_PAPER}).{{0,15}}", told) == []


@pytest.mark.parametrize("run", ["exposure", "prediction"])
def test_a_checklist_points_only_to_what_the_report_holds(run):
    document = document_of(run, "en")
    places = " ".join(row.cells[2].text for row in pieces.tables(document)["checklist"].rows)
    numbers = {block.number for block in document.blocks() if hasattr(block, "number")}
    cited = re.findall(r"(?:Table|Figure) A?\d+", places)
    assert len(cited) > 5 and {f"{it}." for it in cited} <= numbers


def test_strobe_finds_the_matching_in_the_methods():
    def place(run):
        rows = pieces.tables(document_of(run, "en"))["checklist"].rows
        return next(row.cells[2].text for row in rows if "12d" in row.cells[1].text)

    assert (place("matched"), place("exposure")) == ("“Methods”", "–")


def test_a_bioassay_has_no_auc_and_one_precision_to_each_dose():
    document = document_of("dose", "en")
    assert "AUC" not in " ".join(text for block in document.blocks() for text in texts(block))
    table = pieces.tables(document)["effective_doses"]
    for at in (at for at, column in enumerate(table.columns) if column.key.startswith("ed")):
        assert len({len(it) for row in table.rows for it in re.findall(r"\.(\d+)", row.cells[at].text)}) == 1


def test_shrinkage_is_explained_on_the_first_screen_and_not_under_every_table():
    document = document_of("shrunk", "en")
    assert any("final, shrunk model. All else" in getattr(block, "text", "") for block in document.opening)
    assert "before shrinkage" in pieces.tables(document)["coefficients"].caption
    assert " ".join(body(document)).count("before shrinkage") == 2


def test_series_differ_without_their_colours():
    (plot,) = pieces.figures(document_of("dose", "en"))["dose_response"]
    series = tuple(Series(style=style, line=((plot.x.low, 0.1), (plot.x.high, 0.9))) for style in range(SERIES_STYLES))
    marks = drawing.draw(Plot("", plot.x, plot.y, series)).frames[0].marks.shapes
    assert len({mark.dashes for mark in marks if isinstance(mark, Stroke)}) == SERIES_STYLES
