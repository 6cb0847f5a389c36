"""Experiments: one factor alone, such as an A/B test, and factors crossed by design."""

from __future__ import annotations

import math

from ..inference.factors import arms
from ..inference.factors.cells import count_cells, interacting_factors, sizes_of
from ..inference.factors.pairwise import compare_pairs, count_pairs
from ..inference.population import population_fit
from ..report.layouts.experiment import CROSSED_FACTORS, ONE_FACTOR
from ..results.arms import Arms
from ..results.cells import Crossings
from ..results.pairwise import Pairwise
from ..sample.plan import Plan
from .factors import cells_of
from .workflow import Context, Workflow

_MOST_ARMS = 10
_MOST_FACTORS = 4
_MOST_CELLS = 64
_MOST_PAIRS_UNASKED = 45
# The largest cell over the smallest: in individuals; or, for replicated groups, in replicates and then in individuals.
_BALANCED = 1.25
_REPLICATED, _REPLICATED_INDIVIDUALS = 1.5, 3


def has_one_factor(plan: Plan) -> bool:
    sizes = _factor_sizes(plan)
    return len(sizes) == 1 and sizes[0] <= _MOST_ARMS


def is_crossed_by_design(plan: Plan) -> bool:
    """Every combination of the factors occurs, and about equally often, as it seldom does unless someone saw to it."""
    sizes, spec = _factor_sizes(plan), plan.spec
    if not 2 <= len(sizes) <= _MOST_FACTORS or math.prod(sizes) > _MOST_CELLS or spec.survey_weights:
        return False
    counts = count_cells(plan.sample, spec, list(spec.variables))
    rows, trials = counts.rows, counts.trials
    replicated = spec.grouped and rows.min() >= 2 and rows.max() <= _REPLICATED * rows.min()
    return bool(trials.max() <= (_REPLICATED_INDIVIDUALS if replicated else _BALANCED) * trials.min())


def _factor_sizes(plan: Plan) -> list[int]:
    """Each predictor's number of levels. Empty unless all are categories, and their observed rates are risks."""
    spec = plan.spec
    sizes = list(sizes_of(spec, list(spec.variables)).values())
    other_question = spec.exposure or spec.nested or spec.markers or spec.options.prediction
    rates_mislead = spec.case_control or spec.matched or spec.offset or spec.options.impute
    return sizes if all(sizes) and not other_question and not rates_mislead else []


def _arms(context: Context) -> Arms | None:
    if (population := population_fit(context.fit)) is None:
        return None
    first, *others = population.spec.variables
    return arms.of_crossed_factors(population) if others else arms.of_one_factor(population, first)


def _all_cells(context: Context) -> Crossings | None:
    """Where the model has an interaction, its cells are given in any report."""
    spec = context.fit.spec
    return None if interacting_factors(spec) else cells_of(context.fit, [tuple(spec.variables)])


def _pairs(context: Context) -> Pairwise | None:
    """Unless the user chose the factors: those with more than one pair, and not too many to read."""
    fit = context.fit
    names = [name for name in fit.spec.variables if 1 < count_pairs(fit, name) <= _MOST_PAIRS_UNASKED]
    return compare_pairs(fit, names) if names and not fit.spec.pairwise and fit.vcov is not None else None


EXPERIMENTS = (
    Workflow(has_one_factor, ONE_FACTOR, (_arms, _pairs)),
    Workflow(is_crossed_by_design, CROSSED_FACTORS, (_all_cells, _arms, _pairs)),
)
