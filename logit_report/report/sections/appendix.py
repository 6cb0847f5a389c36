"""What is folded away: a guide to reading, fit statistics, the fate of the data, and how to repeat the run."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...i18n import precision
from ...i18n.strings import shell, visible
from ...results.imputation import Imputation
from ...results.results import Results
from .. import cells
from ..blocks import Block, Bullets, Code, Paragraph, Section
from ..cells import Line, tabulate
from ..layout import SectionSpec
from ..tables import Column, Row, Table
from ..translator import Translator
from ..vocabulary import Scale, has_probabilities, sample_shows_risk
from . import terms


def _guide(results: Results, say: Translator) -> Section:
    scale = Scale.of(results.fit.link, say)
    data = results.data
    share = data.share
    odds = share / (1 - share)
    values = {
        "events": data.events,
        "others": data.trials - data.events,
        "share": share,
        "odds": odds,
        "logit": math.log(odds),
        "doubled": 2 * odds / (1 + 2 * odds),
        "link": scale.link,
        "loglik": results.fit.loglik,
    }
    topics = {
        "odds": scale.is_ratio and sample_shows_risk(results) and data.weighted_share is None,
        "logit": scale.is_ratio and sample_shows_risk(results),
        "ratio": scale.is_ratio and sample_shows_risk(results),
        "sampled": scale.is_ratio and not sample_shows_risk(results),
        "link": not scale.is_ratio,
        "interval": say.has_intervals,
        "likelihood": results.fit.loglik is not None,
        "cause": True,
    }
    told = (
        Paragraph(say(f"guide.{topic}", **values), label=say(f"guide.{topic}_label"))
        for topic, wanted in topics.items()
        if wanted
    )
    return Section(say("appendix.guide"), tuple(told))


def _fit(results: Results, say: Translator) -> Section:
    return Section(say("appendix.statistics"), (_statistics(results, say), terms.table(results, say)))


def _statistics(results: Results, say: Translator) -> Table:
    fit = results.fit
    values = {
        "loglik": (fit.loglik, 2),
        "deviance": (fit.deviance, 2),
        "null_deviance": (fit.null_deviance, 2),
        "df_resid": (None if fit.deviance is None else fit.df_resid, 0),
        "aic": (fit.aic, 2),
        "bic": (fit.bic, 2),
        "dispersion": (None if fit.dispersion == 1 else fit.dispersion, 2),
        "mcfadden": (fit.r2_mcfadden, 3),
        "nagelkerke": (fit.r2_nagelkerke, 3),
        "tjur": (fit.r2_tjur, 3),
    }
    lines: list[Line] = [
        Row((say(f"statistic.{key}"), cells.number(value, precision.fixed(decimals))))
        for key, (value, decimals) in values.items()
        if value is not None
    ]
    columns = (Column("statistic", say("statistic.name")), Column("value", say("statistic.value")))
    has_r2 = any(it is not None for it in (fit.r2_mcfadden, fit.r2_nagelkerke, fit.r2_tjur))
    return tabulate(say, "fit_statistics", say("statistic.table"), columns, lines, [say("statistic.note") * has_r2])


def _advice(results: Results, say: Translator) -> Section | None:
    """What the analyst can do about each warning and check. The rest of the report is for whoever receives it."""
    told = {
        say.tell(check.advice): say.tell(check.title) + say("page.colon") for check in results.checks if check.advice
    }
    told |= {say.tell(finding.advice): say.tell(finding.message) for finding in results.findings if finding.advice}
    items = tuple(say.join([about, advice]) for advice, about in told.items())
    blocks: list[Block] = [Bullets(items)] if items else []
    if results.influential:
        blocks.append(_influential(results, say))
    return Section(say("appendix.advice"), tuple(blocks)) if blocks else None


def _influential(results: Results, say: Translator) -> Table:
    lines = (
        Row(
            (
                say.tell(row.place) + " †" * row.flagged,
                cells.fraction(row.events, row.trials),
                cells.number(row.fitted, precision.PERCENT) if sample_shows_risk(results) else None,
                cells.number(row.cooks_distance, precision.SCORE),
                cells.number(row.shift, precision.fixed(2)),
            ),
            stressed=row.flagged,
        )
        for row in results.influential
    )
    columns = [Column(key, say(f"influence.{key}")) for key in ("place", "observed", "fitted", "cook", "shift")]
    notes = [say("influence.note"), say("influence.flagged") if any(row.flagged for row in results.influential) else ""]
    return tabulate(say, "influential_rows", say("influence.table"), columns, lines, notes)


def _choices(results: Results, say: Translator) -> Section | None:
    if not results.choices:
        return None
    columns = (Column("choice", say("appendix.choice")), Column("option", say("appendix.option"), is_text=True))
    lines = (Row((say.tell(choice.message), visible(choice.option))) for choice in results.choices)
    return Section(say("appendix.choices"), (tabulate(say, "choices", say("appendix.choices_table"), columns, lines),))


def _data(results: Results, say: Translator) -> Section:
    blocks: list[Block] = [_rows(results, say), _columns(results, say)]
    if notes := (*results.data.cleaning, *results.data.imputed):
        blocks.append(Bullets(tuple(say.tell(note) for note in notes)))
    return Section(say("appendix.data"), tuple(blocks))


def _rows(results: Results, say: Translator) -> Table:
    data = results.data
    counts = [
        (say("appendix.rows_read"), data.rows_read),
        *((say("appendix.rows_less", reason=step.reason), step.rows) for step in data.exclusions),
        (say("appendix.rows_used"), data.rows_used),
    ]
    columns = (Column("rows", say("appendix.rows")), Column("count", say("appendix.count")))
    lines = (Row((label, cells.count(count))) for label, count in counts if count)
    return tabulate(say, "rows", say("appendix.rows_table"), columns, lines)


def _columns(results: Results, say: Translator) -> Table:
    columns = (
        Column("column", say("appendix.column")),
        Column("role", say("appendix.role"), is_text=True),
        Column("missing", say("appendix.missing")),
    )
    lines = (
        Row((_named(say, one.column), say.tell(one.role), cells.count(one.missing)))
        for one in results.data.dispositions
    )
    return tabulate(say, "columns", say("appendix.columns_table"), columns, lines)


def _named(say: Translator, column: str) -> str:
    name, label = visible(column), say.label(column)
    return name if label == name else say("appendix.labelled", name=column, label=label)


def _repeat(results: Results, say: Translator) -> Section:
    facts = [
        say("appendix.versions", versions=[f"{name} {version}" for name, version in results.versions.items()]),
        say("appendix.seed", seed=results.options.seed),
    ]
    if results.data.digest:
        facts.append(say("appendix.digest", digest=results.data.digest))
    if results.binned:
        facts.append(say("appendix.binned"))
    if results.find(Imputation):
        facts.append(say.join([say("imputation.saved"), say("imputation.scoring") * has_probabilities(results)]))
    how = command(say, results.command) if results.command else (Paragraph(say("appendix.from_frame")),)
    return Section(say("appendix.repeat"), (*how, Bullets(tuple(facts))))


def command(say: Translator, words: Sequence[str]) -> tuple[Block, ...]:
    return Paragraph(say("appendix.command")), Code("", shell(words), "sh")


SECTIONS = (
    SectionSpec("guide", _guide),
    SectionSpec("statistics", _fit),
    SectionSpec("advice", _advice),
    SectionSpec("choices", _choices),
    SectionSpec("data", _data),
    SectionSpec("repeat", _repeat),
)
