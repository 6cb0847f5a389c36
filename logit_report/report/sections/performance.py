"""How well the model predicts. The validated figures lead, with the apparent ones beside them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from ...i18n import numbers, precision
from ...results.cutoffs import PopulationThreshold
from ...results.fit import Estimate
from ...results.performance import Performance, Validation
from ...results.results import Results
from .. import cells
from ..axes import share_axis
from ..blocks import Block, Figure, Paragraph, Section
from ..cells import Entry, tabulate
from ..layout import SectionSpec
from ..plots import Plot, Series
from ..tables import Column, Row, Table
from ..translator import Translator
from ..vocabulary import sample_shows_risk
from . import calibration, thresholds
from .calibration import DIAGONAL
from .opening import discrimination, rate_caveat

_RARE = 0.1
_TOP_SHARE = 0.2


def section(results: Results, say: Translator) -> Section | None:
    validation = results.validation
    if validation is None:
        return None
    lead, basis = validation.lead, basis_of(validation, say)
    told = [discrimination(validation, say), say("performance.auc_meaning")]
    blocks: list[Block]
    if sample_shows_risk(results):
        means = say("confusion.means") if lead is validation.cross_validated and validation.repeats > 1 else ""
        blocks = [
            Paragraph(say.join([*told, gains_in_words(say, lead), *validation.notes])),
            _measures(validation, say),
            _figure(say, lead, basis),
            rate_caveat(results, say),
            *thresholds.blocks(say, lead, say.join([basis, means]), folded=True),
        ]
    else:
        # All the other measures depend on how many cases and controls were chosen.
        blocks = [
            Paragraph(say.join([*told, *validation.notes])),
            Figure("performance", say.join([say("plot.caption_roc"), basis]), (roc_plot(say, lead),)),
            thresholds.youden_table(say, lead, basis),
        ]
        if asked := results.find(PopulationThreshold):
            blocks.insert(-1, thresholds.population_table(say, asked, basis))
    return Section(say("performance.title"), tuple(blocks))


def methods(results: Results, say: Translator) -> Iterator[str]:
    """A topic of the methods paragraph."""
    if validation := results.validation:
        yield thresholds.how_chosen(say, validation.lead)
        yield say("threshold.method" if sample_shows_risk(results) else "threshold.method_by_outcome")
        yield say("threshold.method_units") * validation.dependent
        yield say("threshold.method_curve") * bool(validation.lead.calibration_curve and sample_shows_risk(results))


def basis_of(validation: Validation, say: Translator) -> str:
    """Where the leading figures come from."""
    if validation.test:
        return say("performance.from_test")
    return say("performance.from_cross_validated") if validation.cross_validated else say("performance.from_apparent")


def _is_rare(performance: Performance) -> bool:
    return performance.events < _RARE * performance.individuals


def gains_in_words(say: Translator, lead: Performance) -> str:
    captured = next((events for share, events in lead.gains if abs(share - _TOP_SHARE) < 1e-9), None)
    return "" if captured is None else say("performance.gains", top=_TOP_SHARE, captured=captured)


def _measures(validation: Validation, say: Translator) -> Table:
    candidates = {
        Column("test", say("performance.test")): validation.test,
        Column("cross_validated", say("performance.cross_validated")): validation.cross_validated,
        Column("apparent", say("performance.apparent")): validation.apparent,
    }
    notes = [say("performance.flatters")]
    if validation.cross_validated:
        key = "performance.repeated" if validation.repeats > 1 else "performance.folds"
        notes.append(say(key, folds=validation.folds, repeats=validation.repeats))
    return measures_table(say, {column: found for column, found in candidates.items() if found}, notes)


def measures_table(say: Translator, measured: Mapping[Column, Performance], notes: Iterable[str] = ()) -> Table:
    """Discrimination and calibration, with a column for each set of predictions."""

    def measure_of(estimate: Estimate | None) -> Entry:
        return cells.estimate(estimate, precision.MEASURE) if estimate else say("phrase.not_estimable")

    measures: dict[str, Callable[[Performance], Entry]] = {
        "counts": lambda one: cells.fraction(one.events, one.individuals),
        "auc": lambda one: cells.estimate(one.auc, precision.SCORE),
        "average_precision": lambda one: cells.number(one.average_precision, precision.SCORE),
        "brier": lambda one: cells.number(one.brier, precision.SCORE),
        "brier_baseline": lambda one: cells.number(one.brier_baseline, precision.SCORE),
        "observed_expected": lambda one: measure_of(one.observed_expected),
        "intercept": lambda one: measure_of(one.calibration_intercept),
        "slope": lambda one: measure_of(one.calibration_slope),
    }
    if not any(map(_is_rare, measured.values())):
        del measures["average_precision"]
    if any(one.weighted for one in measured.values()):
        del measures["counts"]  # they would contradict the sample's own
    lines = (
        Row(
            (say(f"performance.{key}"), *map(measure, measured.values())),
            "member" if key == "brier_baseline" else "plain",
        )
        for key, measure in measures.items()
    )
    notes = [*notes, say("performance.note")]
    if bound := max(one.auc_bound for one in measured.values()):
        notes.append(say("performance.binned", bound=numbers.significant(max(bound, 1e-6) * 1.05, 2)))
    columns = [Column("measure", say("performance.measure")), *measured]
    return tabulate(say, "performance", say("performance.table"), columns, lines, notes)


def _plot(say: Translator, lead: Performance, name: str, guide: Series, drawn: Series) -> Plot:
    x, y = share_axis(say(f"plot.{name}_x")), share_axis(say(f"plot.{name}_y"))
    return Plot(say(f"plot.{name}", auc=numbers.score(lead.auc.value)), x, y, (guide, drawn), "square", name=name)


def roc_plot(say: Translator, lead: Performance) -> Plot:
    return _plot(say, lead, "roc", DIAGONAL, Series(line=lead.roc))


def _ranking_plots(say: Translator, lead: Performance) -> list[Plot]:
    plots = [roc_plot(say, lead), _plot(say, lead, "gains", DIAGONAL, Series(line=lead.gains))]
    if _is_rare(lead):
        rate = lead.events / lead.individuals
        chance = Series(style=None, line=((0, rate), (1, rate)))
        plots.append(_plot(say, lead, "precision", chance, Series(line=lead.precision_recall)))
    return plots


def discrimination_figure(say: Translator, lead: Performance, basis: str = "") -> Figure:
    """For a report that gives calibration a figure of its own."""
    caption = say("plot.caption_ranking_rare") if _is_rare(lead) else say("plot.caption_ranking")
    return Figure("discrimination", say.join([caption, basis]), tuple(_ranking_plots(say, lead)))


def _figure(say: Translator, lead: Performance, basis: str) -> Figure:
    roc, *others = _ranking_plots(say, lead)
    caption = say("plot.caption_rare") if _is_rare(lead) else say("plot.caption")
    told = [caption, basis, say("plot.guides"), calibration.legend(say, lead)]
    return Figure("performance", say.join(told), (roc, calibration.plot(say, lead), *others))


SECTION = SectionSpec("performance", section)
