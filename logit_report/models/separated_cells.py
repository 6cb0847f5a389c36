"""Levels, or combinations of levels, in which everyone has the same outcome."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.parts import Mask
from ..design.terms import Variable
from ..sample.observations import Observations

# On the scale of any link, a probability of 0 or 1 to the last digit, whatever the other terms add.
_CERTAIN = 60.0


class SeparatedCell(NamedTuple):
    levels: tuple[tuple[str, int], ...]  # each variable, and a position among its levels
    event: bool

    def holds(self, observations: Observations) -> Mask:
        return np.asarray(np.logical_and.reduce([observations.values[name] == at for name, at in self.levels]))

    def text(self, variables: Mapping[str, Variable]) -> str:
        return " × ".join(f"{variables[name].label} = {variables[name].levels[at]}" for name, at in self.levels)


def outside(observations: Observations, cells: Sequence[SeparatedCell]) -> Mask:
    return np.asarray(~np.logical_or.reduce([cell.holds(observations) for cell in cells]))


def made_certain(observations: Observations, cells: Sequence[SeparatedCell]) -> Observations:
    """With an offset that gives each cell its outcome. A row in several belongs to the first."""
    shift = np.select([it.holds(observations) for it in cells], [_CERTAIN if it.event else -_CERTAIN for it in cells])
    return replace(observations, offset=shift if observations.offset is None else observations.offset + shift)
