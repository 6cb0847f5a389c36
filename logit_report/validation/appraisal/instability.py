"""How far each individual's prediction moves when the model is made from another sample.

Riley and Collins (2023), Biom J 65:2200302.
"""

from __future__ import annotations

import numpy as np

from ...core.parts import Floats
from ...design.links import Link
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit
from ...results.prediction import Instability
from ...spec.threshold import is_flagged
from ..cross_validation import apparent_scores

# The quantiles of risk that part the groups, which are smaller in the tails.
_EDGES = (0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98)


def instability(fit: Fit, betas: Floats, threshold: float) -> Instability:
    """`betas` are the resamples' models, (resamples, k)."""
    design, beta = fit.design, fit.prediction_params
    assert beta is not None
    scores = apparent_scores(design, beta, threshold).tally
    edges = np.unique([scores.quantile(share) for share in _EDGES])
    betas = betas[np.isfinite(betas).all(axis=1)]
    sums = design.blocks.sum(_sums, design.link, beta, betas, edges, threshold, fit.level)
    sizes, risks, lows, highs, errors, changes = sums[:, sums[0] > 0]
    groups = zip(*((it / sizes).tolist() for it in (risks, lows, highs)), strict=True)
    return Instability(
        mean_error=float(errors.sum() / sizes.sum()),
        threshold=threshold,
        reclassified=float(changes.sum() / sizes.sum()),
        ranges=tuple(groups),
    )


def _sums(
    block: DesignBlock, link: Link, beta: Floats, betas: Floats, edges: Floats, threshold: float, level: float
) -> Floats:
    """Over the individuals of each group of like risk, (6, groups): their count and risk, the two ends of the range
    of their risks in the resamples, their mean absolute difference, and how often they cross the threshold.
    """
    sums = np.zeros((6, len(edges) + 1))
    for rows in block.chunks(len(betas)):
        eta = block.eta(beta, block.x[:, rows], rows)
        p, again = link.probability(eta), link.probability(block.eta(betas, block.x[:, rows], rows))
        errors = abs(again - p).mean(axis=0)
        changes = (is_flagged(again, threshold) != is_flagged(p, threshold)).mean(axis=0)
        low, high = np.quantile(np.sort(again.T), [(1 - level) / 2, (1 + level) / 2], axis=1)
        group, trials = np.searchsorted(edges, eta.round(10)), block.observations.trials[rows]
        sums += [np.bincount(group, trials * it, len(edges) + 1) for it in (1, p, low, high, errors, changes)]
    return sums
