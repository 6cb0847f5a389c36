"""Short ways to see what a reader made of its input."""

import openpyxl

from logit_report.io.source import load_locally, open_source
from logit_report.spec.options import Options


def opened(data, **options):
    return open_source(data, Options.of(options))


def cells(data, **options):
    sheets = load_locally(opened(data, **options)).items
    return {
        name: [it for sheet in sheets for it in sheet.table[name].to_pylist()] for name in sheets[0].table.column_names
    }


def said(data, **options):
    return " ".join(str(choice.message) for choice in opened(data, **options).choices)


def workbook(path, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    change(sheet)
    book.save(path)
    return path
