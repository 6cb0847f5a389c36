"""The main table: each predictor's odds ratios, with a forest plot on the same rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...i18n import numbers
from ...results.predictors import Comparison, Predictor, Rate
from ..axes import PlottedEstimate, linear_axis, ratio_axis
from ..blocks import Block, Caption, Disclosure, Forest, Row, Section, Table
from ..sentences import is_contrast_of_contrasts
from ..voice import Voice, exp, span_of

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


def section(say: Voice) -> Section:
    lines: list[_Line] = []
    folds: list[Block] = []
    for predictor in say.results.predictors:
        own = _lines(say, predictor)
        if len(predictor.variable.levels) > MOST_LEVELS or len(predictor.comparisons) > _MOST_COMPARISONS:
            title = say("table.folded_title", name=predictor.variable.label)
            folds.append(Disclosure(title, (_table(say, Caption(""), own, plotted=False),)))
            own = [own[0], _Line(say("table.folded"), "member"), *_interactions(say, predictor)]
        lines += own
    caption = say.caption("table", say("table.odds" if say.odds else "table.link", link=say.link))
    return Section("ratios", say.measure("title"), (_table(say, caption, lines, plotted=True), *folds))


def _table(say: Voice, caption: Caption, lines: Sequence[_Line], plotted: bool) -> Table:
    predictors, measure = say.results.predictors, say.measure("short")
    kinds = {"counts" if predictor.variable.levels else "means" for predictor in predictors}
    crude = say.adjusted and any(each.crude for predictor in predictors for each in predictor.comparisons)
    adjusted = say("table.adjusted", measure=measure) if say.adjusted else say("table.alone", measure=measure)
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
            ratio_axis(say("table.log_scale", measure=adjusted), spans) if say.odds else linear_axis(adjusted, ends, 0)
        )
        clipped = say("table.arrow") * any(not axis.low <= end <= axis.high for end in ends)
        forest = Forest(
            axis, columns.index("adjusted"), say.join([say("table.forest", heading=headings["adjusted"]), clipped])
        )
    notes = _notes(say, lines, "means" in kinds, crude) if plotted else ()
    return Table(caption, tuple(headings[name] for name in columns), rows, notes, forest=forest)


def _notes(say: Voice, lines: Sequence[_Line], means: bool, crude: bool) -> tuple[str, ...]:
    results = say.results
    predictors = results.predictors
    cells = " ".join(line.adjusted + line.crude * crude for line in lines)
    lone_lr = results.fit.ci == "wald" and any(term.test == "lr" for term in results.terms)
    notes = {
        "abbreviations": say.odds and say.has_intervals,
        "no_odds": not say.odds,
        "means": means,
        "adjusted": say.adjusted,
        "crude": crude,
        inference(say): True,
        "whole_term_lr" if lone_lr else "whole_term": any(line.p and not line.adjusted for line in lines),
        "conditional": any(predictor.interactions for predictor in predictors),
        "settings_cut": any(predictor.settings_cut for predictor in predictors),
        "not_estimable": say("phrase.not_estimable") in cells,
        "no_crude": say("phrase.no_crude") in cells,
        "imputed": bool(results.data.imputed) and say.has_intervals,
    }
    return (say.join(say(f"footnote.{key}", link=say.link) for key, wanted in notes.items() if wanted),)


def inference(say: Voice) -> str:
    """Which kind of interval and p-value the fit gives, as a catalogue key."""
    fit = say.results.fit
    if fit.ci == "none":
        return "ridge"
    if fit.method == "firth":
        return f"firth_{fit.ci}"
    if fit.covariance != "model":
        return fit.covariance
    return "wls" if fit.method == "wls" else fit.ci


def _lines(say: Voice, predictor: Predictor) -> list[_Line]:
    name, comparisons = say.label(predictor.variable.name), predictor.comparisons
    means = _means(say, predictor)
    if not comparisons:
        return [_Line(name, "plain", means, adjusted=say("phrase.not_estimable"))]
    first, conditional = comparisons[0], any(comparison.given for comparison in comparisons)
    if len(comparisons) == 1 and first.kind in ("step", "fold") and not conditional:
        return [_compared(say, say("table.per", name=name, contrast=say.contrast(first)), "plain", first, means)]
    whole = predictor.whole
    lines = [_Line(name, "group", means, p=say.p(whole.p if whole and whole.df > 1 and not conditional else None))]
    if predictor.variable.levels:
        lines += _levels(say, predictor, conditional)
    if conditional or not predictor.variable.levels:
        order = list(dict.fromkeys(comparison.to for comparison in comparisons))
        for comparison in sorted(comparisons, key=lambda comparison: order.index(comparison.to)):
            label = say.contrast(comparison)
            if comparison.given:
                label = say("table.where", contrast=label, where=say.settings(comparison.given))
            lines.append(_compared(say, label, "member", comparison))
    return lines + _interactions(say, predictor)


def _levels(say: Voice, predictor: Predictor, conditional: bool) -> list[_Line]:
    rates = {rate.at: rate for rate in predictor.observed}
    comparisons = {comparison.to: comparison for comparison in predictor.comparisons}
    lines, first = [], predictor.variable.levels[0]
    for level in predictor.variable.levels:
        label, counts = say.value(level), _counts(rates.get(level))
        if conditional:
            lines.append(_Line(label, "member", counts))
        elif level == first:
            reference = say("table.reference", value=int(say.odds))
            lines.append(
                _Line(label, "member", counts, reference, reference, span=PlottedEstimate(int(say.odds), hollow=True))
            )
        else:
            comparison = comparisons[level]
            lines.append(
                _compared(
                    say, label if comparison.start == first else say.contrast(comparison), "member", comparison, counts
                )
            )
    return lines


def _interactions(say: Voice, predictor: Predictor) -> list[_Line]:
    return [
        _Line(
            say("table.interaction" if is_contrast_of_contrasts(say, test) else "table.term", term=say.term(test.term)),
            "member",
            p=say.p(test.p),
        )
        for test in predictor.interactions
        if test.p is not None
    ]


def _compared(
    say: Voice, label: str, role: Literal["plain", "member"], comparison: Comparison, observed: str = ""
) -> _Line:
    estimate = comparison.adjusted
    crude = say.interval(comparison.crude, say.compared) if comparison.crude else say("phrase.no_crude")
    crude = "" if comparison.given else crude
    span, p = (span_of(estimate, exp if say.odds else float), estimate.p) if estimate else (None, None)
    return _Line(label, role, observed, crude, say.interval(estimate, say.compared), say.p(p), span)


def _counts(rate: Rate | None) -> str:
    if rate is None or not rate.trials:
        return ""
    return f"{numbers.count(rate.events)}/{numbers.count(rate.trials)} ({numbers.percent(rate.events / rate.trials)})"


def _means(say: Voice, predictor: Predictor) -> str:
    first, second = predictor.with_event, predictor.without_event
    if first is None or second is None:
        return ""
    shown = numbers.means((first.mean, first.sd), (second.mean, second.sd))
    return say("table.versus", first=shown[0], second=shown[1])
