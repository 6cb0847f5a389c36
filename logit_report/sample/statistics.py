"""Exact means, modes and quantiles of a variable, however many parts hold its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core.parts import Parts
from ..core.tally import Grid, Span, Tally
from .observations import Observations


class StatisticRequest(NamedTuple):
    """A statistic of one variable's recorded values: "mean", "mode", "median" or a quantile's share."""

    name: str
    how: str | float
    span: Span
    fold: int | None = None


def exact_statistics(observations: Parts[Observations], rows: int, wanted: Sequence[StatisticRequest]) -> list[float]:
    """The statistics, exactly. With many rows, each pass centres its bins on the last answer, where they are finest."""
    if not wanted:
        return []
    # A quantile lies between two individuals, and each needs bins of its own.
    sides = [(want, side) for want in wanted for side in (0, 1)]
    answers: list[float | None] = [None] * len(sides)
    for zoom in range(4):
        grids = [_grid(want, rows, at, zoom) for (want, _), at in zip(sides, answers, strict=True)]
        keys = [(want.name, want.fold, grid) for (want, _), grid in zip(sides, grids, strict=True)]
        tallies = observations.sum(_tallies, list(dict.fromkeys(keys)))
        read = [_read(tallies[key], want.how, side) for key, (want, side) in zip(keys, sides, strict=True)]
        settled = answers == [value for value, _ in read] or not any(tally.binned for tally in tallies.values())
        answers = [value for value, _ in read]
        if settled:
            break
    pairs = zip(read[::2], read[1::2], strict=True)
    return [below + fraction * (above - below) for (below, fraction), (above, _) in pairs]


def _grid(want: StatisticRequest, rows: int, centre: float | None, zoom: int) -> Grid | None:
    """Each answer is within 1/512 of the last grid's reach, so the next reaches less far. A mode needs each value."""
    grid = None if want.how == "mode" else Grid.over(want.span, rows, centre)
    return grid and replace(grid, reach=grid.reach / 128**zoom)


def _tallies(observations: Observations, keys: list[tuple[str, int | None, Grid | None]]) -> dict[Any, Tally]:
    tallies = {}
    for name, fold, grid in keys:
        events, trials = observations.training(fold)
        recorded = trials * ~observations.gaps[name] if name in observations.gaps else trials
        tallies[name, fold, grid] = Tally.of(observations.values[name], events, recorded, grid)
    return tallies


def _read(tally: Tally, how: str | float, side: int) -> tuple[float, float]:
    """The value on one side of the statistic, and how far the statistic lies towards the upper one."""
    if not len(tally.values):
        return 0.0, 0.0
    if how == "mean":
        return float(f"{np.average(tally.values, weights=tally.trials):.13g}"), 0.0
    if how == "mode":
        return tally.ranked(tally.trials[: tally.trials.argmax()].sum()), 0.0
    rank, fraction = divmod((0.5 if how == "median" else float(how)) * (float(tally.trials.sum()) - 1), 1)
    return tally.ranked(rank + side), fraction
