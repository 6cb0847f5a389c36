"""Paths as users type them."""

from __future__ import annotations

import os
from pathlib import Path


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With `~` for the home folder. Unlike `Path.expanduser`, this lets a name such as `~$report.html` be."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
