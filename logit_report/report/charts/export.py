"""Charts as SVG for a web page and as PNG for the other formats, through matplotlib's renderers."""

# matplotlib ships no type hints for its SVG and Agg renderers.
# mypy: allow-untyped-calls

from __future__ import annotations

import html
import io
import re
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform
from PIL import Image

from ..plots import Chart, Plot
from . import fonts, plot, strips
from .canvas import COLOURS, TEXT, Canvas, Fill, Label, Stroke

WIDTHS = {"small": 330, "square": 290, "wide": 660}
_PNG_SCALE = 3  # 288 dots per inch
_VARIABLES = {code: f"var(--{name})" for name, code in COLOURS.items()}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class Picture(NamedTuple):
    """A PNG file, and the size to show it at in CSS pixels."""

    data: bytes
    width: float
    height: float


def svg(chart: Chart, width: float | None = None) -> str:
    """An element for a page whose style sheet gives the font and the colour variables. Text stays text."""
    canvas = _draw(chart, width)
    output = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        renderer = RendererSVG(canvas.width, canvas.height, output, metadata=_NO_METADATA)
        for shape in canvas.shapes:
            if isinstance(shape, Label):
                _live_text(renderer, shape, canvas.height)
            else:
                _paint(renderer, shape, canvas.height, 1)
        renderer.finalize()
    # matplotlib's header holds a style rule for every element, which must not reach the page.
    body = output.getvalue().partition("</defs>")[2]
    body = re.sub(r"\s*(<(?:path|text) [^>]*>)", lambda tag: _restyled(tag[1]), body).strip()
    size = f'width="{canvas.width:g}" height="{canvas.height:g}" viewBox="0 0 {canvas.width:g} {canvas.height:g}"'
    return f'<svg class="chart" {size} role="img" aria-label="{html.escape(chart.alt)}">{body}'


def png(chart: Chart) -> Picture:
    canvas = _draw(chart, None)
    renderer = RendererAgg(canvas.width * _PNG_SCALE, canvas.height * _PNG_SCALE, 72)
    corners = [(0, 0), (canvas.width, 0), (canvas.width, canvas.height), (0, canvas.height)]
    for shape in (Fill(corners, "paper"), *canvas.shapes):
        if isinstance(shape, Label):
            _drawn_text(renderer, shape)
        else:
            _paint(renderer, shape, canvas.height, _PNG_SCALE)
    output = io.BytesIO()
    image = Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")
    image.save(output, "png", dpi=(96 * _PNG_SCALE, 96 * _PNG_SCALE), compress_level=2)
    return Picture(output.getvalue(), canvas.width, canvas.height)


def _draw(chart: Chart, width: float | None) -> Canvas:
    width = width or WIDTHS[chart.shape]
    canvas = plot.draw(chart, width) if isinstance(chart, Plot) else strips.draw(chart, width)
    canvas.height = round(canvas.height)
    return canvas


def _pen(renderer: RendererBase, colour: str) -> GraphicsContextBase:
    pen = renderer.new_gc()
    pen.set_foreground(COLOURS[colour])
    pen.set_snap(False)
    return pen


def _paint(renderer: RendererBase, shape: Stroke | Fill, height: float, scale: float) -> None:
    pen, face = _pen(renderer, shape.colour), None
    if isinstance(shape, Fill):
        lines, face = [shape.outline], to_rgba(COLOURS[shape.colour], shape.opacity)
        pen.set_linewidth(0)
    else:
        lines = list(shape.lines)
        pen.set_linewidth(shape.width * scale)
        pen.set_capstyle(shape.cap)
        pen.set_dashes(0, [dash * scale for dash in shape.dashes] or None)
    codes = [Path.LINETO if index else Path.MOVETO for line in lines for index in range(len(line))]
    path = Path(np.round([(x, height - y) for line in lines for x, y in line], 1), codes)
    path.should_simplify = False
    renderer.draw_path(pen, path, Affine2D().scale(scale), face)


def _live_text(renderer: RendererBase, label: Label, height: float) -> None:
    """Anchored, not measured: the reader's browser chooses the font."""
    weight = "bold" if label.bold else "normal"
    font = FontProperties(family=["sans"], style="normal", variant="normal", weight=weight, stretch="normal", size=TEXT)
    x, y = round(label.x, 1), round(label.baseline, 1)
    anchor = Text(x, height - y, horizontalalignment=label.anchor, transform=IdentityTransform())
    renderer.draw_text(_pen(renderer, label.colour), x, y, label.text, font, 0, mtext=anchor)


def _drawn_text(renderer: RendererBase, label: Label) -> None:
    """In runs of one font each, since a font named by its file has no fallback."""
    runs = []
    for file, characters in groupby(label.text, lambda character: fonts.file_for(character, label.bold)):
        text = "".join(character if file else "\ufffd" for character in characters)
        font = FontProperties(fname=file or fonts.latin_file(), size=TEXT * _PNG_SCALE)
        runs.append((text, font, fonts.width(text, TEXT * _PNG_SCALE, label.bold and file != fonts.japanese_file())))
    share = {"left": 0, "center": 0.5, "right": 1}[label.anchor]
    x = label.x * _PNG_SCALE - share * sum(width for _, _, width in runs)
    for text, font, width in runs:
        renderer.draw_text(_pen(renderer, label.colour), x, label.baseline * _PNG_SCALE, text, font, 0)
        x += width


def _restyled(tag: str) -> str:
    """Colours become the page's variables, and the page's font is inherited."""
    tag = re.sub(r"#[0-9a-f]{6}", lambda code: _VARIABLES[code[0]], tag)
    tag = re.sub(r'font-(?:size|family): [^;]*; | transform="rotate[^"]*"', "", tag)
    return re.sub(r"\s+", " ", tag)
