"""What one kind of report holds, and in which order.

A layout is generic in the type `R` of the result that it tells. Every piece of it is a function of that result and a
`Translator`, so a layout for a subclass of `Results` can list the pieces that were written for `Results`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from .blocks import Block, Section
from .presentation import Presentation
from .translator import Translator

R = TypeVar("R", contravariant=True)


@dataclass(frozen=True)
class SectionSpec(Generic[R]):
    """`name` is what users choose the section by. `build` returns None if the result has nothing for it."""

    name: str
    build: Callable[[R, Translator], Section | None]


@dataclass(frozen=True)
class Layout(Generic[R]):
    translator: Callable[[R, Presentation], Translator]
    title: Callable[[R, Translator], str]
    subtitle: Callable[[R, Translator], str]
    opening: Callable[[R, Translator], Iterable[Block]]  # the first screen
    summary: Callable[[R, Translator], Iterable[str]]  # the terminal's lines, unwrapped
    sections: tuple[SectionSpec[R], ...]
    appendix: tuple[SectionSpec[R], ...] = ()  # each is folded away, under one heading

    @property
    def section_names(self) -> list[str]:
        """What `Presentation.sections` may hold."""
        folded = [spec.name for spec in self.appendix]
        return [*(spec.name for spec in self.sections), *(["appendix", *folded] if folded else [])]
