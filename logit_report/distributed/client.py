"""Joining or starting a cluster, and opening the input on it."""

from __future__ import annotations

import logging
import pickle
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

from ..core.errors import OptionError
from ..core.host import cores, reuse_freed_memory
from ..core.parts import Parts
from ..io.sheet import Sheet, Source, column_names
from ..io.source import is_dask_frame, open_source, refuse_unused
from ..io.typed import declared_orders, frame_sheet, with_named_index
from ..spec.options import Options
from .parts import ClusterParts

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
        if ours := scheduler == "local":
            scheduler = stack.enter_context(_local_cluster())
        if scheduler is not None:
            try:
                client = stack.enter_context(
                    distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise OptionError("option.no_scheduler", address=str(scheduler)) from error
            try:
                client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except TimeoutError as error:
                raise OptionError("option.no_workers", address=str(scheduler)) from error
        if ours:
            client.run(reuse_freed_memory)
        try:
            yield client
        except distributed.KilledWorker as error:
            raise OptionError("limit.worker_memory") from error


@contextmanager
def _local_cluster() -> Iterator[Any]:
    """Its scratch folder is ours to remove, since a worker that a signal stops leaves its copy of the rows behind."""
    import dask
    import distributed

    with ExitStack() as stack:
        try:
            if parent := dask.config.get("temporary-directory", None):
                Path(parent).mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="logit_report-", dir=parent, ignore_cleanup_errors=True)
            )
        except OSError as error:
            raise OptionError("limit.worker_disk", reason=error.strerror) from error
        with _deaf_to_the_terminal():
            cluster = distributed.LocalCluster(
                n_workers=cores(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
                local_directory=scratch,
            )
            stack.enter_context(cluster)
        yield cluster


@contextmanager
def _deaf_to_the_terminal() -> Iterator[None]:
    """Processes started here miss Ctrl-C and a hang-up, which would have each print a traceback. We close them."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    try:
        # Starting multiprocessing's own helper unblocks SIGINT, so that comes first.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def open_on_cluster(
    client: Any, data: Any, options: Options, *, keep_ragged: bool = False
) -> tuple[Source, Parts[Sheet]]:
    if not is_dask_frame(data):
        source = open_source(data, options, lambda files: ClusterParts(client, files), keep_ragged=keep_ragged)
        return source, ClusterParts[bytes](client, [pickle.dumps(piece) for piece in source.pieces]).map(_load)
    refuse_unused(options, "DataFrame")
    frames = ClusterParts[Any](client, client.compute(data.to_delayed()))
    # Dask's own description of a frame can lack the categories, and misname the index.
    sizes, heads = zip(*frames.collect(_outline), strict=True)
    if len({tuple(head.index.names) for head in heads}) == 1:
        frames, heads = frames.map(with_named_index), tuple(map(with_named_index, heads))
    names, unnamed = column_names(list(heads[0].columns))
    declared = [declared_orders(head, names) for head in heads]
    orders = {name: max((it.get(name, []) for it in declared), key=len) for name in declared[0]}
    source = Source(names, [], has_lines=False, unnamed=unnamed, orders=orders)
    return source, frames.map(frame_sheet, names, each=list(accumulate(sizes, initial=1)))


def _outline(frame: Any) -> tuple[int, Any]:
    return len(frame), frame.iloc[:0].copy()


def _load(piece: bytes) -> Sheet:
    sheet: Sheet = pickle.loads(piece)()
    return sheet
