"""The commands, by their first word. The one with no word writes a report."""

from . import app, predict, report, validate

COMMANDS = {
    "": report.COMMAND,
    "predict": predict.COMMAND,
    "validate": validate.COMMAND,
    "app": app.COMMAND,
}
