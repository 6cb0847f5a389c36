"""The baseline table: who was studied, group by group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from .supplement import Supplement


@dataclass(frozen=True)
class Group:
    """A column of the table. Its counts are of individuals, with no sampling weights."""

    name: str
    size: int
    events: int


@dataclass(frozen=True)
class Amounts:
    """The recorded values of a numeric variable in one group."""

    mean: float
    sd: float | None
    median: float
    q1: float
    q3: float


@dataclass(frozen=True)
class Summary:
    """One variable in one group: `amounts`, or a count and a share for each level, or neither if none is recorded."""

    recorded: int
    missing: int
    amounts: Amounts | None = None
    counts: tuple[int, ...] = ()
    shares: tuple[float, ...] = ()


@dataclass(frozen=True)
class Characteristic:
    variable: str
    label: str
    levels: tuple[str, ...]  # empty for an amount
    skewed: bool
    overall: Summary
    by_group: tuple[Summary, ...]
    smd: float | None  # the absolute standardised difference; for three groups or more, its mean over the pairs


@dataclass(frozen=True, kw_only=True)
class Baseline(Supplement):
    """Grouped data have groups, for the flow diagram, and no characteristics."""

    by: Literal["outcome", "exposure", "quartiles"]
    variable: str  # whose values make the groups
    groups: tuple[Group, ...]  # by outcome, those with the event come first
    size: int  # more than the groups' sizes add to, where the exposure was not always recorded
    weighted: bool
    characteristics: tuple[Characteristic, ...]

    def as_json(self, lang: str) -> dict[str, Any]:
        """A row's `group` is null for the whole sample."""
        names = [None, *(group.name for group in self.groups)]
        rows = [
            row
            for one in self.characteristics
            for name, summary in zip(names, (one.overall, *one.by_group), strict=True)
            for row in _json_rows(one, name, summary)
        ]
        return {"baseline": rows} if rows else {}


def _json_rows(one: Characteristic, group: str | None, summary: Summary) -> list[dict[str, Any]]:
    row = {
        "variable": one.variable,
        "level": None,
        "group": group,
        "n": summary.recorded,
        "share": None,
        "missing": summary.missing,
        **{name: getattr(summary.amounts, name, None) for name in ("mean", "sd", "median", "q1", "q3")},
        "smd": one.smd,
    }
    if not summary.counts:
        return [row | {"level": level} for level in one.levels or [None]]
    by_level = zip(one.levels, summary.counts, summary.shares, strict=True)
    return [row | {"level": level, "n": count, "share": share} for level, count, share in by_level]
