"""The matched sets of a sample."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.parts import Integers, Mask
from ..core.tally import Keyed
from .observations import Observations
from .sample import Sample


class MatchedSets(NamedTuple):
    """One entry for each set, in the order of their numbers."""

    numbers: Integers
    cases: Integers
    sizes: Integers

    @classmethod
    def of(cls, sample: Sample) -> MatchedSets:
        counts = sample.parts.sum(_counts)
        return cls(counts.keys, *counts.sums.round().astype(np.intp))

    @property
    def informative(self) -> Mask:
        """Only a set with both a case and a control compares anything."""
        return (self.cases > 0) & (self.cases < self.sizes)


def _counts(observations: Observations) -> Keyed:
    assert observations.stratum is not None
    return Keyed.of(observations.stratum, (observations.row_events, observations.row_trials))
