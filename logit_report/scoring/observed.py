"""New rows with both their score and their outcome. A part keeps only those, and summaries of its predictors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats, Mask
from ..core.tally import Grid, Tally
from ..data.subset import outside, selected
from ..design.terms import Variable
from ..i18n.messages import Message
from ..io.sheet import Sheet
from ..sample.observations import Observations
from .notes import Reason, RowNotes
from .outcomes import OutcomeReader
from .score import Scorer

# New values this many training ranges from the training median still have bins of their own.
_REACH = 4096


class ObservedPredictor(NamedTuple):
    """Of one predictor, in weighted individuals."""

    recorded: Tally
    outside: float
    filled: float


class ObservedCounts(NamedTuple):
    rows: int
    unscored: int
    empty: int
    reasons: dict[str, Reason]
    predictors: dict[str, ObservedPredictor]


class Observed(NamedTuple):
    observations: Observations
    eta: Floats
    summary: ObservedCounts


def observe(sheet: Sheet, scorer: Scorer, reader: OutcomeReader, subgroups: Sequence[Variable]) -> Observed:
    """Of a sheet that is `without_ragged_rows`. The observations' values are each subgroup's codes."""
    rows = RowNotes(len(sheet), scorer.options.lang)
    read, eta, _ = scorer.predicted(sheet, rows)
    observations = reader.read(sheet, rows)
    used = rows.scorable & (observations.trials > 0)
    codes = {it.name: reader.column(sheet, it, RowNotes(len(sheet), "en")) for it in subgroups if it.levels}
    kept = replace(observations, values=codes).select(used)
    predictors = {
        it.name: _predictor(it, read.values[it.name][used], read.gaps[it.name][used], kept)
        for it in scorer.model.inputs
        if it.name in read.gaps
    }
    unscored, ragged, reasons = int((~rows.scorable).sum()), len(sheet.ragged_lines), rows.reasons()
    if ragged:
        reasons["ragged"] = Reason(Message("predict.ragged"), ragged)
    empty = len(sheet) - unscored - len(kept)
    return Observed(kept, eta[used], ObservedCounts(len(sheet) + ragged, unscored + ragged, empty, reasons, predictors))


def without_ragged_rows(sheet: Sheet) -> Sheet:
    """Their cells may be in the wrong columns, so no condition or outcome is read from them. They stay listed."""
    return selected(sheet, outside(sheet.ragged_lines, sheet)) if sheet.ragged_lines else sheet


def _predictor(variable: Variable, values: Floats, gaps: Mask, rows: Observations) -> ObservedPredictor:
    recorded, filled = rows.trials * ~gaps, float(rows.trials @ gaps)
    if variable.levels:
        return ObservedPredictor(Tally.of(values.astype(np.intp), rows.events, recorded), 0.0, filled)
    span = variable.span
    grid = Grid(variable.typical or 0.0, _REACH * (span.high - span.low or 1))
    beyond = float(recorded @ ((values < span.low) | (values > span.high)))
    return ObservedPredictor(Tally.of(values.astype(float), rows.events, recorded, grid), beyond, filled)
