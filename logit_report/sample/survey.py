"""A survey's design, and the sampling variance of totals under it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.parts import Floats, Integers
from ..core.tally import Keyed
from .observations import Observations


@dataclass(frozen=True, eq=False)
class SurveyDesign:
    """The sampling units that were drawn, whether or not any of their rows is analysed.

    `Observations.cluster` numbers the units across all strata. Without it, each row is a unit.
    """

    units: Integers  # how many each stratum has, by the number in `Observations.stratum`; one entry if there are none
    df: int  # units less strata, of those that hold someone of the population under study
    lonely: tuple[str, ...] = ()  # the strata that have one unit

    def covariance(self, rows: Observations, values: Floats) -> Floats:
        """Of the sums of `values`, (k, rows), as (k, k). A unit's total is z, which is 0 if it has none of the rows.

        Drawn with replacement, a stratum of n units adds n/(n − 1)·Σ(z − z̄)(z − z̄)ᵀ (Binder 1983, Int Stat Rev
        51:279). A lone unit is centred on the grand mean, which is zero for a score or any other linearised estimate.
        """
        strata, (of_units, of_strata) = _strata_of_units(rows), self._factors
        totals = values if rows.cluster is None else np.array([np.bincount(rows.cluster, it) for it in values])
        sums = np.array([np.bincount(strata, it, len(self.units)) for it in totals])
        return np.asarray((totals * of_units[strata]) @ totals.T - (sums * of_strata) @ sums.T)

    def variances(self, rows: Observations, values: Floats, groups: Integers) -> Floats:
        """The same for the sum of `values`, (rows,), within each group of rows, in one pass."""
        strata, (of_units, of_strata), count = _strata_of_units(rows), self._factors, int(groups.max()) + 1
        if rows.cluster is not None:
            cells = Keyed.of(rows.cluster.astype(np.int64) * count + groups, (values,))
            strata, groups, values = strata[cells.keys // count], cells.keys % count, cells.sums[0]
        sums = np.bincount(strata * count + groups, values, len(self.units) * count).reshape(-1, count)
        return np.asarray(np.bincount(groups, of_units[strata] * values**2, count) - of_strata @ sums**2)

    @property
    def _factors(self) -> tuple[Floats, Floats]:
        """For each stratum, what multiplies Σz², and what multiplies the (Σz)² that is taken from it."""
        excess = (self.units > 1) / np.maximum(self.units - 1, 1)
        return 1 + excess, excess


def narrowed(observations: Observations, names: tuple[str, ...] = ()) -> Observations:
    """With only these variables, which spares copying the others when the parts are joined."""
    return replace(observations, values={name: observations.values[name] for name in names})


def _strata_of_units(rows: Observations) -> Integers:
    strata = np.zeros(len(rows), np.intp) if rows.stratum is None else rows.stratum
    if rows.cluster is None:
        return strata
    of_units = np.zeros(rows.cluster.max() + 1, np.intp)
    of_units[rows.cluster] = strata
    return of_units
