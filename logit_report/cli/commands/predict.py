"""`predict`: score new rows with a saved model."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ...core.errors import OptionError
from ...core.paths import user_path
from ...core.progress import SCORING
from ...i18n.messages import Message
from ...spec.command_options import SCORE_OPTIONS
from ...spec.options import Options
from ..command import Command, Done


def run(files: Sequence[str], options: Options) -> Done:
    from ...core import marks
    from ...io.source import input_files, open_source
    from ...report.writers.files import check_outputs, staged
    from ...results.saved_model import load_model
    from ...scoring.score import Scorer
    from ...scoring.stream import SUFFIXES
    from ...workflows.scored_file import write_scores
    from ..default_output import DefaultOutput

    model_path, data = user_path(files[0]), files[1]
    model = load_model(model_path)
    if len(options.output) > 1:
        raise OptionError("predict.one_output")
    named = list(map(user_path, options.output))
    inputs = [*input_files(data), model_path]
    check_outputs(named, SUFFIXES, inputs)
    source = open_source(data, options, keep_ragged=True)
    default = None if named else DefaultOutput.of("{stem}_scored.csv", data, source.digest)
    path = default.path if default else named[0]
    scorer = Scorer.of(model, source, options)
    with staged(inputs) as staging, staging.open(path) as file:
        lines = write_scores(scorer, source, path.suffix.lower(), file)
    if default:
        # Without its mark, the file is merely kept by the next run.
        with suppress(OSError):
            marks.mark_beside(path, default.origin)
    return Done([*lines, Message("cli.wrote", path=str(path))], default.notices if default else [])


COMMAND = Command(
    run,
    about="Score new rows with the model in a report's JSON.",
    files=("MODEL.json", "NEW_DATA"),
    usual=("output", "threshold", "decile"),
    options=(*SCORE_OPTIONS, "output", "quiet", "scheduler"),
    needs_files=Message("cli.needs_model_and_data"),
    examples=("churn.json new.csv -o scored.csv",),
    help={
        "output": ".csv, .tsv, .xlsx or .parquet (default: NEW_DATA's stem + _scored.csv)",
        "threshold": "add a flag from this probability up; or for the top:10%",
        "decile": "add each row's tenth by risk; 10 is the highest",
    },
    stages=SCORING,
)
