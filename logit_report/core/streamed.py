"""Parts that are made again for each pass, so that only a few are in memory at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from .parts import LocalParts, Parts

T = TypeVar("T")
U = TypeVar("U")


class StreamedParts(Parts[T]):
    local = True

    def __init__(self, makers: Sequence[Callable[[], T]]) -> None:
        self._makers = makers

    def map(self, function: Callable[..., U], *arguments: Any, each: Sequence[Any] | None = None) -> StreamedParts[U]:
        own = [()] * len(self._makers) if each is None else [(it,) for it in each]
        pairs = zip(self._makers, own, strict=True)
        return StreamedParts([partial(_applied, make, function, *arguments, *extra) for make, extra in pairs])

    def keep(self) -> LocalParts[T]:
        return LocalParts(self._makers).map(lambda make: make())

    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        total: U = LocalParts(self._makers).sum(_applied, function, *arguments)
        return total


def _applied(make: Callable[[], T], function: Callable[..., U], *arguments: Any) -> U:
    return function(make(), *arguments)
