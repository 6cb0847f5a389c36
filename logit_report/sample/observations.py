"""The one form of data that the statistics see: binary, grouped and weighted rows alike."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats, Integers, Mask, Parts


@dataclass(frozen=True)
class Observations:
    """One part's rows. `events` and `trials` count individuals, so they are multiplied by `freq_weights` already."""

    values: dict[str, NDArray[Any]]
    events: Floats
    trials: Floats
    lines: Integers
    freq_weights: Floats | None = None
    offset: Floats | None = None
    cluster: Integers | None = None
    gaps: dict[str, Mask] = field(default_factory=dict)  # where a value was filled in
    # For each fold, the individuals that it holds out: (folds, rows).
    held_events: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))
    held_trials: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, rows: Mask) -> Observations:
        return self if rows.all() else self.take(np.flatnonzero(rows))

    def take(self, rows: Integers) -> Observations:
        arrays = {name: it for name, it in vars(self).items() if isinstance(it, np.ndarray) and it.size}
        chosen: dict[str, Any] = {name: array[..., rows] for name, array in arrays.items()}
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, gaps={name: gap[rows] for name, gap in self.gaps.items()}, **chosen)

    def training(self, fold: int | None) -> tuple[Floats, Floats]:
        """The events and trials that a fold is fitted on."""
        if fold is None:
            return self.events, self.trials
        return self.events - self.held_events[fold], self.trials - self.held_trials[fold]

    def filled(self, fills: dict[str, float]) -> Observations:
        values = {name: np.where(self.gaps[name], fill, self.values[name]) for name, fill in fills.items()}
        typed = {name: column.astype(self.values[name].dtype) for name, column in values.items()}
        return replace(self, values=self.values | typed)


class Totals(NamedTuple):
    rows: int
    expanded_rows: float  # as if each row were repeated by its frequency weight
    events: float
    trials: float

    @classmethod
    def of(cls, observations: Observations) -> Totals:
        freq_weights = (
            len(observations) if observations.freq_weights is None else float(observations.freq_weights.sum())
        )
        return cls(len(observations), freq_weights, float(observations.events.sum()), float(observations.trials.sum()))

    @property
    def rarer(self) -> float:
        return min(self.events, self.trials - self.events)


def clusters_in(observations: Parts[Observations]) -> Integers:
    return np.array(sorted(observations.sum(_clusters)), dtype=np.int64)


def _clusters(observations: Observations) -> set[int]:
    return set() if observations.cluster is None else set(np.unique(observations.cluster).tolist())
