"""The grammar: files before or after the options, and commands from a table."""

from dataclasses import replace
from pathlib import Path

import pytest

from logit_report.cli.command import Command, Done
from logit_report.cli.commands import COMMANDS
from logit_report.cli.main import main
from logit_report.cli.parser import parse
from logit_report.core.flags import flag
from logit_report.i18n.messages import Message
from logit_report.spec.option_kinds import MANY
from logit_report.spec.options import DECLARED


@pytest.mark.parametrize("name", [name for name, it in DECLARED.items() if it.kind in MANY and name != "output"])
def test_the_data_may_follow_any_list(name):
    for values in (["a"], ["a", "b"]):
        assert parse([flag(name), *values, "beetles.csv"]) == parse(["beetles.csv", flag(name), *values])


@pytest.mark.parametrize(
    ("arguments", "files", "given"),
    [
        ("--event yes beetles.csv --exclude a data", "beetles.csv", {"event": ["yes"], "exclude": ["a", "data"]}),
        ("--exclude a x.len --event yes data", "data", {"event": ["yes"], "exclude": ["a", "x.len"]}),
        (
            "--missing 9 - --event yes b*.csv --quiet",
            "b*.csv",
            {"event": ["yes"], "missing": ["9", "-"], "quiet": True},
        ),
        ("--event yes -", "-", {"event": ["yes"]}),
        ("--event yes --event no beetles.csv", "beetles.csv", {"event": ["yes", "no"]}),
        ("- --exclude a beetles.csv", "-", {"exclude": ["a", "beetles.csv"]}),
        ("predict --missing 9 m.json beetles.csv", "m.json beetles.csv", {"missing": ["9"]}),
        ("predict m.json --missing 9 beetles.csv", "m.json beetles.csv", {"missing": ["9"]}),
        ("predict --missing 9 m.json --lang ja -", "m.json -", {"missing": ["9"], "lang": "ja"}),
    ],
)
def test_files_are_told_from_values(arguments, files, given):
    Path("data").mkdir()
    assert parse(arguments.split())[1:] == (files.split(), given)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--event yes beetles.cvs", "Did you mean “beetles.csv”?"),
        ("--predictors age smoke", "Name a data file"),
        ("--event beetles.csv", "Name a data file"),
        ("predict --missing 9 m.json", "Name the saved model and the new data"),
    ],
)
def test_a_file_that_is_not_there(arguments, words, capsys):
    assert main(arguments.split()) == 2
    assert words in capsys.readouterr().err


def test_a_command_is_one_entry_in_the_table(monkeypatch, capsys):
    def run(files, options):
        return Done([f"{len(files)} files, in {options.lang}"])

    command = Command(run, "Count.", ("[DATA]",), ("lang",), Message("cli.needs_data"), examples=("x.csv",))
    monkeypatch.setitem(COMMANDS, "count", command)
    assert [main(line.split()) for line in ("count", "count a --lang ja", "count a b", "count --robust")] == [
        0,
        0,
        2,
        2,
    ]
    assert capsys.readouterr().out == "0 files, in en\n1 files, in ja\n"
    with pytest.raises(SystemExit):
        main(["--help"])
    assert "logit_report count [DATA] [options]" in capsys.readouterr().out


def test_groups_keep_each_time_that_they_were_given(monkeypatch):
    monkeypatch.setitem(DECLARED, "exclude", replace(DECLARED["exclude"], kind="groups"))
    arguments = ["--exclude", "a", "b", "--exclude", "c", "beetles.csv"]
    assert parse(arguments)[1:] == (["beetles.csv"], {"exclude": [["a", "b"], ["c"]]})
