"""What was done to a column between the file and the model, in the form that a saved model replays."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from ..i18n.numbers import exact

DateOrder = Literal["day_first", "month_first"]


@dataclass(frozen=True)
class ValueLabel:
    """What the training file called one of a column's codes."""

    code: str
    label: str


@dataclass(frozen=True)
class Replacement:
    old: tuple[str, ...]
    new: str


# Replacements that are made at once, so that two values can be swapped.
Recoding: TypeAlias = tuple[Replacement, ...]


@dataclass(frozen=True)
class DaysBefore:
    """Dates become the days from them to `date`. `order` says how to read 03/04/2020, if training showed it."""

    date: str
    order: DateOrder | None


@dataclass(frozen=True)
class Cut:
    """Numbers become groups, each closed on the left."""

    points: tuple[float, ...]

    @property
    def groups(self) -> tuple[str, ...]:
        points = [exact(point) for point in self.points]
        return (f"<{points[0]}", *(f"{low}–<{high}" for low, high in pairwise(points)), f"≥{points[-1]}")


@dataclass(frozen=True)
class Pool:
    """Every level but those kept becomes `level`."""

    kept: tuple[str, ...]
    level: str


@dataclass(frozen=True)
class Preparation:
    """A column's steps, in the order in which they are taken."""

    recodings: tuple[Recoding, ...] = ()
    days_before: DaysBefore | None = None
    cut: Cut | None = None
    pool: Pool | None = None
