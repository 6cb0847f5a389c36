"""How a report is to look, apart from what it finds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Presentation:
    lang: str = "en"
    title: str | None = None  # in place of the layout's question
    sections: tuple[str, ...] = ()  # by name, in the order wanted; none means all
    decimals: int | None = None  # of ratios, coefficients and other estimates; None suits them to the values
    template: Path | None = None  # a folder whose templates replace or extend ours


def section_names(typed: Iterable[str]) -> tuple[str, ...]:
    """Those of --sections, which may be parted by commas."""
    return tuple(name for text in typed for name in text.replace(",", " ").split())
