"""The one form of data that the statistics see: binary, grouped and weighted rows alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats, Integers, Mask, Parts


@dataclass(frozen=True)
class Observations:
    """One part's rows. Each is `row_events` out of `row_trials`: 0 or 1 out of 1, unless the data are grouped.

    A frequency weight repeats a row, so it adds individuals. A sampling weight only says how much the row counts in
    a sum. `events` and `trials` carry both; `Totals` keeps the sample size apart from them.
    """

    values: dict[str, NDArray[Any]]
    row_events: Floats
    row_trials: Floats
    lines: Integers
    freq_weights: Floats | None = None
    sampling_weights: Floats | None = None
    offset: Floats | None = None
    cluster: Integers | None = None
    stratum: Integers | None = None  # of a survey; or the matched set
    gaps: dict[str, Mask] = field(default_factory=dict)  # where a value was filled in
    # The events and trials that each resample (a fold's training rows, a bootstrap sample) holds: (resamples, rows).
    resampled_events: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))
    resampled_trials: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0)))

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def events(self) -> Floats:
        return self._weighted(self.row_events)

    @cached_property
    def trials(self) -> Floats:
        return self._weighted(self.row_trials)

    @property
    def units(self) -> Integers:
        """Each row's independent unit: its cluster if there are any, and otherwise itself."""
        return self.lines if self.cluster is None else self.cluster

    def _weighted(self, counts: Floats) -> Floats:
        individuals = self.repeated(counts)
        return individuals if self.sampling_weights is None else individuals * self.sampling_weights

    def repeated(self, counts: Floats) -> Floats:
        """A count of each row, over all the times that the row occurred."""
        return counts if self.freq_weights is None else counts * self.freq_weights

    def select(self, rows: Mask) -> Observations:
        return self if rows.all() else self.take(np.flatnonzero(rows))

    def take(self, rows: Integers) -> Observations:
        arrays = {it.name: getattr(self, it.name) for it in fields(self)}
        chosen: dict[str, Any] = {
            name: it[..., rows] for name, it in arrays.items() if isinstance(it, np.ndarray) and it.size
        }
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, gaps={name: gap[rows] for name, gap in self.gaps.items()}, **chosen)

    @classmethod
    def joined(cls, parts: Sequence[Observations]) -> Observations:
        """The parts, end to end."""

        def join(pieces: list[Any]) -> Any:
            if isinstance(pieces[0], dict):
                return {name: join([it[name] for it in pieces]) for name in pieces[0]}
            return None if pieces[0] is None else np.concatenate(pieces, axis=-1)

        if len(parts) == 1:
            return parts[0]
        return cls(**{it.name: join([getattr(part, it.name) for part in parts]) for it in fields(cls)})

    def training(self, resample: int | None) -> tuple[Floats, Floats]:
        """The events and trials that a resample is fitted on; all of them, for None."""
        if resample is None:
            return self.events, self.trials
        return self.resampled_events[resample].astype(float), self.resampled_trials[resample].astype(float)

    def with_values(self, values: Mapping[str, NDArray[Any]]) -> Observations:
        return replace(self, values={**self.values, **values})

    def filled(self, fills: dict[str, float]) -> Observations:
        values = {name: np.where(self.gaps[name], fill, self.values[name]) for name, fill in fills.items()}
        return self.with_values({name: column.astype(self.values[name].dtype) for name, column in values.items()})


class Totals(NamedTuple):
    rows: int
    expanded_rows: float  # as if each row were repeated by its frequency weight
    events: float  # individuals with the event
    trials: float  # individuals: the sample size
    weighted_events: float  # the same two with any sampling weights, as the sums over rows have them
    weighted_trials: float

    @classmethod
    def of(cls, observations: Observations) -> Totals:
        rows, repeated = len(observations), observations.repeated
        counts = repeated(observations.row_events), repeated(observations.row_trials)
        expanded = rows if observations.freq_weights is None else float(observations.freq_weights.sum())
        return cls(rows, expanded, *(float(it.sum()) for it in (*counts, observations.events, observations.trials)))

    @property
    def rarer(self) -> float:
        return min(self.events, self.trials - self.events)

    @property
    def rate(self) -> float:
        return self.weighted_events / self.weighted_trials

    @property
    def has_groups(self) -> bool:
        """Whether any row holds more than one trial."""
        return self.trials > self.expanded_rows


def clusters_in(parts: Parts[Observations]) -> Integers:
    return np.unique(np.concatenate(parts.collect(_clusters)))


def _clusters(observations: Observations) -> Integers:
    return np.empty(0, np.int64) if observations.cluster is None else np.unique(observations.cluster).astype(np.int64)
