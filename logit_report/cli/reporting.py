"""The last step of any command that writes a report."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..core.progress import Stage, announce
from ..i18n.messages import Message
from ..report.report import Report
from ..report.writers.outputs import Outputs, save
from .command import Done
from .default_output import DefaultOutput


def deliver(report: Report[Any], outputs: Outputs, data: str, default: str) -> Done:
    """Save the report and summarise it. `default` is its path if the user named none, with `{stem}` for the data's."""
    announce(Stage.WRITING)
    lines, notices = report.summary(), []
    if not outputs.paths:
        chosen = DefaultOutput.of(default, data, report.digest)
        outputs, notices = replace(outputs, paths=[chosen.path], origin=chosen.origin), chosen.notices
    save(report, outputs)
    written = filter(None, [*outputs.paths, outputs.figures])
    return Done([*lines, *(Message("cli.wrote", path=str(path)) for path in written)], notices)
