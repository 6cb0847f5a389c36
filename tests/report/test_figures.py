"""Charts as matplotlib figures and as files."""

import io
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from logit_report.report import pieces
from logit_report.report.axes import PlottedEstimate, category_axis, ratio_axis, share_axis
from logit_report.report.charts import drawing
from logit_report.report.charts.canvas import Label
from logit_report.report.charts.figure import figure as draw_figure
from logit_report.report.plots import Plot, Series, Strip, StripColumn, StripPlot
from logit_report.report.writers import figures, html
from tests.report.documents import build
from tests.report.showcase import showcase
from tests.support import awkward, titanic


def points(axes):
    return np.concatenate([line.get_xydata() for line in axes.lines])


def test_a_forest_is_a_figure_whose_log_axis_holds_the_estimates_and_their_limits():
    figure = pieces.figure(showcase(), "forest")
    (axes,) = figure.axes
    assert isinstance(figure, Figure)
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "OR (log scale)")
    assert {0.18, 0.38, 0.76, 0.53, 0.86, 1.39} <= set(points(axes)[:, 0].round(9))


def test_a_line_that_leaves_the_axes_is_cut_and_not_bent_along_their_edge():
    (axes,) = pieces.figure(showcase(), "decision").axes
    x, y = axes.lines[-1].get_data()
    assert y == pytest.approx(0.3 - x)
    assert y.min() == pytest.approx(axes.get_ylim()[0])


@pytest.mark.parametrize(("name", "millimetres"), [("decision", 85), ("spline", 170), ("small", 170)])
def test_figures_have_a_journals_width(name, millimetres):
    with matplotlib.rc_context({"savefig.bbox": "tight", "figure.autolayout": True}):
        image = Image.open(io.BytesIO(figures.saved(pieces.figure(showcase(), name), "tiff")))
    assert image.info["dpi"] == (600, 600)
    assert image.width / 600 * 25.4 == pytest.approx(millimetres, abs=0.1)


@pytest.mark.parametrize(("form", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_equal_input_gives_equal_files(form, start):
    document = showcase(sections=("subgroups",))
    files = figures.render(document, form)
    assert files[f"forest.{form}"].startswith(start)
    assert files == figures.render(document, form)


@pytest.mark.parametrize(("analysis", "lang"), [(titanic, "ja"), (awkward, "en")])
def test_any_label_is_drawn_with_no_missing_glyph_and_no_change_of_settings(analysis, lang, caplog):
    before = dict(matplotlib.rcParams)
    figures.saved(pieces.figure(build(analysis().results, lang), "forest"), "pdf")  # a missing glyph would warn
    assert dict(matplotlib.rcParams) == before
    assert [record for record in caplog.records if record.levelname == "WARNING"] == []


def test_names_become_distinct_file_names():
    assert list(figures.safe_names(["p_../a", "p_A", "p_a", "p_年齢"], 9).values()) == [
        "p__a",
        "p_A",
        "p_a_2",
        "p_年齢",
    ]


def test_pages_are_the_same_from_many_threads_which_never_set_rcparams(monkeypatch):
    document = showcase()
    alone = html.render(document)
    for method in ("__setitem__", "update"):
        monkeypatch.setattr(matplotlib.RcParams, method, lambda *arguments: pytest.fail("rcParams were set"))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(html.render, [document] * 12)) == {alone}


def test_the_pages_of_a_long_forest_share_one_axis_and_lose_no_row():
    spans = [PlottedEstimate(1 + n / 10, 0.5, 20) for n in range(100)]
    strips = tuple(Strip(f"row {'x' * (n // 10)}{n}", span, texts=("1.23",)) for n, span in enumerate(spans))
    pages = drawing.pages(StripPlot("", ratio_axis("OR", spans), strips, columns=(StripColumn("OR"),)), height=900)
    assert len(pages) == 3
    assert max(page.height for page in pages) <= 900
    assert len({(page.frames[0].left, page.frames[0].right) for page in pages}) == 1
    labels = [shape.text for page in pages for shape in page.shapes if isinstance(shape, Label)]
    assert [text for text in labels if text.startswith("row")] == [strip.label for strip in strips]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_no_pdf_holds_a_type_3_font(lang):
    files = figures.render(build(titanic().results, lang, sections=("ratios", "coefficients")), "pdf")
    assert len(files) == 2
    assert not any(b"/Type3" in data for data in files.values())


def test_dollars_and_a_leading_underscore_are_drawn_as_they_are():
    labels = ["$10k-$20k", "$$", "_other"]
    series = tuple(Series(label, style, ((0, 0), (1, 1))) for style, label in enumerate(labels))
    (figure,) = draw_figure([Plot("", category_axis("$$", labels[:2]), share_axis("$x$"), series, "wide")])
    figures.saved(figure, "svg")  # as a formula, "$$" would raise
    shown = [text for text in figure.findobj(Text) if text.get_text() in (*labels, "$x$")]
    assert {text.get_text() for text in shown} == {*labels, "$x$"}
    assert not any(text.get_parse_math() for text in shown)
