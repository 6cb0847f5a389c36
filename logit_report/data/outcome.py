"""The outcome: how binary and grouped rows give their events and trials."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.errors import DataError
from ..core.parts import Floats, Mask
from ..core.places import Places
from ..i18n.messages import Message
from .table import CleanTable, ColumnSummary, Frame


@dataclass(frozen=True)
class Outcome:
    column: ColumnSummary
    places: Places
    events: tuple[str, ...] = ()  # the levels that are modelled against the rest, once they are chosen
    trials: str | None = None
    failures: str | None = None
    scale: Literal["count", "proportion", "percent"] = "count"
    rounding: float = 0  # how far a share may lie from the true one

    @property
    def grouped(self) -> bool:
        return bool(self.trials or self.failures)

    @property
    def event(self) -> str | None:
        """The event as it is shown; None for grouped data."""
        return " / ".join(self.events) or None

    @property
    def columns(self) -> list[str]:
        return [self.column.name, *filter(None, (self.trials, self.failures))]

    def counts(self, frame: Frame) -> tuple[Floats, Floats]:
        """Each row's events and trials, with NaN events where anything is missing."""
        if not self.grouped:
            by_code = np.array([*(level in self.events for level in self.column.levels), np.nan, np.nan])
            return by_code[self.column.codes(frame)], np.ones(len(frame.lines))
        name, given = self.column.name, frame.numbers(self.column.name)
        size = whole_counts(frame, self.columns[1], self.places)
        if self.scale == "count":
            events = whole_counts(frame, name, self.places)
            trials = events + size if self.failures else size
            self._refuse("outcome.too_many", events > trials, frame, given, trials)
            return events + 0 * trials, trials
        top = 100 if self.scale == "percent" else 1
        self._refuse("outcome.share_range", (given < 0) | (given > top), frame, given, size)
        events = np.rint(given / top * size)
        self._refuse("outcome.share_misfit", abs(events / size * top - given) > self.rounding, frame, given, size)
        return events, size

    def _refuse(self, key: str, wrong: Mask, frame: Frame, given: Floats, trials: Floats) -> None:
        if wrong.any():
            row, scale = int(wrong.argmax()), Message(f"outcome.{self.scale}")
            place, size = self.places.of(frame.lines[row]), self.columns[1]
            raise DataError(
                key, column=self.column.name, value=given[row], place=place, size=size, trials=trials[row], scale=scale
            )


def whole_counts(frame: Frame, name: str, places: Places, key: str = "outcome.not_count") -> Floats:
    counts = frame.numbers(name)
    if (wrong := (counts < 0) | (counts > 1e15) | (abs(counts - np.rint(counts)) > 1e-9)).any():
        row = int(wrong.argmax())
        raise DataError(key, column=name, value=counts[row], place=places.of(frame.lines[row]))
    return np.rint(counts)


def last_digit(table: CleanTable, name: str) -> float:
    """What a column was rounded to."""
    return 10.0 ** -max(table.frames.collect(_decimals, name))


def _decimals(frame: Frame, name: str) -> int:
    """How many decimals the shares were rounded to, up to six."""
    shares = frame.numbers(name)
    return next((digits for digits in range(6) if not (abs(shares.round(digits) - shares) > 1e-9).any()), 6)
