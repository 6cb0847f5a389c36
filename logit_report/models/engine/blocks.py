"""One part's rows with their design, as every pass reads them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...core.parts import Floats, LocalParts, Parts
from ...core.tally import Tally
from ...design.terms import DesignInfo
from ...sample.observations import Observations
from .sparse import SparseDesign

# Arrays of about this many numbers stay in the processor's cache, and threads seldom wait between calls on them.
_CHUNK_CELLS = 130_000


@dataclass(frozen=True)
class DesignBlock:
    """One part's cases with their standardised design, `x`: (columns, rows)."""

    observations: Observations
    x: Floats
    design_info: DesignInfo | None = None
    fold_fills: list[dict[str, float]] = field(default_factory=list)
    sparse: SparseDesign | None = None  # `x` again, where that form is the quicker

    @classmethod
    def of(cls, observations: Observations, design_info: DesignInfo, out: Floats | None = None) -> DesignBlock:
        x = design_info.standardised(observations.values, len(observations), out)
        return cls(observations, x, design_info, sparse=SparseDesign.of(x))

    def x_in(self, fold: int | None) -> Floats:
        """The design with its gaps filled as this fold's training rows would fill them."""
        if fold is None or not self.fold_fills or self.design_info is None:
            return self.x
        return self.design_info.standardised(
            self.observations.filled(self.fold_fills[fold]).values, len(self.observations)
        )

    def eta(self, beta: Floats, x: Floats, rows: slice = slice(None)) -> Floats:
        """The linear predictor of one model or of several, given `x` for these rows."""
        return self.with_offset(beta @ x, rows)

    def with_offset(self, eta: Floats, rows: slice = slice(None)) -> Floats:
        """Adds any offset to `eta`, in place."""
        if self.observations.offset is not None:
            eta += self.observations.offset[rows]
        return eta

    def chunks(self, width: int) -> Iterator[slice]:
        """Runs of rows for which `width` numbers a row fit in the cache."""
        step = max(256, _CHUNK_CELLS // width // 16 * 16)
        return (slice(start, start + step) for start in range(0, len(self.observations), step))

    def model_chunks(self, models: int) -> Iterator[slice]:
        """Runs of models for which a number for each row fits in the cache."""
        step = max(1, _CHUNK_CELLS // max(1, len(self.observations)))
        return (slice(start, start + step) for start in range(0, models, step))


def observations_of(block: DesignBlock) -> Observations:
    return block.observations


def tallied_block(tally: Tally, x: Floats, offset: Floats | None = None) -> Parts[DesignBlock]:
    """Rows that share a value, merged. Their likelihood is that of the rows themselves."""
    return LocalParts(
        [DesignBlock(Observations({}, tally.events, tally.trials, np.zeros(len(tally.values), int), offset=offset), x)]
    )
