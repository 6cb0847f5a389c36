"""The flag and the decile of scored rows. A decile or a top share needs a first pass, to rank all the rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.errors import OptionError
from ..core.parts import Floats, Mask
from ..core.tally import Tally
from ..sample.cuts import settled
from ..spec.options import Options
from ..spec.threshold import TopShare, Youden, is_flagged, is_given

# Probabilities are ranked by their first 20 binary digits, so that a tally of any number of them stays small.
_DROPPED_BITS = 52 - 20


def ranked(probabilities: Floats) -> Tally:
    rounded = (probabilities.view(np.int64) >> _DROPPED_BITS << _DROPPED_BITS).view(np.float64)
    return Tally.of(rounded, np.zeros(len(rounded)), np.ones(len(rounded)))


def added_columns(options: Options) -> list[str]:
    return ["flag"] * is_given(options.threshold) + ["decile"] * options.decile


@dataclass(frozen=True)
class Cuts:
    threshold: float | None = None
    deciles: tuple[float, ...] | None = None  # the lowest probability in each of the deciles 2 to 10

    @classmethod
    def of(cls, options: Options, rank_all: Callable[[], Tally]) -> Cuts:
        if isinstance(options.threshold, Youden):
            raise OptionError("predict.youden")
        threshold, deciles = options.threshold if is_given(options.threshold) else None, None
        if options.decile or isinstance(threshold, TopShare):
            risks = rank_all()
            if threshold is not None:
                threshold = settled(threshold, risks) if len(risks.values) else 1.0
            # Equal probabilities share the decile of their middle rank.
            middles = (risks.trials.cumsum() - risks.trials / 2) / risks.trials.sum()
            deciles = tuple(np.append(risks.values, np.inf)[np.searchsorted(middles, np.arange(1, 10) / 10)].tolist())
        assert threshold is None or isinstance(threshold, float)
        return cls(threshold, deciles if options.decile else None)

    def columns(self, probabilities: Floats, scored: Mask) -> list[pa.Array]:
        found: list[NDArray[Any]] = [] if self.threshold is None else [is_flagged(probabilities, self.threshold)]
        found += [] if self.deciles is None else [1 + np.searchsorted(self.deciles, probabilities, "right")]
        return [pa.array(it.astype(np.int8), mask=~scored) for it in found]
