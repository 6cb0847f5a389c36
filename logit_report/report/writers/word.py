"""A Word document, with editable three-rule tables and named styles."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from ..blocks import Block, Bullets, Code, Disclosure, Document, Figure, KeyFigures, Panel, Paragraph, unknown
from ..charts import export
from ..plots import Chart
from ..tables import Table

if TYPE_CHECKING:
    from docx.document import Document as File
    from docx.text.paragraph import Paragraph as WordParagraph

_STYLES = {"body": "Normal", "lead": "Lead", "note": "Note", "warning": "Warning", "quotation": "Normal"}
_EMU_PER_PIXEL = 9525
_SCALE = 0.9  # at which a chart's text is the size of a table's
_TEXT_WIDTH, _TEXT_HEIGHT = 630, 860  # what a picture may fill of a page, in pixels
_LAST_KEPT_TOGETHER = 6  # paragraphs, so that the last page never holds only a line or two


def render(document: Document) -> bytes:
    from . import word_file

    file = word_file.blank(document)
    _paragraph(file, "Title", document.title)
    _paragraph(file, "Subtitle", document.subtitle)
    _blocks(file, document.opening)
    for section in document.static_sections:
        _paragraph(file, "Heading1", section.title)
        # A note that introduces a section stays on the page of what it introduces.
        notes = list(takewhile(lambda block: isinstance(block, Paragraph) and block.role == "note", section.blocks))
        _blocks(file, notes, keep=True)
        _blocks(file, section.blocks[len(notes) :])
    for paragraph in file.paragraphs[-_LAST_KEPT_TOGETHER:-1]:
        paragraph.paragraph_format.keep_with_next = True
    return word_file.saved(file)


def _paragraph(file: File, style: str, text: str = "", label: str = "") -> WordParagraph:
    paragraph = file.add_paragraph()
    # By identifier: python-docx searches every style each time that it is given a name.
    paragraph._p.style = style
    if label:
        paragraph.add_run(label if label.endswith("：") else f"{label} ").bold = True
    if text:
        paragraph.add_run(text)
    return paragraph


def _blocks(file: File, blocks: Iterable[Block], keep: bool = False) -> None:
    for block in blocks:
        match block:
            case Paragraph():
                paragraph = _paragraph(file, _STYLES[block.role], block.text, block.label)
                paragraph.paragraph_format.keep_with_next = keep or None
            case Bullets():
                for item in block.items:
                    _paragraph(file, "ListBullet", item)
            case KeyFigures():
                for figure in block.figures:
                    paragraph = _paragraph(file, "ListBullet", f"{figure.label}: ")
                    paragraph.add_run(figure.value).bold = True
                    paragraph.add_run(f" {figure.aside}".rstrip())
            case Code(language="latex") | Disclosure(blocks=(Code(language="latex"),)):
                pass  # of no use in Word, which has the equation as text
            case Code():
                if block.label:
                    _paragraph(file, "Heading2", block.label)
                _paragraph(file, "Code", block.text)
            case Table():
                _table(file, block)
            case Figure():
                _figure(file, block.charts, block.caption, block.number)
            case Panel():
                _paragraph(file, "Heading2", block.title)
                _paragraph(file, "Normal", block.text).paragraph_format.keep_with_next = bool(block.chart)
                if block.chart:
                    pictures = [(picture, block.chart.alt) for picture in export.png(block.chart)]
                    _pictures(file, pictures).paragraph_format.keep_with_next = False
            case Disclosure():
                _paragraph(file, "Heading2", block.title)
                _blocks(file, block.blocks)
            case _:
                unknown(block)


def _table(file: File, table: Table) -> None:
    from . import word_table

    _paragraph(file, "Caption", table.caption, table.number).paragraph_format.keep_with_next = True
    # Word would join two tables that no paragraph parts, so there is a note even if it is empty.
    note = _paragraph(file, "Note", "\n".join(table.notes))
    note._p.addprevious(word_table.element(table))
    if table.forest and (forest := table.forest_plot()):
        _figure(file, [forest], table.forest.caption, table.forest.number)


def _figure(file: File, charts: Sequence[Chart], caption: str, number: str) -> None:
    """Small charts stand side by side. One that is too long for a page goes on over the next."""
    pictures = [(picture, chart.alt) for chart in charts for picture in export.png(chart, _TEXT_HEIGHT / _SCALE)]
    across = 1 if any(chart.shape == "wide" for chart in charts) else 2 if len(charts) == 4 else 3
    for start in range(0, len(pictures), across):
        paragraph = _pictures(file, pictures[start : start + across])
        paragraph.paragraph_format.keep_with_next = start + across >= len(pictures)
    _paragraph(file, "Caption", caption, number)


def _pictures(file: File, pictures: Sequence[tuple[export.Picture, str]]) -> WordParagraph:
    """One line of pictures, each with its description."""
    from docx.shared import Emu

    paragraph = _paragraph(file, "Figure")
    for picture, alt in pictures:
        scale = min(_SCALE, _TEXT_WIDTH / len(pictures) / picture.width, _TEXT_HEIGHT / picture.height)
        shape = paragraph.add_run().add_picture(
            io.BytesIO(picture.data), Emu(round(picture.width * scale * _EMU_PER_PIXEL))
        )
        shape._inline.docPr.set("descr", alt)
        # LibreOffice would otherwise add margins, and push the last picture onto another line.
        shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
    return paragraph
