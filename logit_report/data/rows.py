"""The rows to fit, once the roles are known."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from ..core.errors import DataError
from ..core.parts import Parts
from ..core.tally import Span, Tally
from ..design.terms import Term
from ..i18n.messages import Message
from ..sample.observations import Observations, Totals
from ..sample.sample import tallies_of
from ..spec.options import Options
from .coding import categories_among
from .holdout import split
from .naming import Names
from .roles import Roles
from .selection import Losses, Needs, complete_cases, needs_of
from .table import CleanTable
from .variables import spans_of

_LARGEST = 1e100


@dataclass(frozen=True)
class Rows:
    needs: Needs
    training: Parts[Observations]
    test: Parts[Observations] | None
    losses: Losses
    totals: Totals  # of the training rows, as are the spans and levels
    spans: dict[str, Span]
    levels: dict[str, Tally]
    gaps: Counter[str]  # that will be filled
    constant: list[str]  # the predictors that do not vary in these rows


def select_rows(table: CleanTable, names: Names, roles: Roles, terms: list[Term], options: Options) -> Rows:
    categories = categories_among(table, names, roles, terms)
    # Multiple imputation keeps every row that has its outcome and its place in the design.
    gapped = [name for name in roles.variables if names.imputes_multiply and table.columns[name].missing]
    needs = needs_of(table, roles, categories, list(dict.fromkeys([*names.impute, *gapped])))
    training, losses = complete_cases(table, needs)
    test, gaps = None, training.sum(_gaps) if needs.imputed else Counter[str]()
    if options.test_size:
        training, test = split(training, options.test_size, options.seed)
    amounts = [name for name in roles.variables if name not in categories]
    totals, spans, levels = training.sum(_overview, amounts, categories)
    if not totals.rarer:
        raise _no_contrast(roles, losses, totals)
    for name, span in spans.items():
        if (largest := max(-span.low, span.high)) > _LARGEST:
            raise DataError("data.huge", column=name, value=f"{largest:g}")
    constant = [name for name, span in spans.items() if not span.low < span.high]
    constant += [name for name in roles.variables if name in levels and len(levels[name].values) < 2]
    for summary in (table.columns[name] for name in constant if name in roles.named):
        if summary.ticked:
            raise DataError("data.ticked", column=summary.name, level=summary.levels[0], fill=f"{summary.name}=0")
        raise DataError("data.constant", column=summary.name, rows=totals.rows)
    return Rows(needs, training, test, losses, totals, spans, levels, gaps, constant)


def _overview(
    observations: Observations, amounts: list[str], categories: set[str]
) -> tuple[Totals, dict[str, Span], dict[str, Tally]]:
    return Totals.of(observations), spans_of(observations, amounts), tallies_of(observations, dict.fromkeys(categories))


def _no_contrast(roles: Roles, losses: Losses, totals: Totals) -> DataError:
    gaps = [Message("data.gaps", column=name, count=count) for name, count in losses.by_column.most_common()]
    cause = Message("data.lost", count=losses.incomplete, gaps=gaps) if gaps else ""
    if not totals.rows:
        return DataError("data.no_rows", cause=cause)
    key = "data.only_events" if totals.events else "data.no_events"
    return DataError(key, column=roles.outcome.column.name, rows=totals.rows, cause=cause)


def _gaps(observations: Observations) -> Counter[str]:
    return Counter({name: int(rows.sum()) for name, rows in observations.gaps.items()})
