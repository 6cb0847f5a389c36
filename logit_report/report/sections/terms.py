"""The overall test of each term."""

from __future__ import annotations

from ...design.terms import variables_of
from ...i18n import precision
from ...results.results import Results
from .. import cells
from ..blocks import Section
from ..cells import Line
from ..layout import SectionSpec
from ..tables import Column, Row, Table
from ..translator import Translator


def section(results: Results, say: Translator) -> Section | None:
    """For an experiment, whose reader wants the tests in the body."""
    if not any(term.test for term in results.terms):
        return None
    title = say("experiment.tests")
    return Section(title, (_table(results, say, "tests", title, with_gvif=False),))


def table(results: Results, say: Translator) -> Table:
    return _table(results, say, "terms", say("statistic.terms"), with_gvif=True)


def omits_separated(results: Results) -> bool:
    return any(alias.separated for alias in results.model.design_info.aliases)


def _table(results: Results, say: Translator, name: str, caption: str, *, with_gvif: bool) -> Table:
    terms, two_decimals = results.terms, precision.fixed(2)
    test = next((term.test for term in terms if term.test), "lr")
    columns = (
        Column("term", say("coefficient.term")),
        Column("df", say("statistic.df")),
        Column("statistic", say(f"statistic.{test}")),
        Column("p", say("table.p")),
        Column("gvif", "GVIF"),
    )
    lines: list[Line] = [
        Row(
            (
                say.term(term.term),
                cells.count(term.df),
                cells.number(term.statistic, two_decimals),
                cells.p_value(say, term.p),
                cells.number(term.gvif if with_gvif else None, two_decimals),
            )
        )
        for term in terms
    ]
    is_tested = any(term.p is not None for term in terms)
    uses = [name for term in terms if with_gvif and term.gvif is not None for name in variables_of([term.term])]
    notes = [
        say("statistic.type_two") if is_tested else "",
        say("experiment.omits_separated") if is_tested and omits_separated(results) else "",
        say("statistic.gvif") if uses else "",
        say("statistic.gvif_shared") if len(set(uses)) < len(uses) else "",
    ]
    return cells.tabulate(say, name, caption, columns, lines, notes)


SECTION = SectionSpec("tests", section)
