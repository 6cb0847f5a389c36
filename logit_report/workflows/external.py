"""Validating a saved model on other rows, with no refit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import DataError, ModelFileError, OptionError
from ..core.parts import Parts, numerics
from ..core.progress import Stage, announce
from ..core.streamed import StreamedParts
from ..data.naming import Names
from ..data.preparation.recode import recoded
from ..data.subset import Drop, rows_kept
from ..data.where import drop_where
from ..design.links import LINKS
from ..design.steps import Recoding
from ..design.terms import Variable
from ..io.sheet import Sheet, Source
from ..io.source import is_dask_frame, open_source
from ..models.engine.blocks import DesignBlock
from ..report.assembly import chosen_sections
from ..report.layouts.external import EXTERNAL
from ..report.report import Report
from ..report.writers.json import strict
from ..results.development import Development, Distribution
from ..results.external import ExternalValidation, RowAccount, Shift
from ..results.performance import Performance
from ..results.prediction import SubgroupPerformance
from ..results.saved_model import SavedModel
from ..sample.observations import Totals
from ..scoring.findings import findings_of
from ..scoring.observed import Observed, ObservedCounts, observe, without_ragged_rows
from ..scoring.outcomes import OutcomeReader
from ..scoring.score import Scorer
from ..scoring.subgroups import subgroup_variables
from ..spec.options import Options
from ..spec.threshold import check_threshold_by_outcome
from ..validation.given_scores import performance_of, scored_block
from ..validation.shift import distribution, standardised_differences
from ..version import __version__
from .pipeline import command_for, presentation_of

_FEWEST_IN_SUBGROUP = 5  # of each outcome


def validate_model(
    model: SavedModel,
    development: Development | None,
    data: Any,
    options: Options,
    model_file: str = "",
    command: tuple[str, ...] = (),
) -> Report[ExternalValidation]:
    if development is None:
        raise ModelFileError("external.no_record")
    if model.control_mortality:
        raise DataError("external.control_mortality")
    presentation = presentation_of(options)
    chosen_sections(EXTERNAL, presentation.sections)
    with ExitStack() as stack, numerics():
        sheets: Parts[Sheet]
        if options.scheduler or is_dask_frame(data):
            from ..distributed.client import connect, open_on_cluster

            client = stack.enter_context(connect(options.scheduler))
            source, sheets = open_on_cluster(client, data, options, keep_ragged=True)
        else:
            source = open_source(data, options, keep_ragged=True)
            sheets = StreamedParts(source.pieces)
        announce(Stage.VALIDATING)
        found = _validated(model, development, sheets.map(without_ragged_rows), source, options)
    found = replace(found, model_file=model_file, command=command)
    return Report(found, EXTERNAL, _as_json, source.digest, presentation)


def command_with_model(word: str, model: str | Path, data: Any, options: Options) -> tuple[str, ...]:
    """The `predict` or `validate` command that these options stand for; none, unless the data are a file."""
    *program, model_name = command_for(model, Options())
    words = command_for(data, replace(options, prediction=False))
    return (*program, word, model_name, *words[len(program) :]) if words else ()


def _as_json(found: ExternalValidation, lang: str) -> dict[str, Any]:
    document: dict[str, Any] = strict(found.as_json(lang))
    return document


def _validated(
    model: SavedModel, development: Development, sheets: Parts[Sheet], source: Source, options: Options
) -> ExternalValidation:
    # A model from a case-control sample still ranks people, though it gives no probability.
    ranks_only = model.no_probabilities == "case_control"
    scorer = Scorer.of(replace(model, no_probabilities=None) if ranks_only else model, source, options)
    shows_risk = not (ranks_only or options.case_control)
    if not shows_risk:
        check_threshold_by_outcome(options.threshold)
    names = Names(options, source)
    drop = drop_where(options.where, sheets, source, names, options.decimal) if options.where is not None else None
    sheets = sheets.map(_prepared, (drop,) if drop else (), names.recode)
    reader = OutcomeReader.of(development.outcome, sheets, source, names, options)
    coding, subgroups = reader.coding, tuple(subgroup_variables(scorer, sheets, names))
    if coding.variable.name in names.subgroups:
        raise OptionError("option.two_roles", column=coding.variable.name, first="--outcome", second="--subgroups")
    observed = sheets.map(observe, scorer, reader, subgroups).keep()
    summary, totals = observed.sum(_summaries)
    rows = _account(summary, totals, drop.rows if drop else 0)
    dependent = bool(coding.cluster or coding.survey_weights)
    measure = partial(performance_of, link=LINKS[model.link], level=options.level, dependent=dependent)
    performance = measure(observed.map(_block), threshold=options.threshold)
    if performance is None:
        raise _nothing_to_measure(rows, totals, coding.variable.name)
    result = ExternalValidation(
        options=options,
        model=model,
        model_file="",
        command=(),
        files=tuple(source.files),
        digest=source.digest,
        development=replace(development, outcome=coding),
        rows=rows,
        events=totals.events,
        individuals=totals.trials,
        performance=performance,
        shows_risk=shows_risk,
        subgroups=tuple(_in_subgroups(observed, subgroups, partial(measure, threshold=performance.threshold))),
        shifts=tuple(_shifts(model, development, summary, totals)),
        findings=(),
        notes=(*source.notes, *(it.message for it in source.choices), *reader.notes),
        methods=(drop.method,) if drop else (),
        version=__version__,
    )
    return replace(result, findings=(*findings_of(result, development), *source.findings))


def _account(summary: ObservedCounts, totals: Totals, excluded: int) -> RowAccount:
    reasons = sorted(summary.reasons.values(), key=lambda it: (-it.rows, str(it.message)))
    counted = tuple((it.message, it.rows) for it in reasons)
    return RowAccount(summary.rows + excluded, excluded, summary.unscored, summary.empty, totals.rows, counted)


def _in_subgroups(
    observed: Parts[Observed],
    variables: Sequence[Variable],
    measure: Callable[[Parts[DesignBlock]], Performance | None],
) -> Iterator[SubgroupPerformance]:
    for variable in variables:
        if not (present := observed.sum(_levels_present, variable.name) if variable.levels else set()):
            raise DataError("external.nobody_in_subgroups", column=variable.name)
        for at in sorted(present):
            blocks = observed.map(_block_within, variable.name, at)
            totals = blocks.sum(_totals)
            found = measure(blocks) if totals.rarer >= _FEWEST_IN_SUBGROUP else None
            yield SubgroupPerformance(variable, variable.levels[at], totals.events, totals.trials, found)


def _prepared(sheet: Sheet, drops: tuple[Drop, ...], recodings: Mapping[str, Recoding]) -> Sheet:
    """This run's --where and --recode, which come before the steps that the model replays."""
    sheet = rows_kept(sheet, drops)
    for name, recoding in recodings.items():
        sheet = recoded(sheet, name, [recoding], as_amount=False)
    return sheet


def _summaries(part: Observed) -> tuple[ObservedCounts, Totals]:
    return part.summary, Totals.of(part.observations)


def _block(part: Observed) -> DesignBlock:
    return scored_block(part.observations, part.eta)


def _levels_present(part: Observed, name: str) -> set[int]:
    return {code for code in np.unique(part.observations.values[name]).tolist() if code >= 0}


def _block_within(part: Observed, name: str, level: int) -> DesignBlock:
    rows = part.observations.values[name] == level
    return scored_block(part.observations.select(rows), part.eta[rows])


def _totals(block: DesignBlock) -> Totals:
    return Totals.of(block.observations)


def _nothing_to_measure(rows: RowAccount, totals: Totals, outcome: str) -> DataError:
    if not rows.read:
        return DataError("read.header_only")
    if not rows.used and rows.reasons:
        return DataError("external.none_scored", reason=rows.reasons[0][0])
    return DataError("external.one_outcome", column=outcome, events=totals.events, individuals=totals.trials)


def _shifts(model: SavedModel, development: Development, summary: ObservedCounts, totals: Totals) -> Iterator[Shift]:
    everyone = totals.weighted_trials
    for variable in model.inputs:
        if spread := summary.predictors.get(variable.name):
            before = development.predictors.get(variable.name, Distribution())
            after = distribution(spread.recorded, variable, totals.trials / everyone)
            differences = standardised_differences(before, after)
            yield Shift(variable, before, after, differences, spread.outside / everyone, spread.filled / everyone)
