"""A points score that can be added up by hand, and what it loses (after Sullivan et al. 2004, Stat Med 23:1631).

An amount is cut into bands at round values, and a band stands at the mean of what its individuals add to the linear
predictor, so that curves are served too. The predictor that matters most spans ten points.
"""

from __future__ import annotations

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats, Integers
from ...core.tally import Tally
from ...design.links import Link
from ...design.terms import LOG_BASES, Variable
from ...i18n.messages import Message
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit
from ...results.prediction import Band, PointsItem, PointsScore, PointsTotal
from ..cross_validation import apparent_scores
from ..thresholds import share_below

_WIDEST, _MOST_BANDS, _MOST_ITEMS = 10, 8, 30
_FAR = 0.1  # a difference of probabilities that is counted


class _Bands(NamedTuple):
    starts: Floats  # of each band, the least value that it takes: a level's position, or a round number
    effects: Floats  # what each adds to the linear predictor
    alone: list[float | None]  # the one value that it holds, if it holds only one


def points_score(fit: Fit) -> PointsScore | Message:
    """Or why there can be none."""
    info, link, beta = fit.design_info, fit.design.link, fit.prediction_params
    assert beta is not None
    if any(len(column.variables) > 1 for column in info.columns):
        return Message("points.interactions")
    if fit.spec.offset or fit.design.separated:
        return Message("points.offset") if fit.spec.offset else Message("points.separated")
    if len(info.used) > _MOST_ITEMS:
        return Message("points.too_many", count=_MOST_ITEMS)
    bands = {name: _bands(fit, beta, name) for name in info.variables if name in info.used}
    step = max(float(np.ptp(it.effects)) for it in bands.values()) / _WIDEST
    if not step > 1e-9:
        return Message("points.flat")
    points = {name: ((it.effects - it.effects.min()) / step).round().astype(int) for name, it in bands.items()}
    rules = {name: (it.starts, points[name]) for name, it in bands.items()}
    totals = fit.design.blocks.sum(_tally, rules)
    # The columns are centred, so this keeps the mean of the linear predictor, whichever way the points were rounded.
    base = float(beta[0] - step * np.average(totals.values, weights=totals.trials))
    risks = link.probability(base + step * np.arange(sum(int(it.max()) for it in points.values()) + 1))
    error, far = fit.design.blocks.sum(_errors, rules, risks, link, beta) / totals.trials.sum()
    seen = zip(totals.values.astype(int).tolist(), totals.events.tolist(), totals.trials.tolist(), strict=True)
    counts = {total: (events, trials) for total, events, trials in seen}
    return PointsScore(
        items=tuple(_item(info.variables[name], it, points[name]) for name, it in bands.items()),
        totals=tuple(PointsTotal(at, risk, *counts.get(at, (0, 0))) for at, risk in enumerate(risks.tolist())),
        auc=totals.auc(),
        model_auc=apparent_scores(fit.design, beta, 0.5).tally.auc(),
        mean_error=float(error),
        far=_FAR,
        share_far=float(far),
    )


def _bands(fit: Fit, beta: Floats, name: str) -> _Bands:
    info, tally = fit.design_info, fit.sample.tallies[name]
    effects = np.zeros(len(tally.values))
    for column, slope, scale in zip(info.columns, beta, info.scales, strict=True):
        if column.variables == [name]:
            effects += slope / scale * column.value({name: tally.values})
    few = bool(info.variables[name].levels) or (len(tally.values) <= _MOST_BANDS and not tally.binned)
    logged = any(it.variable == name and it.transform in LOG_BASES for term in info.terms for it in term)
    starts = tally.values if few else np.append(-math.inf, _round_edges(tally, logged))
    held, first, band = np.unique(_band_of(tally.values, starts), return_index=True, return_inverse=True)
    means = np.bincount(band, effects * tally.trials) / np.bincount(band, tally.trials)
    return _Bands(starts[held], means, [float(tally.values[at]) if few else None for at in first])


def _round_edges(tally: Tally, logged: bool) -> Floats:
    """Equal steps over the middle 95% of the individuals; or, under a logarithm, about equal ratios."""
    low, high = share_below(tally, 0.025), share_below(tally, 0.975)
    if not high > low:
        low, high = float(tally.values[0]), float(tally.values[-1])
    if logged:
        digits = 1 if high > 5 * low else 2
        return np.unique([float(f"{it:.{digits}g}") for it in np.geomspace(low, high, _MOST_BANDS + 1)[1:-1]])
    power = math.floor(math.log10((high - low) / _MOST_BANDS))
    step = next(
        size for it in (1, 2, 5, 10) if (size := it * 10.0**power) * (_MOST_BANDS - 1) >= high - low or it == 10
    )
    multiples = np.arange(math.floor(low / step + 1e-9) + 1, math.floor(high / step + 1e-9) + 1)
    return np.array([float(f"{it:.15g}") for it in multiples * step])


def _band_of(values: Floats, starts: Floats) -> Integers:
    return np.maximum(np.searchsorted(starts, values, "right") - 1, 0)


def _item(variable: Variable, bands: _Bands, points: Integers) -> PointsItem:
    """Neighbouring bands of an amount that have the same points are one."""
    starts, merged = bands.starts.tolist(), []
    if variable.levels:
        levels = zip(starts, points.tolist(), strict=True)
        return PointsItem(variable, tuple(Band(own, variable.levels[int(at)]) for at, own in levels))
    for own, run in groupby(range(len(starts)), key=lambda at: int(points[at])):
        first, *rest = run
        end = first + len(rest) + 1
        low, high = starts[first] if first else None, starts[end] if end < len(starts) else None
        merged.append(Band(own, None if rest else bands.alone[first], low, high))
    return PointsItem(variable, tuple(merged))


def _totals(block: DesignBlock, rules: dict[str, tuple[Floats, Integers]]) -> Integers:
    values = block.observations.values
    return np.asarray(sum(points[_band_of(values[name], starts)] for name, (starts, points) in rules.items()))


def _tally(block: DesignBlock, rules: dict[str, tuple[Floats, Integers]]) -> Tally:
    return Tally.of(_totals(block, rules), block.observations.events, block.observations.trials)


def _errors(
    block: DesignBlock, rules: dict[str, tuple[Floats, Integers]], risks: Floats, link: Link, beta: Floats
) -> Floats:
    errors = abs(risks[_totals(block, rules)] - link.probability(block.eta(beta, block.x)))
    return np.array([errors, errors > _FAR]) @ block.observations.trials
