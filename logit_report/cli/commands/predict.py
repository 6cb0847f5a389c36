"""`predict`: score new rows with a saved model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

from ...core.errors import OptionError
from ...core.paths import user_path
from ...core.progress import Progress
from ...i18n.messages import Message
from ...spec.command_options import SCORE_OPTIONS
from ...spec.options import Options
from ..command import Command, Done

if TYPE_CHECKING:
    from ...scoring.stream import TableWriter, Workers


def run(files: Sequence[str], options: Options, progress: Progress) -> Done:
    from ...core import marks
    from ...core.parts import numerics
    from ...io.source import input_files, open_source
    from ...report.writers.files import check_outputs, staged
    from ...results.saved_model import load_model
    from ...scoring.score import Scorer
    from ...scoring.stream import SUFFIXES, find_cuts, score_file
    from ..default_output import DefaultOutput

    model_path, data = user_path(files[0]), files[1]
    model = load_model(model_path)
    if len(options.output) > 1:
        raise OptionError("predict.one_output")
    named = list(map(user_path, options.output))
    inputs = [*input_files(data), model_path]
    check_outputs(named, SUFFIXES, inputs)
    source = open_source(data, options, keep_ragged=True)
    default = None if named else DefaultOutput.of("{stem}_scored.csv", data, source.digest)
    path = default.path if default else named[0]
    scorer = Scorer.of(model, source, options)
    progress("scoring")
    with numerics(), _workers(options) as workers, staged(inputs) as staging, staging.open(path) as file:
        cuts = find_cuts(scorer, source.pieces, workers)
        counts = score_file(scorer, cuts, source.pieces, path.suffix.lower(), file, workers, _workbook)
    if default:
        # Without its mark, the file is merely kept by the next run.
        with suppress(OSError):
            marks.mark_beside(path, default.origin)
    lines = [Message("predict.done", rows=counts.rows, scored=counts.scored, noted=counts.noted)]
    if cuts.threshold is not None:
        lines.append(Message("predict.flagged", count=counts.flagged, threshold=cuts.threshold))
    lines += [Message("predict.deciles")] if options.decile else []
    lines += [Message("predict.skipped", count=counts.skipped)] if counts.skipped else []
    lines += [Message("predict.renamed", name=old, new=new) for old, new in scorer.added().items() if old != new]
    return Done([*lines, Message("cli.wrote", path=str(path))], default.notices if default else [])


def _workbook(file: BinaryIO, names: list[str]) -> TableWriter:
    from ...report.writers.scored_workbook import ScoredWorkbook

    return ScoredWorkbook(file, names)


@contextmanager
def _workers(options: Options) -> Iterator[Workers]:
    """Threads, or a cluster."""
    from concurrent.futures import ThreadPoolExecutor

    from ...core.parts import cores
    from ...scoring.stream import Workers

    if options.scheduler:
        from ...distributed.client import connect

        with connect(options.scheduler) as client:
            yield Workers(client.get_executor(pure=False), max(1, sum(client.nthreads().values())))
    else:
        with ThreadPoolExecutor(cores()) as threads:
            yield Workers(threads, cores())


COMMAND = Command(
    run,
    about="Score new rows with the model in a report's JSON.",
    files=("MODEL.json", "NEW_DATA"),
    options=(*SCORE_OPTIONS, "output", "quiet", "scheduler"),
    needs_files=Message("cli.needs_model_and_data"),
    examples=("churn.json new.csv -o scored.csv",),
    help={
        "output": ".csv, .tsv, .xlsx or .parquet (default: NEW_DATA's stem + _scored.csv)",
        "threshold": "add a flag from this probability up; or for the top:10%",
        "decile": "add each row's tenth by risk; 10 is the highest",
    },
)
