"""The main table: each predictor's odds ratios, with a forest plot on the same rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...i18n import numbers
from ...results.predictors import Comparison, Predictor, Rate
from ...results.results import Results
from ..axes import PlottedEstimate, linear_axis, ratio_axis
from ..blocks import Block, Disclosure, Forest, Row, Section, Table
from ..layout import SectionSpec
from ..sentences import is_contrast_of_contrasts
from ..translator import Translator, span_of
from ..vocabulary import Scale, is_adjusted

MOST_LEVELS = 10
_MOST_COMPARISONS = 24


@dataclass(frozen=True)
class _Line:
    """A row before it is known which columns the table needs."""

    label: str
    role: Literal["plain", "group", "member"]
    observed: str = ""
    crude: str = ""
    adjusted: str = ""
    p: str = ""
    span: PlottedEstimate | None = None


def section(results: Results, say: Translator) -> Section:
    scale = Scale.of(results.fit.link, say)
    lines: list[_Line] = []
    folds: list[Block] = []
    for predictor in results.predictors:
        own = _lines(results, say, predictor)
        if len(predictor.variable.levels) > MOST_LEVELS or len(predictor.comparisons) > _MOST_COMPARISONS:
            title = say("table.folded_title", name=predictor.variable.label)
            folds.append(
                Disclosure(
                    title, (_table(results, say, f"comparisons_{predictor.variable.name}", "", own, plotted=False),)
                )
            )
            own = [own[0], _Line(say("table.folded"), "member"), *_interactions(results, say, predictor)]
        lines += own
    caption = say("table.odds" if scale.is_ratio else "table.link", link=scale.link)
    return Section(
        scale.title,
        (
            _table(results, say, "odds_ratios" if scale.is_ratio else "differences", caption, lines, plotted=True),
            *folds,
        ),
    )


def _table(results: Results, say: Translator, name: str, caption: str, lines: Sequence[_Line], plotted: bool) -> Table:
    scale = Scale.of(results.fit.link, say)
    predictors, measure = results.predictors, scale.short
    kinds = {"counts" if predictor.variable.levels else "means" for predictor in predictors}
    crude = is_adjusted(results) and any(each.crude for predictor in predictors for each in predictor.comparisons)
    adjusted = say("table.adjusted", measure=measure) if is_adjusted(results) else say("table.alone", measure=measure)
    headings = {
        "label": say("table.variable"),
        "observed": say(f"table.{'_'.join(sorted(kinds))}"),
        "crude": say.with_level(say("table.crude", measure=measure)) if crude else "",
        "adjusted": say.with_level(adjusted),
        "p": say("table.p") if any(line.p for line in lines) else "",
    }
    columns = [name for name, heading in headings.items() if heading]
    rows = tuple(Row(tuple(getattr(line, name) for name in columns), line.role, line.span) for line in lines)
    forest = None
    if plotted and (spans := [line.span for line in lines if line.span]):
        ends = [end for span in spans for end in (span.value, span.low, span.high) if end is not None]
        axis = (
            ratio_axis(say("table.log_scale", measure=adjusted), spans)
            if scale.is_ratio
            else linear_axis(adjusted, ends, 0)
        )
        clipped = say("table.arrow") * any(not axis.low <= end <= axis.high for end in ends)
        forest = Forest(
            axis, columns.index("adjusted"), say.join([say("table.forest", heading=headings["adjusted"]), clipped])
        )
    notes = _notes(results, say, lines, "means" in kinds, crude) if plotted else ()
    return Table(name, caption, tuple(headings[name] for name in columns), rows, notes, forest=forest)


def _notes(results: Results, say: Translator, lines: Sequence[_Line], means: bool, crude: bool) -> tuple[str, ...]:
    scale = Scale.of(results.fit.link, say)
    predictors = results.predictors
    cells = " ".join(line.adjusted + line.crude * crude for line in lines)
    lone_lr = results.fit.ci == "wald" and any(term.test == "lr" for term in results.terms)
    notes = {
        "abbreviations": scale.is_ratio and say.has_intervals,
        "no_odds": not scale.is_ratio,
        "means": means,
        "adjusted": is_adjusted(results),
        "crude": crude,
        inference(results): True,
        "whole_term_lr" if lone_lr else "whole_term": any(line.p and not line.adjusted for line in lines),
        "conditional": any(predictor.interactions for predictor in predictors),
        "settings_cut": any(predictor.settings_cut for predictor in predictors),
        "not_estimable": say("phrase.not_estimable") in cells,
        "no_crude": say("phrase.no_crude") in cells,
        "imputed": bool(results.data.imputed) and say.has_intervals,
    }
    return (say.join(say(f"footnote.{key}", link=scale.link) for key, wanted in notes.items() if wanted),)


def inference(results: Results) -> str:
    """Which kind of interval and p-value the fit gives, as a catalogue key."""
    fit = results.fit
    if fit.ci == "none":
        return "ridge"
    if fit.method == "firth":
        return f"firth_{fit.ci}"
    if fit.covariance != "model":
        return fit.covariance
    return "wls" if fit.method == "wls" else fit.ci


def _lines(results: Results, say: Translator, predictor: Predictor) -> list[_Line]:
    name, comparisons = say.label(predictor.variable.name), predictor.comparisons
    means = _means(say, predictor)
    if not comparisons:
        return [_Line(name, "plain", means, adjusted=say("phrase.not_estimable"))]
    first, conditional = comparisons[0], any(comparison.given for comparison in comparisons)
    if len(comparisons) == 1 and first.kind in ("step", "fold") and not conditional:
        return [
            _compared(results, say, say("table.per", name=name, contrast=say.contrast(first)), "plain", first, means)
        ]
    whole = predictor.whole
    lines = [_Line(name, "group", means, p=say.p(whole.p if whole and whole.df > 1 and not conditional else None))]
    if predictor.variable.levels:
        lines += _levels(results, say, predictor, conditional)
    if conditional or not predictor.variable.levels:
        order = list(dict.fromkeys(comparison.to for comparison in comparisons))
        for comparison in sorted(comparisons, key=lambda comparison: order.index(comparison.to)):
            label = say.contrast(comparison)
            if comparison.given:
                label = say("table.where", contrast=label, where=say.settings(comparison.given))
            lines.append(_compared(results, say, label, "member", comparison))
    return lines + _interactions(results, say, predictor)


def _levels(results: Results, say: Translator, predictor: Predictor, conditional: bool) -> list[_Line]:
    scale = Scale.of(results.fit.link, say)
    rates = {rate.at: rate for rate in predictor.observed}
    comparisons = {comparison.to: comparison for comparison in predictor.comparisons}
    lines, first = [], predictor.variable.levels[0]
    for level in predictor.variable.levels:
        label, counts = say.value(level), _counts(rates.get(level))
        if conditional:
            lines.append(_Line(label, "member", counts))
        elif level == first:
            reference = say("table.reference", value=int(scale.is_ratio))
            lines.append(
                _Line(
                    label,
                    "member",
                    counts,
                    reference,
                    reference,
                    span=PlottedEstimate(int(scale.is_ratio), hollow=True),
                )
            )
        else:
            comparison = comparisons[level]
            lines.append(
                _compared(
                    results,
                    say,
                    label if comparison.start == first else say.contrast(comparison),
                    "member",
                    comparison,
                    counts,
                )
            )
    return lines


def _interactions(results: Results, say: Translator, predictor: Predictor) -> list[_Line]:
    return [
        _Line(
            say(
                "table.interaction" if is_contrast_of_contrasts(results, test) else "table.term",
                term=say.term(test.term),
            ),
            "member",
            p=say.p(test.p),
        )
        for test in predictor.interactions
        if test.p is not None
    ]


def _compared(
    results: Results,
    say: Translator,
    label: str,
    role: Literal["plain", "member"],
    comparison: Comparison,
    observed: str = "",
) -> _Line:
    scale = Scale.of(results.fit.link, say)
    estimate = comparison.adjusted
    crude = say.interval(comparison.crude, scale.format) if comparison.crude else say("phrase.no_crude")
    crude = "" if comparison.given else crude
    span, p = (span_of(estimate, scale.shown), estimate.p) if estimate else (None, None)
    return _Line(label, role, observed, crude, say.interval(estimate, scale.format), say.p(p), span)


def _counts(rate: Rate | None) -> str:
    if rate is None or not rate.trials:
        return ""
    return f"{numbers.count(rate.events)}/{numbers.count(rate.trials)} ({numbers.percent(rate.events / rate.trials)})"


def _means(say: Translator, predictor: Predictor) -> str:
    first, second = predictor.with_event, predictor.without_event
    if first is None or second is None:
        return ""
    shown = numbers.means((first.mean, first.sd), (second.mean, second.sd))
    return say("table.versus", first=shown[0], second=shown[1])


SECTION = SectionSpec("ratios", section)
