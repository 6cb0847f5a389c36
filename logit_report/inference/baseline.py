"""Describing the sample group by group, from its recorded values, in one pass over the rows."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats, Integers
from ..core.tally import Grid, Keyed, Tally
from ..design.terms import Variable
from ..i18n import numbers
from ..i18n.messages import Message
from ..results.baseline import Amounts, Baseline, Characteristic, Group, Summary
from ..sample.observations import Observations
from ..sample.plan import Plan
from . import balance

MOST_GROUPS = 8
_FEW_VALUES = 4  # a numeric exposure with no more has a group for each
_SKEWED = 1.0


@dataclass(frozen=True)
class _Grouping:
    by: Literal["outcome", "exposure", "quartiles"]
    variable: str
    names: tuple[str, ...]
    cuts: tuple[float, ...] = ()  # the least value of each group but the first

    def of(self, observations: Observations) -> Integers:
        """Each row's group. Rows whose exposure was not recorded make one more, after the last."""
        if self.by == "outcome":
            return np.asarray(observations.row_events == 0, np.intp)
        groups = np.searchsorted(self.cuts, observations.values[self.variable], "right")
        return np.where(_recorded(observations, self.variable), groups, len(self.names))


class _Sums(NamedTuple):
    """Each array has a column for each group, and a last for those in none."""

    people: Floats  # individuals, and their events
    moments: dict[str, Floats]  # of each amount: individuals, Σw, Σwd and Σwd², where d is its distance from a centre
    tallies: dict[tuple[str, int], Tally]  # by variable and group: `events` counts individuals, `trials` weighs them


def baseline(plan: Plan) -> Baseline | None:
    spec, sample = plan.spec, plan.sample
    grouping = _exposure_groups(plan) or (None if spec.grouped else _outcome_groups(plan))
    if grouping is None:
        return None
    variables = {} if spec.grouped else dict(spec.all_variables)
    if grouping.by == "exposure":
        variables.pop(grouping.variable, None)
    elif spec.exposure in variables:
        variables = {spec.exposure: variables[spec.exposure]} | variables
    weighted = spec.survey_weights is not None
    # The sample's own tallies already count those with the event and those without.
    tallied = grouping.by == "outcome" and not weighted and variables.keys() <= sample.grids.keys()
    grids = {} if tallied else {name: sample.grids.get(name) for name in variables}
    centres = {name: it.typical or 0.0 for name, it in variables.items() if not it.levels}
    sums = sample.parts.sum(_sums, grouping, centres, grids)
    recorded = sample.recorded_tallies if tallied else {}
    sizes, events = sums.people.round().astype(int).tolist()
    filled = [at for at in range(len(grouping.names)) if sizes[at]]
    characteristics = tuple(
        _characteristic(it, sums, recorded.get(name), filled, grouping, weighted) for name, it in variables.items()
    )
    return Baseline(
        by=grouping.by,
        variable=grouping.variable,
        groups=tuple(Group(grouping.names[at], sizes[at], events[at]) for at in filled),
        size=sum(sizes),
        weighted=weighted,
        characteristics=characteristics,
        methods=(Message("baseline.methods"),) if characteristics else (),
    )


def _outcome_groups(plan: Plan) -> _Grouping:
    return _Grouping("outcome", plan.spec.outcome, (plan.account.event, " / ".join(plan.account.other_levels)))


def _exposure_groups(plan: Plan) -> _Grouping | None:
    """None where the table is by outcome: there is no exposure, or it has many levels, or cases were sampled."""
    spec, name = plan.spec, plan.spec.exposure
    if name is None or spec.case_control or spec.matched:
        return None
    if levels := spec.variables[name].levels:
        return _Grouping("exposure", name, levels, tuple(range(1, len(levels)))) if len(levels) <= MOST_GROUPS else None
    tally = plan.sample.recorded_tallies[name]
    if len(tally.values) <= _FEW_VALUES:
        between = (tally.values[:-1] + tally.values[1:]) / 2
        return _Grouping("exposure", name, tuple(numbers.amount(value, 11) for value in tally.values), tuple(between))
    quartiles = [_quantile(tally, share, spec.survey_weights is not None) for share in (0.25, 0.5, 0.75)]
    # The cuts are rounded, so that the headings state them exactly.
    decimals = numbers.decimals_for(quartiles[2] - quartiles[0] or float(np.ptp(tally.values)), 3)
    cuts = sorted({cut for value in quartiles if (cut := round(value, decimals)) > tally.values[0]})
    cuts = cuts or [float(f"{tally.values[1]:.11g}")]
    shown = [numbers.amount(cut, 11) for cut in cuts]
    names = (f"<{shown[0]}", *(f"{low}–<{high}" for low, high in pairwise(shown)), f"≥{shown[-1]}")
    return _Grouping("quartiles", name, names, tuple(cuts))


def _recorded(observations: Observations, name: str) -> NDArray[np.bool_]:
    values = observations.values[name]
    present: NDArray[np.bool_] = values >= 0 if values.dtype.kind == "i" else ~np.isnan(values)
    return present & ~observations.gaps[name] if name in observations.gaps else present


def _sums(
    observations: Observations, grouping: _Grouping, centres: Mapping[str, float], grids: Mapping[str, Grid | None]
) -> _Sums:
    members = grouping.of(observations) == np.arange(len(grouping.names) + 1)[:, None]  # (groups, rows)
    members &= observations.trials > 0
    counts, weights = members * observations.repeated(observations.row_trials), members * observations.trials
    sizes = np.array([counts.sum(axis=1), weights.sum(axis=1)])
    moments = {}
    for name, centre in centres.items():
        distance, recorded, own_sizes = observations.values[name] - centre, _recorded(observations, name), sizes
        if not recorded.all():
            distance, own_sizes = np.where(recorded, distance, 0), np.array([counts @ recorded, weights @ recorded])
        moments[name] = np.vstack([own_sizes, weights @ distance, weights @ (distance * distance)])
    tallies = {}
    for group, rows in enumerate(map(np.flatnonzero, members if grids else [])):
        own_counts, own_weights = counts[group, rows], weights[group, rows]
        for name, grid in grids.items():
            kept = own_weights * ~observations.gaps[name][rows] if name in observations.gaps else own_weights
            tallies[name, group] = Tally.of(observations.values[name][rows], own_counts, kept, grid)
    return _Sums(np.array([sizes[0], members @ observations.repeated(observations.row_events)]), moments, tallies)


def _by_outcome(tally: Tally) -> list[Tally]:
    """Parted into those with the event, those without, and nobody."""
    parted = []
    for counts in (tally.events, tally.others, tally.trials[:0]):
        held = np.flatnonzero(counts > 0)
        own = counts[held]
        sums = [own, own, *([tally.values[held] * own] if tally.binned else [])]
        parted.append(Tally(Keyed(tally.keyed.keys[held], np.array(sums)), tally.binned))
    return parted


def _characteristic(
    variable: Variable, sums: _Sums, own: Tally | None, groups: Sequence[int], grouping: _Grouping, weighted: bool
) -> Characteristic:
    """`own` is the sample's tally of the variable, where that stands in for the groups' tallies in `sums`."""
    name, sizes = variable.name, sums.people[0]
    tallies = _by_outcome(own) if own else [sums.tallies[name, group] for group in range(len(sizes))]
    # An amount's summary reads only `trials`, so the sample's tally serves it. Levels are few, and quickly added up.
    everyone = own if own and len(own.values) > 2 and not variable.levels else sum(tallies[1:], tallies[0])
    columns: list[tuple[Tally, Any]] = [(everyone, slice(None)), *((tallies[at], [at]) for at in groups)]
    # A number with two values is a category to the reader.
    if variable.levels or len(everyone.values) == 2:
        keys, values = everyone.keyed.keys, everyone.values
        # A description has no reference to put first.
        order = np.argsort(np.take(variable.scores, values.astype(int)) if variable.ordered else values, kind="stable")
        levels = tuple(variable.levels[int(it)] if variable.levels else numbers.amount(it, 11) for it in values[order])
        overall, *by_group = (_of_levels(tally, keys, order, sizes[at].sum()) for tally, at in columns)
        smd = balance.between_shares([it.shares for it in by_group if it.shares])
        return Characteristic(name, variable.label, levels, False, overall, tuple(by_group), smd)
    overall, *by_group = (
        _of_amount(tally, sums.moments[name][:, at].sum(axis=1), variable.typical or 0.0, sizes[at].sum(), weighted)
        for tally, at in columns
    )
    smd = None if name == grouping.variable else balance.between_amounts([it.amounts for it in by_group if it.amounts])
    return Characteristic(name, variable.label, (), _is_skewed(everyone), overall, tuple(by_group), smd)


def _of_levels(tally: Tally, keys: NDArray[Any], order: Integers, size: float) -> Summary:
    counts, weights = np.zeros((2, len(keys)))
    at = np.argsort(order)[np.searchsorted(keys, tally.keyed.keys)]
    counts[at], weights[at] = tally.events, tally.trials
    if not (recorded := round(counts.sum())):
        return Summary(0, round(size))
    shares = tuple((weights / weights.sum()).tolist())
    return Summary(recorded, round(size) - recorded, counts=tuple(map(round, counts.tolist())), shares=shares)


def _of_amount(tally: Tally, moments: Floats, centre: float, size: float, weighted: bool) -> Summary:
    count, weight, first, second = moments.tolist()
    if not (recorded := round(count)):
        return Summary(0, round(size))
    shift = first / weight
    variance = max(second / weight - shift**2, 0) if tally.binned or len(tally.values) > 1 else 0
    sd = math.sqrt(variance * count / (count - 1)) if recorded > 1 else None
    median, q1, q3 = (_quantile(tally, share, weighted) for share in (0.5, 0.25, 0.75))
    return Summary(recorded, round(size) - recorded, Amounts(centre + shift, sd, median, q1, q3))


def _quantile(tally: Tally, share: float, weighted: bool) -> float:
    """Under sampling weights, the least value with that share of the weight at or below it, as in R's survey."""
    return tally.ranked(share * tally.trials.sum() * (1 - 1e-12)) if weighted else tally.quantile(share)


def _is_skewed(tally: Tally) -> bool:
    if len(tally.values) < 3:
        return False
    shares = tally.trials / tally.trials.sum()
    distance = tally.values - shares @ tally.values
    distance /= max(-distance[0], distance[-1])
    squares = shares * distance * distance
    return bool(abs(squares @ distance) > _SKEWED * squares.sum() ** 1.5)
