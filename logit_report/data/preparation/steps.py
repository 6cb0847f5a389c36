"""The steps that the user asks for on columns that have been read. Each returns the table after it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.errors import DataError, OptionError
from ...core.parts import Floats
from ...design.steps import Cut, DaysBefore, Pool
from ...i18n.messages import Message
from ...i18n.strings import fold
from ...results.findings import Finding, choice
from ...spec.options import Options
from ..cells import marked_numbers
from ..cleaning import measured
from ..naming import FILLS, INDICATOR, Names
from ..table import CleanTable, ColumnSummary, Frame, Words, as_words
from ..type_inference import ReadingRule
from . import dates, grouping
from .recode import no_such_level
from .remarks import Remarks

Step = Callable[[CleanTable, Names, Options], CleanTable]
# With more values than this, a column of numbers is an amount unless the user says otherwise.
_MOST_CODES = 10


def count_days(table: CleanTable, names: Names, options: Options) -> CleanTable:
    if options.as_of is None:
        return table
    end = dates.reference_date(options.as_of).isoformat()
    spared = {*names.as_is, *names.categorical, *names.numeric, *names.exclude, names.cluster, names.outcome}
    columns = [it for it in table.columns.values() if it.name not in spared and dates.holds_dates(table, it)]
    if not columns:
        raise OptionError("prepare.no_dates")
    for summary in columns:
        name, texts = summary.name, table.frames.sum(_dates, summary.name)
        step = DaysBefore(end, dates.date_order(texts))
        if unread := sorted(text for text in texts if not dates.read_date(text, step.order)):
            problem = Message("prepare.unread_date", column=name, value=unread[0])
            table = table.with_summary(replace(summary, rule=ReadingRule("text", problem=problem, not_numeric=problem)))
            continue
        told = Remarks(methods=(Message("prepared.days_before", column=name, date=end),))
        if number := min(filter(dates.is_day_number, texts), default=None):
            example = {"number": number, "date": str(dates.read_date(number, None))}
            told += Remarks((choice("day_numbers", "--as-is", column=name, **example),))
        summary = summary.after(told, days_before=step)
        table = _changed(table, replace(summary, rule=ReadingRule("number"), order=()), _days, step)
        if table.columns[name].span.low < 0:
            later = Finding("leak", (name,), Message("finding.after_as_of", column=name, date=end))
            table = table.with_summary(table.columns[name].after(Remarks(findings=(later,))))
    return table


def _dates(frame: Frame, name: str) -> set[str]:
    return dates.distinct_dates(as_words(frame.columns[name]))


def _days(frame: Frame, name: str, step: DaysBefore) -> dict[str, Floats | Words]:
    return {name: dates.days_before(as_words(frame.columns[name]), step)}


def cut_columns(table: CleanTable, names: Names, options: Options) -> CleanTable:
    for name, asked in names.cut.items():
        summary = table.columns[name]
        summary.check_numbers()
        if learned := len(asked) == 1 and fold(asked[0]) in grouping.QUANTILES:
            step = grouping.quantile_points(table, summary, asked[0], _sizes(table, names))
            how = Message("prepared.cut_quantiles", column=name, count=len(step.groups), groups=step.groups)
        else:
            step = grouping.given_points(summary, asked)
            how = Message("prepared.cut", column=name, groups=step.groups)
        summary = summary.after(_told(how, name, learned and bool(options.test_size)), cut=step)
        text = replace(summary.rule, kind="text")
        summary = replace(summary, rule=text, order=step.groups, order_given=True, uncut_span=summary.span)
        table = _changed(table, replace(summary, learned=learned), _cut, step)
        if empty := [group for group in step.groups if group not in table.columns[name].levels]:
            raise OptionError("prepare.cut_empty", column=name, group=empty[0])
    return table


def _cut(frame: Frame, name: str, step: Cut) -> dict[str, Floats | Words]:
    return {name: grouping.cut(frame.numbers(name), step), grouping.uncut(name): frame.numbers(name)}


def pool_levels(table: CleanTable, names: Names, options: Options) -> CleanTable:
    for name, fewest in names.pool.items():
        summary, level = table.columns[name], Message("prepared.other").text(options.lang)
        step, count = grouping.learn_pool(table, summary, fewest, level, _sizes(table, names))
        how = Message("prepared.pooled", column=name, count=count, fewest=fewest, level=step.level)
        how = how if count else Message("prepared.none_pooled", column=name, fewest=fewest)
        summary = summary.after(_told(how, name, bool(options.test_size)), pool=step)
        table = _changed(table, replace(_as_text(summary, step.level), learned=True), _pool, step, summary.match_case)
    return table


def _pool(frame: Frame, name: str, step: Pool, match_case: bool) -> dict[str, Floats | Words]:
    return {name: grouping.pooled(frame.columns[name], step, match_case)}


def missing_as_level(table: CleanTable, names: Names, options: Options) -> CleanTable:
    """--impute with a level that the column lacks."""
    for name, how in names.impute.items():
        summary = table.columns[name]
        if how.lower() in FILLS or summary.find(how) or not 1 < summary.distinct < np.inf or summary.rule.problem:
            continue
        coded = summary.whole and summary.distinct <= _MOST_CODES and name not in names.amounts
        if (
            summary.numeric
            and name not in names.categorical
            and (not coded or marked_numbers([how]) or how.lower() == INDICATOR)
        ):
            continue
        level = Message("prepared.missing").text(options.lang) if how.lower() == INDICATOR else how
        told = Message("prepared.missing_level", column=name, count=summary.missing, level=level)
        bias = Finding("imputed", (name,), Message("finding.missing_kept", column=name))
        summary = summary.after(Remarks(findings=(bias,), methods=(told,)) if summary.missing else Remarks())
        table = _changed(table, replace(_as_text(summary, level), missing_level=level), _name_gaps, level)
    return table


def _name_gaps(frame: Frame, name: str, level: str) -> dict[str, Floats | Words]:
    codes, texts = as_words(frame.columns[name])
    return {name: Words(np.where(codes < 0, len(texts), codes), pa.concat_arrays([texts, pa.array([level])]))}


def order_levels(table: CleanTable, names: Names, options: Options) -> CleanTable:
    for name, asked in names.order.items():
        summary = table.columns[name]
        if not summary.levels:
            raise DataError("data.all_missing" if summary.distinct == 0 else "data.too_many_levels", column=name)
        order = _named_levels(summary, list(asked))
        if len(set(order)) < len(order):
            raise OptionError("prepare.order_twice", column=name, level=max(order, key=order.count))
        if absent := [level for level in summary.levels if level not in (*order, *summary.added_levels)]:
            raise OptionError("prepare.order_lacks", column=name, levels=absent)
        told = Remarks(methods=(Message("prepared.ordered", column=name, levels=order),))
        table = table.with_summary(replace(summary.after(told), order=order, order_given=True))
    return table


def _named_levels(summary: ColumnSummary, pieces: list[str]) -> list[str]:
    """A level may hold commas of its own, so the longest run of pieces that names one is taken."""
    levels = []
    while pieces:
        runs = ((length, summary.find(",".join(pieces[:length]))) for length in range(min(len(pieces), 8), 0, -1))
        length, level = next((run for run in runs if run[1]), (0, None))
        if level is None:
            raise no_such_level("--order", summary.name, pieces[0], summary.levels)
        levels.append(level)
        pieces = pieces[length:]
    return levels


def _as_text(summary: ColumnSummary, new_level: str) -> ColumnSummary:
    rule = replace(summary.rule, kind="text", problem=None)
    return replace(summary, rule=rule, added_levels=(*summary.added_levels, new_level))


def _sizes(table: CleanTable, names: Names) -> grouping.Sizes:
    for name in (name for columns in names.sizes for name in columns):
        table.columns[name].check_numbers()
    return names.sizes


def _told(how: Message, name: str, saw_test_rows: bool) -> Remarks:
    return Remarks(methods=(how, Message("prepared.saw_test_rows", column=name)) if saw_test_rows else (how,))


def _changed(
    table: CleanTable, summary: ColumnSummary, change: Callable[..., dict[str, Floats | Words]], *arguments: Any
) -> CleanTable:
    frames = table.frames.map(_with_columns, change, summary.name, *arguments).keep()
    measures = frames.sum(measured, [summary.name])[summary.name]
    return replace(table, frames=frames).with_summary(replace(summary, measures=measures))


def _with_columns(frame: Frame, change: Callable[..., dict[str, Floats | Words]], *arguments: Any) -> Frame:
    return replace(frame, columns=frame.columns | change(frame, *arguments))


STEPS: tuple[Step, ...] = (count_days, cut_columns, pool_levels, missing_as_level, order_levels)
