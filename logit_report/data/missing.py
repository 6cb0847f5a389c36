"""What the rows with missing values cost, and how they differ from the rows kept."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.findings import Finding
from .roles import Roles
from .selection import Losses, Needs, screened
from .table import CleanTable, ColumnSummary, Frame

_NOTABLE_LOSS = 0.05
# A predictor differs if its standardised difference and its z both reach these. The largest few are told.
_NOTABLE_DIFFERENCE, _NOTABLE_Z, _MOST_TOLD = 0.2, 2.5, 3


def notable_loss(table: CleanTable, roles: Roles, needs: Needs, losses: Losses) -> Iterator[Finding]:
    """A few rows can hold most of the events; and in a table of counts, most of the sample."""
    lost, kept = losses.lost, losses.kept
    everyone, events = lost.individuals + kept.individuals, lost.events + kept.events
    of_rows, of_everyone, of_events = losses.incomplete / table.rows, lost.individuals / everyone, lost.events / events
    of_others = lost.others / (lost.others + kept.others)
    if max(of_rows, of_everyone, of_events, of_others) <= _NOTABLE_LOSS:
        return
    counts = {"count": losses.incomplete, "rows": table.rows, "share": of_rows}
    gaps = [Message("data.gaps", column=column, count=count) for column, count in losses.gaps.items()]
    if roles.counted and of_everyone > of_rows:
        held = {"lost": lost.individuals, "everyone": everyone, "part": of_everyone}
        told = [Message("finding.missing_counts", gaps=gaps, **counts, **held)]
    elif roles.counted:
        told = [Message("finding.missing_records", gaps=gaps, **counts)]
    else:
        told = [Message("finding.missing", gaps=gaps, **counts)]
    brief = told[0].then(Message("finding.missing_bias"))
    if known := lost.events + lost.others:
        rates = {"lost": lost.events / known, "kept": kept.events / kept.individuals}
        cost = {"count": lost.events, "events": events, "share": of_events}
        if losses.gaps.keys() & roles.outcome.columns:
            told.append(Message("finding.missing_known_events", known=known, **cost, **rates))
        else:
            told.append(Message("finding.missing_events", **cost, **rates))
    if differences := _differences(table, needs):
        told.append(Message("finding.missing_differences", differences=differences))
    message = Message("finding.missing_bias")
    for sentence in reversed(told):
        message = sentence.then(message)
    of_predictors = any(column in roles.predictors for column in losses.gaps)
    remedy = Message("remedy.missing_in_design" if roles.strata or roles.survey_weights else "remedy.missing")
    advice = remedy if of_predictors else None
    # Where the loss falls mostly on one outcome, that is the warning, and no brief form may leave it out.
    lopsided = max(of_events, of_others) > 2 * min(of_events, of_others)
    yield Finding("missing", tuple(losses.gaps), message, advice, None if lopsided else brief)


def lost_to_companions(roles: Roles, losses: Losses) -> Iterator[Finding]:
    """Asking for a subgroup changes the main estimate, if its column has gaps."""
    if losses.for_companions:
        columns = tuple(name for name in losses.gaps if name in roles.companions and name not in roles.predictors)
        message = Message("finding.missing_companion", count=losses.for_companions, columns=columns)
        yield Finding("missing", columns, message, Message("remedy.missing_companion"))


def _differences(table: CleanTable, needs: Needs) -> list[Message]:
    found = []
    for name, moments in table.frames.sum(_moments, needs).items():
        sizes, sums, squares = moments  # each is (lost and kept, levels), with one level for an amount
        if sizes.min() < 5:
            continue
        means = sums / sizes
        spread = np.sqrt(np.maximum(squares.sum(0) / sizes.sum(0) - (sums.sum(0) / sizes.sum(0)) ** 2, 0))
        standardised = np.nan_to_num((means[0] - means[1]) / spread, posinf=0, neginf=0)
        at = int((standardised if name in needs.categories else abs(standardised)).argmax())
        size, (lost, kept) = abs(standardised[at]), means[:, at]
        if size < _NOTABLE_DIFFERENCE or size / np.sqrt((1 / sizes[:, at]).sum()) < _NOTABLE_Z:
            continue
        if name in needs.categories:
            level = table.columns[name].levels[at]
            found.append((size, Message("finding.share_differs", column=name, level=level, lost=lost, kept=kept)))
        else:
            found.append((size, Message("finding.mean_differs", column=name, lost=lost, kept=kept)))
    return [message for _, message in sorted(found, key=lambda it: -it[0])[:_MOST_TOLD]]


def _moments(frame: Frame, needs: Needs) -> dict[str, Floats]:
    """For each predictor, its individuals, sum and sum of squares, among those lost and those kept."""
    rows, _, individuals, incomplete = screened(frame, needs)
    sides = np.array([incomplete, ~incomplete]) * np.nan_to_num(individuals)
    return {it.name: _of_column(it, rows.values[it.name], sides, needs.categories) for it in needs.predictors}


def _of_column(summary: ColumnSummary, values: NDArray[Any], sides: Floats, categories: Collection[str]) -> Floats:
    if summary.name in categories:
        counts = np.array([np.bincount(values + 2, side, len(summary.levels) + 2)[2:] for side in sides])
        return np.array([counts.sum(axis=1, keepdims=True) + 0 * counts, counts, counts])
    filled = np.nan_to_num(values)
    return np.array([sides @ (1.0 - np.isnan(values)), sides @ filled, sides @ filled**2])[..., None]
