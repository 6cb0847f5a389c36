"""The sampling variance of sums over individuals who are not independent, or not equally weighted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.parts import Floats
from ..core.tally import Keyed
from ..models.engine.blocks import DesignBlock
from .predictions import Predictions, predicted


class Units(NamedTuple):
    """The independent units behind some predictions: the clusters if there are any, and otherwise the rows."""

    predictions: Predictions
    times: float  # how often the average individual is counted: by weights, and by repeats of cross-validation

    @property
    def weighted(self) -> bool:
        return any(self.predictions.blocks.collect(_has_sampling_weights))

    def sums(self, terms: Callable[..., Floats], *arguments: Any) -> Floats:
        """Each unit's sums, (m, units), of `terms(eta, events, trials, *arguments)`, which is (m, rows)."""
        blocks, _, betas = self.predictions
        return blocks.sum(_unit_sums, betas, terms, arguments).sums / self.times


def covariance_of_totals(sums: Floats) -> Floats:
    """Of the totals over units drawn with replacement, from each unit's sums (m, units). NaN for a single unit."""
    units = sums.shape[1]
    centred = sums - sums.mean(axis=1, keepdims=True)
    covariance: Floats = centred @ centred.T * (units / (units - 1) if units > 1 else np.nan)
    return covariance


def _has_sampling_weights(block: DesignBlock) -> bool:
    return block.observations.sampling_weights is not None


def _unit_sums(block: DesignBlock, betas: Floats, terms: Callable[..., Floats], arguments: tuple[Any, ...]) -> Keyed:
    observations = block.observations
    found = [(it.rows, terms(it.eta, it.events, it.trials, *arguments)) for it in predicted(block, betas)]
    sums = np.zeros((len(found[0][1]), len(observations)))
    for rows, values in found:
        sums[:, rows] += values
    return Keyed.of(observations.units, sums)
