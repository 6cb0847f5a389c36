"""The few lines that a terminal shows."""

from __future__ import annotations

from ..results.results import Results
from . import assembly
from .layouts.association import ASSOCIATION
from .presentation import Presentation


def summary(results: Results, lang: str) -> list[str]:
    return assembly.summary(results, ASSOCIATION, Presentation(lang))
