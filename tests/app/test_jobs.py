"""The worker's side of a change."""

import pytest

import logit_report as lr
from logit_report.app import jobs
from logit_report.app.choices import Choices
from logit_report.app.questions import ANALYSES, USES_OF_A_MODEL
from logit_report.app.task import Task
from logit_report.io import delimited
from tests.support import EXAMPLES


@pytest.mark.parametrize("question", [ANALYSES[0], *USES_OF_A_MODEL], ids=lambda it: it.name)
def test_a_change_parses_the_file_once(question, tmp_path, monkeypatch):
    data, model = EXAMPLES / "beetles.csv", tmp_path / "model.json"
    lr.analyze(data).save(model)
    calls, parse = [], delimited._Piece.__call__
    monkeypatch.setattr(delimited._Piece, "__call__", lambda piece: calls.append(piece) or parse(piece))
    task = Task(question.name, str(data), data.name, model if question.command else None, Choices(question), tmp_path)
    result = jobs.analyse(lambda news: None, task)
    assert (result.html or result.preview) and len(calls) == 1
