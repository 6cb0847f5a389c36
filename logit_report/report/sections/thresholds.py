"""What flagging people at a threshold would do, for any report that has a `Performance`.

`basis` is a sentence on where the predictions come from.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...i18n import numbers, precision
from ...results.classification import Classification
from ...results.cutoffs import PopulationThreshold
from ...results.fit import Estimate
from ...results.performance import Performance
from ...spec.threshold import TopShare, Youden
from .. import cells
from ..axes import linear_axis, share_axis
from ..blocks import Block, Disclosure, Figure, Paragraph
from ..cells import Entry, Line, tabulate
from ..plots import Plot, Series
from ..tables import Cell, Column, Row, Table
from ..translator import Translator

_BENEFIT = precision.fixed(3)
# Percentages whose sign is in the heading, since four columns of intervals with signs would not fit a page.
_BARE_PERCENT = replace(
    precision.PERCENT, text=lambda values, decimals: [it.rstrip("%") for it in precision.PERCENT.text(values, decimals)]
)


def blocks(say: Translator, found: Performance, basis: str = "", *, folded: bool = False) -> Iterator[Block]:
    """The chosen threshold, and then a range of them. With `folded`, the last table waits to be opened."""
    yield Paragraph(in_words(say, found))
    basis = say.join([basis, weighting(say, found)])
    if _parts_people(found.at_threshold):
        yield confusion_table(say, found, basis)
        caption = say("classification.table", threshold=percent(found.threshold))
        yield classification_table(say, found.at_threshold, "classification", caption, [basis])
    if len(listed(found)) > 1:
        yield threshold_table(say, found, basis)
        ratios = ratio_table(say, found, basis)
        yield Disclosure(say("thresholds.more"), (ratios,)) if folded else ratios


def weighting(say: Translator, found: Performance) -> str:
    """Goes beside any count."""
    return say("confusion.weighted") * found.weighted


def percent(threshold: float) -> str:
    """With every digit, since a rounded threshold would flag other people."""
    return numbers.exact(threshold * 100) + "%"


def listed(found: Performance) -> list[Classification]:
    return [it for it in found.thresholds if _parts_people(it)]


def _parts_people(cut: Classification) -> bool:
    """Whether some are flagged and some are not. A mean or weighted count can be a fraction that rounds to nobody."""
    hits, alarms, misses, rejections = whole_counts(cut)
    return cut.ppv is not None and cut.npv is not None and hits + alarms > 0 and misses + rejections > 0


def in_words(say: Translator, found: Performance) -> str:
    cut, rule, threshold = found.at_threshold, found.threshold_rule, percent(found.threshold)
    told = []
    if found.cut_from_training:
        told.append(say("thresholds.youden_in_training", threshold=threshold))
    elif isinstance(rule, Youden):
        told.append(say("thresholds.youden", threshold=threshold))
    elif isinstance(rule, TopShare):
        told.append(say("thresholds.top", threshold=threshold, share=percent(rule.share)))
    if cut.ppv is None:
        return say.join([*told, say("thresholds.nobody", threshold=threshold)])
    if cut.npv is None:
        return say.join([*told, say("thresholds.everyone", threshold=threshold)])
    hits, alarms, misses, rejections = whole_counts(cut)
    counts = {"flagged": hits + alarms, "everyone": hits + alarms + misses + rejections, "events": hits + misses}
    return say.join(
        [
            *told,
            say("thresholds.flagged", threshold=threshold, found=hits, alarms=alarms, **counts),
            weighting(say, found),
        ]
    )


def how_chosen(say: Translator, found: Performance) -> str:
    """For the methods, where the outcomes chose the threshold."""
    if found.cut_from_training:
        return say("threshold.method_youden_in_training")
    return say("threshold.method_youden") if isinstance(found.threshold_rule, Youden) else ""


def whole_counts(cut: Classification) -> tuple[int, int, int, int]:
    """True and false positives, false and true negatives, rounded so that they keep their totals."""
    hits, alarms = round(cut.true_positives), round(cut.false_positives)
    events, others = round(cut.true_positives + cut.false_negatives), round(cut.false_positives + cut.true_negatives)
    return hits, alarms, events - hits, others - alarms


def confusion_table(say: Translator, found: Performance, basis: str) -> Table:
    hits, alarms, misses, rejections = whole_counts(found.at_threshold)
    rows = (
        Row((name, *map(cells.count, (flagged, spared, flagged + spared))))
        for name, flagged, spared in (
            (say("confusion.event"), hits, misses),
            (say("confusion.other"), alarms, rejections),
            (say("confusion.support"), hits + alarms, misses + rejections),
        )
    )
    columns = [Column(key, say(f"confusion.{key}")) for key in ("observed", "called", "not_called", "support")]
    caption = say("confusion.table", threshold=percent(found.threshold))
    return tabulate(say, "confusion", caption, columns, rows, [basis, say("confusion.named") * say.names_event])


def classification_table(
    say: Translator, cut: Classification, name: str, caption: str, notes: list[str], more: Sequence[Line] = ()
) -> Table:
    """Each measure that exists at one cut-off, with the counts behind it."""
    hits, alarms, misses, rejections = whole_counts(cut)
    everyone = hits + alarms + misses + rejections
    shares = (
        (say("classification.sensitivity"), cut.sensitivity, hits, hits + misses),
        (say("classification.specificity"), cut.specificity, rejections, rejections + alarms),
        (say("classification.ppv"), cut.ppv, hits, hits + alarms),
        (say("classification.npv"), cut.npv, rejections, rejections + misses),
        (say("classification.accuracy"), cut.accuracy, hits + rejections, everyone),
    )
    ratios = (say("classification.positive_lr"), cut.positive_lr), (say("classification.negative_lr"), cut.negative_lr)
    # Rounded counts are left out where they would not give the percentages beside them.
    are_exact = all(whole and abs(part / whole - share.value) < 5e-4 for _, share, part, whole in shares if share)
    rows: list[Line] = [
        Row((label, cells.fraction(part, whole) if are_exact else None, cells.estimate(share, precision.PERCENT)))
        for label, share, part, whole in shares
        if share
    ]
    rows += [Row((label, None, _ratio(say, ratio))) for label, ratio in ratios]
    columns = (
        Column("measure", say("performance.measure")),
        Column("counts", say("classification.counts")),
        Column("estimate", say("classification.estimate")),
    )
    if cut.ppv:
        f1, majority = 2 * hits / (2 * hits + alarms + misses), max(hits + misses, alarms + rejections) / everyone
        notes = [*notes, say("classification.note", f1=f1, majority=numbers.percent(majority, 1))]
    return tabulate(say, name, caption, columns, [*rows, *more], notes)


def youden_table(say: Translator, found: Performance, basis: str = "") -> Table:
    """All that holds among people who were chosen by their outcome."""
    (cut,) = found.classifications(shows_risk=False)
    chosen = say("classification.from_training") if found.cut_from_training else say("classification.optimistic")
    return classification_table(
        say, cut, "youden", say("classification.at_youden"), [basis, weighting(say, found), chosen]
    )


def population_table(say: Translator, found: PopulationThreshold, basis: str) -> Table:
    """At a population's probability. What rests on its prevalence has no counts in the sample."""
    cut = found.classification
    assert cut.threshold is not None and cut.net_benefit is not None
    caption = say("classification.table", threshold=percent(cut.threshold))
    notes = [basis, say("classification.at_prevalence", share=percent(found.prevalence)), say("decision.meaning")]
    predictive = (say("classification.ppv"), cut.ppv), (say("classification.npv"), cut.npv)
    more = [Row((label, None, cells.estimate(share, precision.PERCENT))) for label, share in predictive if share]
    more.append(Row((say("classification.net_benefit"), None, cells.estimate(cut.net_benefit, _BENEFIT))))
    return classification_table(say, cut.given_outcome(), "classification", caption, notes, more)


def _ratio(say: Translator, ratio: Estimate | None) -> Entry:
    return cells.estimate(ratio, precision.MEASURE) if ratio else say("phrase.not_estimable")


def _by_threshold(found: Performance, entries: Callable[[Classification], tuple[Entry, ...]]) -> Iterator[Line]:
    for cut in listed(found):
        assert cut.threshold is not None
        named = Cell(percent(cut.threshold), {"value": cut.threshold})
        yield Row((named, *entries(cut)), stressed=cut.threshold == found.threshold)


def threshold_table(say: Translator, found: Performance, basis: str) -> Table:
    def entries(cut: Classification) -> tuple[Entry, ...]:
        hits, alarms, misses, rejections = whole_counts(cut)
        shares = (cut.sensitivity, cut.specificity, cut.ppv, cut.npv)
        return (
            cells.count_of(hits + alarms, hits + alarms + misses + rejections, show_total=False),
            cells.count(hits),
            *(cells.estimate(it, _BARE_PERCENT) if it else None for it in shares),
        )

    columns = [Column(key, say(f"thresholds.{key}_heading")) for key in ("threshold", "flagged", "found")]
    columns += [Column(key, say(f"thresholds.{key}_heading")) for key in ("sensitivity", "specificity", "ppv", "npv")]
    notes = [basis, say("thresholds.note")]
    return tabulate(say, "thresholds", say("thresholds.table"), columns, _by_threshold(found, entries), notes)


def ratio_table(say: Translator, found: Performance, basis: str) -> Table:
    def entries(cut: Classification) -> tuple[Entry, ...]:
        ratios = (_ratio(say, it) for it in (cut.positive_lr, cut.negative_lr, cut.lift))
        return (*ratios, cells.estimate(cut.net_benefit, _BENEFIT) if cut.net_benefit else None)

    columns = [Column("threshold", say("thresholds.threshold_heading"))]
    columns += [
        Column(key, say(f"classification.{key}")) for key in ("positive_lr", "negative_lr", "lift", "net_benefit")
    ]
    notes = [basis, say("thresholds.ratio_note"), say("decision.meaning")]
    return tabulate(say, "threshold_ratios", say("thresholds.ratios"), columns, _by_threshold(found, entries), notes)


def decision_figure(say: Translator, found: Performance, basis: str = "") -> Figure:
    points, rate = found.decision_curve, found.events / found.individuals
    series = (
        Series(say("decision.model"), 0, ((0, rate), *((it.threshold, it.model) for it in points))),
        Series(say("decision.everyone"), 1, ((0, rate), *((it.threshold, it.everyone) for it in points))),
        Series(say("decision.nobody"), 2, ((0, 0), (points[-1].threshold, 0))),
    )
    x, y = share_axis(say("decision.x"), [points[-1].threshold]), linear_axis(say("decision.y"), [-rate / 5, rate])
    caption = say.join([say("decision.caption"), basis, say("decision.meaning")])
    return Figure("decision_curve", caption, (Plot(say("decision.alt"), x, y, series, "wide"),))


def decision_in_words(say: Translator, found: Performance) -> str:
    """The longest run of thresholds at which the model does better than flagging everyone or nobody."""
    runs: list[list[float]] = [[]]
    for point in found.decision_curve:
        if point.model > max(point.everyone, 0) + 1e-12:
            runs[-1].append(point.threshold)
        elif runs[-1]:
            runs.append([])
    if len(best := max(runs, key=len)) < 2:
        return say("decision.never")
    return say.join([say("decision.useful", low=percent(best[0]), high=percent(best[-1])), say("decision.by_chance")])
