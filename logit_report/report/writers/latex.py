"""A LaTeX article with booktabs tables, and its figures as PDF files in a folder beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ..blocks import Block, Bullets, Code, Disclosure, Document, Figure, KeyFigures, Panel, Paragraph, unknown
from ..charts import fonts
from ..plots import Chart
from ..tables import Table
from ..tex import escaped, with_symbols
from . import figures
from .environment import environment, users_mistakes
from .widths import column_shares

_PAGE_HEIGHT = 900  # what a chart may fill of a page, in its pixels
_LONGEST_EQUATION = 36  # lines; a displayed equation cannot break across pages


def render(document: Document, folder: str) -> tuple[str, dict[str, bytes]]:
    """The text, and by name the pictures that it expects in `folder`."""
    writer = _Writer()
    parts = list(writer.blocks(document.opening))
    for section in document.static_sections:
        parts += [rf"\section*{{{escaped(section.title)}}}", *writer.blocks(section.blocks)]
    texts = {"title": escaped(document.title), "subtitle": escaped(document.subtitle), "body": "\n\n".join(parts)}
    with users_mistakes(document.template):
        template = environment(document.template).get_template("report.tex.j2")
        text = template.render(
            japanese=fonts.has_japanese("".join(texts.values())),
            folder=re.sub(r"[\\{}%#~$&^_]", r"\\literal\\\g<0>", folder),
            **texts,
        )
    return text, writer.files


class _Writer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def blocks(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Paragraph():
                    text = _labelled(block.label, block.text)
                    yield rf"{{\footnotesize {text}\par}}" if block.role == "note" else text
                case Bullets():
                    yield _list(map(escaped, block.items))
                case KeyFigures():
                    yield _list(rf"{escaped(one.label)}: {_labelled(one.value, one.aside)}" for one in block.figures)
                case Code():
                    yield _code(block)
                case Table():
                    yield _table(block)
                    if block.forest and (forest := block.forest_plot()):
                        yield self._figure([forest], block.forest.number, block.forest.caption)
                case Figure():
                    yield self._figure(block.charts, block.number, block.caption)
                case Panel():
                    yield from (_heading(block.title), escaped(block.text))
                    yield self._figure([block.chart], "", "") if block.chart else ""
                case Disclosure():
                    yield from (_heading(block.title), *self.blocks(block.blocks))
                case _:
                    unknown(block)

    def _figure(self, charts: Sequence[Chart], number: str, caption: str) -> str:
        from ..charts.figure import figure

        pictures = []
        for page in figure(charts, _PAGE_HEIGHT):
            name = f"figure-{len(self.files) + 1:02}.pdf"
            self.files[name] = figures.saved(page, "pdf")
            pictures.append(rf"\chart{{{name}}}")
        pictures[-1] += rf"\nopagebreak{{\small {_labelled(number, caption)}\par}}" if caption else ""
        return "\n".join(rf"\begin{{minipage}}{{\linewidth}}{picture}\end{{minipage}}\par" for picture in pictures)


def _labelled(label: str, text: str) -> str:
    return (rf"\textbf{{{escaped(label)}}} " if label else "") + escaped(text)


def _heading(title: str) -> str:
    return rf"\subsection*{{{escaped(title)}}}"


def _list(items: Iterable[str]) -> str:
    lines = [rf"\item {item}" for item in items]
    return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"]) if lines else ""


def _code(code: Code) -> str:
    lines = code.text.split("\n")
    heading = _heading(code.label) + "\n" if code.label else ""
    if code.language == "latex" and len(lines) <= _LONGEST_EQUATION:
        return f"{heading}\\[\n{with_symbols(code.text)}\n\\]"
    written = (r"\noindent\mbox{}" + r"\qquad " * line.startswith(" ") + escaped(line.strip()) for line in lines)
    return heading + r"{\ttfamily\small\raggedright\parskip=0pt" + "\n" + "\\par\n".join(written) + r"\par}"


def _table(table: Table) -> str:
    """It needs the packages array, booktabs and longtable, and none of our macros, so it can be copied out."""
    columns = "".join(
        rf">{{\ragged{'right' if column.is_text else 'left'}\arraybackslash}}"
        rf"p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep-0.5pt}}"
        for column, share in zip(table.columns, column_shares(table), strict=True)
    )
    headings = [r"\toprule", *_spanners(table), _line(escaped(one.heading) for one in table.columns), r"\midrule"]
    rows = []
    for row in table.rows:
        name, *others = (escaped(cell.text) for cell in row.cells)
        name = rf"\textbf{{{name}}}" if table.is_heading(row) or row.stressed else name
        rows.append(_line([r"\quad " * (row.role == "member") + name, *others]) + "*" * (row.role == "group"))

    def whole_width(text: str) -> str:
        width = rf"\dimexpr{sum(column_shares(table)):.2f}\linewidth-2\tabcolsep"
        return rf"\multicolumn{{{len(table.columns)}}}{{p{{{width}}}}}{{{text}}}\\"

    return "\n".join(
        [
            f"% {re.sub(r'[^A-Za-z0-9_]', '_', table.name)}",
            r"{\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{longtable}}[l]{{{columns}}}",
            whole_width(r"\small " + _labelled(table.number, table.caption)) + "[2pt]",
            *headings,
            r"\endfirsthead",
            *headings,
            r"\endhead",
            r"\bottomrule\addlinespace",
            *(whole_width(escaped(note)) for note in table.notes),
            r"\endlastfoot",
            *rows,
            r"\end{longtable}}",
        ]
    )


def _spanners(table: Table) -> list[str]:
    cells, rules, start = [], "", 1
    for text, count in table.spanners:
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escaped(text)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" if text else ""
        start += count
    return [_line(cells), rules] if cells else []


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
