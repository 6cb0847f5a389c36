"""Performance on rows that the model has not seen: by cross-validation, or on a held-out share."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.errors import OptionError
from ..core.parts import Floats, Parts
from ..core.tally import Grid, Span
from ..design.links import Link
from ..i18n.messages import Message
from ..models.design_matrix import Design, DesignBlock, observations_of
from ..models.engine.kernel import ModelRows
from ..models.estimators import Estimation, refit
from ..models.fitted import Fitted
from ..results.performance import FoldUnit, Validation
from ..sample.statistics import StatisticRequest, exact_statistics
from ..sample.study import Study
from ..spec.options import Options
from .folds import FoldPlan, deal
from .metrics import Scores, performance

_FOLDS, _REPEATS, _SMALL_SAMPLE, _FEWEST_UNITS = 10, 5, 1000, 5
# A fold whose variance exceeds the full fit's so many times is separated, or lacks a level altogether.
_UNSTABLE = 100
_RESCUE_PENALTY = 1.0


def score_grid(design: Design, study: Study, beta: Floats, rows: float) -> Grid | None:
    offset = study.offset.span if study.offset else Span(0, 0)
    reach = 2 * float(abs(beta[1:]) @ design.reach[1:] + offset.high - offset.low) + 1
    centre = round(float(beta[0]) + study.mean_offset, 3)
    return Grid.over(Span(centre - round(reach), centre + round(reach)), rows, centre)


def apparent_scores(design: Design, study: Study, beta: Floats, threshold: float) -> Scores:
    grid = score_grid(design, study, beta, design.totals.rows)
    return design.blocks.sum(_scores, design.link, beta, threshold, grid)


def _scores(block: DesignBlock, link: Link, beta: Floats, threshold: float, grid: Grid | None) -> Scores:
    return Scores.of(
        block.eta(beta, block.x), block.observations.events, block.observations.trials, link, threshold, grid
    )


def validate(
    study: Study, design: Design, estimation: Estimation, fitted: Fitted, scores: Scores, options: Options
) -> Validation:
    link, threshold, level, beta = design.link, options.threshold, options.level, fitted.best.beta
    apparent = performance([scores], link, threshold, level)
    assert apparent is not None
    notes, test, crossed = [], None, None
    if study.test is not None:
        grid = score_grid(design, study, beta, study.summary.rows_test)
        held_out = study.test.map(DesignBlock.of, design.design_info).sum(_scores, link, beta, threshold, grid)
        test = performance([held_out], link, threshold, level)
        if test is None:
            raise OptionError("fit.test_one_outcome", rows=study.summary.rows_test)
        notes += [Message("note.test_unseen", count=study.test_unseen)] if study.test_unseen else []
    how = _plan(study, fitted, options, notes)
    if how:
        folds, betas, rescued = _cross_validate(study, design, estimation, how, threshold)
        crossed = performance(folds, link, threshold, level, how.repeats, betas[:, 0].tolist() if how.whole else ())
        notes += [Message("note.rescued_folds", count=rescued, total=how.count)] if rescued else []
    if fitted.errors.kind in ("cluster", "quasi"):
        notes.append(Message("note.dependent"))
    shape = (how.folds, how.repeats, how.whole) if how else (0, 0, None)
    return Validation(apparent, crossed, test, *shape, tuple(notes))


def _plan(study: Study, fitted: Fitted, options: Options, notes: list[Message]) -> FoldPlan | None:
    if options.folds == 0 or (options.folds is None and study.test is not None):
        return None
    whole: FoldUnit | None = "clusters" if study.clusters else "groups" if fitted.errors.kind == "quasi" else None
    units = int(study.clusters or (study.totals.rows if whole else study.totals.rarer))
    unit = Message(f"note.{whole or 'rarer'}", count=units)
    if options.folds and options.folds > units:
        raise OptionError("fit.too_many_folds", folds=options.folds, units=unit)
    if not options.folds and units < _FEWEST_UNITS:
        notes.append(Message("note.too_few_to_validate", units=unit))
        return None
    folds = options.folds or min(_FOLDS, units)
    small = study.totals.trials < _SMALL_SAMPLE and not (whole and folds == units)
    return FoldPlan(folds, _REPEATS if small else 1, options.seed, whole)


def _cross_validate(
    study: Study, design: Design, estimation: Estimation, how: FoldPlan, threshold: float
) -> tuple[list[Scores], Floats, int]:
    """Each fold's held-out scores and coefficients, and how many folds needed a penalty to be fitted at all."""
    blocks, best, folds = deal(design.blocks, how), estimation.best, range(how.count)
    if study.learned_fills:
        wanted = [
            StatisticRequest(name, way, study.variables[name].span, fold)
            for fold in folds
            for name, way in study.learned_fills.items()
        ]
        values = iter(exact_statistics(blocks.map(observations_of), study.totals.rows, wanted))
        blocks = blocks.map(_with_fills, [{name: next(values) for name in study.learned_fills} for _ in folds])
    design = replace(design, blocks=blocks)
    # Just enough of a penalty to keep a separated fold finite, however large the coefficients rightly are.
    ridges = np.tile(1e-6 / (1 + best.beta**2 + np.diag(best.cov_unscaled)), (how.count, 1))
    if estimation.method == "ridge":
        ridges += estimation.likelihood.ridge * _training_variances(blocks, how)
    likelihoods = [
        replace(
            estimation.likelihood,
            rows=ModelRows(blocks, design.link, None, fold, bool(study.learned_fills)),
            ridge=ridges[fold],
        )
        for fold in folds
    ]
    # The full fit's Hessian serves unless a fold could lose most of what is known about some column.
    sparse = how.whole or design.reach.max() ** 2 > study.totals.rarer / 20
    fits = refit(
        design,
        estimation.method,
        likelihoods,
        [best.beta] * how.count,
        design.tolerance,
        None if sparse else best.cov_unscaled,
    )
    stable = [
        fit.converged and (np.diag(fit.cov_unscaled) < _UNSTABLE * np.diag(best.cov_unscaled)).all() for fit in fits
    ]
    betas = np.array([fit.beta for fit in fits])
    if failed := [fold for fold in folds if not stable[fold]]:
        rescue = _RESCUE_PENALTY * np.append(0.01, np.ones(design.size - 1))
        penalised = [replace(likelihoods[fold], ridge=ridges[fold] + rescue, firth=False) for fold in failed]
        betas[failed] = [
            fit.beta for fit in refit(design, "ridge", penalised, [0 * best.beta] * len(failed), design.tolerance)
        ]
    grid = score_grid(
        design, study, best.beta, study.totals.rows * (1 if study.totals.rows == study.totals.trials else how.folds)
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
    for eta, events, trials in zip(etas, observations.held_events, observations.held_trials, strict=True):
        rows = np.flatnonzero(trials)
        scores.append(
            Scores.of(eta[rows], events[rows].astype(float), trials[rows].astype(float), link, threshold, grid)
        )
    return tuple(scores)
