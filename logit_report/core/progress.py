"""How long work says what it is doing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias


class Step(NamedTuple):
    """A stage of many like pieces, and how many of them are done."""

    stage: str
    done: int
    total: int


# It is given a stage's name in the catalogue's `cli` section, or a step of one. It may raise, to stop the work.
Progress: TypeAlias = Callable[[str | Step], None]


def unwatched(stage: str | Step) -> None:
    """For when nobody is waiting."""
