"""Where an output goes when the user names no path."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core import marks
from ..core.paths import user_path
from ..i18n.messages import Message
from .command import STANDARD_INPUT


@dataclass(frozen=True)
class DefaultOutput:
    """The usual path; or a numbered one, if the usual one holds anything but our own output for the same input."""

    path: Path
    origin: bytes
    notices: list[Message]

    @classmethod
    def of(cls, pattern: str, data: str, digest: str) -> DefaultOutput:
        """`pattern` has a `{stem}`. An input is known by its path, and standard input by its content's `digest`."""
        usual = Path(pattern.format(stem=_stem(data)))
        origin = marks.origin(digest if data == STANDARD_INPUT else marks.whereabouts(user_path(data)))
        path = marks.free_path(usual, origin)
        return cls(path, origin, [] if path == usual else [Message("cli.kept", path=str(usual), new=str(path))])


def _stem(data: str) -> str:
    """The file's own name, or for a pattern what is left of it."""
    if data == STANDARD_INPUT:
        return "stdin"
    path = Path(os.path.abspath(user_path(data)))  # noqa: PTH100 (unlike Path's, this one settles "..")
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name) or "data").stem
    return stem if path.exists() else re.sub(r"[*?\[\]]", "", stem).strip("-_. ") or _folder_name(path)


def _folder_name(pattern: Path) -> str:
    return next((folder.name for folder in pattern.parents if folder.name and folder.exists()), "data")
