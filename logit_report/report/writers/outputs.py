"""Saving the results in the formats that the paths name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import quote

from ...core import marks
from ...core.errors import OutputError
from .files import check_outputs, staged

if TYPE_CHECKING:
    from ...results.results import Results
    from ..blocks import Document


@dataclass
class _Report:
    """What the formats are made from."""

    results: Results
    lang: str
    title: str | None

    @cached_property
    def document(self) -> Document:
        from ..assembly import build

        return build(self.results, self.lang, self.title)


@dataclass
class _Written:
    files: dict[Path, bytes]
    # An earlier report's further pictures, which would pass for this one's.
    stale: list[Path] = field(default_factory=list)


# Makes a path's files with a writer's `render`.
_Form: TypeAlias = Callable[[Callable[..., Any], _Report, Path], _Written]


def _of_results(render: Callable[[Results, str], str], report: _Report, path: Path) -> _Written:
    return _Written({path: _encoded(render(report.results, report.lang))})


def _of_document(render: Callable[[Document], str | bytes], report: _Report, path: Path) -> _Written:
    return _Written({path: _encoded(render(report.document))})


def _with_pictures(
    render: Callable[[Document, str], tuple[str, dict[str, bytes]]], report: _Report, path: Path
) -> _Written:
    """A text, and its pictures in `NAME_files`; or in `NAME_files-2`, if they would replace any that are not ours."""
    digest = report.results.data.digest
    earlier = path.read_bytes() if os.access(path, os.R_OK) else b""

    def is_ours(picture: Path) -> bool:
        """Unchanged since we drew it: from the same data, or for the very text that the user is replacing."""
        origin = marks.origin_of(picture)
        links = (f"{folder}/{picture.name}" for folder in (picture.parent.name, quote(_name(picture.parent))))
        same_data = bool(digest) and origin == marks.origin(digest, picture.name)
        return origin is not None and (same_data or any(os.fsencode(link) in earlier for link in links))

    def has_room(folder: Path, names: Iterable[str]) -> bool:
        if not os.path.lexists(folder):
            return True
        return folder.is_dir() and all(not os.path.lexists(folder / name) or is_ours(folder / name) for name in names)

    usual = path.with_name(f"{path.stem}_files")
    text, pictures = render(report.document, _name(usual))
    folder = next(folder for folder in marks.numbered(usual) if has_room(folder, pictures))
    if folder != usual:
        text, pictures = render(report.document, _name(folder))
    files = {
        folder / name: marks.marked(picture, Path(name).suffix, marks.origin(digest, name))
        for name, picture in pictures.items()
    }
    stale = [old for old in (folder.glob("*") if os.path.lexists(folder) else ()) if old not in files and is_ours(old)]
    return _Written(files | {path: _encoded(text)}, stale)


# Each suffix's module in this folder, which is imported only when it is asked for, and the form of its `render`.
FORMATS: dict[str, tuple[str, _Form]] = {
    ".html": ("html", _of_document),
    ".htm": ("html", _of_document),
    ".md": ("markdown", _with_pictures),
    ".docx": ("word", _of_document),
    ".json": ("json", _of_results),
}
SUFFIXES = tuple(FORMATS)


def save(
    results: Results,
    paths: Sequence[Path],
    lang: str,
    title: str | None,
    inputs: Sequence[Path],
    origin: bytes | None = None,
) -> None:
    """Write every path, or none. With an `origin`, the paths are of our own choosing, and are marked with it."""
    check_outputs(paths, SUFFIXES, inputs)
    report = _Report(results, lang, title)
    stale = []
    with staged(inputs) as staging:
        for path in paths:
            staging.current = path
            writer, form = FORMATS[path.suffix.lower()]
            written = form(import_module(f".{writer}", __package__).render, report, path)
            if origin:
                written.files[path] = marks.marked(written.files[path], path.suffix, origin)
            for file, content in written.files.items():
                staging.write(file, content)
            stale += written.stale
    for picture in stale:
        with suppress(OSError):
            picture.unlink()


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def _name(folder: Path) -> str:
    """A folder's name for a link. A text in UTF-8 cannot hold a name that is in another encoding."""
    try:
        return os.fsencode(folder.name).decode()
    except UnicodeError as error:
        raise OutputError("output.name_encoding", path=str(folder)) from error
