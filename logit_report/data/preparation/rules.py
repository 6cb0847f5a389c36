"""The rules about values that need no option. Each looks at the table as read, and proposes amendments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...design.steps import Recoding, Replacement
from ...i18n.messages import Message
from ...i18n.numbers import exact
from ...i18n.strings import fold
from ...results.findings import Finding, choice
from .. import vocabulary as known
from ..cells import marked_numbers
from ..table import CleanTable, ColumnSummary
from .dates import holds_dates
from .missing_codes import MISSING_CODES, likely_codes
from .remarks import Remarks
from .words import ANSWERS, EQUIVOCAL, PLUS_AND_MINUS, is_non_answer, is_remainder


@dataclass(frozen=True)
class Amendment:
    """How a column is to be read again, and what the reader is told of it."""

    column: str
    marks: tuple[str, ...] = ()
    recoding: Recoding = ()
    remarks: Remarks = field(default_factory=Remarks)


Rule = Callable[[CleanTable, list[ColumnSummary]], Iterator[Amendment]]


def labelled_non_answers(table: CleanTable, summaries: list[ColumnSummary]) -> Iterator[Amendment]:
    """A code that no row has is marked all the same, for the rows that will be scored."""
    for summary in summaries:
        for it in summary.value_labels:
            if not is_non_answer(it.label, of_amount=summary.numeric):
                continue
            marks = (it.code, it.label) if summary.numeric or not summary.labelled else (it.label,)
            within = any(summary.span.low <= code <= summary.span.high for code in marked_numbers([it.code]))
            present = summary.find(marks[0]) if summary.levels else within
            told = _set_missing("non_answer", summary.name, code=it.code, label=it.label) if present else Remarks()
            yield Amendment(summary.name, marks, remarks=told)


def missing_codes(table: CleanTable, summaries: list[ColumnSummary]) -> Iterator[Amendment]:
    for name, found in likely_codes(table, [it for it in summaries if not known.names_identifier(it.name)]).items():
        # A code that the file gives a meaning of its own, such as 99 = "99 or more", is a value.
        meant = marked_numbers([it.code for it in table.columns[name].value_labels])
        for value, rows, clear in (it for it in found if it.value not in meant):
            text = exact(value)
            if clear:
                told = _set_missing("missing_code" if value else "impossible_zero", name, value=text, count=rows)
                yield Amendment(name, (text,), remarks=told)
            else:
                doubt = Message("finding.sentinel", column=name, value=text, count=rows)
                advice = Message("advice.sentinel", mark=f"{name}={text}")
                yield Amendment(name, remarks=Remarks(findings=(Finding("sentinel", (name,), doubt, advice),)))


def words_among_numbers(table: CleanTable, summaries: list[ColumnSummary]) -> Iterator[Amendment]:
    """Among numbers, "unknown" and 未測定 have been read as missing, and the reader is told. Dates need them marked."""
    for summary in summaries:
        said = table.scan.columns[summary.name].not_known
        if said and (summary.numeric or holds_dates(table, summary)):
            told = choice("not_known", "--categorical", column=summary.name, words=list(said), count=sum(said.values()))
            marks = () if summary.numeric else tuple(said)
            yield Amendment(summary.name, marks, remarks=Remarks((told,), methods=(told.message,)))


def codes_among_words(table: CleanTable, summaries: list[ColumnSummary]) -> Iterator[Amendment]:
    """A 999 beside male and female."""
    for summary in summaries:
        if summary.rule.kind == "text" and 2 < summary.distinct <= 20 and not summary.labelled:
            numbered = [level for level in summary.levels if any(map(str.isdigit, level))]
            codes = [it for it in marked_numbers(numbered) if it == -9 or (abs(it) >= 99 and it in MISSING_CODES)]
            for level in numbered if len(codes) == len(numbered) <= summary.distinct - 2 else ():
                told = _set_missing("missing_code", summary.name, value=level, count=summary.count(level))
                yield Amendment(summary.name, (level,), remarks=told)


def yes_and_no(table: CleanTable, summaries: list[ColumnSummary]) -> Iterator[Amendment]:
    """Y, Yes, 1 and TRUE become the commonest of them, where the column holds nothing but such answers."""
    for summary in summaries:
        if not (summary.numeric or summary.labelled) and 2 < summary.distinct <= 20 and (merges := _merges(summary)):
            changes = [Message("prepared.replacement", old=it.old, new=it.new) for it in merges]
            merged = choice("yes_and_no", "--as-is", column=summary.name, changes=changes)
            yield Amendment(summary.name, recoding=merges, remarks=Remarks((merged,), methods=(merged.message,)))


def _merges(summary: ColumnSummary) -> Recoding:
    levels = [level for level in summary.levels if not is_remainder(level) and fold(level).strip("()") not in EQUIVOCAL]
    if not all(fold(level) in ANSWERS for level in levels):
        return ()
    answers = {level: ANSWERS[fold(level)] for level in levels}
    ways = [it.way for it in answers.values()]
    # A T with no F or TRUE beside it may stand for anything.
    if any(fold(level) in "tf" and ways.count(it.way) == 1 for level, it in answers.items()):
        return ()
    sides = [[level for level in levels if answers[level].yes == yes] for yes in (True, False)]
    if not all(sides) or (PLUS_AND_MINUS in ways and ANSWERS["+"] not in answers.values()):
        return ()
    # The two that are kept come from one way of answering, where the column has both.
    usual = max(ways, key=lambda way: sum(summary.count(it) for it in levels if answers[it].way == way))
    kept = [max(side, key=lambda it: (answers[it].way == usual, summary.count(it))) for side in sides]
    return tuple(Replacement(tuple(old), new) for old, new in zip(sides, kept, strict=True) if len(old) > 1)


def _set_missing(why: str, column: str, **values: object) -> Remarks:
    told = choice(why, "--as-is", column=column, **values)
    return Remarks((told,), methods=(told.message,))


# Each round sees the table as the round before left it.
ROUNDS: tuple[tuple[Rule, ...], ...] = (
    (labelled_non_answers, words_among_numbers, codes_among_words),
    (missing_codes, yes_and_no),
)
