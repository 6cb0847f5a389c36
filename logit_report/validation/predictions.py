"""A model's predictions for some rows, or each fold's for the individuals that it held out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats, Integers, Parts
from ..design.links import Link
from ..models.engine.blocks import DesignBlock


class Predictions(NamedTuple):
    blocks: Parts[DesignBlock]
    link: Link
    betas: Floats  # one model's (k,), or each fold's (folds, k)


class BlockPredictions(NamedTuple):
    """One model's predictions in one block."""

    rows: Integers | slice
    eta: Floats
    events: Floats
    trials: Floats


def predicted(block: DesignBlock, betas: Floats) -> Iterator[BlockPredictions]:
    observations = block.observations
    if betas.ndim == 1:
        yield BlockPredictions(slice(None), block.eta(betas, block.x), observations.events, observations.trials)
        return
    etas = (
        (block.eta(beta, block.x_in(fold)) for fold, beta in enumerate(betas))
        if block.fold_fills
        else block.eta(betas, block.x)
    )
    for eta, events, trials in zip(etas, observations.resampled_events, observations.resampled_trials, strict=True):
        rows = np.flatnonzero(trials != observations.trials)
        held_out = observations.events[rows] - events[rows], observations.trials[rows] - trials[rows]
        yield BlockPredictions(rows, eta[rows], *held_out)
