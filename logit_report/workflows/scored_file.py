"""Scoring every row of a source into a file."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import BinaryIO

from ..core.host import cores
from ..core.parts import numerics
from ..core.progress import Stage, announce
from ..i18n.messages import Message
from ..io.sheet import Source
from ..scoring.score import Scorer
from ..scoring.stream import Workers, find_cuts, score_file
from ..scoring.writers import TableWriter
from ..spec.options import Options


def write_scores(scorer: Scorer, source: Source, suffix: str, file: BinaryIO) -> list[Message]:
    """In the format that the suffix names. Returns the lines that tell what was done."""
    announce(Stage.SCORING)
    options = scorer.options
    with numerics(), _workers(options) as workers:
        cuts = find_cuts(scorer, source.pieces, workers)
        counts = score_file(scorer, cuts, source.pieces, suffix, file, workers, _workbook)
    lines = [Message("predict.done", rows=counts.rows, scored=counts.scored, noted=counts.noted)]
    if cuts.threshold is not None:
        lines.append(Message("predict.flagged", count=counts.flagged, threshold=cuts.threshold))
    lines += [Message("predict.deciles")] if options.decile else []
    lines += [Message("predict.skipped", count=counts.skipped)] if counts.skipped else []
    lines += [Message("predict.renamed", name=old, new=new) for old, new in scorer.added().items() if old != new]
    return lines


def _workbook(file: BinaryIO, names: list[str]) -> TableWriter:
    from ..report.writers.scored_workbook import ScoredWorkbook

    return ScoredWorkbook(file, names)


@contextmanager
def _workers(options: Options) -> Iterator[Workers]:
    """Threads, or a cluster."""
    if options.scheduler:
        from ..distributed.client import connect

        with connect(options.scheduler) as client:
            yield Workers(client.get_executor(pure=False), max(1, sum(client.nthreads().values())))
    else:
        with ThreadPoolExecutor(cores()) as threads:
            yield Workers(threads, cores())
