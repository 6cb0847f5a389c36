"""Whether groups scatter more than the binomial model allows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.parts import Floats
from ..core.tally import Tally
from ..design.links import Link
from .design_matrix import Design
from .distributions import chi_square_p
from .engine.blocks import DesignBlock
from .engine.solver import Maximum

SIZEABLE_GROUP = 5
# A group whose outcome the model all but rules out has a residual without bound, so its square stops here.
IMPOSSIBLE = 1e15


@dataclass(frozen=True)
class Dispersion:
    """Pearson's test, for grouped data."""

    pearson: float
    df: int
    median_trials: float

    @property
    def ratio(self) -> float:
        return self.pearson / self.df

    @property
    def p(self) -> float:
        return chi_square_p(self.pearson, self.df)

    @property
    def testable(self) -> bool:
        return self.df > 0 and self.median_trials >= SIZEABLE_GROUP

    @property
    def excessive(self) -> bool:
        return self.testable and self.p < 0.05


def measure_dispersion(design: Design, best: Maximum) -> Dispersion:
    (pearson,) = design.blocks.sum(pearson_statistics, design.link, [(None, best.beta)])
    return Dispersion(pearson, design.df_resid, design.blocks.sum(_group_sizes).quantile(0.5))


def _group_sizes(block: DesignBlock) -> Tally:
    observations = block.observations
    groups = observations.repeated(np.ones(len(observations)))
    return Tally.of(np.minimum(observations.row_trials, 10_000).astype(np.int64), groups, groups)


def pearson_statistics(
    block: DesignBlock, link: Link, models: list[tuple[tuple[int, ...] | None, Floats]]
) -> tuple[float, ...]:
    """Σ (y − n·p)² / (n·p·q) for each model, which is given by its columns and its coefficients."""
    events, trials, sums = block.observations.events, block.observations.trials, []
    for columns, beta in models:
        log_p, log_q, _ = link.logs(block.eta(beta, block.x if columns is None else block.x[list(columns)]))
        p, q = np.exp(log_p), np.exp(log_q)
        gap = events * q - (trials - events) * p
        sums.append(float(np.nansum(np.minimum(gap * gap / (trials * p * q), IMPOSSIBLE))))
    return tuple(sums)
