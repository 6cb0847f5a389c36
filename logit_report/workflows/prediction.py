"""Developing a prediction model: its validation by the bootstrap, and the forms in which it will be used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from ..core.errors import FitError, OptionError
from ..i18n.messages import Message
from ..inference.nested import nested_fits
from ..models.fit import Fit
from ..models.shrinkage import ShrunkFit
from ..results.development import DevelopmentRecord
from ..results.findings import Finding
from ..results.performance import Validation
from ..results.prediction import Appraisal, Bootstrap, PointsScore, Shrinkage
from ..results.results import Results
from ..sample.plan import Plan
from ..validation.appraisal.bootstrap import Resampled, binomial_fits, resample
from ..validation.appraisal.gains import gains
from ..validation.appraisal.instability import instability
from ..validation.appraisal.optimism import corrected, measures_of
from ..validation.appraisal.points import points_score
from ..validation.appraisal.sample_size import model_chi_square, sample_size
from ..validation.appraisal.subgroups import in_subgroups
from ..validation.averaged import averaged
from ..validation.cross_validation import apparent_scores, validate
from ..validation.independence import dependent_units
from .workflow import Context

_RESAMPLES = 200
_FEWEST_UNITS = 5  # of the rarer outcome, and of clusters or groups
_FEW_UNITS = 30
_MANY_RESCUED = 0.1


def develop(context: Context) -> Appraisal:
    plan, fit, validation = context.plan, context.fit, context.results.validation
    _refuse_too_few(fit)
    assert validation is not None
    totals, fits = fit.design.totals, nested_fits(fit)
    runs = resample(fits, fit.spec.options.bootstrap or _RESAMPLES)
    bootstrap = _bootstrap(fit, validation, runs[-1])
    saved, shrinkage = _shrunk(plan, fit, bootstrap) if fit.spec.options.shrink else (fit, None)
    lead = (shrinkage.validation if shrinkage else validation).lead
    thresholds = [it.threshold for it in lead.thresholds if it.threshold]
    chi_square = fmean(map(model_chi_square, binomial_fits(fit)))
    found = Appraisal(
        bootstrap=bootstrap,
        sample_size=sample_size(totals.trials, totals.events, fit.design.rank - 1, chi_square),
        instability=instability(fit, runs[-1].betas, lead.threshold),
        points=points_score(saved),
        shrinkage=shrinkage,
        subgroups=tuple(in_subgroups(plan, saved)),
        gains=gains(plan, fits, [it.optimism.auc for it in runs], thresholds) if len(fits) > 1 else (),
        notes=tuple(_notes(fit, bootstrap)),
        findings=tuple(_findings(bootstrap)),
    )
    return replace(found, methods=tuple(_methods(fit, found)))


def with_shrunk_model(results: Results) -> Results:
    """Any shrunk model is the one that is saved, and that the curves and thresholds describe.

    The saved model records the AUC that this report leads with, for a later validation to compare with its own.
    """
    found, record = results.find(Appraisal), results.find(DevelopmentRecord)
    assert found is not None
    if record and (auc := found.bootstrap.corrected.auc):
        amended = replace(record, development=replace(record.development, auc=auc.value, auc_validated=True))
        results = replace(results, supplements=tuple(amended if it is record else it for it in results.supplements))
    if (shrinkage := found.shrinkage) is None:
        return results
    return replace(
        results,
        model=replace(results.model, beta=shrinkage.beta, covariance=None),
        probability_note=Message("shrinkage.equation", factor=shrinkage.factor),
        validation=shrinkage.validation,
    )


def _refuse_too_few(fit: Fit) -> None:
    totals, whole = fit.design.totals, dependent_units(fit)
    if totals.rarer < _FEWEST_UNITS:
        raise OptionError("prediction.too_few", units=Message("note.rarer", count=totals.rarer))
    if whole and (count := fit.sample.clusters or totals.rows) < _FEWEST_UNITS:
        raise OptionError("prediction.too_few", units=Message(f"note.{whole}", count=count))


def _bootstrap(fit: Fit, validation: Validation, run: Resampled) -> Bootstrap:
    apparent, incomplete = measures_of(validation.apparent), ~np.isfinite(run.optimisms).all(axis=1)
    counts = len(run.betas), int(run.rescued.sum()), int(incomplete.sum())
    return Bootstrap(apparent, corrected(fit, apparent, run.optimism), dependent_units(fit), *counts)


def _shrunk(plan: Plan, fit: Fit, bootstrap: Bootstrap) -> tuple[Fit, Shrinkage]:
    slope = bootstrap.corrected.calibration_slope
    if slope is None or slope.value <= 0:
        raise FitError("shrinkage.no_factor")
    each = tuple(ShrunkFit.of(it, factor=slope.value) for it in binomial_fits(fit))
    shrunk, threshold = fit.with_completed(each), fit.spec.options.threshold
    validations: list[Validation] = []
    for own in each:
        scores = apparent_scores(own.design, own.prediction_params, threshold)
        validations.append(validate(plan, own, scores, unasked=True, like=validations[0] if validations else None))
    assert shrunk.prediction_params is not None
    return shrunk, Shrinkage(slope.value, tuple(shrunk.prediction_params.tolist()), averaged(validations, fit.level))


def _notes(fit: Fit, bootstrap: Bootstrap) -> Iterator[Message]:
    if bootstrap.rescued:
        yield Message("bootstrap.rescued", count=bootstrap.rescued, total=bootstrap.resamples)
    if bootstrap.incomplete:
        yield Message("bootstrap.incomplete", count=bootstrap.incomplete, total=bootstrap.resamples)
    if bootstrap.whole and (count := fit.sample.clusters or fit.design.totals.rows) < _FEW_UNITS:
        yield Message("bootstrap.few_units", units=Message(f"note.{bootstrap.whole}", count=count))
    if len(fit.completed) > 1:
        yield Message("bootstrap.imputed", count=len(fit.completed))
    if fit.design.separated:
        yield Message("bootstrap.separated")


def _findings(bootstrap: Bootstrap) -> Iterator[Finding]:
    if bootstrap.rescued > _MANY_RESCUED * bootstrap.resamples:
        message = Message("bootstrap.many_rescued", count=bootstrap.rescued, total=bootstrap.resamples)
        yield Finding("unstable_resamples", (), message, Message("bootstrap.many_rescued_advice"))


def _methods(fit: Fit, found: Appraisal) -> Iterator[Message]:
    bootstrap = found.bootstrap
    yield Message("prediction_methods.sample_size")
    drawn = Message(f"prediction_methods.of_{bootstrap.whole or 'individuals'}")
    yield Message("prediction_methods.bootstrap", count=bootstrap.resamples, drawn=drawn)
    if fit.spec.learned_fills:
        yield Message("prediction_methods.fills")
    if len(fit.completed) > 1:
        yield Message("prediction_methods.imputed")
    if fit.spec.options.ridge_penalty is None:
        yield Message("prediction_methods.penalty")
    yield Message("prediction_methods.not_repeated")
    if bootstrap.rescued:
        yield Message("prediction_methods.rescued", count=bootstrap.rescued)
    yield Message("prediction_methods.intervals")
    if found.gains:
        yield Message("prediction_methods.gains_by_unit" if bootstrap.whole else "prediction_methods.gains")
    if found.shrinkage:
        yield Message("prediction_methods.shrinkage", factor=found.shrinkage.factor)
    if isinstance(found.points, PointsScore):
        yield Message("prediction_methods.points")
