"""Excel, LaTeX and the user's templates; and what every writer does with each kind of block."""

import io
import re
import shutil
import subprocess
from dataclasses import replace

import docx
import openpyxl
import pytest

from logit_report import OptionError
from logit_report.report import pieces
from logit_report.report.blocks import Code, Disclosure
from logit_report.report.writers import excel, html, latex, markdown, word
from tests.report.documents import build
from tests.report.runs import document_of
from tests.report.showcase import Trial, showcase
from tests.support import EXAMPLES, awkward, titanic

WRITERS = {
    "html": html.render,
    "markdown": lambda document: markdown.render(document, "f")[0],
    "word": word.render,
    "excel": excel.render,
    "latex": lambda document: latex.render(document, "f")[0],
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_fails_on_a_block_that_it_does_not_know(name):
    class Video:
        pass

    with pytest.raises(TypeError, match="Video"):
        WRITERS[name](replace(showcase(), opening=(Video(),), sections=()))


@pytest.mark.parametrize("name", ["html", "markdown", "latex"])
def test_key_figures_spanners_and_every_figure_are_written(name):
    text = WRITERS[name](showcase())
    for expected in ("Risk ratio", "0.72", "Events/N", "Table 1.", *(f"Figure {n}." for n in range(1, 5))):
        assert expected in text


def test_word_spans_its_headings_and_numbers_its_forest_once():
    file = docx.Document(io.BytesIO(word.render(showcase())))
    assert [cell.text for cell in file.tables[0].rows[0].cells] == ["", "Events/N (%)", "Events/N (%)", "", ""]
    captions = [paragraph.text[:9] for paragraph in file.paragraphs if paragraph.text.startswith("Figure")]
    assert captions == [f"Figure {n}." for n in range(1, 5)]
    assert "Risk ratio: 0.72 (95% CI 0.52 to 0.99)" in [paragraph.text for paragraph in file.paragraphs]


def workbook(document):
    return openpyxl.load_workbook(io.BytesIO(excel.render(document)))


def test_excel_has_a_sheet_for_each_table_with_numbers_as_numbers():
    document = build(titanic().results, "ja")
    assert workbook(document).sheetnames == ["summary", *pieces.table_names(document)]
    assert excel.render(document) == excel.render(document)
    rows = {row[0]: row[1:] for row in workbook(showcase())["subgroups"].values}
    assert rows["Women"][:9] == pytest.approx((12, 140, 12 / 140, 30, 150, 0.2, 0.38, 0.18, 0.76))
    assert rows["Sex"][9] == 0.0612


def test_excel_carries_the_warnings():
    assert any("Warning:" in (row[0] or "") for row in workbook(build(titanic().results))["summary"].values)


def test_users_text_is_never_a_formula_or_a_link_in_excel():
    names = ["=1+1", "{=SUM(A1)}", "+1", "@x", "http://example.invalid", "007"]
    document = showcase(Trial(tuple((name, 1, 2, 1, 2, 1.0, 0.5, 2.0) for name in names)), title="=2+2")
    book = workbook(document)
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert [cell.value for cell in book["subgroups"]["A"] if cell.value in names and not cell.hyperlink] == names


@pytest.mark.parametrize(
    ("compiler", "document", "expected"),
    [
        ("pdflatex", lambda: showcase(title=r"[5% & \input{x} ^~#$_ -- χ² ≥"), r"[5% & \input{x}"),
        ("pdflatex", lambda: build(titanic().results, sections=("ratios", "coefficients", "appendix")), "male"),
        ("lualatex", lambda: build(awkward().results, "ja", sections=("ratios", "coefficients")), "オッズ比"),
    ],
)
def test_latex_compiles_and_keeps_text_as_text(tmp_path, compiler, document, expected):
    if not (shutil.which(compiler) and shutil.which("pdftotext")):
        pytest.skip(f"{compiler} or pdftotext is not installed")
    if compiler == "lualatex" and subprocess.run(["kpsewhich", "luatexja.sty"], capture_output=True).returncode:
        pytest.skip("LuaTeX-ja is not installed")
    folder = tmp_path / "my 5% #1_files"
    text, files = latex.render(document(), folder.name)
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (tmp_path / "r.tex").write_text(text, encoding="utf-8")
    done = subprocess.run(
        [compiler, "-halt-on-error", "-interaction=nonstopmode", "r.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-1500:]
    assert b"Missing character" not in (tmp_path / "r.log").read_bytes()
    shown = subprocess.run(["pdftotext", "r.pdf", "-"], cwd=tmp_path, capture_output=True, check=True).stdout.decode()
    assert expected in shown
    assert "figure-01.pdf" not in shown  # which stands in for a chart that was not found


def test_the_example_template_adds_a_logo_and_a_style_sheet():
    page = html.render(showcase(template=EXAMPLES / "template"))
    assert page.index("data:image/svg+xml;base64,") < page.index("<h1>A trial</h1>")
    assert page.index("--series-0: #1b5a8c") < page.index("--series-0: #7a1f3d") < page.index("</style>")


def test_a_template_replaces_ours_and_still_escapes(tmp_path):
    (tmp_path / "report.html.j2").write_text("<p>{{ document.title }}</p>")
    assert html.render(showcase(title="<i>", template=tmp_path)) == "<p>&lt;i&gt;</p>"


@pytest.mark.parametrize(
    ("name", "source", "told"),
    [
        ("notes.txt", "", "holds no template"),
        ("report.html.j2", "\n{% if %}", r"report\.html\.j2:2"),
        ("report.html.j2", "{{ nothing }}", "'nothing' is undefined"),
        ("report.html.j2", '{% extends "report.html.j2" %}', "mistake"),
        ("report.html.j2", '{{ embed("../logo.png") }}', "is not a file in the folder"),
    ],
)
def test_a_bad_template_is_refused_with_its_place(tmp_path, name, source, told):
    (folder := tmp_path / "own").mkdir()
    (tmp_path / "logo.png").touch()
    (folder / name).write_text(source)
    with pytest.raises(OptionError, match=told):
        html.render(showcase(template=folder))


def test_word_keeps_its_last_paragraphs_together():
    *_, heading, second, third, fourth, fifth, _ = docx.Document(
        io.BytesIO(word.render(build(titanic().results)))
    ).paragraphs
    assert all(it.paragraph_format.keep_with_next for it in (heading, second, third, fourth, fifth))


def test_word_holds_no_latex_even_in_a_fold_with_other_blocks():
    fold = Disclosure("Equation", (Code("", "p = 1"), Code("", r"\frac", "latex")))
    file = docx.Document(io.BytesIO(word.render(replace(showcase(), opening=(fold,), sections=()))))
    assert [paragraph.text for paragraph in file.paragraphs][2:] == ["Equation", "p = 1"]


def test_excel_does_not_take_a_title_for_its_own_markup():
    assert workbook(showcase(title="<r>a & b</r>"))["summary"]["A1"].value == "<r>a & b</r>"


def test_word_parts_a_japanese_estimate_between_its_numbers_where_the_column_is_narrow():
    (table, *_) = docx.Document(io.BytesIO(word.render(document_of("assay", "ja")))).tables
    lines = [line for row in table.rows[1:] for cell in row.cells[2:4] for line in cell.text.splitlines()]
    assert len(lines) >= 8 and all(re.fullmatch(r"（?[\d.]+(?:～[\d.]*)?）? ?†?", line) for line in lines)
