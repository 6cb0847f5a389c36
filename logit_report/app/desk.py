"""The open files. Uploads live in one private folder, which is removed on closing."""

from __future__ import annotations

import re
import secrets
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import IO

from ..core.errors import DataError
from ..report.writers.environment import TEMPLATES
from . import jobs
from .choices import Choices
from .questions import ANALYSES, USES_OF_A_MODEL, Question
from .study import Study
from .task import Task
from .worker import Worker

UPLOAD_MEGABYTES = 200
# Like the templates, they are inside a wheel's package and beside a checkout's.
_EXAMPLES = {"en": TEMPLATES.parent / "examples/birthwt.csv", "ja": TEMPLATES.parent / "examples/surgery_ja.csv"}
_LONGEST_NAME = 200  # bytes, which leaves room for a download's ending


class Desk:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="logit-report-"))
        self.studies: dict[str, Study] = {}
        example = _EXAMPLES["ja"]
        rehearsal = Task("", str(example), example.name, None, _example_choices("ja"), self.folder)
        self.worker = Worker(partial(jobs.rehearse, rehearsal), self.folder)

    def close(self) -> None:
        self.worker.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def open_path(self, data: str, lang: str) -> Study:
        """The file that the command line named, where it is."""
        return self._open(Task(secrets.token_hex(4), data, data, None, _fresh(ANALYSES[0], lang), self.folder))

    def open_example(self, lang: str) -> Study:
        path = _EXAMPLES.get(lang, _EXAMPLES["en"])
        return self._open(Task(secrets.token_hex(4), str(path), path.name, None, _example_choices(lang), self.folder))

    def open_upload(self, name: str, content: IO[bytes], lang: str) -> Study:
        return self._open(self._stored(name, content, _fresh(ANALYSES[0], lang)))

    def open_for_model(self, name: str, content: IO[bytes], parent: Study, revision: int, use: str) -> Study:
        """Other rows, with a copy of the model as it now is."""
        model = parent.download(revision, "json")
        question = next((it for it in USES_OF_A_MODEL if it.name == use), USES_OF_A_MODEL[0])
        lang = next(iter(parent.state.task.choices.words("lang")), "en")
        return self._open(self._stored(name, content, _fresh(question, lang), model), parent)

    def _stored(self, name: str, content: IO[bytes], choices: Choices, model: jobs.Download | None = None) -> Task:
        key, name = secrets.token_hex(4), _plain_name(name)
        path = self.folder / key / "data" / name
        model_path = self.folder / key / model.name if model else None
        try:
            (self.folder / key).mkdir()
            path.parent.mkdir()
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
            if model and model_path:
                model_path.write_bytes(model.content)
        except OSError as error:
            shutil.rmtree(self.folder / key, ignore_errors=True)
            raise DataError("app.not_stored", reason=error.strerror) from error
        return Task(key, str(path), name, model_path, choices, self.folder)

    def _open(self, task: Task, parent: Study | None = None) -> Study:
        study = self.studies[task.key] = Study(task, self.worker, parent)
        return study


def _fresh(question: Question, lang: str) -> Choices:
    return Choices(question).setting("lang", [lang])


def _example_choices(lang: str) -> Choices:
    path = _EXAMPLES.get(lang, _EXAMPLES["en"]).with_suffix(".toml")
    # Its title would not suit the other questions that a newcomer tries.
    return _fresh(ANALYSES[0], lang).from_toml(path.read_bytes(), path.name).setting("title", [])


def _plain_name(name: str) -> str:
    """A name that is a file's on any system, and never a path."""
    plain = re.sub(r'[<>:"|?*\x00-\x1f]|^~', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    if plain in ("", "-") or len(plain.encode()) > _LONGEST_NAME:
        raise DataError("app.bad_name", name=name)
    return plain
