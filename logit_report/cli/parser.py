"""The command line's grammar and its help, made from the commands and the declared options."""

from __future__ import annotations

import argparse
import glob
import os
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, NoReturn

from ..core.errors import OptionError
from ..core.flags import flag
from ..core.paths import user_path
from ..spec.option_kinds import MANY
from ..spec.options import DECLARED, suggestion
from ..version import __version__
from .command import STANDARD_INPUT, Command, program
from .commands import COMMANDS

_STATUSES = "Exit status 0: written. Exit status 2: refused, with nothing written or changed."
# `--adjust a b --adjust c` is [[a, b], [c]], where any other list would be [a, b, c].
_KEEP_RUNS = ("groups",)
_FILE_NAME = re.compile(r"[^=]+\.[A-Za-z]\w{1,7}")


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


def _parser(word: str) -> _Parser:
    """The parser of one command. The help of the command with no word shows them all."""
    command = COMMANDS[word]
    shown = {f"{program()} {name}".strip(): it for name, it in COMMANDS.items() if word in ("", name)}
    examples = [f"  {start} {example}" for start, it in shown.items() for example in it.examples]
    parser = _Parser(
        prog=f"{program()} {word}".strip(),
        usage="\n       ".join(f"{start} {' '.join(it.files)} [options]" for start, it in shown.items()),
        description=command.about,
        epilog="\n".join(["examples:", *examples, "", _STATUSES]),
        add_help=False,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=34),
    )
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    groups: dict[str, Any] = {}
    for name in dict.fromkeys([*command.usual, *command.options]):
        declared = DECLARED[name]
        heading = "Most runs need only these" if name in command.usual else declared.group
        group = groups[heading] = groups.get(heading) or parser.add_argument_group(heading)
        help = command.help.get(name, declared.help).replace("%", "%%")
        if declared.kind == "flag":
            group.add_argument(flag(name), action="store_true", help=help)
        elif name == "output":
            group.add_argument("-o", flag(name), action="append", nargs=1, metavar=declared.metavar, help=help)
        else:
            many: dict[str, Any] = {"action": "append", "nargs": "+"} if declared.kind in MANY else {"action": _Once}
            group.add_argument(flag(name), metavar=declared.metavar, help=help, **many)
    about = parser.add_argument_group("This program")
    about.add_argument("-h", "--help", action="help", help="show this help")
    about.add_argument("--version", action="version", version=f"logit_report {__version__}", help="show the version")
    return parser


def parse(arguments: Sequence[str]) -> tuple[Command, list[str], dict[str, Any]]:
    """The command, the files that it is to work on, and the options given."""
    word = arguments[0] if arguments and arguments[0] in COMMANDS else ""
    command, arguments = COMMANDS[word], arguments[bool(word) :]
    known, others = _parser(word).parse_known_args(arguments)
    for other in others:
        if other.startswith("-") and other != STANDARD_INPUT:
            name = other.partition("=")[0]
            raise OptionError("option.unknown", name=name, hint=suggestion(name, map(flag, command.options)))
    given = vars(known)
    files = given.pop("files", []) + others
    if len(files) > len(command.files):
        raise OptionError("cli.extra", words=files[len(command.files) :])
    # An option that takes a list has one run of words for each time that it was given.
    lists = {name: runs for name, runs in given.items() if isinstance(runs, list)}
    while len(files) < sum(not name.startswith("[") for name in command.files):
        if (file := _take_file([run for runs in lists.values() for run in runs])) is None:
            raise OptionError(command.needs_files)
        files = sorted([*files, file], key=arguments.index)
    given |= {name: [*chain(*runs)] for name, runs in lists.items() if DECLARED[name].kind not in _KEEP_RUNS}
    return command, files, given


def _take_file(runs: Sequence[list[str]]) -> str | None:
    """Take back a file that a list swallowed, as in `--event yes data.csv`: the last word that is most like one."""
    runs = [run for run in runs if len(run) > 1]
    tests = (
        lambda word: os.path.isfile(user_path(word)),  # noqa: PTH113 (unlike Path's, this one takes a name too long)
        lambda word: glob.glob(str(user_path(word))),  # noqa: PTH207 (it may be absolute)
        lambda word: word == STANDARD_INPUT,
        _FILE_NAME.fullmatch,  # so that a mistyped name is refused as not found
    )
    for is_like in tests:
        if found := [run for run in runs if run[-1] and is_like(run[-1])]:
            return found[-1].pop()
    return None
