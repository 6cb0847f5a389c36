"""The rows that a model is fitted on, and the ways to make other samples from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.parts import Floats, LocalParts, Mask, Parts, shared_out
from ..core.places import Places
from ..core.tally import EXACT_ROWS, Grid, Tally
from .observations import Observations, Totals, clusters_in
from .survey import SurveyDesign


class _Outline(NamedTuple):
    """The totals, and how many parts have each of what only some samples do. One pass then spares several."""

    totals: Totals
    gaps: int
    clusters: int
    sampling_weights: int

    @classmethod
    def of(cls, rows: Observations) -> _Outline:
        return cls(Totals.of(rows), bool(rows.gaps), rows.cluster is not None, rows.sampling_weights is not None)


@dataclass(frozen=True, eq=False)
class Sample:
    """A function given to a method takes a part first. It is defined at module level, so that Dask can send it."""

    parts: Parts[Observations]
    grids: Mapping[str, Grid | None]  # for each variable, the bins of its tally, or None to keep each value
    places: Places
    survey: SurveyDesign | None = None

    @cached_property
    def _outline(self) -> _Outline:
        return self.parts.sum(_Outline.of)

    @property
    def totals(self) -> Totals:
        return self._outline.totals

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """Events and trials at each value of each variable, filled values included."""
        if self.parts.local:
            limits.check_memory(self.parts.sum(_tally_bytes, self.grids))
        if self.parts.local and self.totals.rows <= EXACT_ROWS:
            # Tallies that keep each value take longer to merge than to make, so the threads share out the variables.
            rows = self.in_memory()
            return LocalParts(shared_out(list(self.grids.items()))).sum(lambda some: tallies_of(rows, dict(some)))
        return self.parts.sum(tallies_of, self.grids)

    @cached_property
    def recorded_tallies(self) -> dict[str, Tally]:
        """The same without the filled values, for describing the data."""
        return self.tallies | (self.parts.sum(_recorded_tallies, self.grids) if self._outline.gaps else {})

    @cached_property
    def clusters(self) -> int:
        return len(clusters_in(self.parts)) if self._outline.clusters else 0

    @property
    def has_sampling_weights(self) -> bool:
        """If so, variances that count individuals do not hold."""
        return self._outline.sampling_weights > 0

    @property
    def unweighted(self) -> Sample:
        """Without any sampling weights, so that its tallies count people."""
        return replace(self.changed(_unweighted), survey=None)

    def changed(self, change: Callable[..., Observations], *arguments: Any) -> Sample:
        return replace(self, parts=self.parts.map(change, *arguments))

    def subset(self, keep: Callable[..., Mask], *arguments: Any) -> Sample:
        return self.changed(_subset, keep, *arguments)

    def reweight(self, weights: Callable[..., Floats], *arguments: Any) -> Sample:
        """With these sampling weights. The sample size stays."""
        return self.changed(_reweighted, weights, *arguments)

    def with_values(self, values: Mapping[str, NDArray[Any]]) -> Sample:
        """With variables replaced or added, each given for all the rows in order. The rows must be in memory."""
        ends = np.cumsum(self.parts.collect(len))[:-1]
        pieces = zip(*(np.split(column, ends) for column in values.values()), strict=True)
        parts = self.parts.map(Observations.with_values, each=[dict(zip(values, it, strict=True)) for it in pieces])
        return replace(self, parts=parts, grids={**dict.fromkeys(values), **self.grids})

    def in_memory(self) -> Observations:
        """All the rows as one part, for methods that Dask does not serve."""
        assert isinstance(self.parts, LocalParts)
        return Observations.joined(self.parts.items)


def tallies_of(observations: Observations, grids: Mapping[str, Grid | None]) -> dict[str, Tally]:
    events, trials = observations.events, observations.trials
    return {name: Tally.of(observations.values[name], events, trials, grid) for name, grid in grids.items()}


def _tally_bytes(observations: Observations, grids: Mapping[str, Grid | None]) -> int:
    """A continuous variable without bins can have an entry for each row: 32 bytes, held twice as parts are added."""
    unbinned = [name for name, grid in grids.items() if grid is None and observations.values[name].dtype.kind == "f"]
    return 64 * len(observations) * len(unbinned)


def _recorded_tallies(observations: Observations, grids: Mapping[str, Grid | None]) -> dict[str, Tally]:
    return {
        name: Tally.of(observations.values[name], observations.events, observations.trials * ~gaps, grids[name])
        for name, gaps in observations.gaps.items()
        if name in grids
    }


def _subset(observations: Observations, keep: Callable[..., Mask], *arguments: Any) -> Observations:
    return observations.select(keep(observations, *arguments))


def _unweighted(observations: Observations) -> Observations:
    return replace(observations, sampling_weights=None)


def _reweighted(observations: Observations, weights: Callable[..., Floats], *arguments: Any) -> Observations:
    return replace(observations, sampling_weights=weights(observations, *arguments))
