"""Parts held by the workers of a Dask cluster."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeVar

from ..core.errors import LogitReportError
from ..core.parts import Parts, add, or_refusal
from .stored import Stored, in_memory, is_memory_full, store

T = TypeVar("T")
U = TypeVar("U")
_FAN_IN = 8


def _work(part: Any, steps: bytes, own: bytes) -> Any:
    return or_refusal(_apply, part, steps, own)


def _apply(part: Any, steps: bytes, own: bytes) -> Any:
    if isinstance(part, LogitReportError):  # an earlier step refused it, or its new worker had no disk for it
        raise part
    value = part.load() if isinstance(part, Stored) else part
    for (function, arguments), extra in zip(pickle.loads(steps), pickle.loads(own), strict=True):
        value = function(value, *arguments, *extra)
    return value


@dataclass(frozen=True)
class _Remade(Stored):
    part: Any
    steps: bytes
    own: bytes

    def load(self) -> Any:
        return _apply(self.part, self.steps, self.own)


def _cached(part: Any, steps: bytes, own: bytes) -> Any:
    if is_memory_full():
        return _Remade(part, steps, own)
    value = _work(part, steps, own)
    return value if isinstance(value, LogitReportError) else in_memory(value) or _Remade(part, steps, own)


def _total(*answers: Any) -> Any:
    return next((answer for answer in answers if isinstance(answer, LogitReportError)), None) or reduce(add, answers)


class ClusterParts(Parts[T]):
    """Stored parts, and the steps still to apply to them. A lost worker's parts are made again from the input."""

    local = False

    def __init__(
        self,
        client: Any,
        stored: Sequence[Any],
        steps: tuple[Any, ...] = (),
        own: Sequence[tuple[Any, ...]] | None = None,
    ) -> None:
        self.client, self.stored, self.steps = client, stored, steps
        self.own = own or [()] * len(stored)

    def map(self, function: Callable[..., U], *arguments: Any, each: Sequence[Any] | None = None) -> ClusterParts[U]:
        own = [(*past, () if each is None else (each[index],)) for index, past in enumerate(self.own)]
        return ClusterParts(self.client, self.stored, (*self.steps, (function, arguments)), own)

    def keep(self) -> ClusterParts[T]:
        return ClusterParts(self.client, self.map(store)._submit())

    def cache(self) -> ClusterParts[T]:
        return ClusterParts(self.client, self._submit(_cached))

    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        answers = self.map(function, *arguments)._submit()
        while len(answers) > 1:
            starts = range(0, len(answers), _FAN_IN)
            answers = [self.client.submit(_total, *answers[at : at + _FAN_IN], pure=False) for at in starts]
        total: U = answers[0].result()
        if isinstance(total, LogitReportError):
            raise total
        return total

    def _submit(self, work: Callable[[Any, bytes, bytes], Any] = _work) -> list[Any]:
        # Pickled once here, the arguments are not searched for futures once per part.
        steps, own = pickle.dumps(self.steps), [pickle.dumps(extras) for extras in self.own]
        return list(self.client.map(work, self.stored, [steps] * len(own), own, pure=False))
