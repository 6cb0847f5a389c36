"""Whatever a job does, the next one runs."""

import os
import threading
import time
from contextlib import closing

import pytest

from logit_report.app import worker as module
from logit_report.app.worker import Job, JobError, Worker


def process_id(tell):
    return os.getpid()


def talks(tell):
    while True:
        tell("fitting")
        time.sleep(0.01)


def never_listens(tell):
    tell("fitting")
    time.sleep(600)


def fails(tell):
    raise ZeroDivisionError


def dies(tell):
    os._exit(1)


def cannot_answer(tell):
    return threading.Lock()


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with closing(Worker(int, tmp_path_factory.mktemp("worker"))) as worker:
        yield worker


@pytest.mark.parametrize(
    ("work", "stays_warm"),
    [(talks, True), (fails, True), (never_listens, False), (dies, False), (cannot_answer, False)],
)
def test_the_next_job_runs(worker, monkeypatch, work, stays_warm):
    monkeypatch.setattr(module, "_GRACE_SECONDS", 30 if stays_warm else 0.1)
    before = worker.submit(Job(process_id)).future.result(60)
    job = Job(work, hear=lambda news: setattr(job, "cancelled", True))
    assert isinstance(worker.submit(job).future.exception(60), JobError)
    assert (worker.submit(Job(process_id)).future.result(60) == before) == stays_warm
