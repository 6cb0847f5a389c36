"""The commands, by their first word. The one with no word writes a report."""

from . import predict, report

COMMANDS = {
    "": report.COMMAND,
    "predict": predict.COMMAND,
}
