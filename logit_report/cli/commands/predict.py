"""`predict`: score new rows with a saved model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ...core.errors import OptionError
from ...core.paths import user_path
from ...core.progress import Progress
from ...i18n.messages import Message
from ...spec.options import PREDICT_OPTIONS, Options
from ..command import Command, Done

if TYPE_CHECKING:
    from concurrent.futures import Executor


def run(files: Sequence[str], options: Options, progress: Progress) -> Done:
    from ...core import marks
    from ...core.parts import numerics
    from ...io.source import input_files, open_source
    from ...report.writers.files import check_outputs, staged
    from ...results.saved_model import load_model
    from ...scoring.score import ADDED, Scorer
    from ...scoring.stream import SUFFIXES, score_file
    from ..default_output import DefaultOutput

    model_path, data = user_path(files[0]), files[1]
    model = load_model(model_path)
    if len(options.output) > 1:
        raise OptionError("predict.one_output")
    named = list(map(user_path, options.output))
    inputs = [*input_files(data), model_path]
    check_outputs(named, SUFFIXES, inputs)
    source = open_source(data, options)
    default = None if named else DefaultOutput.of("{stem}_scored.csv", data, source.digest)
    path = default.path if default else named[0]
    scorer = Scorer.of(model, source, options)
    progress("scoring")
    with numerics(), _workers(options) as (executor, width), staged(inputs) as staging, staging.open(path) as file:
        counts = score_file(scorer, source.pieces, path, file, executor, width)
    if default:
        # Without its mark, the file is merely kept by the next run.
        with suppress(OSError):
            marks.mark_beside(path, default.origin)
    lines = [Message("predict.done", rows=counts.rows, scored=counts.scored, noted=counts.noted)]
    lines += [Message("predict.skipped", count=counts.skipped)] if counts.skipped else []
    lines += [
        Message("predict.renamed", name=old, new=new)
        for old, new in zip(ADDED, scorer.added, strict=True)
        if old != new
    ]
    return Done([*lines, Message("cli.wrote", path=str(path))], default.notices if default else [])


@contextmanager
def _workers(options: Options) -> Iterator[tuple[Executor, int]]:
    """Threads or a cluster, and how many pieces they score at a time."""
    from concurrent.futures import ThreadPoolExecutor

    from ...core.parts import cores

    if options.scheduler:
        from ...distributed.client import connect

        with connect(options.scheduler) as client:
            yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
    else:
        with ThreadPoolExecutor(cores()) as threads:
            yield threads, cores()


COMMAND = Command(
    run,
    about="Score new rows with the model in a report's JSON.",
    files=("MODEL.json", "NEW_DATA"),
    options=(*PREDICT_OPTIONS, "output", "quiet", "scheduler"),
    needs_files=Message("cli.needs_model_and_data"),
    examples=("churn.json new.csv -o scored.csv",),
    help={"output": ".csv, .tsv or .parquet (default: NEW_DATA's stem + _scored.csv)"},
)
