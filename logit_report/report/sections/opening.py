"""Pieces for a first screen and a terminal: who was studied, the findings, the warnings and the AUC."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...i18n import precision
from ...results.findings import Finding
from ...results.performance import Validation
from ...results.predictors import Predictor
from ...results.results import Results
from .. import sentences
from ..blocks import Block, Bullets, Paragraph
from ..events import counted
from ..translator import Translator
from ..vocabulary import Scale, has_probabilities, is_named_case, records, sample_shows_risk
from . import imputation

SHOWN = 3


def sample_blocks(results: Results, say: Translator) -> Iterator[Block]:
    yield Paragraph(sample(results, say), "lead")


def finding_blocks(results: Results, say: Translator) -> Iterator[Block]:
    """The strongest findings, said to be such: picked from many, they look surer than they are."""
    count = len(results.predictors)
    if count > 1:
        tests = [test for one in results.predictors for test in (one.whole, *one.interactions) if test]
        p_values = [test.p for test in tests if test.p is not None]
        if p_values and min(p_values) >= say.alpha:
            yield Paragraph(say("lead.none_clear", count=count))
        else:
            yield Paragraph(say("lead.strongest" if count > SHOWN else "lead.in_order", count=count))
    yield Bullets(tuple(strongest(results, say)))


def warning_blocks(results: Results, say: Translator) -> Iterator[Block]:
    """The gravest few, in brief, if there is a section of checks to hold the rest."""
    kinds = like_warnings(results)
    checks = say.places.section("checks") if kinds else ""
    told = [in_brief(say, kind) for kind in kinds[:SHOWN]] if checks else [in_whole(say, kind) for kind in kinds]
    if more := len(kinds) - len(told):
        told[-1] = say.join([told[-1], say("lead.more_warnings", count=more, section=checks)])
    yield from (Paragraph(text, "warning", say("lead.warning")) for text in told)
    if results.data.case_control:
        yield rate_caveat(results, say)


def like_warnings(results: Results) -> list[list[Finding]]:
    """The findings by their kind, the gravest first. Each kind makes one warning.

    A leak that was kept out of the model casts no doubt on the results, so it comes after those that do.
    """
    kinds: dict[tuple[bool, str], list[Finding]] = {}
    for finding in results.findings:
        averted = finding.code == "leak" and results.model.design_info.variables.keys().isdisjoint(finding.columns)
        kinds.setdefault((averted, finding.code), []).append(finding)
    return [kinds[key] for key in sorted(kinds, key=lambda key: key[0])]


def in_whole(say: Translator, kind: Sequence[Finding]) -> str:
    return say.join(dict.fromkeys(say.tell(finding.message) for finding in kind))


def in_brief(say: Translator, kind: Sequence[Finding]) -> str:
    first, *rest = kind
    others = [*dict.fromkeys(name for finding in rest for name in finding.columns if name not in first.columns)]
    if len(rest) > 1 and others:
        return say.join([first.brief or first.message, say("lead.likewise", names=others)])
    return say.join(finding.brief or finding.message for finding in kind)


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
    counts = {"events": data.events, "trials": data.trials, "share": data.share, "rows": results.expanded_rows}
    told = [say("lead.grouped" if data.grouped else "lead.events", **counts)]
    if data.weighted_share is not None:
        told = [say("survey.events", **counts)]
    if not sample_shows_risk(results):
        sampled = "lead.cases_alone" if is_named_case(results) else "lead.cases_and_controls"
        told = [say(sampled, cases=data.events, controls=data.trials - data.events)]
    told += map(say.tell, data.design)
    if data.grouped and data.outcome_label == data.outcome != counted(data.outcome):
        told.append(say("lead.counted", outcome=data.outcome))
    if len(data.other_levels) > 1:
        told.append(say("lead.against", others=data.other_levels))
    if data.rows_incomplete:
        worst = sorted((item for item in data.missing.items() if item[1]), key=lambda item: -item[1])
        gaps = [say("item.gap", name=say.label(name), count=count) for name, count in worst]
        warned = any(kind[0].code == "missing" for kind in like_warnings(results)[:SHOWN])
        key = "lead.incomplete" if warned else "lead.incomplete_by"
        told.append(say(key, count=records(results, say, data.rows_incomplete), gaps=gaps))
    if data.rows_empty:
        told.append(say("lead.empty", count=records(results, say, data.rows_empty)))
    if data.rows_test:
        told.append(say("lead.held_out", count=records(results, say, data.rows_test)))
    if prepared := [step for step in data.exclusions if step.kind in ("condition", "sums")]:
        count = records(results, say, sum(step.rows for step in prepared))
        told.append(say("lead.excluded", count=count, reasons=[step.reason for step in prepared]))
    if not data.exclusions:
        told.append(say("lead.complete"))
    told.append(imputation.lead(results, say))
    if data.fills:
        told.append(say("lead.imputed", names=[say.label(fill.column) for fill in data.fills]))
    return say.join(told)


def by_strength(results: Results) -> list[Predictor]:
    return sorted(results.predictors, key=lambda predictor: -predictor.strength)


def strongest(results: Results, say: Translator) -> list[str]:
    scale = Scale.of(results.fit.link, say)
    told = [
        say.join(
            [
                sentences.headline(results, say, predictor),
                "" if scale.is_ratio else sentences.probabilities(results, say, predictor),
            ]
        )
        for predictor in by_strength(results)[:SHOWN]
    ]
    return [text for text in told if text]


def discrimination(validation: Validation, say: Translator) -> str:
    lead = validation.validated or validation.apparent
    auc = say.with_limits(lead.auc, precision.SCORE)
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
