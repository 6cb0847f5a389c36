"""The work that the page asks of the worker process: the commands' own steps, with bytes in place of files."""

from __future__ import annotations

import csv
import io
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..core.errors import LogitReportError, OptionError
from ..core.flags import flag
from ..core.progress import ANALYSIS, SCORING, VALIDATION, Stage, announce, watched
from ..i18n.messages import Message
from ..io.source import open_source
from ..report.report import Report
from ..report.writers.outputs import FORMATS, Outputs, save
from ..results.development import load_development
from ..results.findings import Choice
from ..results.saved_model import load_model
from ..sample.plan import Plan
from ..spec.options import DECLARED, Options
from ..workflows import pipeline
from .choices import Choices
from .columns import overview_of

# Takes a `Progress`, an `Overview` or an `Understanding`. It raises if the job has been cancelled.
Tell = Callable[[Any], None]

# One suffix for each writer.
REPORT_FORMATS = tuple({writer: suffix[1:] for suffix, (writer, _) in reversed(FORMATS.items())}.values())[::-1]
FIGURE_FORMATS = DECLARED["figure_format"].choices
SCORED_FORMATS = ("xlsx", "csv")
_PREVIEW_ROWS = 15
_KEPT_REPORTS = 3
_reports: dict[str, Report[Any]] = {}  # the latest, by their task's key, so that a download computes nothing again


@dataclass(frozen=True)
class Task:
    key: str
    data: str  # where the table is
    name: str  # what the command calls it
    model: Path | None
    choices: Choices
    scratch: Path
    columns: tuple[str, ...] = ()  # as an earlier run found them

    @property
    def scores(self) -> bool:
        return self.choices.question.command == "predict"

    @property
    def stages(self) -> tuple[Stage, ...]:
        return SCORING if self.scores else VALIDATION if self.model else ANALYSIS

    @property
    def stem(self) -> str:
        stem = Path(self.name).stem.replace("*", "") or "report"
        return stem + ("_scored" if self.scores else "_validation" if self.model else "")

    def options(self) -> Options:
        needed = self.choices.question.defined_by
        if needed and needed not in self.choices.given:
            raise OptionError("app.needs", option=flag(needed))
        return Options.of(self.choices.in_force(self.columns).keywords())

    def command(self) -> tuple[str, ...]:
        words = pipeline.command_for(self.name, self.options())
        return (*words[:3], self.choices.question.command, self.model.name, *words[3:]) if self.model else words


@dataclass(frozen=True)
class Understanding:
    """What the plan made of the columns."""

    roles: Mapping[str, Message]
    references: Mapping[str, str]  # of the categories in the model
    decided: Mapping[str, tuple[str, ...]]  # by option, what it came to, whether or not it was given
    choices: tuple[Choice, ...]

    @classmethod
    def of(cls, plan: Plan) -> Understanding:
        spec, roles = plan.spec, {it.column: it.role for it in plan.account.dispositions}
        decided = {name: (it,) for name in DECLARED if isinstance(it := getattr(spec, name, None), str)}
        in_model = tuple(name for name in spec.variables if name in roles)
        references = {name: it.levels[0] for name, it in spec.variables.items() if it.levels}
        return cls(
            roles, references, {**decided, "event": plan.account.event_levels, "predictors": in_model}, plan.choices
        )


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
        return _analysed(tell, task)


def _analysed(tell: Tell, task: Task) -> Result:
    if task.scores:
        with suppress(LogitReportError):  # scoring takes ragged rows, which an analysis refuses
            tell(overview_of(task.data, task.choices.keywords()))
        content, lines, added = _scored(tell, task, "csv")
        return Result(task.command(), SCORED_FORMATS, lines=lines, preview=_preview(content, added))
    tell(overview_of(task.data, task.choices.keywords()))
    return Result(task.command(), (*REPORT_FORMATS, *FIGURE_FORMATS), export(tell, task, "html").content)


def export(tell: Tell, task: Task, form: str) -> Download:
    """One format's file, or a zip of its several."""
    if task.scores:
        return Download(f"{task.stem}.{form}", _scored(tell, task, form)[0])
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


def _report(tell: Tell, task: Task) -> Report[Any]:
    options = task.options()
    if task.model:
        from ..workflows.external import validate_model

        model, development = load_model(task.model), load_development(task.model)
        return validate_model(model, development, task.data, options, task.model.name)
    with pipeline.planned(task.data, options) as plan:
        tell(Understanding.of(plan))
        return pipeline.report_step(plan, pipeline.fit_step(plan), task.command())


def _scored(tell: Tell, task: Task, form: str) -> tuple[bytes, tuple[Message, ...], list[str]]:
    """The file, what to say of it, and the names of the columns that were added."""
    from ..scoring.score import Scorer
    from ..workflows.scored_file import write_scores

    assert task.model
    options = task.options()
    source = open_source(task.data, options, keep_ragged=True)
    scorer = Scorer.of(load_model(task.model), source, options)
    with TemporaryDirectory(dir=task.scratch) as scratch:
        with (path := Path(scratch, "scored")).open("wb") as file:
            lines = write_scores(scorer, source, options, f".{form}", file)
        return path.read_bytes(), tuple(lines), list(scorer.added().values())


def _preview(content: bytes, added: list[str]) -> tuple[list[str], ...]:
    """The added columns come first, where they are in sight."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    rows = list(islice(csv.reader(text), _PREVIEW_ROWS + 1))
    order = sorted(range(len(rows[0])), key=lambda at: rows[0][at] not in added)
    return tuple([row[at] for at in order] for row in rows)
