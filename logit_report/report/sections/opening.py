"""Pieces for a first screen and a terminal: what was modelled on which rows, the warnings, the findings and the AUC."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers
from ...i18n.strings import visible
from ...results.performance import Validation
from ...results.predictors import Predictor
from ...results.results import Results
from .. import sentences
from ..blocks import Block, Paragraph
from ..events import counted
from ..translator import Translator, each
from ..vocabulary import Scale, has_probabilities, sample_shows_risk

SHOWN = 3


def sample_blocks(results: Results, say: Translator) -> Iterator[Block]:
    yield Paragraph(sample(results, say), "lead")


def warning_blocks(results: Results, say: Translator) -> Iterator[Block]:
    """The gravest few, if there is a section of checks to hold the rest."""
    checks = say.places.section("checks") if len(results.findings) > SHOWN else ""
    for finding in results.findings[: SHOWN if checks else None]:
        yield Paragraph(say.tell(finding.message), "warning", say("lead.warning"))
    if checks:
        yield Paragraph(say("lead.more_warnings", count=len(results.findings) - SHOWN, section=checks), "note")
    if results.data.case_control:
        yield rate_caveat(results, say)


def warning_lines(results: Results, say: Translator) -> Iterator[str]:
    yield from (say.join([say("lead.warning"), finding.in_full]) for finding in results.findings)
    if results.data.case_control:
        yield rate_caveat(results, say).text


def prediction_blocks(results: Results, say: Translator) -> Iterator[Block]:
    if validation := results.validation:
        useless = validation.predicts_nothing
        yield Paragraph(prediction(results, say), "warning" if useless else "body", say("lead.prediction"))


def choice_blocks(results: Results, say: Translator) -> Iterator[Block]:
    if results.choices:
        yield Paragraph(choices(results, say), "note", say("lead.chosen"))


def choice_lines(results: Results, say: Translator) -> Iterator[str]:
    if results.choices:
        yield say.join([say("lead.chosen"), choices(results, say)])


def rate_caveat(results: Results, say: Translator) -> Paragraph:
    """Goes beside every probability, or says why there are none."""
    data = results.data
    if not has_probabilities(results):
        return Paragraph(say("lead.case_control"), "note")
    if data.case_control:
        return Paragraph(say("lead.prevalence", share=results.options.prevalence), "note")
    return Paragraph(say("lead.sample_rate"), "note")


def subtitle(results: Results, say: Translator) -> str:
    fit = results.fit
    parts = [say(f"lead.model_{fit.link}"), say.tell(fit.name)]
    return " · ".join([*parts, *([say("phrase.list", items=files)] if (files := results.data.files) else [])])


def sample(results: Results, say: Translator) -> str:
    data = results.data
    counts = {"events": data.events, "trials": data.trials, "share": data.events / data.trials, "rows": data.rows_used}
    kind = "grouped" if data.grouped else "labelled" if say.event == visible(data.outcome_label) else "events"
    told = [say(f"lead.{kind}", outcome=data.outcome, value=data.event, **counts)]
    if not sample_shows_risk(results):
        told = [say("lead.cases_and_controls", cases=data.events, controls=data.trials - data.events)]
    if data.grouped and say.event != visible(data.outcome_label) and counted(data.outcome) != data.outcome:
        told.append(say("lead.counted", outcome=data.outcome))
    if data.weights and not data.grouped:
        told.append(say("lead.weighted", **counts))
    if len(data.other_levels) > 1:
        told.append(say("lead.against", others=data.other_levels))
    if data.rows_incomplete:
        worst = sorted((item for item in data.missing.items() if item[1]), key=lambda item: -item[1])
        gaps = [say("item.gap", name=say.label(name), count=count) for name, count in worst]
        warned = any(finding.code == "missing" for finding in results.findings[:SHOWN])
        told.append(
            say(
                "lead.incomplete" if warned else "lead.incomplete_by",
                count=data.rows_incomplete,
                read=data.rows_read,
                gaps=gaps,
            )
        )
    if data.rows_empty:
        told.append(say("lead.empty", count=data.rows_empty))
    if data.rows_test:
        told.append(say("lead.held_out", count=data.rows_test))
    if prepared := [step for step in data.exclusions if step.kind in ("condition", "sums")]:
        told.append(
            say("lead.excluded", count=sum(step.rows for step in prepared), reasons=[step.reason for step in prepared])
        )
    if not data.exclusions:
        told.append(say("lead.complete"))
    if data.fills:
        told.append(say("lead.imputed", names=filled(results, say)))
    return say.join(told)


def filled(results: Results, say: Translator) -> list[str]:
    return [say.label(fill.column) for fill in results.data.fills]


def by_strength(results: Results) -> list[Predictor]:
    return sorted(results.predictors, key=lambda predictor: -predictor.strength)


def strongest(results: Results, say: Translator) -> list[str]:
    scale = Scale.of(results.fit.link, say)
    ranked, dose = by_strength(results), results.dose
    medians = []
    if dose and sample_shows_risk(results):
        ranked.sort(key=lambda predictor: predictor.variable.name != dose.variable.name)
        if len(dose.curves) <= SHOWN:
            medians = [sentences.median_dose(say, dose.variable.label, curve) for curve in dose.curves]
            medians += [sentences.held_doses(say, dose)] * any(medians)
    told = [
        say.join(
            [
                sentences.headline(results, say, predictor),
                "" if scale.is_ratio else sentences.probabilities(results, say, predictor),
            ]
        )
        for predictor in ranked[:SHOWN]
    ]
    return [text for text in (*told[:1], say.join(medians), *told[1:]) if text][:SHOWN]


def discrimination(validation: Validation, say: Translator) -> str:
    lead = validation.validated or validation.apparent
    value, limits = say.parts(lead.auc, each(numbers.score))
    auc = say("phrase.interval", value=value, limits=say("phrase.limits", limits=limits)) if limits else value
    kind = "test" if validation.test else "cross_validated" if validation.cross_validated else "apparent"
    verdict = say("lead.predicts_nothing") if validation.predicts_nothing else ""
    return say.join([say(f"lead.auc_{kind}", auc=auc), verdict])


def prediction(results: Results, say: Translator) -> str:
    return discrimination(results.validation, say) if results.validation else ""


def choices(results: Results, say: Translator) -> str:
    """On one line. The main table shows the reference levels, so many of them are not listed again."""
    made = results.choices
    others = [choice for choice in made if choice.option != "--reference"]
    if len(made) - len(others) > 2:
        briefs = [*(say.tell(choice.brief) for choice in others), say("lead.references")]
    else:
        briefs = [say.tell(choice.brief) for choice in made]
    return say("lead.choices", choices=say.series(briefs, apart=True))
