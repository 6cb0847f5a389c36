"""The first screen: what was modelled on which rows, the warnings, the main findings and how well it predicts."""

from __future__ import annotations

from ...i18n import numbers
from ...i18n.strings import visible
from ...results.predictors import Predictor
from .. import sentences
from ..blocks import Block, Bullets, Paragraph
from ..events import counted
from ..voice import Voice, each

SHOWN = 3


def blocks(say: Voice) -> list[Block]:
    results = say.results
    shown: list[Block] = [Paragraph(sample(say), "lead")]
    shown += [Paragraph(text, "warning", say("lead.warning")) for text in warnings(say)]
    if len(results.findings) > SHOWN:
        shown.append(Paragraph(say("lead.more_warnings", count=len(results.findings) - SHOWN), "note"))
    if results.data.case_control:
        shown.append(say.rate_caveat())
    shown.append(Bullets(tuple(strongest(say))))
    useless = results.validation.predicts_nothing
    shown.append(Paragraph(prediction(say), "warning" if useless else "body", say("lead.prediction")))
    if results.choices:
        shown.append(Paragraph(choices(say), "note", say("lead.chosen")))
    return shown


def subtitle(say: Voice) -> str:
    fit = say.results.fit
    parts = [say(f"lead.model_{fit.link}"), say(f"lead.method_{fit.method}")]
    return " · ".join([*parts, *([say("phrase.list", items=files)] if (files := say.results.data.files) else [])])


def sample(say: Voice) -> str:
    data = say.results.data
    counts = {"events": data.events, "trials": data.trials, "share": data.events / data.trials, "rows": data.rows_used}
    kind = "grouped" if data.grouped else "labelled" if say.event == visible(data.outcome_label) else "events"
    told = [say(f"lead.{kind}", outcome=data.outcome, value=data.event, **counts)]
    if data.grouped and say.event != visible(data.outcome_label) and counted(data.outcome) != data.outcome:
        told.append(say("lead.counted", outcome=data.outcome))
    if data.weights and not data.grouped:
        told.append(say("lead.weighted", **counts))
    if len(data.other_levels) > 1:
        told.append(say("lead.against", others=data.other_levels))
    if data.rows_incomplete:
        worst = sorted((item for item in data.missing.items() if item[1]), key=lambda item: -item[1])
        gaps = [say("item.gap", name=say.label(name), count=count) for name, count in worst]
        warned = any(finding.code == "missing" for finding in say.results.findings[:SHOWN])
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
    if not (data.rows_incomplete or data.rows_empty or data.rows_test):
        told.append(say("lead.complete"))
    if data.imputed:
        told.append(say("lead.imputed", names=filled(say)))
    return say.join(told)


def filled(say: Voice) -> list[str]:
    return [say.label(note.values["column"]) for note in say.results.data.imputed]


def warnings(say: Voice) -> list[str]:
    return [say.tell(finding.message) for finding in say.results.findings[:SHOWN]]


def by_strength(say: Voice) -> list[Predictor]:
    return sorted(say.results.predictors, key=lambda predictor: -predictor.strength)


def strongest(say: Voice) -> list[str]:
    ranked, dose = by_strength(say), say.results.dose
    medians = []
    if dose:
        ranked.sort(key=lambda predictor: predictor.variable.name != dose.variable.name)
        if len(dose.curves) <= SHOWN:
            medians = [sentences.median_dose(say, dose.variable.label, curve) for curve in dose.curves]
            medians += [sentences.held_doses(say, dose)] * any(medians)
    told = [
        say.join([sentences.headline(say, predictor), "" if say.odds else sentences.probabilities(say, predictor)])
        for predictor in ranked[:SHOWN]
    ]
    return [text for text in (*told[:1], say.join(medians), *told[1:]) if text][:SHOWN]


def discrimination(say: Voice, caveat: str = "") -> str:
    validation = say.results.validation
    lead = validation.validated or validation.apparent
    value, limits = say.parts(lead.auc, each(numbers.score))
    auc = say("phrase.interval", value=value, limits=say("phrase.limits", limits=limits)) if limits else value
    kind = "test" if validation.test else "cross_validated" if validation.cross_validated else "apparent"
    verdict = say("lead.predicts_nothing") if validation.predicts_nothing else ""
    return say.join([say(f"lead.auc_{kind}", auc=auc), caveat if limits else "", verdict])


def prediction(say: Voice) -> str:
    """The AUC where it stands apart from the notes of its section."""
    dependent = any(note.key.endswith(".dependent") for note in say.results.validation.notes)
    return discrimination(say, say("lead.auc_dependent") * dependent)


def choices(say: Voice) -> str:
    """On one line. The main table shows the reference levels, so many of them are not listed again."""
    made = say.results.choices
    others = [choice for choice in made if choice.option != "--reference"]
    if len(made) - len(others) > 2:
        briefs = [*(say.tell(choice.brief) for choice in others), say("lead.references")]
    else:
        briefs = [say.tell(choice.brief) for choice in made]
    return say("lead.choices", choices=say.series(briefs, apart=True))
