"""Harrell's correction for optimism (Harrell, Lee and Mark 1996, Stat Med 15:361).

The model is made again from each bootstrap sample, and measured both on that sample and on the original rows. The mean
difference is the optimism, which comes off the apparent figure.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats, Mask
from ..core.progress import Progress, Step
from ..core.tally import Grid, Tally
from ..design.links import Link
from ..models.binomial import BinomialFit
from ..models.engine.blocks import DesignBlock
from ..results.prediction import Measures
from .cross_validation import dependent_units, score_grid
from .metrics import calibration_fits
from .redraws import Redraws
from .refits import refit_resamples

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

    @classmethod
    def joined(cls, runs: Sequence[Resampled]) -> Resampled:
        return cls(*map(np.concatenate, zip(*runs, strict=True)))


def resample(jobs: Sequence[tuple[BinomialFit, range]], progress: Progress) -> list[Resampled]:
    """Each fit in the resamples of those numbers. Fits of the same rows get the same resample for a number."""
    total, done, found = sum(len(numbers) for _, numbers in jobs), 0, []
    # The largest model is last, and it decides what is independent.
    whole = dependent_units(jobs[-1][0])
    for fit, numbers in jobs:
        design, batches = fit.design, []
        redraws, grid = Redraws(design, whole), score_grid(design, fit.params, design.totals.rows)
        size = max(1, min(_BATCH, _BATCH_COUNTS // design.totals.rows, _BATCH_ENTRIES // design.size**2))
        for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
            progress(Step("resampling", done, total))
            blocks, betas, rescued = refit_resamples(
                fit, redraws.blocks_of(batch), len(batch), whole=bool(whole), redrawn=True
            )
            # In its own rows, maximum likelihood without an offset has a slope of 1 and an intercept of 0.
            calibrated = fit.estimator.maximises_likelihood and not fit.spec.offset
            optimisms = [
                np.subtract(_measures(own, design.link, calibrated), _measures(original, design.link))
                for own, original in blocks.sum(_tallies, betas, grid)
            ]
            batches.append(Resampled(betas, rescued, np.array(optimisms)))
            done += len(batch)
        found.append(Resampled.joined(batches))
    return found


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
