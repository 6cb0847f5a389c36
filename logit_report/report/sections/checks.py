"""The checks of the model's assumptions, and the warnings that the first screen had no room for."""

from __future__ import annotations

from ...i18n import numbers
from ..blocks import Block, Caption, Disclosure, Paragraph, Row, Section, Table
from ..voice import Voice
from .opening import SHOWN


def section(say: Voice) -> Section:
    results = say.results
    blocks: list[Block] = [
        Paragraph(say.tell(finding.message), "warning", say("lead.warning")) for finding in results.findings[SHOWN:]
    ]
    rows = tuple(
        Row(
            (
                say(f"verdict.{check.name}"),
                say(f"verdict.{check.verdict}"),
                say.join([check.evidence, check.action or ""]),
            ),
            stressed=check.verdict == "failed",
        )
        for check in results.checks
    )
    headings = (say("verdict.check"), say("verdict.verdict"), say("verdict.evidence"))
    blocks.append(Table(say.caption("table", say("verdict.table")), headings, rows, (say("verdict.note"),), 3))
    if results.influential:
        blocks.append(Disclosure(say("influence.title"), (_influential(say),)))
    return Section("checks", say("verdict.title"), tuple(blocks))


def _influential(say: Voice) -> Table:
    rows = tuple(
        Row(
            (
                say.tell(row.place) + " †" * row.flagged,
                f"{numbers.count(row.events)}/{numbers.count(row.trials)}",
                numbers.percent(row.fitted, 1),
                numbers.score(row.cooks_distance),
                numbers.fixed(row.shift, 2),
            ),
            stressed=row.flagged,
        )
        for row in say.results.influential
    )
    headings = tuple(say(f"influence.{key}") for key in ("place", "observed", "fitted", "cook", "shift"))
    flagged = say("influence.flagged") if any(row.stressed for row in rows) else ""
    return Table(Caption(""), headings, rows, (say.join([say("influence.note"), flagged]),))
