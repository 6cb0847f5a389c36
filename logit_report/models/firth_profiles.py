"""How the profiles of Firth's likelihood are followed, which depends on what one evaluation of it costs.

Each evaluation needs the information and its inverse, and a model of k coefficients needs some 20·k evaluations.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..core.parts import Floats
from .engine.blocks import DesignBlock
from .engine.kernel import ModelRows, Task
from .engine.profile import Interval, Profile, drop_in_fit, follow, held_at_zero
from .engine.pseudo_data import with_fixed_leverages
from .engine.solver import Likelihood, Maximum, maximise

# In the multiplications of `work`, of which 10¹⁰ take about two seconds when the profiles are guided.
GUIDED_WORK, SCREENED_WORK = 1e9, 5e10
_WORK_OF_A_ROW = 600  # its exponential and logarithm
# From the guide's start, this leaves a limit within 0.1% of its distance from the estimate.
_GUIDED_TOLERANCE = 1e-2
# A chi-square this near the critical value has its limits and p refined, so that they agree about the null.
_BORDERLINE = 0.2
# A profile counts as a parabola if its two limits are within this share of their mean distance from the estimate.
_SYMMETRY = 0.03


def work(rows: ModelRows, size: int) -> float:
    """The multiplications in one evaluation for each coefficient: k·(n·k² + k³) for a dense design."""
    return size * (rows.blocks.sum(_work_of_rows, size, rows.columns is None) + size**3)


def _work_of_rows(block: DesignBlock, size: int, all_columns: bool) -> float:
    count = len(block.observations)
    return count * _WORK_OF_A_ROW + (block.sparse.quadratic_work if block.sparse and all_columns else count * size**2)


def firth_profile(firth: Likelihood, best: Maximum, tolerance: float, screened: bool) -> Task[Profile]:
    rows, size = firth.rows, len(best.beta)
    saturated = rows.blocks.local and rows.blocks.sum(_count) == size
    if not saturated and not screened and work(rows, size) < GUIDED_WORK:
        return Profile(firth, best, tolerance)
    augmented = with_fixed_leverages(firth, best)
    top = yield from maximise(augmented, best.beta, tolerance)
    if not top.converged:
        return Profile(firth, best, tolerance)
    guide = Profile(augmented, top, tolerance)
    # With as many rows as coefficients every leverage is 1, and the guide is Firth's likelihood itself.
    return guide if saturated else GuidedProfile(firth, best, tolerance, guide, screened)


def _count(block: DesignBlock) -> int:
    return len(block.observations)


@dataclass(frozen=True)
class GuidedProfile(Profile):
    """Each refit starts from the same refit with the leverages fixed, and then needs only an evaluation or two."""

    guide: Profile
    screened: bool  # whether a contrast whose profile is a parabola is left to Wald

    def drop(self, held: Floats, tolerance: float = _GUIDED_TOLERANCE / 10) -> Task[float | None]:
        near = yield from held_at_zero(self.guide.likelihood, self.guide.best, held, _GUIDED_TOLERANCE / 1000)
        found = yield from maximise(self.likelihood, near.beta, tolerance, held=held)
        if found.converged:
            return max(0.0, 2 * (self.best.value - found.value))
        return (yield from drop_in_fit(self.likelihood, self.best, held, self.tolerance))

    def interval(self, contrast: Floats, critical: float) -> Task[Interval | None]:
        guide, ends = self.guide, []
        for z in (-critical, critical):
            end = yield from follow(guide.likelihood, guide.best, guide.best, contrast, z, _GUIDED_TOLERANCE / 10)
            if end is None:
                return (yield from super().interval(contrast, critical))
            ends.append(end)
        if self.screened and self._is_parabola(contrast, critical, ends[0][0], ends[1][0]):
            return None
        tolerance = _GUIDED_TOLERANCE
        drop = yield from self.drop(contrast[None], tolerance)
        if drop is not None and abs(drop - critical**2) < _BORDERLINE:
            tolerance = self.tolerance
            drop = yield from self.drop(contrast[None], tolerance)
        limits = []
        for z, (_, near) in zip((-critical, critical), ends, strict=True):
            end = yield from follow(self.likelihood, self.best, near, contrast, z, tolerance)
            if end is None:
                return (yield from super().interval(contrast, critical))
            limits.append(end[0])
        return Interval(limits[0], limits[1], drop)

    def _is_parabola(self, contrast: Floats, critical: float, low: float, high: float) -> bool:
        """Whether the guide's limits are symmetric about the estimate, and no wider than Wald's."""
        wald = critical * float(contrast @ self.best.cov_unscaled @ contrast) ** 0.5
        half_width, off_centre = (high - low) / 2, abs((high + low) / 2 - float(contrast @ self.best.beta))
        return off_centre < _SYMMETRY * half_width and half_width < (1 + _SYMMETRY) * wald
