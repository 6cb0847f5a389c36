"""The command line's grammar and its help, made from the declared options."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from ..core.errors import OptionError
from ..core.flags import flag
from ..spec.options import DECLARED, MANY, PREDICT_OPTIONS, suggestion
from ..version import __version__

PROGRAM = "python -m logit_report"
_EXAMPLES = f"""examples:
  {PROGRAM} titanic.csv
  {PROGRAM} births.xlsx --outcome low --predictors age smoke -o low.docx --lang ja
  {PROGRAM} beetles.csv --outcome killed --trials exposed --dose dose
  {PROGRAM} births.csv --formula "low ~ age * smoke + log(lwt) + C(race)"
  {PROGRAM} churn.csv -o churn.html -o churn.json
  {PROGRAM} predict churn.json new.csv -o scored.csv

Exit status 0: written. Exit status 2: refused, with nothing written or changed."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if match := re.match(r"argument (\S+): expected", message):
            raise OptionError("cli.needs_value", option=match[1])
        raise OptionError("cli.usage", problem=message)


class _Once(argparse.Action):
    """Left to argparse, `--outcome a --outcome b` would silently mean b alone."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        if getattr(namespace, self.dest, values) != values:
            raise OptionError("cli.repeated", option=flag(self.dest), values=[getattr(namespace, self.dest), values])
        setattr(namespace, self.dest, values)


def _parser(program: str, usage: str, description: str, epilog: str | None, names: Iterable[str]) -> _Parser:
    parser = _Parser(
        prog=program,
        usage=f"{program} {usage}",
        description=description,
        epilog=epilog,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=34),
    )
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"logit_report {__version__}")
    groups: dict[str, Any] = {}
    for name in names:
        declared = DECLARED[name]
        group = groups[declared.group] = groups.get(declared.group) or parser.add_argument_group(declared.group)
        if declared.kind == "flag":
            group.add_argument(flag(name), action="store_true", help=declared.help)
        elif name == "output":
            help = (
                declared.help
                if program == PROGRAM
                else ".csv, .tsv or .parquet (default: NEW_DATA's stem + _scored.csv)"
            )
            group.add_argument("-o", flag(name), action="append", metavar=declared.metavar, help=help)
        else:
            many: dict[str, Any] = {"action": "extend", "nargs": "+"} if declared.kind in MANY else {"action": _Once}
            group.add_argument(flag(name), metavar=declared.metavar, help=declared.help, **many)
    return parser


def parse(arguments: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """The files named (DATA; or, after `predict`, the model and the new data), and the options given."""
    predicting = list(arguments[:1]) == ["predict"]
    if predicting:
        names = [*PREDICT_OPTIONS, "output", "quiet", "scheduler"]
        about = "Score new rows with the model in a report's JSON."
        parser = _parser(f"{PROGRAM} predict", "MODEL.json NEW_DATA [options]", about, None, names)
    else:
        names = list(DECLARED)
        about = (
            "Fit a logistic regression and write a report, by default to reports/<DATA's stem>.html.\n"
            "DATA is a CSV, TSV, Excel, Parquet, SPSS, Stata or SAS file, or a folder or pattern of files.\n"
            "What you do not specify is decided from the data, and listed in the report."
        )
        parser = _parser(
            PROGRAM, f"DATA [options]\n       {PROGRAM} predict MODEL.json NEW_DATA [options]", about, _EXAMPLES, names
        )
    known, others = parser.parse_known_args(arguments[predicting:])
    for word in others:
        if word.startswith("-"):
            name = word.partition("=")[0]
            raise OptionError("option.unknown", name=name, hint=suggestion(name, map(flag, names)))
    given = vars(known)
    files = given.pop("files", []) + others
    if len(files) > 1 + predicting:
        raise OptionError("cli.extra", words=files[1 + predicting :])
    if len(files) < 1 + predicting:
        raise OptionError("cli.needs_model_and_data" if predicting else "cli.needs_data")
    return files, given
