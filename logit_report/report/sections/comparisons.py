"""The main table: each predictor's odds ratios, with a forest plot on the same rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...i18n import numbers
from ...results.fit import Estimate
from ...results.imputation import Imputation
from ...results.predictors import Comparison, Predictor, Rate
from ...results.results import Results
from .. import cells
from ..blocks import Section, with_folded
from ..cells import Entry, tabulate, with_forest
from ..layout import SectionSpec
from ..plots import RowRole
from ..sentences import is_contrast_of_contrasts, main_p
from ..tables import Cell, Column, Quantity, Row, Table
from ..translator import Translator
from ..vocabulary import Scale, is_adjusted, measure_heading, sample_shows_risk

_MOST_LEVELS = 10
_MOST_COMPARISONS = 24


class _Line(NamedTuple):
    """A row of the main table, by column."""

    label: str
    role: RowRole
    observed: Entry = None
    crude: Entry = None
    adjusted: Entry = None
    p: Entry = None
    crude_p: Entry = None
    panel: str = ""


def section(results: Results, say: Translator) -> Section:
    scale = Scale.of(results.fit.link, say)
    lines: list[_Line] = []
    folded: list[Table] = []
    measure = measure_heading(results, say)
    for predictor in results.predictors:
        name, own = predictor.variable.name, _lines(results, say, predictor)
        if len(predictor.variable.levels) > _MOST_LEVELS or len(predictor.comparisons) > _MOST_COMPARISONS:
            title = say("table.folded_title", name=predictor.variable.label)
            full = _table(results, say, f"comparisons_{name}", title, own)
            folded.append(with_forest(say, full, f"forest_{name}", "adjusted", measure, is_ratio=scale.is_ratio))
            own = [own[0], _Line(say("table.folded"), "member"), *_interactions(results, say, predictor)]
        lines += [own[0]._replace(panel=name), *own[1:]]
    caption = say("table.odds") if scale.is_ratio else say("table.link", link=scale.link)
    table = _table(results, say, scale.table_name, caption, lines, _notes(results, say, lines))
    table = with_forest(say, table, "forest", "adjusted", measure, is_ratio=scale.is_ratio)
    return Section(scale.title, with_folded(table, folded))


def _has_crude(results: Results) -> bool:
    return is_adjusted(results) and any(one.crude for predictor in results.predictors for one in predictor.comparisons)


def _observed_heading(results: Results, say: Translator) -> str:
    is_factor = [bool(predictor.variable.levels) for predictor in results.predictors]
    if not any(is_factor):
        return say("table.means")
    if sample_shows_risk(results):
        return say("table.counts" if all(is_factor) else "table.counts_means")
    return say("table.exposed" if all(is_factor) else "table.exposed_means")


def _table(
    results: Results, say: Translator, name: str, caption: str, lines: Sequence[_Line], notes: Sequence[str] = ()
) -> Table:
    scale, crude = Scale.of(results.fit.link, say), _has_crude(results)
    alone, together = (say("table.univariable"), say("table.multivariable")) if crude else ("", "")
    unadjusted = say("table.crude_ratio") if scale.is_ratio else say("table.crude", measure=scale.short)
    columns = (
        Column("variable", say("table.variable")),
        Column("observed", _observed_heading(results, say)),
        Column("crude", say.with_level(unadjusted), alone),
        Column("crude_p", say("table.p"), alone),
        Column("adjusted", say.with_level(measure_heading(results, say)), together),
        Column("p", say("table.p"), together),
    )
    if not crude:
        lines = [one._replace(crude=None, crude_p=None) for one in lines]
    rows = (
        Row((one.label, one.observed, one.crude, one.crude_p, one.adjusted, one.p), one.role, panel=one.panel)
        for one in lines
    )
    return tabulate(say, name, caption, columns, rows, notes)


def _notes(results: Results, say: Translator, lines: Sequence[_Line]) -> list[str]:
    scale = Scale.of(results.fit.link, say)
    predictors = results.predictors
    crude = _has_crude(results)
    shown = [line.adjusted for line in lines] + [line.crude for line in lines if crude]
    lone_lr = results.fit.ci == "wald" and any(term.test == "lr" for term in results.terms)
    notes = [
        (say("footnote.abbreviations"), scale.is_ratio and say.has_intervals),
        (say("footnote.no_odds", link=scale.link), not scale.is_ratio),
        (say("footnote.means"), any(not predictor.variable.levels for predictor in predictors)),
        (say("survey.footnote"), results.data.weighted_share is not None),
        (say("footnote.adjusted"), is_adjusted(results)),
        (say("footnote.crude"), crude),
        (say.tell(results.fit.interval_note), True),
        (
            say("footnote.whole_term_lr" if lone_lr else "footnote.whole_term"),
            any(one.p and not one.adjusted for one in lines),
        ),
        (say("footnote.conditional"), any(predictor.interactions for predictor in predictors)),
        (
            say("footnote.main_test"),
            any(one.interactions and main_p(results, say, one) is not None for one in predictors),
        ),
        (say("footnote.settings_cut"), any(predictor.settings_cut for predictor in predictors)),
        (say("footnote.not_estimable"), say("phrase.not_estimable") in shown),
        (say("footnote.no_crude"), say("phrase.no_crude") in shown),
        (say("imputation.recorded_only"), results.find(Imputation) is not None),
        (say("footnote.imputed"), bool(results.data.fills) and say.has_intervals),
    ]
    return [text for text, wanted in notes if wanted]


def _lines(results: Results, say: Translator, predictor: Predictor) -> list[_Line]:
    name, comparisons = say.label(predictor.variable.name), predictor.comparisons
    means = _means(say, predictor)
    if not comparisons:
        return [_Line(name, "plain", means, adjusted=say("phrase.not_estimable"))]
    first, conditional = comparisons[0], any(comparison.given for comparison in comparisons)
    if len(comparisons) == 1 and first.kind in ("step", "fold") and not conditional:
        label = say("table.per", name=name, contrast=say.contrast(first, predictor.variable.name))
        return [_compared(results, say, label, "plain", first, means)]
    whole = predictor.whole
    tested = main_p(results, say, predictor) if whole and (whole.df > 1 or conditional) else None
    alone = predictor.crude_whole.p if predictor.crude_whole and not conditional else None
    lines = [_Line(name, "group", means, p=cells.p_value(say, tested), crude_p=cells.p_value(say, alone))]
    if predictor.variable.levels:
        lines += _levels(results, say, predictor, conditional)
    if conditional or not predictor.variable.levels:
        order = list(dict.fromkeys(comparison.to for comparison in comparisons))
        for comparison in sorted(comparisons, key=lambda comparison: order.index(comparison.to)):
            label = say.where(say.contrast(comparison, predictor.variable.name), comparison.given)
            lines.append(_compared(results, say, label, "member", comparison))
    return lines + _interactions(results, say, predictor)


def _levels(results: Results, say: Translator, predictor: Predictor, conditional: bool) -> list[_Line]:
    counts = {rate.at: _counts(results, say, rate) for rate in predictor.observed}
    first, *others = levels = predictor.variable.levels
    if conditional:
        return [_Line(say.value(level), "member", counts.get(level)) for level in levels]
    reference = cells.reference(say, Scale.of(results.fit.link, say).null)
    lines = [_Line(say.value(first), "member", counts.get(first), reference, reference)]
    comparisons = {comparison.to: comparison for comparison in predictor.comparisons}
    for level in others:
        comparison = comparisons[level]
        label = say.value(level) if comparison.start == first else say.contrast(comparison)
        lines.append(_compared(results, say, label, "member", comparison, counts.get(level)))
    return lines


def _interactions(results: Results, say: Translator, predictor: Predictor) -> list[_Line]:
    return [
        _Line(
            say(
                "table.interaction" if is_contrast_of_contrasts(results, test) else "table.term",
                term=say.term(test.term),
            ),
            "member",
            p=cells.p_value(say, test.p),
        )
        for test in predictor.interactions
        if test.p is not None
    ]


def _compared(
    results: Results, say: Translator, label: str, role: RowRole, comparison: Comparison, observed: Entry = None
) -> _Line:
    scale = Scale.of(results.fit.link, say)

    def entry(estimate: Estimate | None, absent: str) -> Entry:
        return cells.estimate(estimate, scale.style, scale.shown) if estimate else absent

    adjusted = comparison.adjusted
    crude = None if comparison.given else entry(comparison.crude, say("phrase.no_crude"))
    p = cells.p_value(say, adjusted.p if adjusted else None)
    crude_p = cells.p_value(say, comparison.crude.p if comparison.crude else None)
    return _Line(label, role, observed, crude, entry(adjusted, say("phrase.not_estimable")), p, crude_p)


def _counts(results: Results, say: Translator, rate: Rate) -> Entry:
    """The level's risk or, where people were chosen by their outcome, its share of the cases and of the controls."""
    if sample_shows_risk(results) or not rate.trials:
        return cells.count_of(rate.events, rate.trials, share=rate.share if rate.trials else None)
    cases, controls = rate.events, rate.trials - rate.events
    (events, trials), data = rate.weighted or (rate.events, rate.trials), results.data
    shares = events / (data.trials * data.share), (trials - events) / (data.trials * (1 - data.share))
    first, second = (
        f"{numbers.count(n)} ({numbers.percent(share, 1)})" for n, share in zip((cases, controls), shares, strict=True)
    )
    values: dict[Quantity, float] = {
        "count": cases,
        "share": shares[0],
        "other_count": controls,
        "other_share": shares[1],
    }
    return Cell(say("table.versus", first=first, second=second), values)


def _means(say: Translator, predictor: Predictor) -> Entry:
    first, second = predictor.with_event, predictor.without_event
    if first is None or second is None:
        return None
    shown = numbers.means((first.mean, first.sd), (second.mean, second.sd))
    values: dict[Quantity, float | None]
    values = {"mean": first.mean, "sd": first.sd, "other_mean": second.mean, "other_sd": second.sd}
    known = {quantity: value for quantity, value in values.items() if value is not None}
    return Cell(say("table.versus", first=shown[0], second=shown[1]), known)


SECTION = SectionSpec("ratios", section)
