"""Short ways to the default report of some results, and to what any report says."""

from dataclasses import replace

from logit_report.report import assembly
from logit_report.report.layouts.association import ASSOCIATION
from logit_report.report.presentation import Presentation
from logit_report.report.tables import Table


def build(results, lang="en", title=None, **settings):
    return assembly.build(results, ASSOCIATION, Presentation(lang, title, **settings))


def summary(results, lang="en"):
    return assembly.summary(results, ASSOCIATION, Presentation(lang))


def texts(block):
    if isinstance(block, Table):
        yield from (*(column.full_heading for column in block.columns), *block.notes)
        yield from (cell.text for row in block.rows for cell in row.cells)
    yield from (getattr(block, part, "") for part in ("title", "label", "text", "caption"))
    yield from getattr(block, "items", ())


def body(document):
    document = replace(document, sections=[one for one in document.sections if one.name != "appendix"])
    return [document.title, *(text for block in document.blocks() for text in texts(block))]


def methods_of(document):
    (text,) = (block.text for block in document.blocks() if getattr(block, "role", "") == "quotation")
    return text
