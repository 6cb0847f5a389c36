"""The three formats: users' text stays text, the numbers agree, and equal input gives equal bytes."""

import base64
import io
import re
import subprocess
import sys
import uuid
import zipfile
from dataclasses import replace
from html.parser import HTMLParser

import docx
import matplotlib
import pytest
from fontTools.ttLib import TTFont
from markdown_it import MarkdownIt
from PIL import Image

from logit_report.i18n.strings import visible
from logit_report.report.axes import PlottedEstimate, share_axis
from logit_report.report.blocks import Paragraph
from logit_report.report.charts import export
from logit_report.report.plots import Strip, StripPlot
from logit_report.report.tables import Table
from logit_report.report.writers import html, markdown, word
from tests.report.documents import build, summary
from tests.support import AWKWARD, EXAMPLES, awkward, titanic


class Page(HTMLParser):
    """What a reader of some HTML sees, outside its charts."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.rows, self.text = [], [], ""
        self._hidden, self._in_cell = 0, False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._hidden += tag in ("svg", "style", "script", "form")
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th") and "forest" not in dict(attributes).get("class", ""):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._hidden -= tag in ("svg", "style", "script", "form")
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if not self._hidden:
            self.text += data
            if self._in_cell:
                self.rows[-1][-1] += data.lstrip("\u2003")


def from_markdown(document):
    text, _ = markdown.render(document, "figures")
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def from_word(document):
    file = docx.Document(io.BytesIO(word.render(document)))
    rows = [[cell.text.replace("\n", "") for cell in row.cells] for table in file.tables for row in table.rows]
    return rows, "\n".join(paragraph.text for paragraph in file.paragraphs)


@pytest.mark.parametrize(("analysis", "lang"), [(titanic, "en"), (titanic, "ja"), (awkward, "en")])
def test_every_format_shows_the_same_tables_and_sentences(analysis, lang):
    document = build(analysis().results, lang, None)
    document = replace(document, sections=tuple(document.static_sections))
    tables = [block for block in document.blocks() if isinstance(block, Table)]
    expected = []
    for table in tables:
        expected += [[cell.text for cell in row.cells] for row in table.rows]
    prose = [document.title, *(block.text for block in document.blocks() if hasattr(block, "text"))]
    (latex,) = (text for text in prose if text.startswith("\\begin{aligned}"))
    prose.remove(latex)
    prose += [item for block in document.blocks() for item in getattr(block, "items", ())]
    web, plain = Page(html.render(document)), from_markdown(document)
    assert latex in web.text
    assert latex in plain.text
    for rows, text in ((web.rows, web.text), (plain.rows, plain.text), from_word(document)):
        # Each format sets the upper line of headings in its own way.
        assert [row for row in rows if row in expected] == expected
        assert len(rows) - len(expected) <= sum(1 + bool(table.spanners) for table in tables)
        headings = {column.heading for table in tables for column in table.columns}
        assert {
            heading for heading in headings if not any(cell.endswith(heading) for row in rows for cell in row)
        } == set()
        assert [sentence for sentence in prose if sentence not in text] == []
        assert "\x1b" not in text
    assert not {"script", "em", "a", "del", "ol", "b"} & set(plain.tags)


def test_awkward_text_reaches_the_report_as_text():
    results = awkward().results
    document = build(results, "en", "<i>A\ntitle</i>")
    source = html.render(document)
    page = Page(source)
    names = [row[0] for row in page.rows]
    for text in map(visible, AWKWARD):
        assert f"{text}, per 1" in names
        assert text in names
    assert page.tags.count("script") == 3
    assert "<i>A title</i>" in page.text
    assert ">$5-$10</text>" in source
    assert not any("\x1b" in line or "\n" in line for line in summary(results, "en"))
    assert r"\text{50\% \& up}" in page.text


@pytest.mark.parametrize(
    "text", ["- x", "+ x", "# x", "12) x", "> x", "===", "~~x~~", "<1@b.co>", "![a](b)", "a_b _c_"]
)
def test_markdown_escapes_what_would_start_markup(text):
    document = replace(build(titanic().results, "en", "T"), subtitle="S", opening=(Paragraph(text),), sections=())
    page = from_markdown(document)
    assert (page.tags, page.text) == (["h1", "p", "p"], f"T\nS\n{text}\n")


def test_markdown_links_each_picture_in_its_folder():
    text, files = markdown.render(build(titanic().results, "en", None), "my report (1)")
    assert re.findall(r'src="my%20report%20%281%29/([^"]+)"', text) == list(files)
    assert next(iter(files)) == "figure-01.png"
    assert all(Image.open(io.BytesIO(data)).width >= 800 for data in files.values())


def test_equal_input_gives_equal_bytes_in_another_process(tmp_path):
    names = ["r.html", "r.md", "r.docx"]
    for folder in "ab":
        (tmp_path / folder).mkdir()
        outputs = [argument for name in names for argument in ("-o", name)]
        command = [sys.executable, "-m", "logit_report", str(EXAMPLES / "beetles.csv"), "--lang", "ja", *outputs]
        subprocess.run(command, cwd=tmp_path / folder, check=True, capture_output=True)
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / folder).rglob("*.*")} for folder in "ab")
    assert set(first) > set(names)
    assert first == second


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_page_is_small_and_embeds_a_font_only_for_japanese(lang):
    page = html.render(build(titanic().results, lang, None))
    assert len(page.encode()) < 400_000
    fonts = [TTFont(io.BytesIO(base64.b64decode(data))) for data in re.findall(r"font/woff;base64,([^)]+)", page)]
    assert len(fonts) == (lang == "ja")
    assert {ord(character) for character in re.findall("[ぁ-鿿]", page)} <= {c for f in fonts for c in f.getBestCmap()}


def test_word_repeats_headings_describes_pictures_and_embeds_its_font():
    with zipfile.ZipFile(io.BytesIO(word.render(build(titanic().results, "ja", None)))) as file:
        body, table = (file.read(f"word/{name}.xml").decode() for name in ("document", "fontTable"))
        masked = file.read("word/fonts/font1.odttf")
    assert all("<w:tblHeader/>" in table for table in body.split("<w:tbl>")[1:])
    assert "<w:tbl>" in body
    assert body.count(' descr="') == body.count("<w:drawing>") > 0
    key = uuid.UUID(re.search('fontKey="(.+?)"', table)[1]).bytes[::-1] * 2
    font = TTFont(io.BytesIO(bytes(a ^ b for a, b in zip(masked[:32], key, strict=True)) + masked[32:]))
    assert set(map(ord, "オッズ比")) <= set(font.getBestCmap())


def test_pictures_draw_japanese_glyphs_and_survive_those_they_lack():
    def picture(label):
        return export.png(StripPlot("", share_axis(""), (Strip(label, PlottedEstimate(0.5)),)))[0].data

    assert len({picture("年齢"), picture("性別"), picture("나이")}) == 3


def test_matplotlibs_settings_are_neither_changed_nor_obeyed():
    document = build(titanic().results, "ja", None)
    before = dict(matplotlib.rcParams)
    page = html.render(document)
    markdown.render(document, "figures")
    assert dict(matplotlib.rcParams) == before
    assert "matplotlib_fontja" not in sys.modules
    with matplotlib.rc_context(
        {"font.size": 30, "font.style": "italic", "text.usetex": True, "path.sketch": (9, 9, 9)}
    ):
        assert html.render(document) == page


def test_a_notebook_gets_one_sandboxed_frame():
    fragment = html.fragment(build(awkward().results, "en", None))
    assert Page(fragment).tags == ["iframe"]
    assert 'sandbox="allow-scripts"' in fragment


def test_a_title_cannot_take_the_fonts_place():
    page = html.render(build(titanic().results, "ja", "<embedded font>"))
    assert "<title>&lt;embedded font&gt;</title>" in page
    assert page.partition("<style>")[2].lstrip().startswith("@font-face")
