"""What is folded away: a guide to reading, fit statistics, the fate of the data, and how to repeat the run."""

from __future__ import annotations

import math

from ...i18n import numbers
from ...i18n.strings import shell, visible
from ..blocks import Block, Bullets, Caption, Code, Disclosure, Paragraph, Row, Section, Table
from ..voice import Voice


def section(say: Voice) -> Section:
    parts: dict[str, list[Block]] = {
        "guide": _guide(say),
        "statistics": [_statistics(say), _terms(say)],
        "choices": _choices(say),
        "data": _data(say),
        "repeat": _repeat(say),
    }
    folds = tuple(Disclosure(say(f"appendix.{key}"), tuple(blocks)) for key, blocks in parts.items() if blocks)
    return Section("appendix", say("appendix.title"), folds)


def _guide(say: Voice) -> list[Block]:
    data = say.results.data
    share = data.events / data.trials
    odds = share / (1 - share)
    values = {
        "events": data.events,
        "others": data.trials - data.events,
        "share": share,
        "odds": odds,
        "logit": math.log(odds),
        "doubled": 2 * odds / (1 + 2 * odds),
        "link": say.link,
        "loglik": say.results.fit.loglik,
    }
    topics = ["odds", "logit", "ratio"] if say.odds else ["link"]
    topics += ["interval"] * say.has_intervals + ["likelihood", "cause"]
    return [Paragraph(say(f"guide.{topic}", **values), label=say(f"guide.{topic}_label")) for topic in topics]


def _statistics(say: Voice) -> Table:
    fit = say.results.fit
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
    return Table(Caption(say("statistic.table")), headings, rows, (say("statistic.note"),))


def _terms(say: Voice) -> Table:
    terms = say.results.terms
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
    return Table(Caption(say("statistic.terms")), tuple(cells), rows, tuple(filter(None, [say.join(notes)])))


def _choices(say: Voice) -> list[Block]:
    rows = tuple(Row((say.tell(choice.message), visible(choice.option))) for choice in say.results.choices)
    return [Table(Caption(""), (say("appendix.choice"), say("appendix.option")), rows, text_columns=2)] if rows else []


def _data(say: Voice) -> list[Block]:
    data = say.results.data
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
        Table(Caption(""), (say("appendix.rows"), say("appendix.count")), rows),
        Table(Caption(""), tuple(say(f"appendix.{key}") for key in ("column", "role", "missing")), dispositions, (), 2),
    ]
    if notes := (*data.cleaning, *data.imputed):
        blocks.append(Bullets(tuple(say.tell(note) for note in notes)))
    return blocks


def _named(say: Voice, column: str) -> str:
    name, label = visible(column), say.label(column)
    return name if label == name else say("appendix.labelled", name=column, label=label)


def _repeat(say: Voice) -> list[Block]:
    results = say.results
    facts = [
        say("appendix.versions", versions=[f"{name} {version}" for name, version in results.versions.items()]),
        say("appendix.seed", seed=results.options.seed),
    ]
    if results.data.digest:
        facts.append(say("appendix.digest", digest=results.data.digest))
    if results.binned:
        facts.append(say("appendix.binned"))
    if not results.command:
        return [Paragraph(say("appendix.from_frame")), Bullets(tuple(facts))]
    return [Paragraph(say("appendix.command")), Code("", shell(results.command), "sh"), Bullets(tuple(facts))]
