"""The arms of an experiment: each level's rate, and how it differs from the reference level's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..i18n.messages import Message
from .fit import Estimate
from .supplement import Supplement


@dataclass(frozen=True)
class Arm:
    """An estimate is None where the data give none. The reference is compared with nothing."""

    level: str
    events: int  # individuals, with no sampling weights
    trials: int
    rate: Estimate | None
    difference: Estimate | None = None
    ratio: Estimate | None = None  # the lift is this, less 1


@dataclass(frozen=True, kw_only=True)
class Arms(Supplement):
    """With several factors, each one's rates are the model's, averaged over the others."""

    by_factor: dict[str, tuple[Arm, ...]]  # the reference is the first
    interval_notes: tuple[Message, ...]

    def as_json(self, lang: str) -> dict[str, Any]:
        rows = [
            {"variable": name, "level": arm.level, "events": arm.events, "trials": arm.trials}
            | _fields("rate", arm.rate)
            | _fields("difference", arm.difference)
            | _fields("lift", arm.ratio, less=1)
            | {"p": arm.difference and arm.difference.p}
            for name, arms in self.by_factor.items()
            for arm in arms
        ]
        return {"arms": rows}


def _fields(name: str, found: Estimate | None, less: float = 0) -> dict[str, float | None]:
    numbers = (found.value, found.low, found.high) if found else (None, None, None)
    keys = (name, f"{name}_low", f"{name}_high")
    return {key: None if it is None else it - less for key, it in zip(keys, numbers, strict=True)}
