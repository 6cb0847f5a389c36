"""A survey's design, and the sampling variance of totals under it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.parts import Floats, Integers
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
        totals, strata = values, np.zeros(len(rows), np.intp) if rows.stratum is None else rows.stratum
        if rows.cluster is not None:
            held, stratum_of = np.bincount(rows.cluster) > 0, np.zeros(rows.cluster.max() + 1, np.intp)
            stratum_of[rows.cluster] = strata
            totals, strata = np.array([np.bincount(rows.cluster, it)[held] for it in values]), stratum_of[held]
        sizes = self.units.astype(float)
        several = sizes > 1
        factors = np.where(several, sizes / np.maximum(sizes - 1, 1), 1)
        means = np.array([np.bincount(strata, row, len(sizes)) for row in totals]) * several / np.maximum(sizes, 1)
        centred, absent = totals - means[:, strata], sizes - np.bincount(strata, minlength=len(sizes))
        return np.asarray((centred * factors[strata]) @ centred.T + (means * factors * absent) @ means.T)
