"""From a plan and its fit to the results that every report draws on."""

from __future__ import annotations

import platform
from collections.abc import Callable
from importlib import metadata

from ..diagnostics.checks import run_checks
from ..diagnostics.influence import influential_rows
from ..inference.dose import dose_response
from ..inference.intervals import IrregularProfileError, with_wald_intervals
from ..inference.predictors import describe
from ..models.binomial import BinomialFit
from ..models.design_matrix import alias_findings
from ..models.fit import Fit
from ..results.findings import by_gravity
from ..results.results import Results
from ..results.saved_model import SavedModel
from ..sample.plan import Plan
from ..validation.cross_validation import apparent_scores, validate
from ..version import __version__
from .fit_summary import summarise


def analyse(plan: Plan, fit: Fit, command: tuple[str, ...], progress: Callable[[str], None]) -> Results:
    spec, options, design = fit.spec, fit.spec.options, fit.design
    dose = dose_response(fit, spec.dose) if spec.dose else None

    progress("intervals")
    try:
        described = describe(fit)
    except IrregularProfileError:
        if options.ci:
            raise
        fit = with_wald_intervals(fit)
        described = describe(fit)

    progress("validating")
    assert isinstance(fit, BinomialFit)
    scores = apparent_scores(design, fit.params, options.threshold)
    validation = validate(plan, fit, scores)
    totals, versions = design.totals, _versions()
    others = totals.weighted_trials - totals.weighted_events
    r2_tjur = scores.predicted_for_events / totals.weighted_events - scores.predicted_for_others / others

    progress("checking")
    influential = influential_rows(fit, scores.tally)
    checks, findings = run_checks(fit, described, influential, scores.tally)
    covariance = None if fit.vcov is None else tuple(map(tuple, fit.vcov.tolist()))
    return Results(
        options=options,
        command=command,
        versions=versions,
        distributed=not design.blocks.local,
        binned=scores.tally.binned,
        data=plan.account,
        fit=summarise(fit, described.terms, r2_tjur, versions),
        model=SavedModel(
            options.link, fit.design_info, tuple(fit.params.tolist()), covariance, fit.critical, spec.offset
        ),
        probability_note=fit.probability_note,
        coefficients=described.coefficients,
        terms=described.terms,
        predictors=described.predictors,
        dose=dose,
        checks=tuple(checks),
        influential=tuple(influential),
        validation=validation,
        ascent=fit.solution.ascent,
        findings=by_gravity([*plan.findings, *alias_findings(fit.design_info), *fit.findings, *findings]),
        choices=(*plan.choices, *fit.choices),
    )


def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("statsmodels", "numpy", "scipy")}
    return {"logit_report": __version__, "Python": platform.python_version(), **libraries}
