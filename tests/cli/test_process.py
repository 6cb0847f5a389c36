"""The command as a process: its signals, its streams and its locale."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from logit_report.cli.main import main
from tests.cli.support import COMMAND, contents

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, sh and /dev/full")

# The command, which says so and waits when it is about to call the named function.
PAUSED = """
import pathlib, pkgutil, sys, time
from logit_report.cli.main import run

def pause(*arguments, **keywords):
    pathlib.Path("paused").touch()
    while pathlib.Path("paused").exists():
        time.sleep(0.01)
    return original(*arguments, **keywords)

owner, _, name = sys.argv.pop(1).rpartition(".")
original = getattr(pkgutil.resolve_name(owner), name)
setattr(pkgutil.resolve_name(owner), name, pause)
run()
"""
BEFORE_COMMIT = "logit_report.report.writers.files.Staging.commit"


def paused(function, *arguments, start=(), **environment):
    process = subprocess.Popen(
        [*start, sys.executable, "-c", PAUSED, function, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | environment,
        start_new_session=True,
    )
    while not Path("paused").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return process


def in_shell(line, **settings):
    return subprocess.run(["sh", "-c", f'exec "$@" {line}', "sh", *COMMAND], capture_output=True, text=True, **settings)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stop_leaves_no_draft(name):
    assert main(["beetles.csv", "-o", "m.json"]) == 0
    before = contents()
    process = paused(BEFORE_COMMIT, "predict", "m.json", "beetles.csv", "-o", "new/scored.csv")
    assert list(Path("new").glob("*.part"))
    process.send_signal(number := getattr(signal, name))
    assert (process.communicate()[0], process.returncode) == (b"", 128 + number)
    assert contents() == before | {Path("paused"): b""}
    assert not Path("new").exists()


def test_nohup_is_honoured():
    process = paused(BEFORE_COMMIT, "beetles.csv", "-o", "m.json", start=["nohup"])
    process.send_signal(signal.SIGHUP)
    Path("paused").unlink()
    assert b"Wrote m.json" in process.communicate()[0]


@pytest.mark.parametrize(
    ("name", "send"), [("SIGTERM", "kill"), ("SIGTERM", "killpg"), ("SIGHUP", "killpg"), ("SIGINT", "killpg")]
)
def test_a_stop_leaves_no_rows_in_the_scratch_folder_of_dask(name, send):
    pytest.importorskip("distributed")
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    process = paused(
        "logit_report.workflows.pipeline.fit_step",
        *("beetles.csv", "--scheduler", "local"),
        TMPDIR=str(scratch),
        DASK_LOGIT_REPORT__MEMORY_SHARE="0",
    )
    assert list(scratch.rglob("worker-*/logit_report-*"))
    # A terminal, or a scheduler of jobs, signals the whole group, and so the workers too.
    getattr(os, send)(process.pid, number := getattr(signal, name))
    assert (process.communicate()[0], process.returncode) == (b"", 128 + number)
    assert [path for path in scratch.rglob("*") if path.is_file() and path.suffix != ".lock"] == []


@pytest.mark.parametrize("streams", [">&- 2>&-", ">/dev/full 2>&1", "<&-"])
def test_a_refusal_exits_2_with_nobody_to_tell(streams):
    assert in_shell(f"beetles.csv --level 95 {streams}").returncode == 2


@pytest.mark.parametrize(("option", "status"), [("--level=95", 2), ("--help", 0), ("--folds=0", 0)])
def test_a_closed_pipe_changes_no_status(option, status):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "beetles.csv", "-o", "m.json", option], stdout=writer, stderr=writer)
    os.close(writer)
    assert run.returncode == status


@pytest.mark.parametrize(
    ("streams", "words"), [(">&-", ""), (">/dev/full", "The standard output could not be written")]
)
def test_the_report_is_written_without_a_standard_output(streams, words):
    run = in_shell(f"beetles.csv -o m.json {streams}")
    assert (run.returncode, run.stderr.partition(" (")[0]) == (0, words)
    assert Path("m.json").read_text(encoding="utf-8").startswith("{")


def test_japanese_arguments_in_the_c_locale():
    run = in_shell("beetles.csv -o 結果.md --title 用量", env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (run.returncode, run.stderr) == (0, "")
    assert Path("結果.md").read_text(encoding="utf-8").startswith("# 用量")
    assert list(Path("結果_files").glob("*.png"))


def test_standard_input_has_a_default_output_for_each_content():
    Path("fewer.csv").write_text("".join(Path("beetles.csv").read_text().splitlines(keepends=True)[:-1]))
    for name in ("beetles", "fewer", "beetles"):
        assert in_shell(f"- --folds 0 <{name}.csv").returncode == 0
    assert sorted(path.name for path in Path("reports").iterdir()) == ["stdin-2.html", "stdin.html"]
    assert main(["beetles.csv", "-o", "m.json"]) == 0
    assert "Wrote stdin_scored.csv" in in_shell("predict m.json - <beetles.csv").stdout


def test_no_question_is_asked_where_the_data_were_typed():
    ours, theirs = os.openpty()
    with subprocess.Popen([*COMMAND, "-"], stdin=theirs, stderr=theirs) as process:
        os.write(ours, b"a,b,x\n" + b"0,1,3\n1,0,4\n1,1,2\n0,0,7\n" * 5 + b"\x04\x04")
        assert process.wait(60) == 2
    screen = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"logit_report - --outcome a" in screen
