"""A marker's cut-off by Youden's index, as pROC's `coords(roc, "best")` finds it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.errors import DataError
from ..core.parts import Floats
from ..core.tally import Tally
from ..design.links import LINKS
from ..design.terms import Variable
from ..models.engine.blocks import DesignBlock
from ..results.cutoffs import Corrected, Cutoff
from ..results.fit import Estimate
from ..sample.cuts import youden_index
from ..sample.observations import Observations
from ..sample.sample import Sample
from .given_scores import performance_of, scored_block

RESAMPLES = 1000
_MOST_CELLS = 2000


def best_cutoff(sample: Sample, marker: Variable, level: float, seed: int, *, dependent: bool) -> Cutoff:
    tally = sample.recorded_tallies[marker.name]
    if len(tally.values) < 2 or not tally.events.any() or not tally.others.any():
        raise DataError("cutoff.impossible", column=marker.name)
    sign = 1 if _flags_high(tally, sample.totals.trials / sample.totals.weighted_trials) else -1
    values, events, others = (it[::sign] for it in (tally.values, tally.events, tally.others))
    # cuts[i] flags values[i + 1] and all after it.
    cuts = (values[1:] + values[:-1]) / 2
    if tally.binned:
        # The digits of a bin's mean that are far finer than the bins mean nothing.
        steps = 10 ** (np.floor(np.log10(abs(np.diff(values)))) - 1)
        cuts = np.rint(cuts / steps) * steps
    cuts = np.array([float(f"{it:.12g}") for it in cuts])
    value = Estimate(float(cuts[youden_index(events, others)[1:].argmax()]))
    # As a linear predictor that is 0 at the cut-off, the marker is measured as any model's scores are.
    blocks = sample.parts.map(_as_scores, marker.name, value.value, sign / float(np.ptp(values)))
    found = performance_of(blocks, LINKS["logit"], 0.5, level, dependent=dependent)
    assert found
    classification, corrected = replace(found.at_threshold, threshold=value.value, net_benefit=None), None
    if not dependent:
        drawn, optimism = _bootstrap(cuts, events, others, seed)
        low, high = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf").tolist()
        value = replace(value, low=min(low, value.value), high=max(high, value.value))
        apparent = np.array([classification.sensitivity.value, classification.specificity.value])
        corrected = Corrected(*(apparent - optimism).clip(0, 1).tolist())
    return Cutoff(marker, value, sign > 0, found.auc, found.roc, classification, corrected)


def _flags_high(tally: Tally, individuals_per_weight: float) -> bool:
    """Whether those with the event have the higher median, or where the medians tie, the higher ranks."""
    with_event, without = (
        Tally.of(tally.values, 0 * it, it * individuals_per_weight).quantile(0.5) for it in (tally.events, tally.others)
    )
    return tally.auc() >= 0.5 if with_event == without else with_event > without


def _as_scores(observations: Observations, name: str, cut: float, scale: float) -> DesignBlock:
    recorded = observations.select(~observations.gaps[name]) if name in observations.gaps else observations
    return scored_block(recorded, (recorded.values[name] - cut) * scale)


def _bootstrap(cuts: Floats, events: Floats, others: Floats, seed: int) -> tuple[Floats, Floats]:
    """Each resample's cut-off, and the mean optimism of sensitivity and specificity (Harrell's).

    Those with and without the event are resampled apart. A resample's cut-off is measured on the resample and on
    the original, and the optimism is the difference. Very many values are merged into runs of neighbours first.
    """
    starts = np.arange(0, len(events), -(-len(events) // _MOST_CELLS))
    cuts, original = cuts[starts[1:] - 1], np.add.reduceat([events, others], starts, axis=1)
    random = np.random.default_rng(seed)
    drawn = np.array([random.multinomial(round(it.sum()), it / it.sum(), RESAMPLES) for it in original], float)
    # Cuts tie across values that a resample lacks. Taking the first would favour sensitivity, so one is drawn.
    index = youden_index(*drawn)[:, 1:]
    best = np.where(index == index.max(axis=1, keepdims=True), random.random(index.shape), -1).argmax(axis=1)
    spared_in_resample = (drawn.cumsum(-1) / drawn.sum(-1, keepdims=True))[:, np.arange(RESAMPLES), best]
    spared_in_original = (original.cumsum(-1) / original.sum(-1, keepdims=True))[:, best]
    # Sensitivity is one less the share of events spared, and specificity is the share of the others spared.
    return cuts[best], (spared_in_resample - spared_in_original).mean(axis=1) * [-1, 1]
