"""The work that the page asks of the worker process: the commands' own steps, with bytes in place of files."""

from __future__ import annotations

import csv
import io
import shutil
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..core.errors import LogitReportError, QuestionError
from ..core.progress import Progress, Stage, announce, watched
from ..i18n.messages import Message
from ..io.sheet import Source
from ..io.source import check_fits_in_memory, open_source
from ..report.report import Report
from ..report.writers.outputs import FORMATS, Outputs, save
from ..results.development import load_development
from ..results.saved_model import load_model
from ..sample.plan import Plan
from ..scoring.score import Scorer
from ..spec.options import DECLARED, Options
from ..workflows import pipeline
from ..workflows.external import command_with_model, validate_model
from ..workflows.scored_file import write_scores
from .columns import Overview, overview_of
from .task import Task, Understanding

# It raises if the job has been cancelled.
Tell = Callable[[Progress | Overview | Understanding], None]

# One suffix for each writer.
REPORT_FORMATS = tuple({writer: suffix[1:] for suffix, (writer, _) in reversed(FORMATS.items())}.values())[::-1]
FIGURE_FORMATS = DECLARED["figure_format"].choices
SCORED_FORMATS = ("xlsx", "csv")
_READING = [name for name, it in DECLARED.items() if it.group == "Input" or name == "lang"]
_PREVIEW_ROWS = 15
_KEPT_REPORTS = 3
_reports: dict[str, Report[Any]] = {}  # the latest, by their task's key, so that a download computes nothing again


@dataclass(frozen=True)
class Result:
    """A report, or else the first of the scored rows."""

    command: tuple[str, ...]
    formats: tuple[str, ...]
    html: bytes = b""
    lines: tuple[Message, ...] = ()
    preview: tuple[list[str], ...] = ()


class Download(NamedTuple):
    name: str
    content: bytes


def rehearse(task: Task) -> None:
    """So that the first real job finds every library loaded."""
    analyse(lambda news: None, task)


def analyse(tell: Tell, task: Task) -> Result:
    with watched(tell, task.stages):
        if task.scores:
            content, lines, added = _scored(task, _read(tell, task), "csv")
            return Result(_command(task), SCORED_FORMATS, lines=lines, preview=_preview(content, added))
        return Result(_command(task), (*REPORT_FORMATS, *FIGURE_FORMATS), export(tell, task, "html").content)


def export(tell: Tell, task: Task, form: str) -> Download:
    """One format's file, or a zip of its several."""
    if task.scores:
        source = open_source(task.data, task.options(), keep_ragged=True)
        return Download(f"{task.stem}.{form}", _scored(task, source, form)[0])
    report = _reports[task.key] = _reports.get(task.key) or _report(tell, task)
    for old in list(_reports)[:-_KEPT_REPORTS]:
        del _reports[old]
    announce(Stage.WRITING)
    with TemporaryDirectory(dir=task.scratch) as scratch:
        folder = Path(scratch, "files")
        path = folder / f"{task.stem}.{form}"
        folder.mkdir()
        save(
            report,
            Outputs([], [], figures=folder, figure_format=form) if form in FIGURE_FORMATS else Outputs([path], []),
        )
        if list(folder.iterdir()) == [path]:
            return Download(path.name, path.read_bytes())
        return Download(f"{task.stem}_{form}.zip", Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes())


def _command(task: Task) -> tuple[str, ...]:
    if task.model:
        return command_with_model(task.choices.question.command, task.model.name, task.name, task.options())
    return pipeline.command_for(task.name, task.options())


def _read(tell: Tell, task: Task) -> Source:
    """The table, whose pieces stay loaded for the work that follows. The page is told of its columns at once."""
    keywords = {**task.choices.keywords(), **task.choices.question.implied}
    reading = Options.of({name: it for name, it in keywords.items() if name in _READING})
    check_fits_in_memory(task.data)
    source = open_source(task.data, reading, keep_ragged=bool(task.model))
    source = replace(source, pieces=[cache(piece) for piece in source.pieces])
    # A saved model takes cells that an analysis refuses.
    with suppress(LogitReportError) if task.model else nullcontext():
        tell(overview_of(source, keywords, reading))
    return source


def _report(tell: Tell, task: Task) -> Report[Any]:
    if task.model:
        source, model, development = _read(tell, task), load_model(task.model), load_development(task.model)
        return validate_model(model, development, source, task.options(), task.model.name, _command(task))
    plan = _planned(tell, task)
    return pipeline.report_step(plan, pipeline.fit_step(plan), _command(task))


def _planned(tell: Tell, task: Task) -> Plan:
    source, options = _read(tell, task), task.options()
    try:
        with pipeline.planned(source, options) as plan:
            tell(Understanding.of(task, plan))
            return plan
    except QuestionError as question:
        # The page can show the other columns' roles while it asks which level is the event.
        if question.answers and all(it.keys() == {"event"} for it in question.answers):
            supposed = replace(options, event=tuple(question.answers[0]["event"]))
            with suppress(LogitReportError), pipeline.planned(source, supposed) as plan:
                tell(Understanding.of(task, plan, event_is_open=True))
        raise


def _scored(task: Task, source: Source, form: str) -> tuple[bytes, tuple[Message, ...], list[str]]:
    """The file, what to say of it, and the names of the columns that were added."""
    assert task.model
    scorer, file = Scorer.of(load_model(task.model), source, task.options()), io.BytesIO()
    lines = write_scores(scorer, source, f".{form}", file)
    return file.getvalue(), tuple(lines), list(scorer.added().values())


def _preview(content: bytes, added: list[str]) -> tuple[list[str], ...]:
    """The added columns come first, where they are in sight."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    rows = list(islice(csv.reader(text), _PREVIEW_ROWS + 1))
    order = sorted(range(len(rows[0])), key=lambda at: rows[0][at] not in added)
    return tuple([row[at] for at in order] for row in rows)
