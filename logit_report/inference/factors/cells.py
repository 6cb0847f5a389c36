"""The cells of crossed factors: their counts, and their probabilities averaged over the model's other variables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ...core.parts import Floats, Mask
from ...design.links import LINKS, Link
from ...design.terms import DesignColumn, matrix, variables_of
from ...models.design_matrix import Design
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit, inverse_linked
from ...models.separated_cells import SeparatedCell, made_certain
from ...results.cells import Crossing, FactorCell
from ...results.fit import Estimate
from ...sample.observations import Observations
from ...sample.sample import Sample
from ...spec.analysis import AnalysisSpec
from ..contrasts import settings_of, values_at

MOST_CELLS = 200
_MOST_SETTINGS_TRIED = 200


class CellCounts(NamedTuple):
    """One entry for each cell, the last factor varying fastest. Rows with a filled level are in none."""

    rows: Floats
    events: Floats  # individuals
    trials: Floats
    weighted_events: Floats
    weighted_trials: Floats

    @property
    def mixed(self) -> Mask:
        """Whether each cell holds both outcomes."""
        return (self.events > 0) & (self.events < self.trials)


class CellMeans(NamedTuple):
    probabilities: Floats  # (cells,)
    gradients: Floats  # (cells, coefficients)
    estimable: Mask


def sizes_of(spec: AnalysisSpec, factors: Sequence[str]) -> dict[str, int]:
    return {name: len(spec.variables[name].levels) for name in factors}


def interacting_factors(spec: AnalysisSpec) -> list[tuple[str, ...]]:
    """The factors of each interaction of factors that has few enough cells to list, and is in no larger such."""
    crossed = [
        tuple(variables_of([term]))
        for term in spec.terms
        if len(term) > 1 and all(component.transform == "level" for component in term)
    ]
    crossed = [it for it in crossed if math.prod(sizes_of(spec, it).values()) <= MOST_CELLS]
    return [it for it in crossed if not any(set(it) < set(other) for other in crossed)]


def count_cells(sample: Sample, spec: AnalysisSpec, factors: Sequence[str]) -> CellCounts:
    return sample.parts.sum(_counts, sizes_of(spec, factors))


def crossing(population: Fit, factors: tuple[str, ...]) -> Crossing:
    spec = population.spec
    counts = count_cells(population.sample, spec, factors)
    logits = population.pool(lambda one: _logits(one, cell_means(one, factors)))
    interacts = any(set(factors) <= set(variables_of([term])) for term in spec.terms)
    # A cell with a coefficient of its own has no estimate unless it holds both outcomes. Any other borrows one.
    estimable = counts.mixed | (not interacts)
    cells = tuple(
        FactorCell(
            levels,
            round(counts.events[at]),
            round(counts.trials[at]),
            float(counts.weighted_events[at] / counts.weighted_trials[at]) if counts.trials[at] else None,
            inverse_linked(logits[at], LINKS["logit"]) if at in logits and estimable[at] else None,
        )
        for at, levels in enumerate(product(*(spec.variables[name].levels for name in factors)))
    )
    return Crossing(factors, cells, len(spec.variables) > len(factors) or spec.offset is not None, interacts)


def probability(fit: Fit, means: CellMeans, cell: int) -> Estimate:
    """Its limits are found on the logit scale."""
    return inverse_linked(_logit(fit, means, cell), LINKS["logit"])


def _logits(fit: Fit, means: CellMeans) -> dict[int, Estimate]:
    return {cell: _logit(fit, means, cell) for cell in np.flatnonzero(means.estimable).tolist()}


def _logit(fit: Fit, means: CellMeans, cell: int) -> Estimate:
    p = min(max(float(means.probabilities[cell]), 1e-15), 1 - 1e-15)
    return fit.wald(math.log(p / (1 - p)), means.gradients[cell] / (p * (1 - p)))


@dataclass(frozen=True)
class _CellColumns:
    """In a cell, each design column that holds one of the factors is a constant times a partner that holds none."""

    own: list[int]  # those columns
    constants: Floats  # (cells, own), over the columns' scales
    partners: list[DesignColumn]
    shifts: Floats  # (own,): the columns' centres, over their scales
    separated: tuple[SeparatedCell, ...]
    separated_elsewhere: tuple[SeparatedCell, ...]  # whose outcome stays certain, whatever the factors are set to


def cell_means(population: Fit, factors: Sequence[str]) -> CellMeans:
    """The mean probability if everyone were in each cell."""
    design, design_info = population.design, population.design_info
    codes = np.indices(tuple(sizes_of(design.spec, factors).values())).reshape(len(factors), -1)
    own = [at for at, column in enumerate(design_info.columns) if set(column.variables) & set(factors)]
    inside, outside = (
        [
            DesignColumn(
                tuple(it for it in design_info.columns[at].functions if (it.component.variable in factors) == side)
            )
            for at in own
        ]
        for side in (True, False)
    )
    centres, scales = np.array(design_info.centres)[own], np.array(design_info.scales)[own]
    constants = matrix(inside, dict(zip(factors, codes, strict=True)), codes.shape[1]).T / scales
    elsewhere = tuple(cell for cell in design.separated if not any(name in factors for name, _ in cell.levels))
    plan = _CellColumns(own, constants, outside, centres / scales, design.separated, elsewhere)
    probabilities, gradients = design.blocks.sum(_mean_sums, design.link, population.params, plan)
    everyone = design.totals.weighted_trials
    return CellMeans(probabilities / everyone, gradients / everyone, _estimable(design, factors))


def _mean_sums(block: DesignBlock, link: Link, beta: Floats, plan: _CellColumns) -> tuple[Floats, Floats]:
    observations, others = block.observations, beta.copy()
    others[plan.own] = 0
    base = block.eta(others, block.x) - plan.shifts @ beta[plan.own]
    base += _certainty(observations, plan.separated_elsewhere) - _certainty(observations, plan.separated)
    distinct = list(dict.fromkeys(plan.partners))
    position = np.array([distinct.index(it) for it in plan.partners], int)
    partners = matrix(distinct, observations.values, len(observations))
    models = plan.constants * beta[plan.own] @ np.eye(len(distinct))[position]  # (cells, distinct partners)
    probabilities, gradients = np.zeros(len(models)), np.zeros((len(models), len(beta)))
    for rows in block.chunks(len(models)):
        p, slope = link.curve(base[rows] + models @ partners[:, rows])
        slope = slope * observations.trials[rows]
        probabilities += p @ observations.trials[rows]
        gradient = slope @ block.x[:, rows].T
        along = (slope @ partners[:, rows].T)[:, position]
        gradient[:, plan.own] = plan.constants * along - np.outer(slope.sum(axis=1), plan.shifts)
        gradients += gradient
    return probabilities, gradients


def _certainty(observations: Observations, cells: Sequence[SeparatedCell]) -> Floats | float:
    """The part of the offset that gives these cells their outcome."""
    shift = made_certain(replace(observations, offset=None), cells).offset if cells else None
    return 0.0 if shift is None else shift


def _estimable(design: Design, factors: Sequence[str]) -> Mask:
    """Whether each cell keeps to the relations that made columns aliased, whatever the other variables are."""
    design_info, cells = design.design_info, list(product(*settings_of(design, factors)))
    estimable = np.ones(len(cells), bool)
    for alias in design_info.aliases:
        tied = {name for column in (alias.column, *design_info.repeated_by(alias)) for name in column.variables}
        dropped_whole = not design_info.used.issuperset(alias.column.variables)
        if not tied & set(factors) or (dropped_whole and not set(alias.column.variables) & set(factors)):
            continue
        tried = islice(product(*settings_of(design, sorted(tied - set(factors)))), _MOST_SETTINGS_TRIED)
        if not (others := [it for it in tried if not (alias.separated and _is_certain(design, dict(it)))]):
            continue
        values = values_at(design_info.variables, [dict((*cell, *other)) for cell in cells for other in others])
        gaps = design_info.alias_gaps([alias], values, design_info.standardised(values, len(cells) * len(others)))
        estimable &= (abs(gaps) < 1e-6).reshape(len(cells), -1).all(axis=1)
    return estimable


def _is_certain(design: Design, setting: Mapping[str, str | float]) -> bool:
    """Whether these values alone put a row in a separated cell, where no coefficient bears on its outcome."""
    variables = design.spec.variables
    return any(
        all(setting.get(name) == variables[name].levels[at] for name, at in it.levels) for it in design.separated
    )


def _counts(observations: Observations, sizes: Mapping[str, int]) -> CellCounts:
    cell = np.ravel_multi_index([observations.values[name] for name in sizes], tuple(sizes.values()))
    recorded = observations.trials > 0
    for name in sizes.keys() & observations.gaps.keys():
        recorded &= ~observations.gaps[name]
    individuals = map(observations.repeated, (np.ones(len(cell)), observations.row_events, observations.row_trials))
    columns = (*individuals, observations.events, observations.trials)
    return CellCounts(*(np.bincount(cell, it * recorded, math.prod(sizes.values())).astype(float) for it in columns))
