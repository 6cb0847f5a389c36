"""GitHub-flavoured Markdown, with its charts as PNG files in a folder beside it."""

from __future__ import annotations

import html
import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Template

from ..blocks import Code, Document
from ..charts import export
from ..plots import Chart
from .environment import environment, users_mistakes

_MARKUP = re.compile(
    r"""[\\`*\[\]|$~>#] | <(?![\d\s]) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_])                     # inside a word, an underscore is plain
    | :(?=//|[\w+-]+:) | (?<=www)\. | @              # GitHub's links, emoji and mentions
    | ^[-+=]""",
    re.VERBOSE,
)


class _Written(str):
    """Markdown that is not to be escaped again."""


def render(document: Document, folder: str) -> tuple[str, dict[str, bytes]]:
    """The text, and by name the pictures that it expects in `folder`."""
    files: dict[str, bytes] = {}

    def image(chart: Chart) -> _Written:
        name = f"figure-{len(files) + 1:02}.png"
        (picture,) = export.png(chart)
        files[name] = picture.data
        # Markdown's own image syntax has no width, and these are drawn at three times their size.
        return _Written(f'<img src="{quote(folder)}/{name}" width="{picture.width:g}" alt="{html.escape(chart.alt)}">')

    with users_mistakes(document.template):
        text = _template(document.template).render(document=document, image=image)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n", files


def _template(folder: Path | None) -> Template:
    templates = environment(folder, finalize=_escaped)
    templates.filters |= {"written": _Written, "fenced": _fenced, "html": lambda text: _Written(html.escape(text))}
    return templates.get_template("report.md.j2")


def _escaped(value: object) -> str:
    """Every value that the template prints passes through here."""
    if isinstance(value, _Written):
        return value
    text = _MARKUP.sub(r"\\\g<0>", str(value).strip())
    return re.sub(r"^(\d+)([.)]\s)", r"\1\\\2", text)


def _fenced(code: Code) -> _Written:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code.text))])
    return _Written(f"{fence}{code.language}\n{code.text}\n{fence}")
