"""Parts held by the workers of a Dask cluster."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from .errors import LogitReportError, OptionError
from .options import Options
from .parts import Parts, add, cores, reuse_freed_memory
from .reading.sheet import Sheet, Source, column_names
from .reading.source import open_source, refuse_unused
from .reading.typed import declared_orders, frame_sheet

T = TypeVar("T")
U = TypeVar("U")
_FAN_IN = 8
_SHARE_OF_MEMORY = 0.3
_CONNECT_SECONDS = 10


@contextmanager
def connect(scheduler: str | None) -> Iterator[Any]:
    """A client of the named cluster, or of a new one on loopback. With no name, the user's own if there is one."""
    try:
        import distributed
    except ImportError as error:
        raise OptionError("option.needs_dask") from error
    with ExitStack() as stack:
        if scheduler is None:
            try:
                client = distributed.default_client()
            except ValueError:
                scheduler = "local"
        if scheduler == "local":
            scheduler = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=cores(),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.CRITICAL,
                )
            )
        if scheduler is not None:
            try:
                client = stack.enter_context(
                    distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise OptionError("option.no_scheduler", address=str(scheduler)) from error
        try:
            yield client
        except distributed.KilledWorker as error:
            raise OptionError("limit.worker_memory") from error


@dataclass(frozen=True)
class _Held:
    """A part, or a refusal met while making it. Its size tells a worker when to move it to disk."""

    value: Any = None
    refusal: LogitReportError | None = None
    size: int = 0

    def __sizeof__(self) -> int:
        return self.size


def _work(part: Any, steps: bytes, own: bytes, measured: bool) -> _Held:
    held = part if isinstance(part, _Held) else _Held(part)
    if held.refusal:
        return held
    reuse_freed_memory()
    value = held.value
    try:
        with np.errstate(all="ignore"):
            for step, extra in zip(pickle.loads(steps), pickle.loads(own), strict=True):
                value = step[0](value, *step[1], *extra)
    except LogitReportError as refusal:
        # Raised here, it would be logged as a crash.
        return _Held(refusal=refusal)
    buffers: list[pickle.PickleBuffer] = []
    size = len(pickle.dumps(value, 5, buffer_callback=buffers.append)) if measured else 0
    return _Held(value, size=size + sum(memoryview(buffer).nbytes for buffer in buffers))


def _total(*answers: _Held) -> _Held:
    refused = [answer for answer in answers if answer.refusal]
    return refused[0] if refused else _Held(reduce(add, (answer.value for answer in answers)))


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

    def keep(self, size: float = 0) -> ClusterParts[T]:
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        if size > _SHARE_OF_MEMORY * sum(worker["memory_limit"] or 0 for worker in workers):
            return self
        return ClusterParts(self.client, self._submit(measured=True))

    def sum(self, function: Callable[..., U], *arguments: Any) -> U:
        answers = self.map(function, *arguments)._submit(measured=False)
        while len(answers) > 1:
            starts = range(0, len(answers), _FAN_IN)
            answers = [self.client.submit(_total, *answers[at : at + _FAN_IN], pure=False) for at in starts]
        total = answers[0].result()
        if total.refusal:
            raise total.refusal
        result: U = total.value
        return result

    def _submit(self, measured: bool) -> list[Any]:
        # Pickled once here, the arguments are not searched for futures once per part.
        steps, own = pickle.dumps(self.steps), [pickle.dumps(extras) for extras in self.own]
        return list(self.client.map(_work, self.stored, [steps] * len(own), own, measured=measured, pure=False))


def open_on_cluster(client: Any, data: Any, options: Options) -> tuple[Source, Parts[Sheet]]:
    if not hasattr(data, "to_delayed"):
        source = open_source(data, options, lambda files: ClusterParts(client, files))
        return source, ClusterParts[bytes](client, [pickle.dumps(piece) for piece in source.pieces]).map(_load)
    refuse_unused(options, "DataFrame")
    names, unnamed = column_names(list(data.columns))
    frames: ClusterParts[Any] = ClusterParts(client, client.compute(data.to_delayed()))
    first_rows = list(accumulate(frames.collect(len), initial=1))
    source = Source(names, [], has_lines=False, unnamed=unnamed, orders=declared_orders(data._meta, names))
    return source, frames.map(frame_sheet, names, each=first_rows)


def _load(piece: bytes) -> Sheet:
    sheet: Sheet = pickle.loads(piece)()
    return sheet
