"""From raw cells to the table that roles are assigned in: --recode, the rules about values, and the other steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core.parts import Parts
from ...design.steps import Recoding, Replacement
from ...i18n.messages import Message
from ...io.sheet import Sheet, Source
from ...spec.options import Options
from ..cleaning import Instructions, clean_table
from ..naming import FILLS, INDICATOR, Names
from ..table import CleanTable
from .recode import as_shown, checked_recoding, recoded, value_key
from .remarks import Remarks
from .rules import ROUNDS, Amendment, Rule
from .slips import settle_slips
from .steps import STEPS


def prepared_table(sheets: Parts[Sheet], source: Source, names: Names, options: Options) -> CleanTable:
    """Every column is prepared, and keeps its remarks until it is known to be used."""
    if source.percentages:
        sheets = sheets.map(as_shown, source.percentages)
    instructions = {name: Instructions(tuple(names.marks[name])) for name in source.names}
    remarks = dict.fromkeys(source.names, Remarks())
    for name in names.recode:
        recoding, remarks[name] = _asked_recoding(sheets, source, names, name)
        instructions[name] = instructions[name]._replace(recodings=(recoding,))

    def amended(table: CleanTable, amendments: list[Amendment]) -> CleanTable:
        for it in amendments:
            marks, recodings = instructions[it.column]
            instructions[it.column] = Instructions(marks + it.marks, (*recodings, *filter(None, [it.recoding])))
            remarks[it.column] += it.remarks
        changed = {it.column for it in amendments if it.marks or it.recoding}
        return clean_table(sheets, source, names, options.decimal, instructions, table, changed) if changed else table

    table = clean_table(sheets, source, names, options.decimal, instructions)
    blanks = list(_blanks_as_no(table, names))
    table = amended(table, blanks)
    for it in blanks:
        # The blanks come first, as the reference.
        table = table.with_summary(replace(table.columns[it.column], order=[it.recoding[0].new]))
    for rules in ROUNDS:
        table = amended(table, _proposed(rules, table, names))
    table = replace(table, columns={name: it.after(remarks[name]) for name, it in table.columns.items()})

    for step in STEPS:
        table = step(table, names, options)
    # A slip in the outcome is the better question than which of three levels is the event.
    if names.outcome and names.outcome not in names.as_is:
        settle_slips([table.columns[names.outcome]])
    return table


def _asked_recoding(sheets: Parts[Sheet], source: Source, names: Names, name: str) -> tuple[Recoding, Remarks]:
    """A labelled value can be named by its code; and in a column that has to be an amount, a code by its label."""
    labels = {value_key(it.code): it.label for it in names.value_labels.get(name, ())}
    if name in source.codes and name in names.amounts:
        sheets, labels = sheets.map(_as_codes, name), {value_key(label): code for code, label in labels.items()}
    return checked_recoding(sheets, name, names.recode[name], labels)


def _proposed(rules: tuple[Rule, ...], table: CleanTable, names: Names) -> list[Amendment]:
    """No rule touches a column that is spared, or sets missing a value that the user spoke of."""
    spared = {*names.as_is, *names.exclude, names.cluster, names.matched, names.strata, names.survey_weights}
    summaries = [it for name, it in table.columns.items() if name not in spared]
    amendments = [it for rule in rules for it in rule(table, summaries)]
    return [it for it in amendments if names.values_named(it.column).isdisjoint(map(value_key, it.marks))]


def _blanks_as_no(table: CleanTable, names: Names) -> Iterator[Amendment]:
    """Where --impute names a second level for a column of ticks, its blanks are answers, and nothing is missing."""
    for name, level in names.impute.items():
        summary = table.columns[name]
        if summary.ticked and level.lower() not in (*FILLS, INDICATOR) and not summary.find(level):
            blanks = {"", *(text for _, text in table.scan.columns[name].marks)}
            told = Remarks(methods=(Message("prepared.blanks", column=name, level=level),))
            yield Amendment(name, recoding=(Replacement(tuple(sorted(blanks)), level),), remarks=told)


def _as_codes(sheet: Sheet, name: str) -> Sheet:
    return recoded(sheet, name, [()], as_amount=True)
