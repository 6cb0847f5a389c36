"""How well the model predicts. The validated figures lead, with the apparent ones beside them."""

from __future__ import annotations

from collections.abc import Callable

from ...i18n import numbers, precision
from ...results.fit import Estimate
from ...results.performance import ClassReport, Performance, Validation
from ...results.results import Results
from .. import cells
from ..axes import share_axis
from ..blocks import Block, Figure, Paragraph, Section
from ..cells import Entry, Line, tabulate
from ..layout import SectionSpec
from ..plots import Plot, Series
from ..tables import Cell, Column, Row, Table
from ..translator import Translator
from ..vocabulary import sample_shows_risk
from . import curves
from .opening import discrimination, rate_caveat

_RARE = 0.1
_TOP_SHARE = 0.2
_DIAGONAL = Series(style=None, line=((0, 0), (1, 1)))


def section(results: Results, say: Translator) -> Section | None:
    validation = results.validation
    if validation is None:
        return None
    candidates = {
        "test": validation.test,
        "cross_validated": validation.cross_validated,
        "apparent": validation.apparent,
    }
    measured = {kind: performance for kind, performance in candidates.items() if performance}
    kind, lead = next(iter(measured.items()))
    basis = say(f"performance.from_{kind}")
    told = [discrimination(validation, say), say("performance.auc_meaning")]
    if not sample_shows_risk(results):
        # All the other measures depend on how many cases and controls were chosen.
        roc = Figure("performance", say.join([say("plot.caption_roc"), basis]), (_roc(say, lead),))
        return Section(say("performance.title"), (Paragraph(say.join([*told, *validation.notes])), roc))
    told.append(_gains(say, lead))
    blocks: list[Block] = [
        Paragraph(say.join([*told, *validation.notes])),
        _measures(validation, say, measured),
        _figure(say, lead, basis),
        rate_caveat(results, say),
        _confusion(validation, say, lead, basis),
    ]
    return Section(say("performance.title"), tuple(blocks))


def _is_rare(performance: Performance) -> bool:
    return performance.events < _RARE * performance.individuals


def _gains(say: Translator, lead: Performance) -> str:
    captured = next((events for share, events in lead.gains if abs(share - _TOP_SHARE) < 1e-9), None)
    return "" if captured is None else say("performance.gains", top=_TOP_SHARE, captured=captured)


def _measures(validation: Validation, say: Translator, measured: dict[str, Performance]) -> Table:
    def calibration(estimate: Estimate | None) -> Entry:
        return cells.estimate(estimate, precision.fixed(2)) if estimate else say("phrase.not_estimable")

    measures: dict[str, Callable[[Performance], Entry]] = {
        "counts": lambda one: cells.fraction(one.events, one.individuals),
        "auc": lambda one: cells.estimate(one.auc, precision.SCORE),
        "average_precision": lambda one: cells.number(one.average_precision, precision.SCORE),
        "brier": lambda one: cells.number(one.brier, precision.SCORE),
        "brier_baseline": lambda one: cells.number(one.brier_baseline, precision.SCORE),
        "slope": lambda one: calibration(one.calibration_slope),
        "intercept": lambda one: calibration(one.calibration_intercept),
        "accuracy": lambda one: cells.number(one.accuracy, precision.PERCENT),
        "majority": lambda one: cells.number(one.majority_accuracy, precision.PERCENT),
    }
    if not _is_rare(validation.apparent):
        del measures["average_precision"]
    lines = (
        Row(
            (say(f"performance.{key}", threshold=validation.apparent.threshold), *map(measure, measured.values())),
            "member" if key in ("brier_baseline", "majority") else "plain",
        )
        for key, measure in measures.items()
    )
    notes = [say("performance.note")]
    if validation.cross_validated:
        key = "performance.repeated" if validation.repeats > 1 else "performance.folds"
        notes.append(say(key, folds=validation.folds, repeats=validation.repeats))
    if bound := max(one.auc_bound for one in measured.values()):
        notes.append(say("performance.binned", bound=numbers.significant(max(bound, 1e-6) * 1.05, 2)))
    columns = [Column(key, say(f"performance.{key}")) for key in ("measure", *measured)]
    return tabulate(say, "performance", say("performance.table"), columns, lines, notes)


def _plot(say: Translator, lead: Performance, name: str, guide: Series, drawn: Series, top: float = 1) -> Plot:
    x, y = share_axis(say(f"plot.{name}_x"), [top]), share_axis(say(f"plot.{name}_y"), [top])
    return Plot(say(f"plot.{name}", auc=numbers.score(lead.auc.value)), x, y, (guide, drawn), "square", name=name)


def _roc(say: Translator, lead: Performance) -> Plot:
    return _plot(say, lead, "roc", _DIAGONAL, Series(line=lead.roc))


def _figure(say: Translator, lead: Performance, basis: str) -> Figure:
    groups = curves.series((), lead.calibration)
    top = max([*curves.xs([groups]), *curves.tops([groups])], default=1)
    plots = [
        _roc(say, lead),
        _plot(say, lead, "calibration", _DIAGONAL, groups, top),
        _plot(say, lead, "gains", _DIAGONAL, Series(line=lead.gains)),
    ]
    if _is_rare(lead):
        rate = lead.events / lead.individuals
        plots.append(
            _plot(
                say,
                lead,
                "precision",
                Series(style=None, line=((0, rate), (1, rate))),
                Series(line=lead.precision_recall),
            )
        )
    caption = say.join([say("plot.caption_rare" if _is_rare(lead) else "plot.caption"), basis, say("plot.guides")])
    return Figure("performance", caption, tuple(plots))


def _confusion(validation: Validation, say: Translator, lead: Performance, basis: str) -> Table:
    def row(key: str, called: float, not_called: float, report: ClassReport) -> Line:
        counts = (Cell(numbers.mean_count(n), {"value": n}) for n in (called, not_called, report.support))
        scores = (report.precision, report.recall, report.f1)
        shown = (cells.number(score, precision.SCORE) or say("confusion.undefined") for score in scores)
        return Row((say(f"confusion.{key}"), *counts, *shown))

    rows = (
        row("event", lead.true_positives, lead.false_negatives, lead.event_class),
        row("other", lead.false_positives, lead.true_negatives, lead.other_class),
    )
    keys = ("observed", "called", "not_called", "support", "precision", "recall", "f1")
    notes = [
        basis,
        say("confusion.means") if lead is validation.cross_validated and validation.repeats > 1 else "",
        say("confusion.named") * say.names_event,
        say("confusion.note"),
        say("confusion.nobody") if None in (lead.event_class.precision, lead.other_class.precision) else "",
    ]
    caption = say("confusion.table", threshold=lead.threshold)
    return tabulate(say, "classification", caption, [Column(key, say(f"confusion.{key}")) for key in keys], rows, notes)


SECTION = SectionSpec("performance", section)
