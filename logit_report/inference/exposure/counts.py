"""Events and individuals at each level of the exposure, overall and within subgroups."""

from __future__ import annotations

import numpy as np

from ...core.parts import Floats
from ...design.terms import Variable
from ...results.exposure import Count
from ...sample.observations import Observations
from ...sample.sample import Sample


def counts_by(sample: Sample, exposure: Variable, subgroup: Variable | None = None) -> list[tuple[Count, ...]]:
    """For each level of the subgroup, or once for everyone. Only recorded values are counted."""
    return [
        tuple(Count(round(events), round(size), part / whole if whole else None) for events, size, part, whole in arms)
        for arms in sample.parts.sum(_sums, exposure, subgroup).tolist()
    ]


def _sums(rows: Observations, exposure: Variable, subgroup: Variable | None) -> Floats:
    """(subgroup's levels, exposure's levels, 4): events and individuals, without and then with sampling weights."""
    cell, recorded, shape = np.zeros(len(rows), int), np.ones(len(rows), bool), []
    for variable in (subgroup, exposure):
        shape.append(len(variable.levels) if variable and variable.levels else 1)
        if variable and variable.levels:
            cell = cell * shape[-1] + rows.values[variable.name]
            if variable.name in rows.gaps:
                recorded &= ~rows.gaps[variable.name]
    counted = rows.repeated(rows.row_events), rows.repeated(rows.row_trials), rows.events, rows.trials
    sums = [np.bincount(cell[recorded], it[recorded], shape[0] * shape[1]) for it in counted]
    return np.array(sums, dtype=float).T.reshape(*shape, 4)
