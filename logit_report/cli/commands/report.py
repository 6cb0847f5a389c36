"""The command with no word: analyse a table, and write its report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.paths import user_path
from ...i18n.messages import Message
from ...spec.options import DECLARED, Options
from ..command import Command, Done, Progress


def run(files: Sequence[str], options: Options, progress: Progress) -> Done:
    from ...io.source import input_files
    from ...report.assembly import summary
    from ...report.layouts.association import ASSOCIATION
    from ...report.presentation import Presentation
    from ...report.writers.outputs import Outputs, Report, write
    from ...workflows import pipeline
    from ..default_output import DefaultOutput

    [data] = files
    inputs = [*input_files(data), *map(user_path, filter(None, [options.config]))]
    outputs = Outputs(list(map(user_path, options.output)), inputs)
    outputs.check()
    results = pipeline.run(data, options, progress).results
    progress("writing")
    report = Report(results, ASSOCIATION, Presentation(options.lang, options.title), results.data.digest)
    lines = summary(report.results, report.layout, report.presentation)
    notices = []
    if not outputs.paths:
        default = DefaultOutput.of("reports/{stem}.html", data, report.digest)
        outputs, notices = replace(outputs, paths=[default.path], origin=default.origin), default.notices
    write(report, outputs)
    written = filter(None, [*outputs.paths, outputs.figures])
    return Done([*lines, *(Message("cli.wrote", path=str(path)) for path in written)], notices)


COMMAND = Command(
    run,
    about=(
        "Fit a logistic regression and write a report, by default to reports/<DATA's stem>.html.\n"
        "DATA is a CSV, TSV, Excel, Parquet, SPSS, Stata or SAS file, a folder or pattern of files,\n"
        "or - for standard input.\n"
        "What you do not specify is decided from the data, and listed in the report."
    ),
    files=("DATA",),
    options=tuple(DECLARED),
    needs_files=Message("cli.needs_data"),
    examples=(
        "titanic.csv",
        "births.xlsx --outcome low --predictors age smoke -o low.docx --lang ja",
        "beetles.csv --outcome killed --trials exposed --dose dose",
        'births.csv --formula "low ~ age * smoke + log(lwt) + C(race)"',
        "churn.csv -o churn.html -o churn.json",
    ),
)
