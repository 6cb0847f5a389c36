"""Each figure as a file for a journal: 85 or 170 mm wide, with 8-point text."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from .. import pieces
from ..blocks import Document

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal["pdf", "svg", "png", "tiff"]
_DOTS_PER_INCH = 600
_LONGEST_NAME = 60
# Dates are left out, so that equal input gives equal bytes.
_SETTINGS: dict[Format, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}


def render(document: Document, form: Format) -> dict[str, bytes]:
    """The files, each under its figure's name."""
    names = pieces.figure_names(document)
    stems = safe_names(names, _LONGEST_NAME)
    return {f"{stems[name]}.{form}": saved(pieces.figure(document, name), form) for name in names}


def saved(figure: Figure, form: Format) -> bytes:
    if form == "pdf":
        _outline_text(figure)
    output = io.BytesIO()
    # Each of these would otherwise be taken from the host program's settings.
    whole: dict[str, Any] = {"bbox_inches": figure.bbox_inches, "facecolor": "white", "transparent": False}
    figure.savefig(output, format=form, dpi=_DOTS_PER_INCH, **whole, **_SETTINGS[form])
    return _numbered_ids(output.getvalue()) if form == "svg" else output.getvalue()


def _outline_text(figure: Figure) -> None:
    """Journals refuse the Type 3 fonts that matplotlib embeds by default, and only a global setting changes those.

    Text drawn as outlines needs no font. A program that has asked for TrueType keeps its text as text.
    """
    from matplotlib import patheffects, rcParams
    from matplotlib.text import Text

    if rcParams["pdf.fonttype"] == 3:
        for text in figure.findobj(Text):
            text.set_path_effects([patheffects.Normal()])


def safe_names(names: Iterable[str], longest: int) -> dict[str, str]:
    """For each name, one that any file system or spreadsheet takes, and that differs from the others in any case."""
    safe: dict[str, str] = {}
    taken = set()
    for name in names:
        stem = candidate = re.sub(r"[^\w-]+", "_", name)[:longest]
        number = 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{stem[: longest - len(str(number)) - 1]}_{number}"
        taken.add(candidate.casefold())
        safe[name] = candidate
    return safe


def _numbered_ids(svg: bytes) -> bytes:
    """matplotlib gives markers and clipping paths random identifiers."""
    numbers: dict[bytes, int] = {}
    return re.sub(rb'(?<=["#])[mp][0-9a-f]{10}\b', lambda id_: b"i%d" % numbers.setdefault(id_[0], len(numbers)), svg)
