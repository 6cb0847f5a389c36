"""Saving a report in the formats that its paths name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core import marks
from ...core.errors import OutputError
from ...core.paths import user_path
from .files import check_outputs, staged

if TYPE_CHECKING:
    from ...spec.options import Options
    from ..blocks import Document
    from ..report import Report


@dataclass(frozen=True)
class Outputs:
    """Where a report goes."""

    paths: Sequence[Path]
    inputs: Sequence[Path]  # the data's files
    others_read: Sequence[Path] = ()  # like the inputs, never overwritten
    figures: Path | None = None  # a folder for each figure as a file
    figure_format: str = "pdf"
    origin: bytes | None = None  # to mark the paths with, if the user did not name them

    @classmethod
    def of(cls, options: Options, inputs: Sequence[Path]) -> Outputs:
        """What the options ask for, checked."""
        config = [user_path(options.config)] if options.config else []
        figures = user_path(options.figures) if options.figures else None
        outputs = cls(list(map(user_path, options.output)), inputs, config, figures, options.figure_format)
        outputs.check()
        return outputs

    def check(self) -> None:
        """Refuse before the work what would fail after it."""
        check_outputs(self.paths, list(FORMATS), [*self.inputs, *self.others_read])
        if self.figures and os.path.lexists(self.figures) and not self.figures.is_dir():
            raise OutputError("output.not_folder", path=str(self.figures))


@dataclass
class _Made:
    files: dict[Path, bytes]
    # An earlier report's further pictures, which would pass for this one's.
    stale: list[Path] = field(default_factory=list)


# Makes a path's files with a writer's `render`.
_Form: TypeAlias = Callable[[Callable[..., Any], "Report[Any]", Path], _Made]


def _of_json(render: Callable[[dict[str, Any]], str], report: Report[Any], path: Path) -> _Made:
    return _Made({path: _encoded(render(report.json()))})


def _of_document(render: Callable[[Document], str | bytes], report: Report[Any], path: Path) -> _Made:
    return _Made({path: _encoded(render(report.document))})


def _with_pictures(
    suffix: str, render: Callable[[Document, str], tuple[str, dict[str, bytes]]], report: Report[Any], path: Path
) -> _Made:
    """A text, and its pictures in `NAME_files`; or in `NAME_files-2`, if they would replace any that are not ours."""
    earlier = path.read_text(encoding="utf-8", errors="replace") if os.access(path, os.R_OK) else ""

    def was_shown(picture: Path) -> bool:
        # Each format escapes a folder's name in its own way, but for its last word.
        last_word = picture.parent.name.rpartition("_")[2]
        return picture.name in earlier and bool(re.search(last_word + r"(?![\w-])", earlier))

    def is_ours(picture: Path) -> bool:
        """Unchanged since we drew it: from the same data, or for the very text that the user is replacing."""
        origin = marks.origin_of(picture)
        same_data = bool(report.digest) and origin == marks.origin(report.digest, picture.name)
        return origin is not None and (same_data or was_shown(picture))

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
        folder / name: marks.marked(it, suffix, marks.origin(report.digest, name)) for name, it in pictures.items()
    }
    there = folder.glob("*" + suffix) if os.path.lexists(folder) else ()
    return _Made(files | {path: _encoded(text)}, [old for old in there if old not in files and is_ours(old)])


# Each suffix's module in this folder, which is imported only when it is asked for, and the form of its `render`.
FORMATS: dict[str, tuple[str, _Form]] = {
    ".html": ("html", _of_document),
    ".htm": ("html", _of_document),
    ".docx": ("word", _of_document),
    ".xlsx": ("excel", _of_document),
    ".md": ("markdown", partial(_with_pictures, ".png")),
    ".tex": ("latex", partial(_with_pictures, ".pdf")),
    ".json": ("json", _of_json),
}


def save(report: Report[Any], outputs: Outputs) -> None:
    """Write every file, or none."""
    outputs.check()
    stale = []
    with staged([*outputs.inputs, *outputs.others_read]) as staging:
        for path in outputs.paths:
            staging.current = path
            writer, form = FORMATS[path.suffix.lower()]
            made = form(_render(writer), report, path)
            if outputs.origin:
                made.files[path] = marks.marked(made.files[path], path.suffix, outputs.origin)
            staging.write(made.files)
            stale += made.stale
        if outputs.figures:
            staging.write(figures := _figures(report, outputs, outputs.figures))
            stale = [picture for picture in stale if picture not in figures]
    for picture in stale:
        with suppress(OSError):
            picture.unlink()


def _figures(report: Report[Any], outputs: Outputs, folder: Path) -> dict[Path, bytes]:
    """The user named the folder and not the files in it, so only our own for the same input are replaced."""
    origin = marks.origin(marks.whereabouts(outputs.inputs[0]) if outputs.inputs else report.digest)
    files = {folder / name: it for name, it in _render("figures")(report.document, outputs.figure_format).items()}
    for path in files:
        if os.path.lexists(path) and marks.origin_of(path) != origin:
            raise OutputError("output.not_ours", path=str(path))
    return {path: marks.marked(content, path.suffix, origin) for path, content in files.items()}


def _render(writer: str) -> Callable[..., Any]:
    render: Callable[..., Any] = import_module(f".{writer}", __package__).render
    return render


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def _name(folder: Path) -> str:
    """A folder's name for a link. A text in UTF-8 cannot hold a name that is in another encoding."""
    try:
        return os.fsencode(folder.name).decode()
    except UnicodeError as error:
        raise OutputError("output.name_encoding", path=str(folder)) from error
