"""Bootstrap samples of individuals, or of whole clusters or groups. They depend on the seed and the order of the rows,
never on how the rows are divided into parts or the resamples into batches."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.parts import Floats, Integers, Parts
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock, observations_of
from ..results.performance import FoldUnit
from ..sample.observations import Observations, clusters_in

_STREAM = 1  # sets these draws apart from others of the same seed


class Redraws:
    """Each resample draws as many units as there are, with replacement, and keeps how often it drew each."""

    def __init__(self, design: Design, whole: FoldUnit | None) -> None:
        self.blocks, self.seed, self.whole = design.blocks, design.spec.options.seed, whole
        parts, self.units = design.blocks.map(observations_of), design.totals.rows
        limits.check_memory(40 * self.units)
        self.ends = np.cumsum(parts.collect(len))[:-1]
        self.clusters = clusters_in(parts) if whole == "clusters" else None
        # Where a row stands for several units: (rows, 2) individuals with and without the event, or (rows,) groups.
        self.sizes: Floats | None = None
        if self.clusters is not None:
            self.units = len(self.clusters)
        elif (design.totals.expanded_rows if whole else design.totals.trials) > self.units:
            self.sizes = np.concatenate(parts.collect(_groups if whole else _individuals))

    def blocks_of(self, resamples: range) -> Parts[DesignBlock]:
        counts = np.array([self._draw(at) for at in resamples])
        if self.clusters is not None:
            return self.blocks.map(_with_clusters, counts, self.clusters)
        return self.blocks.map(_with_counts, each=np.split(counts, self.ends, axis=1))

    def _draw(self, resample: int) -> NDArray[Any]:
        random = np.random.default_rng((self.seed, _STREAM, resample))
        if self.sizes is None:
            counts = np.bincount(random.integers(self.units, size=self.units), minlength=self.units)
        else:
            total, held = self.sizes.sum(), self.sizes > 0
            counts = np.zeros(self.sizes.shape, np.int64)
            counts[held] = random.multinomial(round(total), self.sizes[held] / total)
        return counts.astype(np.min_scalar_type(2 * int(counts.max())))  # with room to add the two outcomes


def _individuals(observations: Observations) -> Floats:
    return np.column_stack([observations.events, observations.trials - observations.events])


def _groups(observations: Observations) -> Floats:
    return observations.repeated(np.ones(len(observations)))


def _with_counts(block: DesignBlock, counts: NDArray[Any]) -> DesignBlock:
    """`counts` are of individuals, (resamples, rows, 2), or of whole rows, (resamples, rows)."""
    rows = block.observations
    if counts.ndim == 3:
        return _holding(block, counts[..., 0], counts[..., 0] + counts[..., 1])
    return _holding(block, _times(counts, rows.row_events), _times(counts, rows.row_trials))


def _with_clusters(block: DesignBlock, counts: NDArray[Any], clusters: Integers) -> DesignBlock:
    rows = block.observations
    assert rows.cluster is not None
    counts = counts[:, np.searchsorted(clusters, rows.cluster)]
    return _holding(block, _times(counts, rows.events), _times(counts, rows.trials))


def _times(counts: NDArray[Any], sizes: Floats) -> NDArray[Any]:
    """The product, in the smallest type that holds it."""
    kind = np.min_scalar_type(int(counts.max(initial=1)) * int(sizes.max(initial=1)))
    return np.asarray(counts.astype(kind) * sizes.astype(kind))


def _holding(block: DesignBlock, events: NDArray[Any], trials: NDArray[Any]) -> DesignBlock:
    return replace(block, observations=replace(block.observations, resampled_events=events, resampled_trials=trials))
