"""From a plan and its fit to the results that every report draws on."""

from __future__ import annotations

import platform
from importlib import metadata
from statistics import fmean

from ..core.progress import Stage, announce, counted
from ..diagnostics.checks import run_checks
from ..diagnostics.influence import influential_rows
from ..inference.intervals import IrregularProfileError, with_wald_intervals
from ..inference.population import probability_note
from ..inference.predictors import Described, describe
from ..models.design_matrix import alias_findings
from ..models.fit import Fit
from ..results.findings import by_gravity
from ..results.performance import Validation
from ..results.results import Results
from ..sample.plan import Plan
from ..validation.averaged import averaged
from ..validation.cross_validation import apparent_scores, validate
from ..validation.metrics import Scores
from ..version import __version__
from .fit_summary import summarise
from .majority import by_majority, typical_rows
from .registry import COMMON_ANALYSES
from .saved_model import saved_model
from .workflow import Context, Workflow


def analyse(plan: Plan, fit: Fit, workflow: Workflow, command: tuple[str, ...]) -> Results:
    announce(Stage.INTERVALS)
    try:
        described = describe(fit)
    except IrregularProfileError:
        if fit.spec.options.ci:
            raise
        fit = with_wald_intervals(fit)
        described = describe(fit)
    results = _common_results(plan, fit, described, workflow, command)
    announce(Stage.FURTHER)
    for further in (*COMMON_ANALYSES, *workflow.analyses):
        if supplement := further(Context(plan, fit, results)):
            results = results.with_supplement(supplement)
    return workflow.conclude(results)


def _common_results(
    plan: Plan,
    fit: Fit,
    described: Described,
    workflow: Workflow,
    command: tuple[str, ...],
) -> Results:
    options, design = fit.spec.options, fit.design
    announce(Stage.VALIDATING)
    # Under multiple imputation each completed sample is validated and checked. Otherwise there is one.
    scores = [
        None if it.prediction_params is None else apparent_scores(it.design, it.prediction_params, it.threshold)
        for it in fit.completed
    ]
    each, versions = list(zip(fit.completed, scores, strict=True)), _versions()
    validations: list[Validation] = []
    for it, own in counted(each):
        if own:
            validations.append(validate(plan, it, own, workflow.cross_validates, next(iter(validations), None)))
    tjur = [_tjur(own) for own in scores if own]

    announce(Stage.CHECKING)
    tally = scores[0] and scores[0].tally
    influential = [influential_rows(it, own and own.tally) for it, own in each]
    checks, findings = by_majority(
        [run_checks(it, described, rows, own and own.tally) for (it, own), rows in zip(each, influential, strict=True)]
    )
    return Results(
        options=options,
        command=command,
        versions=versions,
        distributed=not design.blocks.local,
        binned=any(it.binned for it in ([tally] if tally else fit.sample.tallies.values())),
        data=plan.account,
        expanded_rows=round(design.totals.expanded_rows),
        fit=summarise(fit, described.terms, fmean(tjur) if tjur else None, versions),
        model=saved_model(fit),
        probability_note=probability_note(fit),
        coefficients=described.coefficients,
        terms=described.terms,
        predictors=described.predictors,
        checks=tuple(checks),
        influential=tuple(typical_rows(influential)),
        validation=averaged(validations, fit.level) if validations else None,
        ascent=fit.ascent,
        findings=by_gravity([*plan.findings, *alias_findings(fit.design), *findings]),
        choices=(*plan.choices, *fit.choices),
    )


def _tjur(scores: Scores) -> float:
    """The mean prediction for those with the event, less that for the others."""
    events, others = float(scores.tally.events.sum()), float(scores.tally.others.sum())
    return scores.predicted_for_events / events - scores.predicted_for_others / others


def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("statsmodels", "numpy", "scipy")}
    return {"logit_report": __version__, "Python": platform.python_version(), **libraries}
