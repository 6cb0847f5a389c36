"""One self-contained web page, which makes no network request."""

from __future__ import annotations

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup, escape

from ..blocks import Document, Panel
from ..charts import drawing, export, fonts
from ..plots import Chart
from ..translator import Translator
from .environment import asset, environment, users_mistakes

_FONT_SLOT = "<embedded font>"  # which no escaped text can hold
# What reads badly across two lines, as it is once escaped.
_UNBROKEN = re.compile(
    r"""(?<![\w-])--[a-z][a-z-]{1,20}                                  # an option
    | \b(?:p\ &[lg]t;|\w{1,14}\ =)\ \w(?:[\w.]{0,10}\w)?                # p < 0.001, or sex = male
    | [(（][\d.,%−]{1,9}(?:\ to\ |～)[\d.,%−]{1,9}[)）]                  # an interval
    | [(（][\d.]{2,6}%(?:\ CI|信頼区間)[)）]""",
    re.ASCII | re.VERBOSE,
)


def render(document: Document) -> str:
    folder = document.template
    with users_mistakes(folder):
        scripts = {name: asset(folder, name) for name in ("page.js", "calculator.js")}
        page = (_template(folder) if folder else _our_template()).render(
            document=document,
            panels={block.name: block for block in document.blocks() if isinstance(block, Panel) and block.name},
            say=Translator(document.lang),
            style=Markup(_FONT_SLOT + "\n" + asset(folder, "report.css")),
            scripts={name: Markup(script) for name, script in scripts.items()},
            script_hashes=[
                base64.b64encode(hashlib.sha256(one.encode()).digest()).decode() for one in scripts.values()
            ],
        )
    return page.replace(_FONT_SLOT, _font_face(page), 1)


def fragment(document: Document) -> str:
    """For a notebook: the page in a sandboxed frame, so that no style or script crosses either way."""
    # Inside such a frame a link to a section would load the notebook's own address.
    page = render(document).replace("<head>", '<head>\n<base href="about:srcdoc">', 1)
    return (
        f'<iframe title="{escape(document.title)}" sandbox="allow-scripts" srcdoc="{escape(page)}"'
        ' style="width: 100%; height: 800px; border: 1px solid #8884; resize: vertical"></iframe>'
    )


@cache
def _our_template() -> Template:
    """Compiled once. The user's templates are read each time, since they may be at work on them."""
    return _template(None)


def _template(folder: Path | None) -> Template:
    templates = environment(folder, autoescape=True)
    templates.filters |= {"chart": _chart, "prose": _prose, "name": _name, "share": lambda share: f"{share * 100:.1f}%"}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("report.html.j2")


def _chart(chart: Chart) -> Markup:
    """A wide chart is laid out again for phones, where shrinking it would make its text unreadable."""
    if chart.shape != "wide":
        return Markup(export.svg(chart))
    wide, narrow = export.svg(chart), export.svg(chart, drawing.WIDTHS["small"])
    return Markup(f'<div class="wide">{wide}</div><div class="narrow">{narrow}</div>')


def _prose(text: str) -> Markup:
    return Markup(_UNBROKEN.sub(r'<span class="unbroken">\g<0></span>', str(escape(text))))


def _name(text: str) -> Markup:
    """A long header breaks at its underscores, not inside a word."""
    return Markup(re.sub(r"(?<=[^\W\d_]{2}_)(?=[^\W\d_]{2})", "<wbr>", str(escape(text))))


def _font_face(page: str) -> str:
    font = fonts.japanese_subset(page, "woff")
    if font is None:
        return ""
    source = f"url(data:font/woff;base64,{base64.b64encode(font).decode()})"
    return f'@font-face {{ font-family: "Embedded Japanese"; src: {source}; }}'
