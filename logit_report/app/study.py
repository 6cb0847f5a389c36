"""One open file: its choices, and the state of the work that follows them. Every tab that shows it shares this."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..core.errors import LogitReportError, OptionError, QuestionError
from ..core.progress import Progress
from . import jobs
from .choices import Choices
from .columns import Overview
from .jobs import Download, Result
from .task import Task, Understanding
from .worker import Job, JobError, Worker

_IDLE_WAIT_SECONDS, _BUSY_WAIT_SECONDS = 5.0, 0.4


@dataclass(frozen=True)
class State:
    task: Task
    revision: int = 0  # counts the runs
    version: int = 0  # counts whatever changes the page
    progress: Progress | None = None  # None unless work is under way
    overview: Overview | None = None
    understanding: Understanding | None = None
    refusal: LogitReportError | None = None
    result: Result | None = None  # the latest, which may be an earlier revision's
    result_revision: int = -1

    @property
    def is_current(self) -> bool:
        return self.result_revision == self.revision

    @property
    def columns(self) -> list[str]:
        return self.overview.names if self.overview else []

    def decided(self, option: str) -> tuple[str, ...]:
        return self.understanding.decided.get(option, ()) if self.understanding else ()


class Study:
    def __init__(self, task: Task, worker: Worker, parent: Study | None = None) -> None:
        self.id, self.parent, self._worker = task.key, parent, worker
        self.state = State(task)
        self._changed = threading.Condition()
        self._job: Job | None = None
        self.change(lambda state: task.choices)

    def change(self, edit: Callable[[State], Choices]) -> None:
        """Apply an edit to the latest choices, and start again."""
        with self._changed:
            choices, revision = edit(self.state), self.state.revision + 1
            if self._job:
                self._job.cancelled = True
            task = replace(
                self.state.task, key=f"{self.id}-{revision}", choices=choices, columns=tuple(self.state.columns)
            )
            self._update(task=task, revision=revision, progress=Progress.at(task.stages[0], task.stages), refusal=None)
            self._job = job = Job(partial(jobs.analyse, task=task))
            job.hear = partial(self._hear, job)
            job.future.add_done_callback(partial(self._finish, job))
            self._worker.submit(job)

    def cancel(self) -> None:
        with self._changed:
            if self._job and self.state.progress:
                self._job.cancelled = True
                self._update(progress=None, refusal=JobError("app.cancelled"))

    def after(self, version: int) -> State:
        """The state once it is newer than this, or after a while: a short one if there is progress to show."""
        with self._changed:
            if self.state.version == version:
                self._changed.wait(_BUSY_WAIT_SECONDS if self.state.progress else _IDLE_WAIT_SECONDS)
            return self.state

    def download(self, revision: int, form: str) -> Download:
        """Only of the report that is on show, and only while it is current."""
        state = self.state
        if not (state.result and state.is_current and revision == state.revision and form in state.result.formats):
            raise OptionError("app.not_current")
        made: Download = self._worker.submit(Job(partial(jobs.export, task=state.task, form=form))).future.result()
        return made

    def _hear(self, job: Job, news: Progress | Overview | Understanding) -> None:
        """This wakes no tab, so that a quick job redraws the page once."""
        with self._changed:
            if job.cancelled:
                return
            if isinstance(news, Overview):
                self.state = replace(self.state, overview=news, version=self.state.version + 1)
            elif isinstance(news, Understanding):
                self.state = replace(self.state, understanding=news, version=self.state.version + 1)
            else:
                self.state = replace(self.state, progress=news)

    def _finish(self, job: Job, future: Future[Result]) -> None:
        with self._changed:
            if job.cancelled:
                return
            if refusal := future.exception():
                known = self.state.understanding
                holds = known and known.holds_for(self.state.task, isinstance(refusal, QuestionError))
                self._update(progress=None, refusal=refusal, understanding=known if holds else None)
            else:
                self._update(progress=None, result=future.result(), result_revision=self.state.revision)

    def _update(self, **changes: Any) -> None:
        self.state = replace(self.state, version=self.state.version + 1, **changes)
        self._changed.notify_all()
