"""The statistics from end to end: a `Study` in, `Results` out."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..design.links import LINKS
from ..diagnostics.checks import run_checks
from ..diagnostics.influence import influential_rows
from ..inference.dose import dose_response
from ..inference.predictors import IrregularProfileError, describe
from ..models.covariance import choose_errors, measure_dispersion, with_errors
from ..models.design_matrix import Design, build_design
from ..models.engine.kernel import ModelRows, solve
from ..models.engine.solver import Likelihood, maximise
from ..models.estimators import Estimation, estimate, null_start
from ..models.fitted import Fitted
from ..results.findings import Choice, choice
from ..results.fit import FitSummary
from ..results.results import Results
from ..results.saved_model import SavedModel
from ..sample.study import Study
from ..spec.options import Options
from ..validation.cross_validation import apparent_scores, validate
from ..validation.metrics import Scores

# The gravest first: those that can overturn the conclusions, then those that qualify them.
_GRAVITY = (
    "leak sentinel total_level separation overdispersion clustered few_clusters near_miss missing nonlinearity "
    "influence few_events collinearity miscalibration imputed aliased duplicate"
)


@dataclass(frozen=True)
class Analysed:
    results: Results
    design: Design
    fitted: Fitted


def analyse(
    study: Study, options: Options, command: tuple[str, ...], versions: dict[str, str], progress: Callable[[str], None]
) -> Analysed:
    progress("fitting")
    design, aliased = build_design(study, LINKS[options.link])
    estimation = estimate(study, design, options)
    dispersion = measure_dispersion(design, estimation.best) if study.summary.grouped else None
    errors = choose_errors(study, design, estimation, dispersion, options)
    (fitted,) = with_errors(design, [(estimation.likelihood, estimation.best)], errors)
    dose = dose_response(study, design, fitted, study.dose) if study.dose else None

    progress("intervals")
    try:
        coefficients, tests, predictors = describe(study, design, estimation, fitted)
    except IrregularProfileError:
        if options.ci:
            raise
        fitted = replace(fitted, errors=errors._replace(profiled=False, likelihood_tests=False))
        coefficients, tests, predictors = describe(study, design, estimation, fitted)

    progress("validating")
    scores = apparent_scores(design, study, fitted.best.beta, options.threshold)
    validation = validate(study, design, estimation, fitted, scores, options)
    fit = _summary(study, design, estimation, fitted, scores, options)

    progress("checking")
    influential = influential_rows(study, design, fitted, scores.tally, dispersion, fit.deviance)
    checks, findings = run_checks(
        study,
        design,
        estimation,
        fitted,
        coefficients=coefficients,
        tests=tests,
        influential=influential,
        dispersion=dispersion,
        scores=scores.tally,
        deviance=fit.deviance,
    )
    findings = sorted([*study.findings, *aliased, *findings], key=lambda it: _GRAVITY.split().index(it.code))

    covariance = None if fitted.covariance is None else tuple(map(tuple, fitted.covariance.tolist()))
    beta = tuple(fitted.best.beta.tolist())
    results = Results(
        options=options,
        command=command,
        versions=versions,
        distributed=not design.blocks.local,
        binned=scores.tally.binned,
        data=study.summary,
        fit=fit,
        model=SavedModel(options.link, design.design_info, beta, covariance, fitted.critical, study.offset),
        coefficients=tuple(coefficients),
        terms=tuple(tests),
        predictors=tuple(predictors),
        dose=dose,
        checks=tuple(checks),
        influential=tuple(influential),
        validation=validation,
        ascent=estimation.ascent,
        findings=tuple(findings),
        choices=(*study.choices, *_choices(fit, errors.profiled, options)),
    )
    return Analysed(results, design, fitted)


def _summary(
    study: Study, design: Design, estimation: Estimation, fitted: Fitted, scores: Scores, options: Options
) -> FitSummary:
    totals, constants, errors = design.totals, estimation.constants, fitted.errors
    intercept_only = Likelihood(ModelRows(design.blocks, design.link, (0,)), totals.trials)
    null = solve(maximise(intercept_only, null_start(design, 1, study), 1e-12)).value
    reached = fitted.best.point.loglik
    loglik = reached + constants.binomial
    comparable = estimation.method in ("ml", "gradient") and errors.kind != "quasi"
    return FitSummary(
        method=estimation.method,
        link=options.link,
        engine="statsmodels" if estimation.by_statsmodels else "kernel",
        covariance=errors.kind,
        ci="none" if errors.kind == "none" else "profile" if errors.profiled else "wald",
        level=options.level,
        t_df=fitted.t_df,
        clusters=study.clusters,
        penalty=options.ridge_penalty if estimation.method == "ridge" else None,
        loglik=loglik,
        aic=2 * design.size - 2 * loglik if comparable else None,
        bic=math.log(totals.trials) * design.size - 2 * loglik if comparable else None,
        deviance=max(0.0, 2 * (constants.saturated - reached)),
        null_deviance=max(0.0, 2 * (constants.saturated - null)),
        df_resid=design.df_resid,
        dispersion=fitted.dispersion,
        r2_mcfadden=1 - reached / null,
        r2_nagelkerke=math.expm1(min(700, 2 * (null - reached) / totals.trials)) / math.expm1(2 * null / totals.trials),
        r2_tjur=scores.predicted_for_events / totals.events
        - scores.predicted_for_others / (totals.trials - totals.events),
    )


def _choices(fit: FitSummary, tried_profile: bool, options: Options) -> list[Choice]:
    made = {
        "firth": ("--method", fit.method == "firth" and options.method == "auto"),
        "quasi": ("--dispersion", fit.covariance == "quasi" and options.dispersion == "auto"),
        "firth_wald": ("--ci", fit.method == "firth" and not tried_profile and options.ci is None),
        "irregular": ("--ci", tried_profile and fit.ci == "wald"),
    }
    return [choice(name, option) for name, (option, chosen) in made.items() if chosen]
