"""Placement values, on which every variance of the AUC rests (DeLong, DeLong and Clarke-Pearson 1988).

An individual's placement is the share of its pairs with the other outcome that the score ranks rightly, a tie counting
half. The AUC is the mean placement of the events, and also that of the non-events.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..core.tally import Tally


class Placements(NamedTuple):
    """Of an event and of a non-event at each of a tally's scores."""

    scores: Floats
    of_event: Floats
    of_other: Floats

    @classmethod
    def of(cls, tally: Tally) -> Placements:
        return cls(tally.values, _share_below(tally.others), 1 - _share_below(tally.events))

    def at(self, scores: Floats) -> Floats:
        """For an event with each of these scores, and for a non-event: (2, scores)."""
        return np.array([np.interp(scores, self.scores, it) for it in (self.of_event, self.of_other)])


def _share_below(counts: Floats) -> Floats:
    return np.asarray((counts.cumsum() - counts / 2) / counts.sum())


def delong_variance(tally: Tally) -> float:
    """Of the AUC, for independent individuals. NaN with fewer than two of either outcome."""
    if min(tally.events.sum(), tally.others.sum()) < 2:
        return math.nan
    auc, placements = tally.auc(), Placements.of(tally)
    by_outcome = (tally.events, placements.of_event), (tally.others, placements.of_other)
    return sum(float(counts @ (its - auc) ** 2 / (counts.sum() - 1) / counts.sum()) for counts, its in by_outcome)
