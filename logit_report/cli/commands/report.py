"""The command with no word: analyse a table, and write its report."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.progress import ANALYSIS
from ...i18n.messages import Message
from ...spec.options import DECLARED, Options
from ...workflows.head_start import head_start
from ..command import Command, Done


def run(files: Sequence[str], options: Options) -> Done:
    [data] = files
    head_start(data, options)

    from ...io.source import input_files
    from ...report.writers.outputs import Outputs
    from ...workflows import pipeline
    from ..reporting import deliver

    outputs = Outputs.of(options, input_files(data))
    return deliver(pipeline.run(data, options).report, outputs, data, "reports/{stem}.html")


COMMAND = Command(
    run,
    about=(
        "Fit a logistic regression and write a report, by default to reports/<DATA's stem>.html.\n"
        "DATA is a CSV, TSV, Excel, Parquet, SPSS, Stata or SAS file, a folder or pattern of files,\n"
        "or - for standard input.\n"
        "What you do not specify is decided from the data, and listed in the report.\n"
        "To choose with the mouse instead, use app. Each command has its own --help."
    ),
    files=("DATA",),
    usual=("outcome", "predictors", "exposure", "adjust", "prediction", "output", "lang"),
    help={"adjust": "what to adjust the exposure for; each repeat adds a further model"},
    options=tuple(name for name in DECLARED if name != "decile"),
    needs_files=Message("cli.needs_data"),
    examples=(
        "titanic.csv",
        "births.xlsx --outcome low --predictors age smoke -o low.docx --lang ja",
        "beetles.csv --outcome killed --trials exposed --dose dose",
        'births.csv --formula "low ~ age * smoke + log(lwt) + C(race)"',
        "churn.csv -o churn.html -o churn.json",
    ),
    stages=ANALYSIS,
)
