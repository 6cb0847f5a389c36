"""What a command declares, so that one parser and one entry point serve them all."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.progress import Stage
from ..i18n.messages import Message
from ..spec.options import Options

STANDARD_INPUT = "-"


def program() -> str:
    """As the user started it, so that what is printed can be pasted: an installed command may have no `python`."""
    return "logit-report" if Path(sys.argv[0]).stem == "logit-report" else "python -m logit_report"


@dataclass(frozen=True)
class Done:
    lines: Sequence[str | Message]
    # Told even under --quiet, on standard error.
    notices: Sequence[Message] = ()


@dataclass(frozen=True)
class Command:
    """`run` imports what it needs when it is called, so that `--help` loads no numerical library."""

    run: Callable[[Sequence[str], Options], Done]
    about: str
    files: tuple[str, ...]  # as the usage line names them; those in square brackets may be left out
    options: tuple[str, ...]
    needs_files: Message
    examples: tuple[str, ...] = ()
    usual: tuple[str, ...] = ()  # the few options that most runs need, which lead its help
    # Where an option means something else here than its declaration says.
    help: Mapping[str, str] = field(default_factory=dict)
    implied: Mapping[str, bool] = field(default_factory=dict)  # the flags that the command itself stands for
    stages: Sequence[Stage] = ()  # of its work, for the line of progress
