"""Rows held in parts. Every statistic is a sum over parts, which threads or a cluster can share out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import LogitReportError
from .host import cores, one_blas_thread, warning_filters_kept

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

T = TypeVar("T")
U = TypeVar("U")
_FEWEST_SHARED = 16


def add(first: Any, second: Any) -> Any:
    """Sum two parts' answers: tuples by position, dictionaries by key, lists end to end, and the rest by `+`."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, tuple):
        summed = map(add, first, second)
        return type(first)(*summed) if hasattr(first, "_fields") else tuple(summed)
    if isinstance(first, dict) and not isinstance(first, Counter):
        return {key: add(first.get(key), second.get(key)) for key in first | second}
    return first | second if isinstance(first, set) else first + second


class Parts(ABC, Generic[T]):
    """An ordered collection of parts. Functions take a part first, and must not change it."""

    local: bool

    @abstractmethod
    def map(self, function: Callable[..., U], *arguments: Any, each: Sequence[Any] | None = None) -> Parts[U]:
        """The parts, transformed. With `each`, a part's own entry is the function's last argument."""

    @abstractmethod
    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        """One pass over the rows: the parts' answers, added in order."""

    def keep(self) -> Parts[T]:
        """The same parts, stored so that later passes do not make them again."""
        return self

    def cache(self) -> Parts[T]:
        """The same, for parts that are quicker to make than to read from a disk: kept only where memory has room."""
        return self

    def collect(self, function: Callable[..., U], *arguments: Any) -> list[U]:
        """One small answer from each part."""
        return self.sum(_listed, function, *arguments)


def _listed(part: Any, function: Callable[..., U], *arguments: Any) -> list[U]:
    return [function(part, *arguments)]


def or_refusal(work: Callable[..., U], *arguments: Any) -> U | LogitReportError:
    """For a worker, which would log a raised refusal as a crash."""
    try:
        with np.errstate(all="ignore"):
            return work(*arguments)
    except LogitReportError as refusal:
        return refusal


def shared_out(items: Sequence[T]) -> list[Sequence[T]]:
    """In order, as a run for each core; or as one run, where they are too few to repay the threads."""
    step = max(_FEWEST_SHARED, -(-len(items) // cores()))
    return [items[start : start + step] for start in range(0, len(items) or 1, step)]


class LocalParts(Parts[T]):
    """Parts in this process's memory, worked on by threads."""

    local = True

    def __init__(self, items: Sequence[T]) -> None:
        self.items = items

    def map(self, function: Callable[..., U], *arguments: Any, each: Sequence[Any] | None = None) -> LocalParts[U]:
        def work(index: int) -> U:
            with np.errstate(all="ignore"):
                return function(self.items[index], *arguments, *([] if each is None else [each[index]]))

        if len(self.items) == 1:
            return LocalParts([work(0)])
        with ThreadPoolExecutor(cores()) as pool:
            return LocalParts(list(pool.map(work, range(len(self.items)))))

    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        total: U = reduce(add, self.map(function, *arguments).items)
        return total


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, since the parts have their own; and no warnings, since results are checked where used."""
    with one_blas_thread, warning_filters_kept, np.errstate(all="ignore"):
        yield
