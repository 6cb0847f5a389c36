"""What is folded away: a guide to reading, fit statistics, the fate of the data, and how to repeat the run."""

from __future__ import annotations

import math

from ...i18n import numbers
from ...i18n.strings import shell, visible
from ...results.results import Results
from ..blocks import Block, Bullets, Code, Paragraph, Row, Section, Table
from ..layout import SectionSpec
from ..translator import Translator
from ..vocabulary import Scale


def _guide(results: Results, say: Translator) -> Section:
    scale = Scale.of(results.fit.link, say)
    data = results.data
    share = data.events / data.trials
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
    topics = ["odds", "logit", "ratio"] if scale.is_ratio else ["link"]
    topics += ["interval"] * say.has_intervals + ["likelihood", "cause"]
    told = (Paragraph(say(f"guide.{topic}", **values), label=say(f"guide.{topic}_label")) for topic in topics)
    return Section(say("appendix.guide"), tuple(told))


def _fit(results: Results, say: Translator) -> Section:
    return Section(say("appendix.statistics"), (_statistics(results, say), _terms(results, say)))


def _statistics(results: Results, say: Translator) -> Table:
    fit = results.fit
    values = {
        "loglik": (fit.loglik, 2),
        "deviance": (fit.deviance, 2),
        "null_deviance": (fit.null_deviance, 2),
        "df_resid": (fit.df_resid, 0),
        "aic": (fit.aic, 2),
        "bic": (fit.bic, 2),
        "dispersion": (fit.dispersion if fit.covariance == "quasi" else None, 2),
        "mcfadden": (fit.r2_mcfadden, 3),
        "nagelkerke": (fit.r2_nagelkerke, 3),
        "tjur": (fit.r2_tjur, 3),
    }
    rows = tuple(
        Row((say(f"statistic.{key}"), numbers.fixed(value, decimals)))
        for key, (value, decimals) in values.items()
        if value is not None
    )
    headings = (say("statistic.name"), say("statistic.value"))
    return Table("fit_statistics", say("statistic.table"), headings, rows, (say("statistic.note"),))


def _terms(results: Results, say: Translator) -> Table:
    terms = results.terms
    test = next((term.test for term in terms if term.test), "lr")
    cells = {
        say("coefficient.term"): [say.term(term.term) for term in terms],
        say("statistic.df"): [str(term.df) for term in terms],
        say(f"statistic.{test}"): [
            "" if term.statistic is None else numbers.fixed(term.statistic, 2) for term in terms
        ],
        say("table.p"): [say.p(term.p) for term in terms],
        "GVIF": ["" if term.gvif is None else numbers.fixed(term.gvif, 2) for term in terms],
    }
    cells = {heading: column for heading, column in cells.items() if any(column)}
    notes = [say("statistic.type_two") * (say("table.p") in cells), say("statistic.gvif") * ("GVIF" in cells)]
    rows = tuple(Row(row) for row in zip(*cells.values(), strict=True))
    return Table("terms", say("statistic.terms"), tuple(cells), rows, tuple(filter(None, [say.join(notes)])))


def _choices(results: Results, say: Translator) -> Section | None:
    rows = tuple(Row((say.tell(choice.message), visible(choice.option))) for choice in results.choices)
    table = Table("choices", "", (say("appendix.choice"), say("appendix.option")), rows, text_columns=2)
    return Section(say("appendix.choices"), (table,)) if rows else None


def _data(results: Results, say: Translator) -> Section:
    data = results.data
    counts = {
        "read": data.rows_read,
        "incomplete": data.rows_incomplete,
        "empty": data.rows_empty,
        "test": data.rows_test,
        "used": data.rows_used,
    }
    rows = tuple(Row((say(f"appendix.rows_{key}"), numbers.count(count))) for key, count in counts.items() if count)
    dispositions = tuple(
        Row((_named(say, fate.column), say.tell(fate.role), numbers.count(fate.missing))) for fate in data.dispositions
    )
    blocks: list[Block] = [
        Table("rows", "", (say("appendix.rows"), say("appendix.count")), rows),
        Table(
            "columns", "", tuple(say(f"appendix.{key}") for key in ("column", "role", "missing")), dispositions, (), 2
        ),
    ]
    if notes := (*data.cleaning, *data.imputed):
        blocks.append(Bullets(tuple(say.tell(note) for note in notes)))
    return Section(say("appendix.data"), tuple(blocks))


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
    how: list[Block] = [Paragraph(say("appendix.from_frame"))]
    if results.command:
        how = [Paragraph(say("appendix.command")), Code("", shell(results.command), "sh")]
    return Section(say("appendix.repeat"), (*how, Bullets(tuple(facts))))


GUIDE = SectionSpec("guide", _guide)
STATISTICS = SectionSpec("statistics", _fit)
CHOICES = SectionSpec("choices", _choices)
DATA = SectionSpec("data", _data)
REPEAT = SectionSpec("repeat", _repeat)
SECTIONS = (GUIDE, STATISTICS, CHOICES, DATA, REPEAT)
