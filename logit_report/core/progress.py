"""How long work says what it is doing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

# It is given a stage's name in the catalogue's `cli` section. It may raise, to stop the work.
Progress: TypeAlias = Callable[[str], None]


def unwatched(stage: str) -> None:
    """For when nobody is waiting."""
