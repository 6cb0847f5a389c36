"""Observed shares in a survey: counts of people, weighted shares, and intervals that allow for the design."""

from __future__ import annotations

import numpy as np

from ..design.terms import Variable
from ..models.distributions import critical_value
from ..results.predictors import Rate
from ..sample.sample import Sample
from ..sample.survey import narrowed
from .rates import grouped_rates, level_rates, rate_groups, wilson_limits


def observed_rates(sample: Sample, variable: Variable, level: float) -> tuple[Rate, ...]:
    """At each level of a variable, or in groups of its values, for any sample."""
    tally = sample.recorded_tallies[variable.name]
    weighted = level_rates(tally, variable, level) if variable.levels else grouped_rates(tally, level)
    if sample.survey is None:
        return weighted
    rows, grid = sample.changed(narrowed, (variable.name,)).in_memory(), sample.grids[variable.name]
    if variable.name in rows.gaps:
        rows = rows.select(~rows.gaps[variable.name])
    values = rows.values[variable.name]
    starts = slice(1, None) if variable.levels else np.flatnonzero(np.diff(rate_groups(tally))) + 1
    groups = np.searchsorted(tally.keyed.keys[starts], grid.bins(values) if grid else values, "right")
    shares, totals = np.array([(it.events / it.trials, it.trials) for it in weighted]).T
    # A share is a ratio of two totals, whose linearised value in a row is w·(y − p)/Σw.
    linearised = (rows.events - rows.trials * shares[groups]) / totals[groups]
    variances = sample.survey.variances(rows, linearised, groups)
    events, people, squares = (np.bincount(groups, it) for it in (rows.row_events, rows.row_trials, rows.trials**2))
    # The size of a simple random sample that would be as precise. Where the share shows no variance, it is Kish's.
    binomial = shares * (1 - shares)
    measured = (variances > 1e-12 * binomial) & (events > 0) & (events < people)
    sizes = np.minimum(people, np.where(measured, binomial / np.where(measured, variances, 1), totals**2 / squares))
    t = critical_value(level, sample.survey.df)
    return tuple(
        Rate(it.at, count, total, *wilson_limits(it.events / it.trials, size, t), weighted=(it.events, it.trials))
        for it, count, total, size in zip(weighted, events.tolist(), people.tolist(), sizes.tolist(), strict=True)
    )
