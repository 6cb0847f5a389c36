"""The Word file around the content: its page, styles and embedded font, saved with no trace of the time."""

from __future__ import annotations

import io
import uuid
import zipfile
from hashlib import sha256

import docx
from docx.document import Document as File
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm

from ..blocks import Document
from ..charts import fonts
from .environment import environment, users_mistakes

_FONT_TYPE = "application/vnd.openxmlformats-officedocument.obfuscatedFont"


def blank(document: Document) -> File:
    file = docx.Document()
    with users_mistakes(document.template):
        styles = environment(document.template, autoescape=True).get_template("word-styles.xml.j2")
        file.styles.element[:] = parse_xml(styles.render(lang=document.lang, japanese=fonts.JAPANESE_FAMILY))
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    page.footer.paragraphs[0]._p.append(parse_xml(number))
    # The library's template brings its own author, dates, thumbnail and a second set of styles.
    file.core_properties._element.clear()
    file.core_properties.title = document.title[:255]
    for relationships in (file.part.package.rels, file.part.rels):
        for key, relationship in list(relationships.items()):
            if relationship.reltype.endswith(("/thumbnail", "/stylesWithEffects")):
                del relationships[key]
    for setting in file.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
    return file


def saved(file: File) -> bytes:
    if font := fonts.japanese_subset("".join(text.text or "" for text in file.element.iter(qn("w:t")))):
        _embed(file, font)
    dated, undated = io.BytesIO(), io.BytesIO()
    file.save(dated)
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _embed(file: File, font: bytes) -> None:
    """The format wants a font's first 32 bytes masked with the reversed bytes of its key (ECMA-376, 17.8.1)."""
    key = uuid.UUID(bytes=sha256(font).digest()[:16])
    masked = bytes(a ^ b for a, b in zip(font[:32], key.bytes[::-1] * 2, strict=True)) + font[32:]
    table = file.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE)
    part = Part(PackURI("/word/fonts/font1.odttf"), _FONT_TYPE, masked, file.part.package)
    table._blob = (
        f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?><w:fonts {nsdecls("w", "r")}>'
        f'<w:font w:name="{fonts.JAPANESE_FAMILY}"><w:altName w:val="Yu Gothic"/><w:charset w:val="80"/>'
        f'<w:family w:val="modern"/><w:embedRegular r:id="{table.relate_to(part, RELATIONSHIP_TYPE.FONT)}"'
        f' w:fontKey="{{{str(key).upper()}}}" w:subsetted="1"/></w:font></w:fonts>'
    ).encode()
    zoom = file.settings.element.find(qn("w:zoom"))
    for name in ("saveSubsetFonts", "embedTrueTypeFonts"):
        zoom.addnext(parse_xml(f"<w:{name} {nsdecls('w')}/>"))
