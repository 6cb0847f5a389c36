"""Saving the results in the formats that the paths name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...results.results import Results
from ..blocks import Document
from .files import check_outputs, staged

SUFFIXES = (".html", ".htm", ".md", ".docx", ".json")


def save(results: Results, paths: Sequence[Path], lang: str, title: str | None, inputs: Sequence[Path]) -> None:
    check_outputs(paths, SUFFIXES, inputs)

    @cache
    def document() -> Document:
        from ..assembly import build

        return build(results, lang, title)

    files: dict[Path, bytes] = {}
    folders = []
    for path in paths:
        suffix = path.suffix.lower()
        if suffix == ".json":
            from . import json

            files[path] = json.render(results, lang).encode(errors="backslashreplace")
        elif suffix == ".docx":
            from . import word

            files[path] = word.render(document())
        elif suffix == ".md":
            from . import markdown

            folders.append(folder := path.with_name(f"{path.stem}_files"))
            text, pictures = markdown.render(document(), folder.name)
            files |= {folder / name: picture for name, picture in pictures.items()} | {path: text.encode()}
        else:
            from . import html

            files[path] = html.render(document()).encode()
    with staged(inputs) as staging:
        for path, content in files.items():
            with staging.open(path) as file:
                file.write(content)
    # An earlier report's further charts would pass for this one's.
    for stale in (picture for folder in folders for picture in folder.glob("figure-*.png") if picture not in files):
        if re.fullmatch(r"figure-\d+\.png", stale.name):
            with suppress(OSError):
                stale.unlink()
