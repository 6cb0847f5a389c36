"""Charts as SVG for a web page and as PNG for Word and Markdown, through matplotlib's renderers.

Nothing here reads or sets `rcParams`, so the pictures are the same in any program and from any thread.
"""

# matplotlib ships no type hints for its SVG and Agg renderers.
# mypy: allow-untyped-calls

from __future__ import annotations

import html
import io
import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from ..plots import Chart
from . import drawing, fonts
from .canvas import COLOURS, DOT, RING, TEXT, Canvas, Dots, Label, Point, Shading, Stroke, box

_PNG_SCALE = 3  # 288 dots per inch
_VARIABLES = {code: f"var(--{name})" for name, code in COLOURS.items()}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


class Picture(NamedTuple):
    """A PNG file, and the size to show it at in CSS pixels."""

    data: bytes
    width: float
    height: float


def svg(chart: Chart, width: float | None = None) -> str:
    """An element for a page whose style sheet gives the font and the colour variables. Text stays text."""
    canvas = drawing.draw(chart, width)
    output = io.StringIO()
    renderer = RendererSVG(canvas.width, canvas.height, output, metadata=_NO_METADATA)
    labels = []
    for shape in canvas.all_shapes():
        if isinstance(shape, Label):
            labels.append(_live_text(shape))
        else:
            _paint(renderer, shape, canvas.height, 1)
    renderer.finalize()
    # Only the paths are kept: matplotlib's header holds a style rule for every element, which must not reach the page.
    paths = re.sub(r"\s+", " ", "".join(re.findall(r"<path [^>]*>", output.getvalue())))
    paths = re.sub(r"#[0-9a-f]{6}", lambda code: _VARIABLES[code[0]], paths)
    size = f'width="{canvas.width:g}" height="{canvas.height:g}" viewBox="0 0 {canvas.width:g} {canvas.height:g}"'
    return f'<svg class="chart" {size} role="img" aria-label="{html.escape(chart.alt)}">{paths}{"".join(labels)}</svg>'


def png(chart: Chart, height: float = math.inf) -> list[Picture]:
    """One picture, unless the chart is of rows that need more than this height."""
    return [_picture(canvas) for canvas in drawing.pages(chart, None, height)]


def _picture(canvas: Canvas) -> Picture:
    from matplotlib.backends.backend_agg import RendererAgg
    from PIL import Image

    renderer = RendererAgg(canvas.width * _PNG_SCALE, canvas.height * _PNG_SCALE, 72)
    for shape in (Shading(box(0, 0, canvas.width, canvas.height), "paper"), *canvas.all_shapes()):
        if isinstance(shape, Label):
            _drawn_text(renderer, shape)
        else:
            _paint(renderer, shape, canvas.height, _PNG_SCALE)
    output = io.BytesIO()
    image = Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")
    image.save(output, "png", dpi=(96 * _PNG_SCALE, 96 * _PNG_SCALE), compress_level=2)
    return Picture(output.getvalue(), canvas.width, canvas.height)


def _pen(renderer: RendererBase, colour: str, width: float = 1) -> GraphicsContextBase:
    pen = renderer.new_gc()
    pen.set_foreground(to_rgba(COLOURS[colour]))
    pen.set_linewidth(width)
    pen.set_snap(False)
    return pen


def _paint(renderer: RendererBase, shape: Stroke | Shading | Dots, height: float, scale: float) -> None:
    def draw(
        pen: GraphicsContextBase,
        lines: Sequence[Sequence[Point]],
        face: tuple[float, float, float, float] | None = None,
    ) -> None:
        codes = [Path.LINETO if index else Path.MOVETO for line in lines for index in range(len(line))]
        path = Path(np.round([(x, height - y) for line in lines for x, y in line], 1), codes)
        path.should_simplify = False
        renderer.draw_path(pen, path, Affine2D().scale(scale), face)

    match shape:
        case Shading():
            draw(_pen(renderer, shape.colour, 0), [shape.outline], to_rgba(COLOURS[shape.colour], shape.opacity))
        case Stroke():
            pen = _pen(renderer, shape.colour, shape.width * scale)
            pen.set_dashes(0, [dash * scale for dash in shape.dashes] or None)
            draw(pen, shape.lines)
        case Dots():
            # A dot is the cap of a very short line, which takes a tenth of the bytes of a circle's curves.
            size = DOT - shape.square
            for colour, diameter in [(shape.colour, size), ("paper", size - 2 * RING)][: 1 + shape.hollow]:
                pen = _pen(renderer, colour, diameter * scale)
                pen.set_capstyle("projecting" if shape.square else "round")
                draw(pen, [[(x - 0.1, y), (x + 0.1, y)] for x, y in shape.centres])


def _live_text(label: Label) -> str:
    """Anchored, not measured: the reader's browser chooses the font."""
    style = f"text-anchor: {_ANCHORS[label.anchor]}; fill: var(--{label.colour})" + "; font-weight: 700" * label.bold
    return f'<text x="{label.x:.1f}" y="{label.baseline:.1f}" style="{style}">{html.escape(label.text)}</text>'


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
