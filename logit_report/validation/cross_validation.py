"""Performance on rows that the model has not seen: by cross-validation, or on a held-out share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import FitError, OptionError
from ..core.parts import Floats, Parts
from ..core.tally import Grid, Span
from ..design.links import Link
from ..i18n.messages import Message
from ..models.binomial import BinomialFit
from ..models.covariance import QuasiBinomial, has_sampling_weights
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock, observations_of
from ..models.engine.kernel import ModelRows, solve, together
from ..models.firth import for_prediction
from ..models.fit import Fit, variance_ratios
from ..models.ridge import Ridge
from ..results.performance import FoldUnit, Performance, Validation
from ..sample.plan import Plan
from ..sample.sample import Sample
from ..sample.statistics import StatisticRequest, exact_statistics
from ..spec.threshold import Threshold
from .folds import FoldPlan, deal
from .metrics import Refitting, Scores, performance
from .predictions import Predictions, predicted

_FOLDS, _REPEATS, _SMALL_SAMPLE, _FEWEST_UNITS = 10, 5, 1000, 5
# A fold whose variance exceeds the full fit's so many times is separated, or lacks a level altogether.
_UNSTABLE = 100
_RESCUE_PENALTY = 1.0


def score_grid(design: Design, beta: Floats, rows: float) -> Grid | None:
    offset = design.spec.offset.span if design.spec.offset else Span(0, 0)
    reach = 2 * float(abs(beta[1:]) @ design.reach[1:] + offset.high - offset.low) + 1
    centre = round(float(beta[0]) + design.spec.mean_offset, 3)
    return Grid.over(Span(centre - round(reach), centre + round(reach)), rows, centre)


def apparent_scores(design: Design, beta: Floats, threshold: Threshold) -> Scores:
    """`beta` is the fit's `prediction_params`."""
    grid = score_grid(design, beta, design.totals.rows)
    return design.blocks.sum(_scores, design.link, beta, threshold, grid)[0]


def _scores(
    block: DesignBlock, link: Link, betas: Floats, threshold: Threshold, grid: Grid | None
) -> tuple[Scores, ...]:
    return tuple(Scores.of(it.eta, it.events, it.trials, link, threshold, grid) for it in predicted(block, betas))


def validate(plan: Plan, fit: Fit, scores: Scores, unasked: bool) -> Validation:
    """Of a fit whose `apparent_scores` these are. It cross-validates if asked, or `unasked`."""
    design, beta = fit.design, fit.prediction_params
    assert beta is not None
    apparent = _performance(fit, fit.sample, Predictions(design.blocks, design.link, beta), [scores])
    assert apparent is not None
    notes: list[Message] = []
    test, crossed = _on_test_rows(plan, fit, beta, notes), None
    how = _plan(fit, notes) if unasked or fit.spec.options.folds else None
    if how:
        assert isinstance(fit, BinomialFit)
        predictions, rescued = _fit_folds(fit, how)
        rows = design.totals.rows * (1 if design.totals.rows == design.totals.trials else how.folds)
        folds = _scored(fit, predictions, score_grid(design, beta, rows))
        crossed = _performance(
            fit, fit.sample, predictions, folds, how, Refitting(apparent.auc.value, _directions(fit))
        )
        notes += [Message("note.rescued_folds", count=rescued, total=how.count)] if rescued else []
        if design.separated:
            notes.append(Message("note.separated_in_folds"))
    if _dependent_units(fit):
        notes.append(Message("note.dependent"))
    if has_sampling_weights(fit.sample):
        notes.append(Message("note.sampling_weights"))
    shape = (how.folds, how.repeats, how.whole) if how else (0, 0, None)
    return Validation(apparent, crossed, test, *shape, tuple(notes), _is_dependent(fit))


def _scored(fit: Fit, predictions: Predictions, grid: Grid | None) -> Sequence[Scores]:
    return predictions.blocks.sum(_scores, predictions.link, predictions.betas, fit.spec.options.threshold, grid)


def _performance(
    fit: Fit,
    sample: Sample,
    predictions: Predictions,
    scores: Sequence[Scores],
    how: FoldPlan | None = None,
    refitting: Refitting | None = None,
) -> Performance | None:
    return performance(
        scores,
        predictions.link,
        fit.spec.options.threshold,
        fit.level,
        how.repeats if how else 1,
        predictions.betas[:, 0].tolist() if how and how.whole else (),
        mean_weight=sample.totals.weighted_trials / max(sample.totals.trials, 1) or 1.0,
        dependent=predictions if _is_dependent(fit) else None,
        refitting=refitting,
    )


def _on_test_rows(plan: Plan, fit: Fit, beta: Floats, notes: list[Message]) -> Performance | None:
    if plan.test is None:
        return None
    rows = plan.account.rows_test
    predictions = Predictions(fit.design.blocks_of(plan.test), fit.design.link, beta)
    test = _performance(fit, plan.test, predictions, _scored(fit, predictions, score_grid(fit.design, beta, rows)))
    if test is None:
        raise OptionError("fit.test_one_outcome", rows=rows)
    if unseen := rows - plan.test.totals.rows:
        notes.append(Message("note.test_unseen", count=unseen))
    return test


def _directions(fit: Fit) -> float:
    """In how many equal ways the slopes can overfit. Their common scale is not one, as it changes no rank."""
    ratios = np.ones(fit.design.size - 1)
    if fit.vcov is not None and not fit.inference.covariance.is_model_based:
        # Satterthwaite's count: slopes that clusters make far less sure do most of the overfitting.
        ratios = variance_ratios(fit.vcov[1:, 1:], fit.cov_unscaled[1:, 1:])[0]
    return max(1.0, float(ratios.sum() ** 2 / (ratios @ ratios)) - 1)


def _is_dependent(fit: Fit) -> bool:
    return _dependent_units(fit) is not None or has_sampling_weights(fit.sample)


def _dependent_units(fit: Fit) -> FoldUnit | None:
    """What holds individuals that are not independent of one another."""
    if fit.spec.cluster:
        return "clusters"
    scattered = isinstance(fit, BinomialFit) and fit.groups is not None and fit.groups.excessive
    allowed_for = fit.vcov is not None and not fit.inference.covariance.is_model_based
    return "groups" if isinstance(fit.inference.covariance, QuasiBinomial) or (scattered and allowed_for) else None


def _plan(fit: Fit, notes: list[Message]) -> FoldPlan | None:
    design, options, whole = fit.design, fit.spec.options, _dependent_units(fit)
    if options.folds == 0 or (options.folds is None and options.test_size):
        return None
    if not isinstance(fit, BinomialFit):
        if options.folds:
            raise OptionError("note.folds_unserved")
        notes.append(Message("note.not_cross_validated"))
        return None
    units = int(design.sample.clusters or (design.totals.rows if whole else design.totals.rarer))
    unit = Message(f"note.{whole or 'rarer'}", count=units)
    if options.folds and options.folds > units:
        raise OptionError("fit.too_many_folds", folds=options.folds, units=unit)
    if not options.folds and units < _FEWEST_UNITS:
        notes.append(Message("note.too_few_to_validate", units=unit))
        return None
    folds = options.folds or min(_FOLDS, units)
    small = design.totals.trials < _SMALL_SAMPLE and not (whole and folds == units)
    return FoldPlan(folds, _REPEATS if small else 1, options.seed, whole)


def _fit_folds(fit: BinomialFit, how: FoldPlan) -> tuple[Predictions, int]:
    """Each fold's model, and how many folds needed a penalty to be fitted at all."""
    design = fit.design
    blocks, best, folds = deal(design.blocks, how), fit.best, range(how.count)
    if design.spec.learned_fills:
        wanted = [
            StatisticRequest(name, way, design.spec.variables[name].span, fold)
            for fold in folds
            for name, way in design.spec.learned_fills.items()
        ]
        values = iter(exact_statistics(blocks.map(observations_of), design.totals.rows, wanted))
        blocks = blocks.map(_with_fills, [{name: next(values) for name in design.spec.learned_fills} for _ in folds])
    design = replace(design, blocks=blocks)
    # Just enough of a penalty to keep a separated fold finite, however large the coefficients rightly are.
    ridges = np.tile(1e-6 / (1 + best.beta**2 + np.diag(best.cov_unscaled)), (how.count, 1))
    if np.any(fit.likelihood.ridge):
        ridges += fit.likelihood.ridge * _training_variances(blocks, how)
    likelihoods = [
        replace(
            fit.likelihood,
            rows=ModelRows(blocks, design.link, None, fold, bool(design.spec.learned_fills)),
            ridge=ridges[fold],
        )
        for fold in folds
    ]
    # The full fit's Hessian serves unless a fold could lose most of what is known about some column.
    sparse = how.whole or design.reach.max() ** 2 > design.totals.rarer / 20
    fits = fit.estimator.refit(
        design,
        likelihoods,
        [best.beta] * how.count,
        design.tolerance,
        None if sparse else best.cov_unscaled,
    )
    stable = [it.converged and (np.diag(it.cov_unscaled) < _UNSTABLE * np.diag(best.cov_unscaled)).all() for it in fits]
    betas, kept = np.array([it.beta for it in fits]), [fold for fold in folds if stable[fold]]
    if kept:
        betas[kept] = solve(together(for_prediction(likelihoods[fold], betas[fold]) for fold in kept))
    if failed := [fold for fold in folds if not stable[fold]]:
        mean_weight = design.totals.weighted_trials / design.totals.trials
        rescue = _RESCUE_PENALTY * mean_weight * np.append(0.01, np.ones(design.size - 1))
        penalised = [replace(likelihoods[fold], ridge=ridges[fold] + rescue, firth=False) for fold in failed]
        rescued = Ridge().refit(design, penalised, [0 * best.beta] * len(failed), design.tolerance)
        if not all(it.converged for it in rescued):
            raise FitError("note.fold_not_converged")
        betas[failed] = [it.beta for it in rescued]
    return Predictions(blocks, design.link, betas), len(failed)


def _with_fills(block: DesignBlock, fills: list[dict[str, float]]) -> DesignBlock:
    return replace(block, fold_fills=fills)


def _training_variances(blocks: Parts[DesignBlock], how: FoldPlan) -> Floats:
    """Each fold's own variance of the columns, so that its penalty falls on columns scaled by its own rows."""
    sums, squares = blocks.sum(_training_moments, how.count)
    return np.asarray(np.maximum(squares / sums[:, :1] - (sums / sums[:, :1]) ** 2, 1e-3))


def _training_moments(block: DesignBlock, count: int) -> tuple[Floats, Floats]:
    sums, squares = [], []
    for fold in range(count):
        x, trials = block.x_in(fold), block.observations.training(fold)[1]
        sums.append(x @ trials)
        squares.append(np.einsum("ij,ij,j->i", x, x, trials))
    return np.array(sums), np.array(squares)
