"""The performance of scores that were not fitted here: a saved model's on other rows, or a marker's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.parts import Floats, Parts
from ..core.tally import Grid, Span
from ..design.links import Link
from ..models.engine.blocks import DesignBlock
from ..results.performance import Performance
from ..sample.observations import Observations, Totals
from ..spec.threshold import Threshold
from .metrics import Scores, performance
from .predictions import Predictions


def scored_block(observations: Observations, scores: Floats) -> DesignBlock:
    """Rows whose only column is their linear predictor, with any offset in it already."""
    return DesignBlock(replace(observations, values={}, gaps={}, offset=None), scores[None])


def performance_of(
    blocks: Parts[DesignBlock], link: Link, threshold: Threshold, level: float, *, dependent: bool
) -> Performance | None:
    """Of `scored_block`s. If they are `dependent`, the intervals come from their clusters or else their rows."""
    totals, span, total = blocks.sum(_outline)
    if not totals.trials:
        return None
    grid = Grid.over(span, totals.rows, round(total / totals.rows, 3))
    return performance(
        [blocks.sum(_scores, link, threshold, grid)],
        link,
        threshold,
        level,
        mean_weight=totals.weighted_trials / totals.trials,
        dependent=Predictions(blocks, link, np.ones(1)) if dependent else None,
    )


def _outline(block: DesignBlock) -> tuple[Totals, Span, float]:
    return Totals.of(block.observations), Span.of(block.x[0]), float(block.x.sum())


def _scores(block: DesignBlock, link: Link, threshold: Threshold, grid: Grid | None) -> Scores:
    return Scores.of(block.x[0], block.observations.events, block.observations.trials, link, threshold, grid)
