"""What every rule may look at, and the counts that several of them need."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.parts import Floats
from ...core.tally import Grid, Tally
from ...io.sheet import Source
from ...spec.options import Options
from .. import vocabulary as known
from ..naming import Names
from ..outcome import Outcome
from ..roles import Roles
from ..subset import Subset
from ..table import CleanTable, ColumnSummary, Frame


@dataclass(frozen=True)
class Given:
    table: CleanTable  # of the rows kept
    names: Names
    source: Source
    options: Options
    subset: Subset

    def summaries(self, columns: Iterable[str]) -> list[ColumnSummary]:
        return [self.table.columns[name] for name in columns]

    def rarer_count(self, roles: Roles) -> float:
        """The individuals with the rarer outcome."""
        outcome = roles.outcome
        if not roles.counted:
            events = sum(map(outcome.column.count, outcome.events))
            return min(events, self.table.rows - outcome.column.missing - events)
        return float(self.table.frames.sum(_outcome_counts, outcome, roles.weights).min())

    def labels_rows(self, summary: ColumnSummary) -> bool:
        """Whether a column only numbers or names the rows."""
        name = summary.name
        if name in self.table.unnamed or name.lower() in _ROW_NAMES or name.startswith("Unnamed: "):
            return True
        if not (self.table.rows >= 30 or name in known.ROW_NUMBER):
            return False
        if not self.subset.drops or not summary.whole or summary.distinct < self.table.rows or summary.missing:
            return summary.counts_rows
        # With rows dropped, the numbers have gaps, but still keep step with the lines of the file.
        return not np.ptp(np.concatenate(self.table.frames.collect(_lead_over_lines, name)))


_ROW_NAMES = ("rownames", "row.names", "...1")


def events_and_individuals(frame: Frame, outcome: Outcome, weights: str | None) -> tuple[Floats, Floats]:
    """Each row's events and individuals; none, where the outcome is missing."""
    events, trials = outcome.counts(frame)
    freq_weights = np.nan_to_num(frame.numbers(weights) if weights else 1.0) * ~np.isnan(events)
    return np.nan_to_num(events) * freq_weights, np.nan_to_num(trials) * freq_weights


def tallies(frame: Frame, summaries: list[ColumnSummary], outcome: Outcome, weights: str | None) -> dict[str, Tally]:
    """The events and individuals at each value of each column."""
    events, trials = events_and_individuals(frame, outcome, weights)
    return {
        it.name: Tally.of(frame.numbers(it.name), events, trials, Grid.over(it.span, it.rows))
        if it.numeric
        else Tally.of(it.codes(frame), events, trials)
        for it in summaries
    }


def _outcome_counts(frame: Frame, outcome: Outcome, weights: str | None) -> Floats:
    events, trials = events_and_individuals(frame, outcome, weights)
    return np.array([events.sum(), (trials - events).sum()])


def _lead_over_lines(frame: Frame, name: str) -> Floats:
    lead = frame.numbers(name) - frame.lines
    return np.array([lead.min(), lead.max()]) if len(lead) else lead
