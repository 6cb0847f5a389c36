"""Skipping the zeros of a category with many levels.

Rows of a few neighbouring levels make a tile, in which the other levels' columns are constant. A constant folds into
the intercept, so a tile's design is narrow however many levels there are.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats, Integers
from ...design.terms import DesignInfo, Values

_MANY_LEVELS = 64
_LEVELS_IN_TILE = 16


class Tile(NamedTuple):
    rows: Integers
    columns: Integers
    x: Floats


@dataclass(frozen=True)
class Tiling:
    base: Floats  # each column's value at the other levels; zero for the columns of other variables
    tiles: list[Tile]

    @classmethod
    def of(cls, design_info: DesignInfo, values: Values, x: Floats) -> Tiling | None:
        widest = max(design_info.variables.values(), key=lambda variable: len(variable.levels))
        if len(widest.levels) < _MANY_LEVELS:
            return None
        own = [column.split(widest.name)[0].functions for column in design_info.columns]
        tile_of_column = np.array([functions[0].index // _LEVELS_IN_TILE if functions else -1 for functions in own])
        tile_of_row = values[widest.name] // _LEVELS_IN_TILE
        base = np.where(tile_of_column < 0, 0, -np.divide(design_info.centres, design_info.scales))
        tiles = []
        for tile in np.unique(tile_of_row):
            rows, columns = np.flatnonzero(tile_of_row == tile), np.flatnonzero(np.isin(tile_of_column, (-1, tile)))
            tiles.append(Tile(rows, columns, x[np.ix_(columns, rows)] - base[columns, None]))
        return cls(base, tiles)

    def inward(self, coefficients: Floats) -> Floats:
        """Coefficients of the design, along the last axis, as those of the tiles."""
        moved = coefficients.copy()
        moved[..., 0] += coefficients @ self.base
        return moved

    def outward(self, sums: Floats) -> Floats:
        """Sums over the tiles' columns, along the last axis, as sums over the design's."""
        return sums + sums[..., :1] * self.base
