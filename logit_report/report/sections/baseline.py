"""The baseline table, a paper's Table 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ...i18n import numbers, precision
from ...results.baseline import Baseline, Characteristic, Summary
from ...results.results import Results
from .. import cells
from ..blocks import Section, with_folded
from ..cells import Entry, Line
from ..groups import level_text
from ..layout import SectionSpec
from ..tables import Cell, Column, Quantity, Row, Table
from ..translator import Translator
from ..vocabulary import answer, is_cases_and_controls, is_yes_or_no

_MOST_LEVELS = 10
_MOST_VARIABLES = 30
_MOST_IN_FULL = 15  # with more variables, any that has two levels takes one line
_MOST_GROUPS_WITH_OVERALL = 3


def section(results: Results, say: Translator) -> Section | None:
    baseline = results.find(Baseline)
    if baseline is None or not baseline.characteristics:
        return None
    writer = _Writer(results, baseline, say)
    first, rest = baseline.characteristics[:_MOST_VARIABLES], baseline.characteristics[_MOST_VARIABLES:]
    table = writer.table("baseline", _caption(results, baseline, say), first, writer.notes())
    folded = [writer.table("baseline_rest", say("baseline.rest", count=len(rest)), rest)] if rest else []
    folded += (
        writer.table(f"baseline_of_{one.variable}", say("baseline.every_level", name=one.label), [one], whole=True)
        for one in baseline.characteristics
        if len(one.levels) > _MOST_LEVELS
    )
    return Section(say("baseline.title"), with_folded(table, folded))


def group_names(results: Results, baseline: Baseline, say: Translator) -> list[str]:
    if is_cases_and_controls(results):
        return [say("baseline.cases"), say("baseline.controls")]
    if baseline.by == "outcome" and is_yes_or_no(results):
        return [say("baseline.yes"), say("baseline.no")]
    names = [group.name for group in baseline.groups]
    return [level_text(say, _grouped_by(results, baseline, say), names, name) for name in names]


def _grouped_by(results: Results, baseline: Baseline, say: Translator) -> str:
    return say.value(results.data.outcome_label) if baseline.by == "outcome" else say.label(baseline.variable)


def _caption(results: Results, baseline: Baseline, say: Translator) -> str:
    if is_cases_and_controls(results):
        return say("baseline.caption_cases")
    name = _grouped_by(results, baseline, say)
    return say("baseline.caption_quartiles" if baseline.by == "quartiles" else "baseline.caption", name=name)


class _Writer:
    def __init__(self, results: Results, baseline: Baseline, say: Translator) -> None:
        self.results, self.baseline, self.say = results, baseline, say
        # Cases and controls together are no population.
        self.has_overall = not is_cases_and_controls(results) and len(baseline.groups) <= _MOST_GROUPS_WITH_OVERALL

    def table(
        self, name: str, caption: str, shown: Sequence[Characteristic], notes: Iterable[str] = (), whole: bool = False
    ) -> Table:
        lines = [line for one in shown for line in self._lines(one, whole)]
        return cells.tabulate(self.say, name, caption, list(self._columns()), lines, notes)

    def notes(self) -> list[str]:
        say, baseline = self.say, self.baseline
        shown = baseline.characteristics
        has_smd = any(one.smd is not None for one in shown)
        ungrouped = baseline.size - sum(group.size for group in baseline.groups)
        notes = {
            say("baseline.counts"): any(one.levels for one in shown),
            say("baseline.medians"): any(one.skewed for one in shown),
            say("baseline.weighted"): baseline.weighted,
            say("baseline.smd_note"): has_smd and len(baseline.groups) == 2,
            say("baseline.smd_note_pairs"): has_smd and len(baseline.groups) > 2,
            say("baseline.recorded"): any(one.overall.missing for one in shown),
            say("baseline.ungrouped", count=ungrouped, name=baseline.variable): ungrouped > 0,
            say("baseline.complete"): self.results.data.rows_incomplete > 0,
        }
        return [text for text, wanted in notes.items() if wanted]

    def _columns(self) -> Iterator[Column]:
        say, baseline = self.say, self.baseline
        yield Column("variable", say("baseline.characteristic"))
        if self.has_overall:
            yield Column("overall", say("baseline.heading", group=say("baseline.overall"), count=baseline.size))
        spanner = "" if is_cases_and_controls(self.results) else _grouped_by(self.results, baseline, say)
        for at, (name, group) in enumerate(zip(group_names(self.results, baseline, say), baseline.groups, strict=True)):
            yield Column(f"group_{at + 1}", say("baseline.heading", group=name, count=group.size), spanner)
        yield Column("smd", say("baseline.smd"))

    def _lines(self, one: Characteristic, whole: bool) -> Iterator[Line]:
        say, name = self.say, self.say.value(one.label)
        summaries = (one.overall, *one.by_group) if self.has_overall else one.by_group
        smd, blank = cells.number(one.smd, precision.fixed(2)), [None] * len(summaries)
        if not one.levels:
            label = say("baseline.median_of" if one.skewed else "baseline.mean_of", name=name)
            yield Row((label, *_amounts(say, one, summaries), smd), "group")
        elif (at := self._lone_level(one)) is not None:
            label = say("baseline.level", name=name, value=level_text(say, one.label, one.levels, one.levels[at]))
            yield Row((label, *(_count(summary, at) for summary in summaries), smd), "group")
        else:
            yield Row((name, *blank, smd), "group")
            if len(one.levels) > _MOST_LEVELS and not whole:
                yield Row((say("baseline.folded", count=len(one.levels)), *blank, None), "member")
            else:
                for at, level in enumerate(one.levels):
                    yield Row((say.value(level), *(_count(summary, at) for summary in summaries), None), "member")
        if one.overall.missing:
            missing = (Cell(numbers.count(it.missing), {"count": it.missing}) for it in summaries)
            yield Row((say("baseline.missing"), *missing, None), "member")

    def _lone_level(self, one: Characteristic) -> int | None:
        """The level that can stand for a variable of two."""
        if len(one.levels) != 2:
            return None
        answers = [answer(level, one.label) for level in one.levels]
        if set(answers) == {True, False}:
            return answers.index(True)
        return 1 if len(self.baseline.characteristics) > _MOST_IN_FULL else None


def _count(summary: Summary, level: int) -> Entry:
    if not summary.counts:
        return "–"
    count, share = summary.counts[level], summary.shares[level]
    return Cell(f"{numbers.count(count)} ({numbers.percent(share, 1)})", {"count": count, "share": share})


def _amounts(say: Translator, one: Characteristic, summaries: Sequence[Summary]) -> list[Entry]:
    """Each variable has its own units, so it is the row that has one precision."""
    found = [summary.amounts for summary in summaries if summary.amounts]
    if not found:
        return ["–"] * len(summaries)
    values: list[dict[Quantity, float]]
    if one.skewed:
        values = [{"median": it.median, "q1": it.q1, "q3": it.q3} for it in found]
        decimals = _quartile_decimals([value for it in values for value in it.values()])
        shown = [{key: numbers.measured(value, decimals) for key, value in it.items()} for it in values]
        texts = [say("baseline.median", median=it["median"], q1=it["q1"], q3=it["q3"]) for it in shown]
    else:
        values = [{"mean": it.mean} if it.sd is None else {"mean": it.mean, "sd": it.sd} for it in found]
        texts = numbers.means(*((it.mean, it.sd) for it in found))
    written = map(Cell, texts, values)
    return [next(written) if summary.amounts else "–" for summary in summaries]


def _quartile_decimals(quartiles: Sequence[float]) -> int:
    """Enough for three digits of the largest and two of their spread, unless fewer show them all exactly."""
    most = max(
        numbers.decimals_for(max(map(abs, quartiles)), 3), numbers.decimals_for(max(quartiles) - min(quartiles), 2)
    )
    return next((count for count in range(most) if all(round(it, count) == round(it, most) for it in quartiles)), most)


SECTION = SectionSpec("baseline", section)
