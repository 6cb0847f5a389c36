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
from .rules import ROUNDS
from .slips import settle_slips
from .steps import STEPS


def prepared_table(sheets: Parts[Sheet], source: Source, names: Names, options: Options) -> CleanTable:
    """Every column is prepared, and keeps its remarks until it is known to be used."""
    if source.percentages:
        sheets = sheets.map(as_shown, source.percentages)
    instructions = {name: Instructions(tuple(names.marks[name])) for name in source.names}
    remarks = dict.fromkeys(source.names, Remarks())
    for name, asked in names.recode.items():
        labels = {value_key(it.code): it.label for it in names.value_labels.get(name, ())}
        if name in source.codes and name in names.amounts:
            codes = {value_key(label): code for code, label in labels.items()}
            recoding, remarks[name] = checked_recoding(sheets.map(_as_codes, name), name, asked, codes)
        else:
            recoding, remarks[name] = checked_recoding(sheets, name, asked, labels)
        instructions[name] = instructions[name]._replace(recodings=(recoding,))
    table = clean_table(sheets, source, names, options.decimal, instructions)

    if blanks := dict(_blanks_as_no(table, names)):
        for name, recoding in blanks.items():
            instructions[name] = instructions[name]._replace(recodings=(*instructions[name].recodings, recoding))
            remarks[name] += Remarks(methods=(Message("prepared.blanks", column=name, level=recoding[0].new),))
        table = clean_table(sheets, source, names, options.decimal, instructions, table, blanks)
        # The blanks are the reference.
        for name, recoding in blanks.items():
            table = table.with_summary(replace(table.columns[name], order=[recoding[0].new]))

    spared = {*names.as_is, *names.exclude, names.cluster, names.matched, names.strata, names.survey_weights}
    for rules in ROUNDS:
        summaries, amended = [it for name, it in table.columns.items() if name not in spared], set()
        for it in [amendment for rule in rules for amendment in rule(table, summaries)]:
            if names.values_named(it.column) & set(map(value_key, it.marks)):
                continue
            remarks[it.column] += it.remarks
            if it.marks or it.recoding:
                marks, recodings = instructions[it.column]
                instructions[it.column] = Instructions(marks + it.marks, (*recodings, *filter(None, [it.recoding])))
                amended.add(it.column)
        if amended:
            table = clean_table(sheets, source, names, options.decimal, instructions, table, amended)
    table = replace(table, columns={name: it.after(remarks[name]) for name, it in table.columns.items()})

    for step in STEPS:
        table = step(table, names, options)
    # A slip in the outcome is the better question than which of three levels is the event.
    if names.outcome and names.outcome not in names.as_is:
        settle_slips([table.columns[names.outcome]])
    return table


def _blanks_as_no(table: CleanTable, names: Names) -> Iterator[tuple[str, Recoding]]:
    """Where --impute names a second level for a column of ticks, its blanks are answers, and nothing is missing."""
    for name, level in names.impute.items():
        summary = table.columns[name]
        if summary.ticked and level.lower() not in (*FILLS, INDICATOR) and not summary.find(level):
            blanks = {"", *(text for _, text in table.scan.columns[name].marks)}
            yield name, (Replacement(tuple(sorted(blanks)), level),)


def _as_codes(sheet: Sheet, name: str) -> Sheet:
    return recoded(sheet, name, [()], as_amount=True)
