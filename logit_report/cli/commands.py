"""The two commands. Each imports what it needs, and no more."""

from __future__ import annotations

import re
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from ..core.errors import OptionError
from ..core.parts import cores, numerics
from ..i18n.messages import Message
from ..io.source import input_files, open_source
from ..report.writers.files import check_outputs, staged
from ..spec.options import Options


def report(data: str, options: Options, progress: Callable[[str], None]) -> list[str]:
    """Analyse and write. Returns the lines to print."""
    from ..report.summary import summary
    from ..report.writers.outputs import SUFFIXES, save
    from ..workflows import pipeline

    inputs = [*input_files(data), *map(Path, filter(None, [options.config]))]
    paths = [Path(path).expanduser() for path in options.output] or [Path("reports", f"{_stem(data)}.html")]
    check_outputs(paths, SUFFIXES, inputs)
    results = pipeline.run(data, options, progress).results
    progress("writing")
    lines = summary(results, options.lang)
    save(results, paths, options.lang, options.title, inputs)
    return [*lines, *(Message("cli.wrote", path=str(path)).text(options.lang) for path in paths)]


def predict(model_path: str, data: str, options: Options, progress: Callable[[str], None]) -> list[str]:
    from ..results.saved_model import load_model
    from ..scoring.score import ADDED, Scorer
    from ..scoring.stream import SUFFIXES, score_file

    model = load_model(Path(model_path).expanduser())
    if len(options.output) > 1:
        raise OptionError("predict.one_output")
    path = Path(options.output[0] if options.output else f"{_stem(data)}_scored.csv").expanduser()
    inputs = [*input_files(data), Path(model_path).expanduser()]
    check_outputs([path], SUFFIXES, inputs)
    source = open_source(data, options)
    scorer = Scorer.of(model, source, options)
    progress("scoring")
    with ExitStack() as stack:
        stack.enter_context(numerics())
        executor: Executor
        if options.scheduler:
            from ..distributed.client import connect

            client = stack.enter_context(connect(options.scheduler))
            executor, workers = client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
        else:
            executor, workers = stack.enter_context(ThreadPoolExecutor(cores())), cores()
        with staged(inputs) as staging, staging.open(path) as file:
            counts = score_file(scorer, source.pieces, path, file, executor, workers)
    lines = [Message("predict.done", rows=counts.rows, scored=counts.scored, noted=counts.noted)]
    lines += [Message("predict.skipped", count=counts.skipped)] if counts.skipped else []
    lines += [
        Message("predict.renamed", name=old, new=new)
        for old, new in zip(ADDED, scorer.added, strict=True)
        if old != new
    ]
    return [line.text(options.lang) for line in (*lines, Message("cli.wrote", path=str(path)))]


def _stem(data: str) -> str:
    """A name for the output: the file's own, or for a pattern what is left of it."""
    path = Path(data).expanduser().absolute()
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name) or "data").stem
    return stem if path.exists() else re.sub(r"[*?\[\]]", "", stem).strip("-_. ") or path.parent.name or "data"
