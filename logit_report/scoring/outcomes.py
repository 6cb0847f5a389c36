"""The outcome of new rows, read as the training rows' was unless the options say otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core import limits
from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Integers, Parts
from ..data import vocabulary as known
from ..data.cleaning import read_words
from ..data.naming import Names, find_column
from ..data.outcome import whole_counts
from ..data.preparation.recode import value_key
from ..data.preparation.words import YES_AND_NO
from ..data.table import Frame
from ..design.outcome_coding import OutcomeCoding
from ..design.steps import Replacement
from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.strings import fold, natural_order
from ..io.sheet import Sheet, Source
from ..sample.observations import Observations
from ..spec.options import Options, suggestion
from .notes import RowNotes
from .reading import NewColumn, read_columns

# A share may have been rounded to a whole percentage.
_ROUNDING = 0.005 + 1e-9


@dataclass(frozen=True)
class OutcomeReader:
    """The variables of `coding` are named as the new table names them."""

    coding: OutcomeCoding
    names: Names
    source: Source
    decimal: str | None
    notes: tuple[Message, ...] = ()

    @classmethod
    def of(
        cls, trained: OutcomeCoding, sheets: Parts[Sheet], source: Source, names: Names, options: Options
    ) -> OutcomeReader:
        coding, notes = _matched(trained, source, names)
        reader = cls(coding, names, replace(source, pieces=()), options.decimal, tuple(notes))
        if coding.size:
            coding = replace(coding, scale=coding.scale or _scale(coding.variable.name, *sheets.sum(_amounts, reader)))
        elif options.event or not coding.variable.levels:
            name = coding.variable.name
            spellings = sheets.sum(spellings_in, name, (*coding.variable.missing_marks, *names.marks[name]))
            coding = _with_own_levels(coding, spellings, options.event, names)
        else:
            coding = replace(coding, variable=_with_any_yes_and_no(coding.variable))
        return replace(reader, coding=coding)

    def read(self, sheet: Sheet, rows: RowNotes) -> Observations:
        """With no values yet. A row that lacks its outcome, weight or cluster is noted in `rows`."""
        coding, places = self.coding, self.source.places
        amounts = [it for it in (coding.size, coding.weights, coding.survey_weights) if it]
        frame = Frame({it.name: self.column(sheet, it, rows) for it in amounts}, sheet.lines)
        given = self.column(sheet, coding.variable, rows)
        if coding.size:
            events, trials = self._counts(replace(frame, columns=frame.columns | {coding.variable.name: given}))
        else:
            events, trials = self._events(sheet, given), np.ones(len(sheet))
        weights = (
            whole_counts(frame, coding.weights.name, places, "data.fractional_weights") if coding.weights else None
        )
        sampling = self._sampling_weights(frame, coding.survey_weights.name) if coding.survey_weights else None
        cluster = self._clusters(sheet, coding.cluster, rows) if coding.cluster else None
        return Observations({}, events, trials, sheet.lines, weights, sampling, cluster=cluster)

    def column(self, sheet: Sheet, variable: Variable, rows: RowNotes) -> Floats:
        marked = replace(variable, missing_marks=(*variable.missing_marks, *self.names.marks[variable.name]))
        wanted = NewColumn(variable.name, marked, self.names.value_labels.get(variable.name, ()))
        if not variable.levels:
            # With no range, every value would be noted as outside it.
            wanted = wanted._replace(variable=replace(marked, low=-np.inf, high=np.inf))
        return read_columns(sheet, [wanted], self.source, self.decimal, rows)[0].values

    def _events(self, sheet: Sheet, codes: Floats) -> Floats:
        """An unknown value is refused: dropping its rows would drop them by their outcome."""
        variable = self.coding.variable
        if (unknown := codes == -2).any():
            row = int(unknown.argmax())
            value, place = str(sheet.table[variable.name][row].as_py()), self.source.places.of(sheet.lines[row])
            raise DataError(
                "external.unknown_outcome", column=variable.name, value=value, place=place, levels=variable.levels
            )
        return np.isin(codes, [variable.levels.index(it) for it in self.coding.events if it in variable.levels]).astype(
            float
        )

    def _counts(self, frame: Frame) -> tuple[Floats, Floats]:
        coding, places = self.coding, self.source.places
        assert coding.size
        name, size = coding.variable.name, whole_counts(frame, coding.size.name, places)
        given = frame.numbers(name)
        if coding.scale == "count":
            events = whole_counts(frame, name, places)
            trials = events + size if coding.failures else size
            key, wrong = "outcome.too_many", events > trials
        else:
            shares, trials = given / (100 if coding.scale == "percent" else 1), size
            events = np.where(size == 0, 0, np.rint(shares * size))
            key, wrong = "outcome.share_misfit", (shares < 0) | (shares > 1) | (abs(events / size - shares) > _ROUNDING)
        if wrong.any():
            row, scale = int(wrong.argmax()), Message(f"outcome.{coding.scale}")
            found = {"value": given[row], "trials": trials[row], "place": places.of(frame.lines[row])}
            raise DataError(key, column=name, size=coding.size.name, scale=scale, **found)
        return events, trials

    def _sampling_weights(self, frame: Frame, name: str) -> Floats:
        weights = frame.numbers(name)
        if (negative := weights < 0).any():
            row = int(negative.argmax())
            place = self.source.places.of(frame.lines[row])
            raise DataError("question.negative_weight", column=name, value=weights[row], place=place)
        return weights

    def _clusters(self, sheet: Sheet, name: str, rows: RowNotes) -> Integers:
        """A number for each label, which is the same in every part."""
        import pandas as pd  # whole: threads that first import one of its parts can deadlock

        codes, texts = read_words(sheet, name, self.names.marks[name])
        rows.note(codes < 0, Message("predict.missing", column=name), fatal=True)
        labels = np.array([text.strip() for text in texts.to_pylist()], dtype=object)
        return np.append((pd.util.hash_array(labels, categorize=False) >> 2).astype(np.int64), 0)[codes]


def _matched(trained: OutcomeCoding, source: Source, names: Names) -> tuple[OutcomeCoding, list[Message]]:
    """With the columns that the options name, or else those of training. New rows need not be weighted or grouped."""
    notes = []

    def found(given: str | None, name: str | None, option: str) -> str | None:
        column = given or (name and find_column(name, source.names))
        if name and not column:
            notes.append(Message("external.absent", column=name, option=option))
        return column

    def variable(given: str | None, saved: Variable | None, option: str) -> Variable | None:
        if not (column := found(given, saved.name if saved else None, option)):
            return None
        return replace(saved, name=column) if saved else Variable(column, column)

    own = names.outcome or find_column(trained.variable.name, source.names)
    if own is None:
        raise DataError(
            "external.no_outcome", column=trained.variable.name, hint=suggestion(trained.variable.name, source.names)
        )
    sized, weighted = names.trials or names.failures, names.weights or names.survey_weights
    trials = variable(names.trials, None if sized or names.events else trained.trials, "--trials")
    failures = variable(names.failures, None if sized or names.events else trained.failures, "--failures")
    coding = OutcomeCoding(
        replace(trained.variable, name=own),
        trained.events,
        trials,
        failures,
        trained.scale if own == find_column(trained.variable.name, source.names) else None,
        variable(names.weights, None if weighted else trained.weights, "--weights"),
        variable(names.survey_weights, None if weighted else trained.survey_weights, "--survey-weights"),
        found(names.cluster, trained.cluster, "--cluster"),
    )
    if bool(coding.size) != bool(trained.size):
        if trained.size and not names.events:
            raise DataError("external.no_sizes", column=trained.size.name)
        coding = replace(coding, variable=Variable(own, trained.variable.label), events=(), scale=None)
    return coding, notes


def _with_any_yes_and_no(variable: Variable) -> Variable:
    """An outcome that was Yes or No may now be Y or N, or 1 or 0."""
    steps = variable.preparation
    for own in YES_AND_NO:
        levels = [next((it for it in variable.levels if fold(it) in side.split()), None) for side in own]
        if len(variable.levels) == 2 and all(levels):
            words = (tuple(" ".join(side).split()) for side in zip(*YES_AND_NO, strict=True))
            recoding = tuple(map(Replacement, words, filter(None, levels)))
            return replace(variable, preparation=replace(steps, recodings=(*steps.recodings, recoding)))
    return variable


def _amounts(sheet: Sheet, reader: OutcomeReader) -> tuple[bool, bool]:
    """Whether any of the outcome's values is a fraction, and whether any is over 1."""
    given = reader.column(sheet, reader.coding.variable, RowNotes(len(sheet), "en"))
    return bool((abs(given - np.rint(given)) > 1e-9).any()), bool((given > 1).any())


def _scale(name: str, has_fractions: bool, exceeds_one: bool) -> Literal["count", "proportion", "percent"]:
    if known.PERCENT.within(name):
        return "percent"
    return "count" if not has_fractions else "percent" if exceeds_one else "proportion"


def spellings_in(sheet: Sheet, name: str, marks: Sequence[str]) -> set[str]:
    codes, texts = read_words(sheet, name, marks)
    return set(texts.take(np.unique(codes[codes >= 0])[: limits.COEFFICIENTS]).to_pylist())


def distinct_values(spellings: set[str]) -> dict[str, str]:
    """One spelling of each value, by its `value_key`, in natural order."""
    values: dict[str, str] = {}
    for text in sorted(sorted(spellings), key=natural_order):
        values.setdefault(value_key(text), text.strip())
    return values


def _with_own_levels(coding: OutcomeCoding, spellings: set[str], asked: Sequence[str], names: Names) -> OutcomeCoding:
    """With the new table's own levels: where the model does not list its own, or the user names the event."""
    variable = coding.variable
    levels = distinct_values(spellings)
    labels = names.value_labels.get(variable.name, ())
    aliases = {value_key(a): value_key(b) for it in labels for a, b in ((it.code, it.label), (it.label, it.code))}
    shown, events = list(levels.values()), []
    for event in asked or coding.events:
        key = value_key(event)
        if (level := levels.get(key) or levels.get(aliases.get(key, key))) is None:
            raise OptionError("external.no_event", column=variable.name, event=event, levels=shown)
        events.append(level)
    if not asked and len(levels) > 2:
        raise OptionError("external.which_events", column=variable.name, event=events[0], levels=shown)
    # Every spelling is a level, so that 1 and 1.0 need no more thought.
    spelt = tuple({fold(text): text.strip() for text in [*sorted(spellings), *shown]}.values())
    keys = set(map(value_key, events))
    own = Variable(variable.name, variable.label, spelt, numbers=False, missing_marks=variable.missing_marks)
    return replace(coding, variable=own, events=tuple(it for it in spelt if value_key(it) in keys))
