"""How well the model predicts. The validated figures lead, with the apparent ones beside them."""

from __future__ import annotations

from collections.abc import Callable

from ...i18n import numbers
from ...results.fit import Estimate
from ...results.performance import ClassReport, Performance
from ...results.results import Results
from ..axes import share_axis
from ..blocks import Block, Figure, Paragraph, Row, Section, Table
from ..layout import SectionSpec
from ..plots import Plot, Series
from ..translator import Translator, each
from . import curves
from .opening import discrimination, rate_caveat

_RARE = 0.1
_TOP_SHARE = 0.2


def section(results: Results, say: Translator) -> Section:
    validation = results.validation
    candidates = {
        "test": validation.test,
        "cross_validated": validation.cross_validated,
        "apparent": validation.apparent,
    }
    measured = {kind: performance for kind, performance in candidates.items() if performance}
    kind, lead = next(iter(measured.items()))
    basis = say(f"performance.from_{kind}")
    told = [discrimination(results, say), say("performance.auc_meaning"), _gains(say, lead)]
    blocks: list[Block] = [
        Paragraph(say.join([*told, *validation.notes])),
        _measures(results, say, measured),
        _figure(results, say, lead, basis),
        rate_caveat(results, say),
        _confusion(results, say, lead, basis),
    ]
    return Section(say("performance.title"), tuple(blocks))


def _is_rare(results: Results) -> bool:
    return results.data.events < _RARE * results.data.trials


def _gains(say: Translator, lead: Performance) -> str:
    captured = next((events for share, events in lead.gains if abs(share - _TOP_SHARE) < 1e-9), None)
    return "" if captured is None else say("performance.gains", top=_TOP_SHARE, captured=captured)


def _measures(results: Results, say: Translator, measured: dict[str, Performance]) -> Table:
    def calibration(estimate: Estimate | None) -> str:
        return say.interval(estimate, each(lambda value: numbers.fixed(value, 2)))

    measures: dict[str, Callable[[Performance], str]] = {
        "counts": lambda one: f"{numbers.count(one.events)}/{numbers.count(one.individuals)}",
        "auc": lambda one: say.interval(one.auc, each(numbers.score)),
        "average_precision": lambda one: numbers.score(one.average_precision),
        "brier": lambda one: numbers.score(one.brier),
        "brier_baseline": lambda one: numbers.score(one.brier_baseline),
        "slope": lambda one: calibration(one.calibration_slope),
        "intercept": lambda one: calibration(one.calibration_intercept),
        "accuracy": lambda one: numbers.percent(one.accuracy, 1),
        "majority": lambda one: numbers.percent(one.majority_accuracy, 1),
    }
    if not _is_rare(results):
        del measures["average_precision"]
    validation = results.validation
    rows = tuple(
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
    headings = (say("performance.measure"), *(say(f"performance.{kind}") for kind in measured))
    return Table("performance", say("performance.table"), headings, rows, (say.join(notes),))


def _figure(results: Results, say: Translator, lead: Performance, basis: str) -> Figure:
    def plot(name: str, guide: Series, drawn: Series, top: float = 1) -> Plot:
        x, y = (share_axis(say(f"plot.{name}_{side}"), [top]) for side in "xy")
        return Plot(say(f"plot.{name}", auc=numbers.score(lead.auc.value)), x, y, (guide, drawn), "square")

    diagonal = Series(style=None, line=((0, 0), (1, 1)))
    groups = curves.series((), lead.calibration)
    top = max([*curves.xs([groups]), *curves.tops([groups])], default=1)
    plots = [
        plot("roc", diagonal, Series(line=lead.roc)),
        plot("calibration", diagonal, groups, top),
        plot("gains", diagonal, Series(line=lead.gains)),
    ]
    if _is_rare(results):
        rate = lead.events / lead.individuals
        plots.append(
            plot("precision", Series(style=None, line=((0, rate), (1, rate))), Series(line=lead.precision_recall))
        )
    caption = say.join([say("plot.caption_rare" if _is_rare(results) else "plot.caption"), basis, say("plot.guides")])
    return Figure("performance", caption, tuple(plots))


def _confusion(results: Results, say: Translator, lead: Performance, basis: str) -> Table:
    def row(key: str, called: float, not_called: float, report: ClassReport) -> Row:
        counts = map(numbers.mean_count, (called, not_called, report.support))
        scores = (report.precision, report.recall, report.f1)
        shown = (say("confusion.undefined") if score is None else numbers.score(score) for score in scores)
        return Row((say(f"confusion.{key}"), *counts, *shown))

    rows = (
        row("event", lead.true_positives, lead.false_negatives, lead.event_class),
        row("other", lead.false_positives, lead.true_negatives, lead.other_class),
    )
    keys = ("observed", "called", "not_called", "support", "precision", "recall", "f1")
    validation = results.validation
    notes = [
        basis,
        say("confusion.means") if lead is validation.cross_validated and validation.repeats > 1 else "",
        say("confusion.named") * say.names_event,
        say("confusion.note"),
        say("confusion.nobody") if None in (lead.event_class.precision, lead.other_class.precision) else "",
    ]
    caption = say("confusion.table", threshold=lead.threshold)
    return Table("classification", caption, tuple(say(f"confusion.{key}") for key in keys), rows, (say.join(notes),))


SECTION = SectionSpec("performance", section)
