"""Every pair of a factor's levels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from .fit import Estimate
from .predictors import Setting
from .supplement import Supplement


@dataclass(frozen=True)
class Pair:
    start: str
    to: str  # later in the order of the levels
    estimate: Estimate | None  # on the link's scale, with Tukey's limits and p; None where it is not estimable


@dataclass(frozen=True)
class Family:
    """The pairs that are adjusted together: those of one factor, at one setting of what it interacts with."""

    variable: str
    given: tuple[Setting, ...]
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, kw_only=True)
class Pairwise(Supplement):
    families: tuple[Family, ...]
    is_ratio: bool  # under the logit link, the differences are log odds ratios

    def as_json(self, lang: str) -> dict[str, Any]:
        return {"pairwise": [self._row(family, pair) for family in self.families for pair in family.pairs]}

    def _row(self, family: Family, pair: Pair) -> dict[str, Any]:
        found = pair.estimate
        numbers = (found.value, found.low, found.high) if found else (None, None, None)
        value, low, high = (math.exp(min(it, 700)) if self.is_ratio and it is not None else it for it in numbers)
        return {
            "variable": family.variable,
            "from": pair.start,
            "to": pair.to,
            "given": dict(family.given) or None,
            "estimate": value,
            "low": low,
            "high": high,
            "p": found and found.p,
        }
