"""One model's performance within each level of other variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...models.fit import Fit
from ...results.performance import Performance, Validation
from ...results.prediction import SubgroupPerformance
from ...sample.plan import Plan
from ..averaged import averaged
from ..cross_validation import Leading

_FEWEST = 5  # of each outcome


def in_subgroups(plan: Plan, fit: Fit) -> Iterator[SubgroupPerformance]:
    """From the report's leading predictions, and averaged over any imputations."""
    spec = fit.spec
    each = [Leading.of(plan, [it])[0] for it in fit.completed] if spec.subgroups else []
    for name in spec.subgroups:
        variable = spec.all_variables[name]
        for at, level in enumerate(variable.levels):
            tallies = (it.sample.tallies[name] for it in each)
            counts = np.array([np.array([it.events, it.trials]) @ (it.values == at) for it in tallies])
            enough = min(counts[:, 0].min(), (counts[:, 1] - counts[:, 0]).min()) >= _FEWEST
            events, individuals = counts.mean(axis=0).tolist()
            yield SubgroupPerformance(variable, level, events, individuals, _within(each, name, at) if enough else None)


def _within(each: Sequence[Leading], name: str, at: int) -> Performance | None:
    first = each[0].within(name, at)
    found = (first, *(it.within(name, at, like=first) for it in each[1:]))
    validations = [Validation(it, None, None, folds=0, repeats=0, whole=None, notes=()) for it in found if it]
    return averaged(validations, each[0].fit.level).apparent if validations else None
