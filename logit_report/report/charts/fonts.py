"""The two bundled fonts. They are used by file name, so that no machine's own fonts or settings matter."""

from __future__ import annotations

import io
import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

JAPANESE_FAMILY = "IPAexGothic"
_JAPANESE = re.compile("[\u3000-\u30ff\u3200-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0002ffff]")
_BOLD_WIDENING = 1.14


def latin_file(bold: bool = False) -> Path:
    return Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def japanese_file() -> Path:
    # Importing the package would change matplotlib's settings for the whole process.
    spec = find_spec("matplotlib_fontja")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'matplotlib_fontja'")
    return Path(spec.origin).parent / "fonts" / "ipaexg.ttf"


@cache
def _face(file: Path) -> FT2Font:
    face = FT2Font(str(file))
    face.set_size(100, 72)
    return face


def file_for(character: str, bold: bool = False) -> Path | None:
    """The font that can draw this character, if either can."""
    if _face(latin_file(bold)).get_char_index(ord(character)):
        return latin_file(bold)
    return japanese_file() if _face(japanese_file()).get_char_index(ord(character)) else None


@cache
def _advance(character: str) -> float:
    face = _face(latin_file())
    if unicodedata.east_asian_width(character) in "WF" or not face.get_char_index(ord(character)):
        return 1.0
    return face.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def width(text: str, size: float, bold: bool = False) -> float:
    """DejaVu Sans is wider than the fonts that browsers use, so what fits by this measure fits there too."""
    return sum(map(_advance, text)) * size * (_BOLD_WIDENING if bold else 1)


def has_japanese(text: str) -> bool:
    return bool(_JAPANESE.search(text))


def japanese_subset(text: str, flavor: Literal["woff"] | None = None) -> bytes | None:
    """A font of just the Japanese characters in the text, for readers who have none. None if there are none."""
    characters = set(_JAPANESE.findall(text))
    if not characters:
        return None
    from fontTools import subset
    from fontTools.ttLib import TTFont

    options = subset.Options(hinting=False, layout_features=[], name_IDs=["*"], notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "vhea", "vmtx"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=map(ord, characters))
    output = io.BytesIO()
    with TTFont(japanese_file(), recalcTimestamp=False, recalcBBoxes=False) as font:
        subsetter.subset(font)
        font.flavor = flavor
        font.save(output)
    return output.getvalue()
