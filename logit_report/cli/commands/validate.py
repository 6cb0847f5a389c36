"""`validate`: report how a saved model does on other rows."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.paths import user_path
from ...core.progress import VALIDATION
from ...i18n.messages import Message
from ...spec.command_options import IMPLIED_BY_VALIDATE, VALIDATE_OPTIONS
from ...spec.options import Options
from ..command import Command, Done


def run(files: Sequence[str], options: Options) -> Done:
    from ...io.source import input_files
    from ...report.writers.outputs import Outputs
    from ...results.development import load_development
    from ...results.saved_model import load_model
    from ...workflows.external import command_with_model, validate_model
    from ..reporting import deliver

    path, data = user_path(files[0]), files[1]
    model = load_model(path)
    outputs = Outputs.of(options, [*input_files(data), path])
    command = command_with_model("validate", path, data, options)
    report = validate_model(model, load_development(path), data, options, path.name, command)
    return deliver(report, outputs, data, "reports/{stem}_validation.html")


COMMAND = Command(
    run,
    about=(
        "Report how the model in a report's JSON does on other rows, with no refit.\n"
        "The outcome is read as it was for the model, unless the options say otherwise."
    ),
    files=("MODEL.json", "DATA"),
    usual=("threshold", "subgroups", "outcome", "event", "output", "lang"),
    options=VALIDATE_OPTIONS,
    implied=IMPLIED_BY_VALIDATE,
    needs_files=Message("external.needs_files"),
    examples=("churn.json next_quarter.csv --threshold top:10% -o check.html",),
    help={
        "outcome": "the outcome's column, if it has another name here",
        "cut": "make --subgroups of an amount: age=50,65",
    },
    stages=VALIDATION,
)
