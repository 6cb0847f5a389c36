"""The report of `validate`: how well does a saved model do on other data?"""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers, precision
from ...results.external import ExternalValidation
from ..blocks import Block, KeyFigure, KeyFigures, Paragraph
from ..layout import Layout
from ..presentation import Presentation
from ..sections import calibration, external, thresholds
from ..translator import Translator
from ..vocabulary import answer, event_name


def _translator(found: ExternalValidation, presentation: Presentation) -> Translator:
    outcome = found.development.outcome
    label, others = outcome.variable.label, [it for it in outcome.variable.levels if it not in outcome.events]
    yes_or_no = [answer(level, label) for level in (*outcome.events, *others)] == [True, False]
    level = None if yes_or_no else " / ".join(outcome.events)
    return Translator(
        presentation.lang,
        event=event_name(presentation.lang, label, level, grouped=bool(outcome.size)),
        labels={it.variable.name: it.variable.label for it in found.shifts},
        level=found.options.level,
        decimals=presentation.decimals,
    )


def _subtitle(found: ExternalValidation, say: Translator) -> str:
    return " · ".join(filter(None, [say("external.subtitle"), found.model_file, say("phrase.list", items=found.files)]))


def _sample(found: ExternalValidation, say: Translator) -> str:
    counts = {"events": found.events, "individuals": found.individuals, "share": found.events / found.individuals}
    told = [say("external.sample", **counts) if found.shows_risk else say("external.sample_by_outcome", **counts)]
    if found.rows.unscored:
        told.append(say("external.unscored", count=found.rows.unscored))
    return say.join(told)


def _key_figures(found: ExternalValidation, say: Translator) -> Iterator[KeyFigure]:
    performance = found.performance
    yield KeyFigure("AUC", *say.named_limits(performance.auc, precision.SCORE))
    yield KeyFigure(
        say("external.observed_expected"), *say.named_limits(performance.observed_expected, precision.MEASURE)
    )
    if performance.calibration_slope:
        yield KeyFigure(say("external.slope"), *say.named_limits(performance.calibration_slope, precision.MEASURE))
    yield KeyFigure(say("performance.brier"), numbers.score(performance.brier))


def _verdicts(found: ExternalValidation, say: Translator) -> Iterator[str]:
    performance, trained = found.performance, found.development
    told = [say("external.auc", auc=say.with_limits(performance.auc, precision.SCORE))]
    if trained.auc is not None:
        auc = numbers.score(trained.auc)
        told.append(
            say("external.auc_validated", auc=auc) if trained.auc_validated else say("external.auc_apparent", auc=auc)
        )
    if performance.auc.low is not None and performance.auc.low <= 0.5:
        told.append(say("lead.predicts_nothing"))
    yield say.join(told)
    yield calibration.in_words(say, performance) if found.shows_risk else say("external.ranks_only")


def _opening(found: ExternalValidation, say: Translator) -> Iterator[Block]:
    yield Paragraph(_sample(found, say), "lead")
    if found.shows_risk:
        yield KeyFigures(tuple(_key_figures(found, say)))
    yield from map(Paragraph, _verdicts(found, say))
    yield from (Paragraph(say.tell(it.message), "warning", say("lead.warning")) for it in found.findings)


def _summary(found: ExternalValidation, say: Translator) -> Iterator[str]:
    yield _sample(found, say)
    yield from _verdicts(found, say)
    if found.shows_risk:
        yield thresholds.in_words(say, found.performance)
    yield from (say.join([say("lead.warning"), it.in_full]) for it in found.findings)


EXTERNAL = Layout[ExternalValidation](
    translator=_translator,
    title=lambda _, say: say("external.title"),
    subtitle=_subtitle,
    opening=_opening,
    summary=_summary,
    sections=external.SECTIONS,
    appendix=external.APPENDIX,
)
