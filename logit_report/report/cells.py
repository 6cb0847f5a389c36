"""Writing a table: the entries that its rows can hold, and `tabulate`, which gives each column one precision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..i18n import numbers, precision
from ..i18n.precision import Style
from ..results.fit import Estimate
from .axes import linear_axis, ratio_axis
from .tables import Cell, Column, Forest, Quantity, Row, Table
from .translator import Translator


@dataclass(frozen=True)
class Draft:
    """Numbers whose text must wait for the precision of their column."""

    values: Mapping[Quantity, float]
    style: Style
    styled: tuple[float, ...]  # the values that the style writes
    phrase: Callable[[Translator, list[str]], str]  # the cell's text, from theirs
    mark: str = ""


# A string is text, None is an empty cell, and a Cell is taken as it is.
Entry = Draft | Cell | str | None
Line = Row[Entry]


def number(value: float | None, style: Style, mark: str = "") -> Entry:
    return None if value is None else Draft({"value": value}, style, (value,), lambda _, texts: texts[0], mark)


def count(value: float | None) -> Entry:
    return number(value, precision.fixed(0))


def estimate(found: Estimate, style: Style, scale: Callable[[float], float] = float, mark: str = "") -> Entry:
    """Such as "2.33 (1.06 to 5.29)". `scale` is applied to the value and its limits: `exp` for a log odds ratio."""
    if found.low is None or found.high is None:
        return number(scale(found.value), style, mark)
    value, low, high = map(scale, (found.value, found.low, found.high))

    def phrase(say: Translator, texts: list[str]) -> str:
        return say("phrase.interval", value=texts[0], limits=_range(say, texts[1:]))

    return Draft({"value": value, "low": low, "high": high}, style, (value, low, high), phrase, mark)


def limits(found: Estimate, style: Style) -> Entry:
    """Such as "1.06 to 5.29", for a table that gives the value in another column."""
    if found.low is None or found.high is None:
        return None
    return Draft({"low": found.low, "high": found.high}, style, (found.low, found.high), _range)


def count_of(part: float, total: float, *, show_total: bool = True, share: float | None = None) -> Entry:
    """Such as "12/40 (30.0%)", or "12 (30.0%)". A weighted `share` is not the ratio of the counts."""
    if not total:
        return None
    counts = numbers.count(part) + f"/{numbers.count(total)}" * show_total
    share = part / total if share is None else share
    values: dict[Quantity, float] = {"count": part, "total": total, "share": share}
    return Draft(values, precision.PERCENT, (share,), lambda _, texts: f"{counts} ({texts[0]})")


def fraction(part: float, total: float) -> Cell:
    """Such as "12/40"."""
    return Cell(f"{numbers.count(part)}/{numbers.count(total)}", {"count": part, "total": total})


def mean_sd(mean: float, sd: float | None) -> Cell:
    """Such as "23.2 (5.3)". Each variable has its own units, so a column of these has no one precision."""
    return Cell(numbers.means((mean, sd))[0], {"mean": mean} if sd is None else {"mean": mean, "sd": sd})


def p_value(say: Translator, p: float | None) -> Entry:
    return None if p is None else Cell(numbers.p_value(p, say.alpha), {"p": p})


def reference(say: Translator, null: int) -> Cell:
    """The level that others are compared with: 1 for a ratio, 0 for a difference."""
    return Cell(say("table.reference", value=null), {"value": null}, decimals=0, is_reference=True)


def _range(say: Translator, texts: list[str]) -> str:
    return say("phrase.range", low=texts[0], high=texts[1])


def tabulate(
    say: Translator,
    name: str,
    caption: str,
    columns: Sequence[Column],
    lines: Iterable[Line],
    notes: Iterable[str] = (),
) -> Table:
    """A column with nothing in it is left out. The notes are sentences, which run on as one paragraph."""
    lines = list(lines)
    entries = zip(*(line.cells for line in lines), strict=True) if lines else [()] * len(columns)
    ratios = [it.styled for line in lines for it in line.cells if isinstance(it, Draft) and it.style is precision.RATIO]
    written = [(column, _written(say, own, ratios)) for column, own in zip(columns, entries, strict=True)]
    kept = [(replace(columns[0], is_text=True), written[0][1])]
    kept += [(column, own) for column, own in written[1:] if any(cell.text for cell in own)]
    rows = (
        Row(tuple(own[at] for _, own in kept), line.role, line.stressed, line.panel) for at, line in enumerate(lines)
    )
    note = say.join(notes)
    return Table(name, caption, tuple(column for column, _ in kept), tuple(rows), (note,) if note else ())


def _written(say: Translator, entries: Sequence[Entry], ratios: Sequence[precision.Values]) -> list[Cell]:
    """One column. Drafts of one style get the same decimals. Ratios are read across, so all the table's `ratios` do."""
    cells = [entry if isinstance(entry, Cell) else Cell(entry if isinstance(entry, str) else "") for entry in entries]
    drafts: dict[Style, dict[int, Draft]] = defaultdict(dict)
    for at, entry in enumerate(entries):
        if isinstance(entry, Draft):
            drafts[entry.style][at] = entry
    for style, alike in drafts.items():
        peers = ratios if style is precision.RATIO else ()
        precisions = style.decimals([*(draft.styled for draft in alike.values()), *peers], say.decimals)[: len(alike)]
        for (at, draft), decimals in zip(alike.items(), precisions, strict=True):
            text = draft.phrase(say, style.text(draft.styled, decimals))
            cells[at] = Cell(f"{text} {draft.mark}".rstrip(), draft.values, style, decimals, draft.mark)
    return cells


def with_forest(
    say: Translator, table: Table, name: str, key: str, measure: str, *, is_ratio: bool, beside: Sequence[str] = ()
) -> Table:
    """The table with a forest plot of its column `key`, on an axis titled `measure`.

    Where the plot stands apart from the table it repeats that column, and those `beside`.
    """
    keys = [column.key for column in table.columns]
    spans = [span for row in table.rows if key in keys and (span := row.cells[keys.index(key)].span)]
    if not spans:
        return table
    ends = [end for span in spans for end in (span.value, span.low, span.high) if end is not None]
    axis = ratio_axis(say("table.log_scale", measure=measure), spans) if is_ratio else linear_axis(measure, ends, 0)
    told = [say("table.forest", caption=table.caption, heading=table.columns[keys.index(key)].heading)]
    if any(not axis.low <= end <= axis.high for end in ends):
        told.append(say("table.arrow"))
    others = tuple(keys.index(other) for other in beside if other in keys)
    return replace(table, forest=Forest(name, say.join(told), axis, keys.index(key), others))
