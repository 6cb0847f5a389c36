"""The command line, as a whole: outputs, refusals, the prompt and progress."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import logit_report as lr
from logit_report.cli.main import main
from logit_report.core.flags import flag
from logit_report.spec.options import DECLARED
from tests.cli.support import contents
from tests.support import SAVED


def imported_by(*arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "logit_report", *arguments], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-500:]
    return run.stdout, {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}


def test_no_options_writes_a_report_and_a_summary(capsys):
    assert main(["beetles.csv"]) == 0
    printed = capsys.readouterr()
    assert "291 of 481" in printed.out
    assert str(Path("reports/beetles.html")) in printed.out
    assert printed.err == ""
    assert "291 of 481" in Path("reports/beetles.html").read_text(encoding="utf-8")


def test_help_lists_every_option_and_loads_no_numerical_library():
    text, modules = imported_by("--help")
    assert [name for name in DECLARED if flag(name) not in text] == ["decile"]
    assert "--decile" in imported_by("predict", "--help")[0]
    assert "examples:" in text
    assert re.findall(r"^  (-[-\w]+)", text, re.M)[:3] == ["--outcome", "--predictors", "--exposure"]
    assert not modules & {"numpy", "pandas", "pyarrow", "scipy"}


def test_predict_loads_neither_statsmodels_nor_matplotlib():
    assert main(["beetles.csv", "-o", "m.json", "--quiet"]) == 0
    text, modules = imported_by("predict", "m.json", "beetles.csv")
    assert "Scored 8 of 8" in text
    assert Path("beetles_scored.csv").exists()
    assert not modules & {"statsmodels", "matplotlib", "scipy"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("birthwt.csv", "python -m logit_report birthwt.csv -o old.html -o old.json --outcome low"),
        ("birthwt.csv --outcome lwo", "Did you mean “low”?"),
        ("birthwt.csv --outcom low", "Did you mean “--outcome”?"),
        ("birthwt.cvs", "Did you mean “birthwt.csv”?"),
        ("birthwt.csv --outcome", "--outcome needs a value"),
        ("birthwt.csv --level 95", "between 0 and 1"),
        ("birthwt.csv --outcome low --method ridge --robust", "cannot be used together"),
        ("birthwt.csv --penalty 2", "--method ridge"),
        ("birthwt.csv --outcome lwo --lang ja", "「low」"),
        ("birthwt.csv --folds x --lang ja", "「x」"),
        ("beetles.csv -o report.pdf", ".docx"),
        ("beetles.csv -o beetles.csv/report.md", "could not be written"),
        ("beetles.csv birthwt.csv", "not understood"),
        ("", "Name a data file"),
    ],
)
def test_a_refusal_is_one_message_and_changes_nothing(arguments, words, capsys):
    Path("old.html").write_text("earlier")
    before = contents()
    data, *options = arguments.split() or ["--quiet"]
    assert main([data, "-o", "old.html", "-o", "old.json", *options]) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert printed.out == ""
    assert contents() == before


def test_an_input_is_never_overwritten(capsys):
    assert main(["beetles.csv", "-o", "m.json"]) == 0
    os.link("beetles.csv", "same.html")
    before = contents()
    assert main(["beetles.csv", "-o", "same.html"]) == 2
    assert main(["predict", "m.json", "beetles.csv", "-o", "./beetles.csv"]) == 2
    assert capsys.readouterr().err.count("will not be overwritten") == 2
    with pytest.raises(lr.OutputError):
        lr.analyze("beetles.csv").save("same.html")
    assert contents() == before


def test_equal_input_gives_equal_bytes_in_separate_processes():
    made = []
    for seed in "12":
        outputs = [word for suffix in ("html", "md", "docx", "json") for word in ("-o", f"r.{suffix}")]
        command = [sys.executable, "-m", "logit_report", "birthwt.csv", "--outcome", "low", *outputs]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
        made.append(contents())
    assert made[0] == made[1]


def test_config_keywords_and_the_printed_command_give_the_same_analysis():
    Path("options.toml").write_text(
        'outcome = "low"\npredictors = ["lwt", "race"]\nfolds = 3\nmissing = [-99]\n'
        '[reference]\nrace = 3\n[unit]\nlwt = 20\n[label]\nlwt = "Mother\'s weight; $(x)"\n'
    )
    assert main(["birthwt.csv", "--config", "options.toml", "--folds", "5", "-o", "a.json"]) == 0
    first = json.loads(Path("a.json").read_text(encoding="utf-8"))
    assert (first["performance"]["folds"], first["coefficients"][1]["unit"]) == (5, 20)
    assert main([*shlex.split(shlex.join(first["command"]))[3:], "-o", "b.json"]) == 0
    assert Path("b.json").read_bytes() == Path("a.json").read_bytes()
    keywords = lr.analyze(
        "birthwt.csv", outcome="low", predictors=["lwt", "race"], reference={"race": 3}, unit={"lwt": 20}
    )
    assert keywords.coefficients.odds_ratio.tolist() == [row["odds_ratio"] for row in first["coefficients"]]


def test_options_stored_by_version_1_still_open():
    analysis = lr.analyze("birthwt.csv", config=SAVED / "options_v1.toml")
    assert analysis.coefficients.term.tolist() == ["(Intercept)", "lwt", "race", "race", "smoke"]
    assert (analysis.results.fit.ci, analysis.results.fit.level) == ("wald", 0.9)


def test_a_report_does_not_name_the_senders_folders(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert main([str(tmp_path / "beetles.csv"), "-o", "r.html", "-o", "r.json"]) == 0
    assert not any(tmp_path.name.encode() in content for content in contents().values())


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_it_asks_and_shows_progress():
    import pty

    ours, theirs = pty.openpty()
    impatient = "from logit_report.cli import main, terminal; terminal._PATIENCE_SECONDS = 0.01; main.run()"
    command = [sys.executable, "-c", impatient, "birthwt.csv", "--exclude", "bwt", "-o", "r.json"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, b"7\n2\n")
        screen = b""
        while b"Wrote" not in screen:
            screen += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert b"2) --outcome smoke" in screen
    assert b"Reading the data" in screen
    assert json.loads(Path("r.json").read_text(encoding="utf-8"))["data"]["outcome"] == "smoke"


@pytest.mark.parametrize(
    ("started", "shown"), [("bin/logit-report", "logit-report"), ("logit_report/__main__.py", "python -m logit_report")]
)
def test_a_command_to_paste_starts_as_the_user_started_it(started, shown, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [started])
    assert main(["birthwt.csv"]) == 2
    assert f"  {shown} birthwt.csv --outcome low" in capsys.readouterr().err


def test_an_option_that_takes_one_value_is_not_given_two(capsys):
    assert main(["data.csv", "--outcome", "CR", "--outcome", "PR"]) == 2
    assert "--outcome takes one value" in capsys.readouterr().err
