"""Performance on rows that the model has not seen: by cross-validation, or on a held-out share."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.errors import OptionError
from ..core.parts import Floats, Parts
from ..core.tally import Grid, Span
from ..design.links import Link
from ..i18n.messages import Message
from ..models.binomial import BinomialFit
from ..models.covariance import QuasiBinomial
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock, observations_of
from ..models.engine.kernel import ModelRows
from ..models.fit import Fit
from ..models.ridge import Ridge
from ..results.performance import FoldUnit, Validation
from ..sample.plan import Plan
from ..sample.statistics import StatisticRequest, exact_statistics
from .folds import FoldPlan, deal
from .metrics import Scores, performance

_FOLDS, _REPEATS, _SMALL_SAMPLE, _FEWEST_UNITS = 10, 5, 1000, 5
# A fold whose variance exceeds the full fit's so many times is separated, or lacks a level altogether.
_UNSTABLE = 100
_RESCUE_PENALTY = 1.0


def score_grid(design: Design, beta: Floats, rows: float) -> Grid | None:
    offset = design.spec.offset.span if design.spec.offset else Span(0, 0)
    reach = 2 * float(abs(beta[1:]) @ design.reach[1:] + offset.high - offset.low) + 1
    centre = round(float(beta[0]) + design.spec.mean_offset, 3)
    return Grid.over(Span(centre - round(reach), centre + round(reach)), rows, centre)


def apparent_scores(design: Design, beta: Floats, threshold: float) -> Scores:
    grid = score_grid(design, beta, design.totals.rows)
    return design.blocks.sum(_scores, design.link, beta, threshold, grid)


def _scores(block: DesignBlock, link: Link, beta: Floats, threshold: float, grid: Grid | None) -> Scores:
    return Scores.of(
        block.eta(beta, block.x), block.observations.events, block.observations.trials, link, threshold, grid
    )


def validate(plan: Plan, fit: BinomialFit, scores: Scores) -> Validation:
    design, options, beta = fit.design, fit.spec.options, fit.params
    link, threshold, level = design.link, options.threshold, options.level
    apparent = performance([scores], link, threshold, level)
    assert apparent is not None
    notes, test, crossed = [], None, None
    if plan.test is not None:
        rows = plan.account.rows_test
        blocks = plan.test.parts.map(DesignBlock.of, design.design_info)
        held_out = blocks.sum(_scores, link, beta, threshold, score_grid(design, beta, rows))
        test = performance([held_out], link, threshold, level)
        if test is None:
            raise OptionError("fit.test_one_outcome", rows=rows)
        if unseen := rows - plan.test.totals.rows:
            notes.append(Message("note.test_unseen", count=unseen))
    how = _plan(fit, notes)
    if how:
        folds, betas, rescued = _cross_validate(fit, how, threshold)
        crossed = performance(folds, link, threshold, level, how.repeats, betas[:, 0].tolist() if how.whole else ())
        notes += [Message("note.rescued_folds", count=rescued, total=how.count)] if rescued else []
    if _dependent_units(fit):
        notes.append(Message("note.dependent"))
    shape = (how.folds, how.repeats, how.whole) if how else (0, 0, None)
    return Validation(apparent, crossed, test, *shape, tuple(notes), _dependent_units(fit) is not None)


def _dependent_units(fit: Fit) -> FoldUnit | None:
    """What holds individuals that are not independent of one another."""
    return "clusters" if fit.spec.cluster else "groups" if isinstance(fit.inference.covariance, QuasiBinomial) else None


def _plan(fit: Fit, notes: list[Message]) -> FoldPlan | None:
    design, options, whole = fit.design, fit.spec.options, _dependent_units(fit)
    if options.folds == 0 or (options.folds is None and options.test_size):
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


def _cross_validate(fit: BinomialFit, how: FoldPlan, threshold: float) -> tuple[list[Scores], Floats, int]:
    """Each fold's held-out scores and coefficients, and how many folds needed a penalty to be fitted at all."""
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
    betas = np.array([it.beta for it in fits])
    if failed := [fold for fold in folds if not stable[fold]]:
        rescue = _RESCUE_PENALTY * np.append(0.01, np.ones(design.size - 1))
        penalised = [replace(likelihoods[fold], ridge=ridges[fold] + rescue, firth=False) for fold in failed]
        betas[failed] = [
            it.beta for it in Ridge().refit(design, penalised, [0 * best.beta] * len(failed), design.tolerance)
        ]
    grid = score_grid(
        design, best.beta, design.totals.rows * (1 if design.totals.rows == design.totals.trials else how.folds)
    )
    return list(blocks.sum(_held_out_scores, design.link, betas, threshold, grid)), betas, len(failed)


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


def _held_out_scores(
    block: DesignBlock, link: Link, betas: Floats, threshold: float, grid: Grid | None
) -> tuple[Scores, ...]:
    observations, scores = block.observations, []
    etas = (
        (block.eta(beta, block.x_in(fold)) for fold, beta in enumerate(betas))
        if block.fold_fills
        else block.eta(betas, block.x)
    )
    for eta, events, trials in zip(etas, observations.resampled_events, observations.resampled_trials, strict=True):
        rows = np.flatnonzero(trials != observations.trials)
        held_out = observations.events[rows] - events[rows], observations.trials[rows] - trials[rows]
        scores.append(Scores.of(eta[rows], *held_out, link, threshold, grid))
    return tuple(scores)
