"""The checks of the model's assumptions, and the warnings that the first screen had no room for."""

from __future__ import annotations

from ...i18n import numbers
from ...results.results import Results
from ..blocks import Block, Disclosure, Paragraph, Row, Section, Table
from ..layout import SectionSpec
from ..translator import Translator
from .opening import SHOWN


def section(results: Results, say: Translator) -> Section:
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
    blocks.append(Table("checks", say("verdict.table"), headings, rows, (say("verdict.note"),), 3))
    if results.influential:
        blocks.append(Disclosure(say("influence.title"), (_influential(results, say),)))
    return Section(say("verdict.title"), tuple(blocks))


def _influential(results: Results, say: Translator) -> Table:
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
        for row in results.influential
    )
    headings = tuple(say(f"influence.{key}") for key in ("place", "observed", "fitted", "cook", "shift"))
    flagged = say("influence.flagged") if any(row.stressed for row in rows) else ""
    return Table("influential_rows", "", headings, rows, (say.join([say("influence.note"), flagged]),))


SECTION = SectionSpec("checks", section)
