"""Developing a prediction model: its validation by the bootstrap, and the forms in which it will be used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ..core.errors import FitError, OptionError
from ..core.parts import add
from ..i18n.messages import Message
from ..inference.nested import lacking, nested_fits
from ..models.binomial import BinomialFit
from ..models.fit import Fit
from ..models.shrinkage import ShrunkFit
from ..results.findings import Finding
from ..results.performance import Validation
from ..results.prediction import Bootstrap, Development, Gain, PointsScore, Shrinkage, SubgroupPerformance
from ..results.results import Results
from ..sample.plan import Plan
from ..validation.bootstrap import Resampled, resample
from ..validation.cross_validation import Leading, apparent_scores, dependent_units, validate
from ..validation.instability import instability
from ..validation.optimism import auc_difference, corrected, less_optimism, measures_of
from ..validation.points import points_score
from ..validation.sample_size import model_chi_square, sample_size
from ..validation.thresholds import flagged_at, risk_tally
from .workflow import Context

_RESAMPLES = 200
_FEWEST_UNITS = 5  # of the rarer outcome, and of clusters or groups
_MANY_RESCUED = 0.1


def develop(context: Context) -> Development:
    plan, fit, validation = context.plan, _served(context.fit), context.results.validation
    assert validation is not None
    totals, options = fit.design.totals, fit.spec.options
    fits = [it for it in nested_fits(fit) if isinstance(it, BinomialFit)]
    runs = resample([(it, range(options.bootstrap or _RESAMPLES)) for it in fits], context.progress)
    context.progress("validating")
    bootstrap = _bootstrap(fit, validation, runs[-1])
    saved, shrinkage = _shrunk(plan, fit, bootstrap) if options.shrink else (fit, None)
    validation = shrinkage.validation if shrinkage else validation
    points, gains = points_score(saved), _gains(plan, fits, runs, validation)
    found = Development(
        bootstrap=bootstrap,
        sample_size=sample_size(totals.trials, totals.events, fit.design.rank - 1, model_chi_square(fit)),
        instability=instability(fit, runs[-1].betas, validation.lead.threshold),
        points=points,
        shrinkage=shrinkage,
        subgroups=tuple(_subgroups(plan, saved)),
        gains=gains,
        notes=tuple(_notes(fit, bootstrap)),
        findings=tuple(_findings(bootstrap)),
    )
    return replace(found, methods=tuple(_methods(fit, found)))


def with_shrunk_model(results: Results) -> Results:
    """The shrunk model is the one that is saved, and that the curves and thresholds describe."""
    found = results.find(Development)
    if found is None or (shrinkage := found.shrinkage) is None:
        return results
    return replace(
        results,
        model=replace(results.model, beta=shrinkage.beta, covariance=None),
        probability_note=Message("shrinkage.equation", factor=shrinkage.factor),
        validation=shrinkage.validation,
    )


def _served(fit: Fit) -> BinomialFit:
    spec = fit.spec
    if spec.matched or spec.case_control:
        raise OptionError("prediction.chosen_by_outcome")
    unserved = {
        "--survey-weights": spec.survey_weights,
        "--impute multiple": spec.imputed,
        "--control-mortality": not isinstance(fit, BinomialFit),
    }
    if option := next((option for option, given in unserved.items() if given), None):
        raise OptionError("option.conflict", first="--prediction", second=option)
    assert isinstance(fit, BinomialFit)
    totals, whole = fit.design.totals, dependent_units(fit)
    if totals.rarer < _FEWEST_UNITS:
        raise OptionError("prediction.too_few", units=Message("note.rarer", count=totals.rarer))
    if whole and (count := fit.sample.clusters or totals.rows) < _FEWEST_UNITS:
        raise OptionError("prediction.too_few", units=Message(f"note.{whole}", count=count))
    return fit


def _bootstrap(fit: Fit, validation: Validation, run: Resampled) -> Bootstrap:
    apparent, incomplete = measures_of(validation.apparent), ~np.isfinite(run.optimisms).all(axis=1)
    counts = len(run.betas), int(run.rescued.sum()), int(incomplete.sum())
    return Bootstrap(apparent, corrected(fit, apparent, run.optimism), dependent_units(fit), *counts)


def _shrunk(plan: Plan, fit: BinomialFit, bootstrap: Bootstrap) -> tuple[Fit, Shrinkage]:
    slope = bootstrap.corrected.calibration_slope
    if slope is None or slope.value <= 0:
        raise FitError("shrinkage.no_factor")
    shrunk = ShrunkFit.of(fit, slope.value)
    scores = apparent_scores(fit.design, shrunk.prediction_params, fit.spec.options.threshold)
    validation = validate(plan, shrunk, scores, unasked=True)
    return shrunk, Shrinkage(slope.value, tuple(shrunk.prediction_params.tolist()), validation)


def _subgroups(plan: Plan, fit: Fit) -> Iterator[SubgroupPerformance]:
    if not fit.spec.subgroups:
        return
    (leading,), variables = Leading.of(plan, [fit]), {**fit.spec.variables, **fit.spec.companions}
    for name in fit.spec.subgroups:
        tally = leading.sample.recorded_tallies[name]
        for level, events, trials in zip(
            *(it.tolist() for it in (tally.values, tally.events, tally.trials)), strict=True
        ):
            found = leading.within(name, int(level)) if min(events, trials - events) >= _FEWEST_UNITS else None
            yield SubgroupPerformance(variables[name], variables[name].levels[int(level)], events, trials, found)


def _gains(plan: Plan, fits: Sequence[Fit], runs: Sequence[Resampled], validation: Validation) -> tuple[Gain, ...]:
    """Every model has the same resamples and the same folds, so their differences are paired."""
    if len(fits) < 2:
        return ()
    thresholds = [it.threshold for it in validation.lead.thresholds if it.threshold]
    gains = []
    for at, (fit, run, leading) in enumerate(zip(fits, runs, Leading.of(plan, fits), strict=True)):
        assert fit.prediction_params is not None
        auc, change = apparent_scores(fit.design, fit.prediction_params, 0.5).tally.auc() - run.optimism.auc, None
        if at and (added := fit.design.rank - fits[at - 1].design.rank) > 0:
            optimism = run.optimism.auc - runs[at - 1].optimism.auc
            change = less_optimism(fit, *auc_difference(fit, fits[at - 1]), optimism, added)
        terms = lacking(fit.spec.terms, fits[at - 1].spec.terms if at else ())
        benefits = tuple(_net_benefits(leading, thresholds))
        known = bool(np.isfinite(auc))
        gains.append(Gain(tuple(terms), auc if known else None, change if known else None, benefits))
    return tuple(gains)


def _net_benefits(leading: Leading, thresholds: Sequence[float]) -> Iterator[tuple[float, float]]:
    total = reduce(add, leading.scores())
    risks = risk_tally(total.tally, total.rungs, leading.predictions.link)
    for threshold in thresholds:
        found, mistaken = flagged_at(risks, threshold)
        yield threshold, (found - mistaken * threshold / (1 - threshold)) / float(risks.trials.sum())


def _notes(fit: Fit, bootstrap: Bootstrap) -> Iterator[Message]:
    if bootstrap.rescued:
        yield Message("bootstrap.rescued", count=bootstrap.rescued, total=bootstrap.resamples)
    if bootstrap.incomplete:
        yield Message("bootstrap.incomplete", count=bootstrap.incomplete, total=bootstrap.resamples)
    if fit.design.separated:
        yield Message("bootstrap.separated")


def _findings(bootstrap: Bootstrap) -> Iterator[Finding]:
    if bootstrap.rescued > _MANY_RESCUED * bootstrap.resamples:
        message = Message("bootstrap.many_rescued", count=bootstrap.rescued, total=bootstrap.resamples)
        yield Finding("unstable_resamples", (), message, Message("bootstrap.many_rescued_advice"))


def _methods(fit: Fit, found: Development) -> Iterator[Message]:
    bootstrap = found.bootstrap
    yield Message("prediction_methods.sample_size")
    drawn = Message(f"prediction_methods.of_{bootstrap.whole or 'individuals'}")
    yield Message("prediction_methods.bootstrap", count=bootstrap.resamples, drawn=drawn)
    if fit.spec.learned_fills:
        yield Message("prediction_methods.fills")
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
