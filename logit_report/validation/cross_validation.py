"""Performance on rows that the model has not seen: by cross-validation, or on a held-out share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import FitError, OptionError
from ..core.parts import Floats
from ..core.tally import Grid, Span
from ..design.links import Link
from ..i18n.messages import Message
from ..models.binomial import as_binomial
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock
from ..models.fit import Fit
from ..results.performance import Performance, Validation
from ..sample.plan import Plan
from ..sample.sample import Sample
from ..spec.threshold import Threshold, Youden
from .folds import FoldPlan, deal
from .independence import dependent_units, is_dependent, overfitting_directions
from .metrics import Refitting, Scores, performance
from .predictions import Predictions, predicted
from .refits import refit_resamples

_FOLDS, _REPEATS, _SMALL_SAMPLE, _FEWEST_UNITS = 10, 5, 1000, 5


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


def validate(plan: Plan, fit: Fit, scores: Scores, unasked: bool, like: Validation | None = None) -> Validation:
    """Of a fit whose `apparent_scores` these are. It cross-validates if asked, or `unasked`.

    Its tables have the thresholds of any validation that it is to be `like`, so that the two can be averaged.
    """
    design, beta = fit.design, fit.prediction_params
    assert beta is not None
    apparent = _performance(
        fit, fit.sample, Predictions(design.blocks, design.link, beta), [scores], like=like.apparent if like else None
    )
    assert apparent is not None
    notes: list[Message] = []
    test, crossed = _on_test_rows(plan, fit, apparent, notes), None
    how = _plan(fit, notes) if unasked or fit.spec.options.folds else None
    if how:
        predictions, rescued = _fit_folds(fit, how)
        rows = design.totals.rows * (1 if design.totals.rows == design.totals.trials else how.folds)
        folds = _scored(predictions, fit.threshold, score_grid(design, beta, rows))
        crossed = _performance(
            fit,
            fit.sample,
            predictions,
            folds,
            how,
            Refitting(apparent.auc.value, overfitting_directions(fit)),
            like=like.cross_validated if like else None,
        )
        notes += [Message("note.rescued_folds", count=rescued, total=how.count)] if rescued else []
        if design.separated:
            notes.append(Message("note.separated_in_folds"))
    if dependent_units(fit):
        notes.append(Message("note.dependent"))
    if fit.sample.has_sampling_weights:
        notes.append(Message("note.sampling_weights"))
    shape = (how.folds, how.repeats, how.whole) if how else (0, 0, None)
    return Validation(apparent, crossed, test, *shape, tuple(notes), is_dependent(fit))


def _scored(predictions: Predictions, threshold: Threshold, grid: Grid | None) -> Sequence[Scores]:
    return predictions.blocks.sum(_scores, predictions.link, predictions.betas, threshold, grid)


def _performance(
    fit: Fit,
    sample: Sample,
    predictions: Predictions,
    scores: Sequence[Scores],
    how: FoldPlan | None = None,
    refitting: Refitting | None = None,
    pooled: bool = False,
    like: Performance | None = None,
    threshold: Threshold | None = None,
) -> Performance | None:
    return performance(
        scores,
        predictions.link,
        fit.threshold if threshold is None else threshold,
        fit.level,
        how.repeats if how else 1,
        predictions.betas[:, 0].tolist() if how and (how.whole or pooled) else (),
        mean_weight=sample.totals.weighted_trials / max(sample.totals.trials, 1) or 1.0,
        dependent=predictions if is_dependent(fit) else None,
        refitting=refitting,
        like=like,
    )


def _on_test_rows(plan: Plan, fit: Fit, apparent: Performance, notes: list[Message]) -> Performance | None:
    """Youden's cut is learned from outcomes, so it comes from the training rows, as the model does."""
    if plan.test is None:
        return None
    rows, beta, asked = plan.account.rows_test, fit.prediction_params, fit.threshold
    assert beta is not None
    threshold = apparent.threshold if isinstance(asked, Youden) else asked
    predictions = Predictions(fit.design.blocks_of(plan.test), fit.design.link, beta)
    scores = _scored(predictions, threshold, score_grid(fit.design, beta, rows))
    test = _performance(fit, plan.test, predictions, scores, threshold=threshold)
    if test is None:
        raise OptionError("fit.test_one_outcome", rows=rows)
    if unseen := rows - plan.test.totals.rows:
        notes.append(Message("note.test_unseen", count=unseen))
    if isinstance(asked, Youden):
        return replace(test, threshold_rule=asked, at_youden=test.at_threshold, cut_from_training=True)
    return test


def _plan(fit: Fit, notes: list[Message]) -> FoldPlan | None:
    design, options, whole = fit.design, fit.spec.options, dependent_units(fit)
    if options.folds == 0 or (options.folds is None and options.test_size):
        return None
    if as_binomial(fit) is None or fit.control_mortality:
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


def _fit_folds(fit: Fit, how: FoldPlan) -> tuple[Predictions, int]:
    """Each fold's model, and how many folds needed a penalty to be fitted at all."""
    binomial = as_binomial(fit)
    assert binomial is not None
    dealt = deal(fit.design.blocks, how).cache()
    blocks, betas, rescued = refit_resamples(binomial, dealt, how.count, whole=bool(how.whole))
    if np.isnan(betas).any():
        raise FitError("note.fold_not_converged")
    return Predictions(blocks, fit.design.link, betas), int(rescued.sum())


class Leading(NamedTuple):
    """The predictions that a report leads with: of the test rows, or else of the folds, or else the apparent ones."""

    fit: Fit
    sample: Sample
    predictions: Predictions
    how: FoldPlan | None = None

    @classmethod
    def of(cls, plan: Plan, fits: Sequence[Fit]) -> list[Leading]:
        """For models of the same rows, which all get the last one's folds."""
        how, found = None if plan.test else _plan(fits[-1], []), []
        for fit in fits:
            design, beta = fit.design, fit.prediction_params
            assert beta is not None
            if how:
                found.append(cls(fit, fit.sample, _fit_folds(fit, how)[0], how))
            else:
                blocks = design.blocks_of(plan.test) if plan.test else design.blocks
                found.append(cls(fit, plan.test or fit.sample, Predictions(blocks, design.link, beta)))
        return found

    def scores(self) -> Sequence[Scores]:
        rows = self.sample.totals.rows * (self.how.folds if self.how and self.sample.totals.has_groups else 1)
        grid = score_grid(self.fit.design, self.fit.params, rows)
        return _scored(self.predictions, self.fit.threshold, grid)

    def within(self, name: str, level: int, like: Performance | None = None) -> Performance | None:
        """At one level of a variable. A fold may hold few of it, so the folds' scores are pooled."""
        blocks = self.predictions.blocks.map(_at_level, name, level)
        part = self._replace(predictions=self.predictions._replace(blocks=blocks))
        return _performance(self.fit, self.sample, part.predictions, part.scores(), self.how, pooled=True, like=like)


def _at_level(block: DesignBlock, name: str, level: int) -> DesignBlock:
    kept = block.observations.values[name] == level
    return replace(block, observations=block.observations.select(kept), x=block.x[:, kept], sparse=None)
