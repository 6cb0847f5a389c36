"""Parts that are made again for each pass, so that only a few are in memory at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

from .parts import LocalParts, Parts, add
from .progress import counting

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
        with counting(len(self._makers)) as advance:

            def made(make: Callable[[], T]) -> T:
                part = make()
                advance(1)
                return part

            return LocalParts(self._makers).map(made)

    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        total: U = reduce(add, self.map(function, *arguments).keep().items)
        return total


def _applied(make: Callable[[], T], function: Callable[..., U], *arguments: Any) -> U:
    return function(make(), *arguments)
