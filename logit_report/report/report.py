"""A result, with all that is needed to write it in any format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from . import assembly
from .blocks import Document
from .layout import Layout
from .presentation import Presentation

R = TypeVar("R")


@dataclass(frozen=True)
class Report(Generic[R]):
    results: R
    layout: Layout[R]
    to_json: Callable[[R, str], dict[str, Any]]  # given the language
    digest: str  # of the input, by which its earlier outputs are known
    presentation: Presentation

    @cached_property
    def document(self) -> Document:
        return assembly.build(self.results, self.layout, self.presentation)

    def json(self) -> dict[str, Any]:
        return self.to_json(self.results, self.presentation.lang)

    def summary(self) -> list[str]:
        """The few lines that a terminal shows."""
        return assembly.summary(self.results, self.layout, self.presentation)
