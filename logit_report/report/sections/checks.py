"""The checks of the model's assumptions, and in whole the warnings that the first screen had no room for."""

from __future__ import annotations

from ...results.results import Results
from ..blocks import Block, Paragraph, Section
from ..cells import tabulate
from ..layout import SectionSpec
from ..tables import Column, Row
from ..translator import Translator
from .opening import SHOWN, in_brief, in_whole, like_warnings


def section(results: Results, say: Translator) -> Section | None:
    kinds = like_warnings(results)
    tabled = {check.code for check in results.checks}  # a failed check's own evidence is in the table below
    untabled = [kind for kind in kinds[:SHOWN] if len(kind) > 1 or kind[0].code not in tabled]
    abridged = [kind for kind in untabled if in_brief(say, kind) != in_whole(say, kind)]
    untold = [*abridged, *kinds[SHOWN:]]
    blocks: list[Block] = [Paragraph(in_whole(say, kind), "warning", say("lead.warning")) for kind in untold]
    lines = (
        Row(
            (
                say.tell(check.title),
                say(f"verdict.{check.verdict}"),
                say.join([check.evidence, check.caveat or ""]),
            ),
            stressed=check.verdict == "failed",
        )
        for check in results.checks
    )
    columns = (
        Column("check", say("verdict.check")),
        Column("verdict", say("verdict.verdict"), is_text=True),
        Column("evidence", say("verdict.evidence"), is_text=True),
    )
    if results.checks:
        blocks.append(tabulate(say, "checks", say("verdict.table"), columns, lines, [say("verdict.note")]))
    return Section(say("verdict.title"), tuple(blocks)) if blocks else None


SECTION = SectionSpec("checks", section)
