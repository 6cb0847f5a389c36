"""Harrell's correction for optimism (Harrell, Lee and Mark 1996, Stat Med 15:361).

The model is made again from each bootstrap sample, and measured both on that sample and on the original rows. The mean
difference is the optimism, which comes off the apparent figure.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats, Mask
from ...core.progress import counting
from ...core.tally import Grid, Tally
from ...design.links import Link
from ...i18n.messages import Message
from ...models.binomial import BinomialFit, as_binomial
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit
from ...results.performance import FoldUnit
from ...results.prediction import Measures
from ..cross_validation import score_grid
from ..independence import dependent_units
from ..metrics import calibration_fits
from ..redraws import Redraws
from ..refits import refit_resamples

# A batch holds at most so many resamples, so many counts of rows, and so many entries of information matrices.
_BATCH, _BATCH_COUNTS, _BATCH_ENTRIES = 40, 8_000_000, 4_000_000
# A measure is not corrected if more than this share of the resamples lack it.
_MOST_LACKING = 0.1
_NONE = Measures(*[math.nan] * len(Measures._fields))


class Resampled(NamedTuple):
    """Arrays have a first axis of resamples, and NaN for what a resample could not give."""

    betas: Floats
    rescued: Mask
    optimisms: Floats  # (resamples, measures)

    @property
    def optimism(self) -> Measures[float]:
        """NaN for a measure that too many resamples lack."""
        known = np.isfinite(self.optimisms)
        means = np.where(known, self.optimisms, 0).sum(axis=0) / known.sum(axis=0)
        return Measures(*np.where(known.mean(axis=0) >= 1 - _MOST_LACKING, means, math.nan).tolist())


def binomial_fits(fit: Fit) -> list[BinomialFit]:
    """The fit of each imputation, or else this one alone."""
    return list(filter(None, map(as_binomial, fit.completed)))


def resample(fits: Sequence[Fit], count: int) -> list[Resampled]:
    """Models of the same rows, the largest last, in the same resamples. Imputations take the resamples in turn."""
    whole = dependent_units(fits[-1])
    with counting(count * len(fits), Message("progress.resampling")) as advance:
        return [_resampled(fit, count, whole, advance) for fit in fits]


def _resampled(fit: Fit, count: int, whole: FoldUnit | None, advance: Callable[[int], None]) -> Resampled:
    batches, each = list[Resampled](), binomial_fits(fit)
    for turn, own in enumerate(each):
        design, numbers = own.design, range(turn, count, len(each))
        # Each imputation centres and scales the columns in its own way.
        to_pooled = np.linalg.solve(fit.design_info.to_own_units(), own.design_info.to_own_units())
        size = max(1, min(_BATCH, _BATCH_COUNTS // design.totals.rows, _BATCH_ENTRIES // design.size**2))
        redraws = Redraws(design, whole)
        for start in range(0, len(numbers), size):
            batch = _batch(own, redraws, numbers[start : start + size])
            batches.append(batch if own is fit else batch._replace(betas=batch.betas @ to_pooled.T))
            advance(len(batch.betas))
    return Resampled(*map(np.concatenate, zip(*batches, strict=True)))


def _batch(fit: BinomialFit, redraws: Redraws, numbers: range) -> Resampled:
    blocks, design = redraws.blocks_of(numbers), fit.design
    blocks, betas, rescued = refit_resamples(fit, blocks, len(numbers), whole=bool(redraws.whole), redrawn=True)
    # In its own rows, maximum likelihood without an offset has a slope of 1 and an intercept of 0.
    calibrated = fit.estimator.maximises_likelihood and not fit.spec.offset
    optimisms = [
        np.subtract(_measures(own, design.link, calibrated), _measures(original, design.link))
        for own, original in blocks.sum(_tallies, betas, score_grid(design, fit.params, design.totals.rows))
    ]
    return Resampled(betas, rescued, np.array(optimisms))


def _tallies(block: DesignBlock, betas: Floats, grid: Grid | None) -> tuple[tuple[Tally, Tally], ...]:
    """Each resample's scores, of its own individuals and of the original ones."""
    rows, tallies = block.observations, []
    for at, beta in enumerate(betas):
        eta = block.eta(beta, block.x_in(at)).round(10) + 0.0
        tallies.append((Tally.of(eta, *rows.training(at), grid), Tally.of(eta, rows.events, rows.trials, grid)))
    return tuple(tallies)


def _measures(scores: Tally, link: Link, calibrated: bool = False) -> Measures[float]:
    """Observed over expected is given as its logarithm."""
    events, others = scores.events, scores.others
    if not events.any() or not others.any():
        return _NONE
    p, (slope, intercept) = link.probability(scores.values), (1.0, 0.0)
    if not calibrated:
        slope, intercept = (float(it.beta[-1]) if it else math.nan for it in calibration_fits(scores, link))
    return Measures(
        auc=scores.auc(),
        calibration_slope=slope,
        calibration_intercept=intercept,
        observed_expected=float(np.log(events.sum() / (scores.trials @ p))),
        brier=float((events @ (1 - p) ** 2 + others @ p**2) / scores.trials.sum()),
    )
