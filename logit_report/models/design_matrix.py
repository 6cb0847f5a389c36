"""The design matrix: centred, scaled, and without the columns that repeat earlier ones."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats, Parts
from ..design.links import Link
from ..design.terms import Alias, DesignColumn, DesignInfo, expand, matrix, term_name
from ..i18n.messages import Message
from ..results.findings import Finding
from ..sample.observations import Observations, Totals
from ..sample.sample import Sample
from ..spec.analysis import AnalysisSpec
from .engine.blocks import DesignBlock
from .separated_cells import SeparatedCell, made_certain, outside

# A column is aliased when the earlier ones leave less than this share of its variance.
_ALIASED = 1e-11
# The design, and room to work.
_DESIGN_COPIES = 2
# Its refits, curves and checks, whatever the number of rows. Measured at 400 and at 900 coefficients.
_BYTES_PER_COEFFICIENT = 800_000


@dataclass(frozen=True)
class Design:
    """A specification applied to a sample."""

    sample: Sample
    spec: AnalysisSpec
    blocks: Parts[DesignBlock]
    design_info: DesignInfo
    reach: Floats  # each standardised column's largest absolute value
    x: Floats | None  # in memory, the whole matrix, of which the blocks hold views
    separated: tuple[SeparatedCell, ...] = ()  # whose outcome the blocks' offset makes certain (`limit.py`)
    start: Floats | None = None  # coefficients near the maximum, where a related fit has found some

    @property
    def link(self) -> Link:
        return self.spec.link

    @property
    def totals(self) -> Totals:
        return self.sample.totals

    @property
    def size(self) -> int:
        return len(self.design_info.columns)

    @property
    def rank(self) -> int:
        """How many parameters the model has, counting those that separation sends to infinity."""
        return self.size + sum(alias.separated for alias in self.design_info.aliases)

    @property
    def df_resid(self) -> int:
        return round(self.totals.expanded_rows) - self.rank

    @cached_property
    def df_scatter(self) -> int:
        """The residual df that a dispersion is measured on. Separated rows are fitted exactly, and show no scatter."""
        rows = self.sample.subset(outside, self.separated).totals if self.separated else self.totals
        return round(rows.expanded_rows) - self.size

    @property
    def separated_variables(self) -> set[str]:
        return {name for cell in self.separated for name, _ in cell.levels}

    def blocks_of(self, other: Sample) -> Parts[DesignBlock]:
        """Other rows, under the same columns."""
        return _with_certain_cells(other, self.separated).map(DesignBlock.of, self.design_info)

    def starting_from(self, smaller: Design, params: Floats) -> Design:
        """With the fit of a model that has some of these columns as the start of the search. Any other is no guide."""
        known = dict(zip(smaller.design_info.columns, smaller.design_info.to_own_units() @ params, strict=True))
        columns = self.design_info.columns
        if smaller.separated or not known.keys() <= set(columns):
            return self
        own_units = np.array([known.get(column, 0.0) for column in columns])
        start = own_units * self.design_info.scales
        start[0] = own_units @ np.append(1, self.design_info.centres[1:])
        return replace(self, start=start)

    @cached_property
    def tolerance(self) -> float:
        """A refit stops once a further step would gain less chi-square than this, and then takes that step."""
        return float(np.clip(self.totals.rows**3 * 1e-18, 1e-10, 2e-5))


@dataclass(frozen=True)
class _Moments:
    """Over individuals. Parts combine by Chan's rule, which keeps the digits of timestamps and the like."""

    count: float
    mean: Floats
    products: Floats
    low: Floats
    high: Floats

    def __add__(self, other: _Moments) -> _Moments:
        count, gap = self.count + other.count, other.mean - self.mean
        products = self.products + other.products + np.outer(gap, gap) * (self.count * other.count / count)
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return _Moments(count, self.mean + gap * (other.count / count), products, low, high)


def _moments(observations: Observations, columns: list[DesignColumn]) -> _Moments | None:
    if not len(observations):
        return None
    x, count = matrix(columns, observations.values, len(observations)), float(observations.trials.sum())
    low, high, mean = x.min(axis=1), x.max(axis=1), x @ observations.trials / count
    x -= mean[:, None]
    if (observations.trials != 1).any():
        x *= np.sqrt(observations.trials)
    return _Moments(count, mean, x @ x.T, low, high)


def build_design(
    sample: Sample, spec: AnalysisSpec, first_to_drop: Collection[DesignColumn] = (), *, may_be_null: bool = False
) -> Design:
    """Of columns that determine one another the last is dropped, unless one is named to go first."""
    columns = sorted(expand(spec.terms, spec.variables), key=lambda column: column in first_to_drop)
    if sample.parts.local:
        limits.check_memory(len(columns) * (8 * _DESIGN_COPIES * sample.totals.rows + _BYTES_PER_COEFFICIENT))
    moments = sample.parts.sum(_moments, columns)
    assert moments is not None
    for column, products in zip(columns, np.diag(moments.products), strict=True):
        if not np.isfinite(products):
            raise DataError("data.overflow", term=term_name(column.term))
    varies = (moments.high > moments.low) & (np.diag(moments.products) > 0)
    scales = np.where(varies, np.sqrt(np.diag(moments.products) / moments.count), 1)
    correlation = moments.products / np.outer(scales, scales) / moments.count * np.outer(varies, varies)
    correlation[0, 0] = 1
    kept, relations = independent_columns(correlation)
    if len(kept) == 1 and not may_be_null:
        raise DataError("data.no_predictors")
    centres = np.append(0, moments.mean[1:])
    aliases = []
    for index, weights in relations.items():
        padded = np.zeros(len(kept))
        padded[: len(weights)] = weights
        padded[0] = centres[index] / scales[index]
        aliases.append(Alias(columns[index], float(scales[index]), tuple(padded.tolist())))
    design_info = DesignInfo(
        dict(spec.variables),
        tuple(columns[index] for index in kept),
        tuple(centres[kept].tolist()),
        tuple(scales[kept].tolist()),
        tuple(aliases),
    )
    reach = (np.maximum(moments.high - centres, centres - moments.low) / scales)[kept]
    return design_with(sample, spec, design_info, reach)


def design_with(
    sample: Sample,
    spec: AnalysisSpec,
    design_info: DesignInfo,
    reach: Floats,
    separated: tuple[SeparatedCell, ...] = (),
) -> Design:
    """The sample under columns, centres and scales that are settled already."""
    x, views = None, None
    if sample.parts.local:
        x = np.empty((len(design_info.columns), sample.totals.rows))
        views = np.split(x, np.cumsum(sample.parts.collect(len))[:-1], axis=1)
    blocks = _with_certain_cells(sample, separated).map(DesignBlock.of, design_info, each=views).cache()
    return Design(sample, spec, blocks, design_info, reach, x, separated)


def _with_certain_cells(sample: Sample, cells: tuple[SeparatedCell, ...]) -> Parts[Observations]:
    return sample.parts.map(made_certain, cells) if cells else sample.parts


def independent_columns(correlation: Floats) -> tuple[list[int], dict[int, Floats]]:
    """The columns to keep, in order; and each other one as a sum of those kept before it."""
    kept: list[int] = []
    relations = {}
    whitener = np.zeros_like(correlation)  # the inverse of the kept columns' Cholesky factor
    for index in range(len(correlation)):
        count = len(kept)
        along = whitener[:count, :count] @ correlation[kept, index]
        weights = along @ whitener[:count, :count]
        left = correlation[index, index] - along @ along
        if left < max(_ALIASED, 1e-13 * weights @ weights):
            relations[index] = weights
        else:
            whitener[count, : count + 1] = np.append(-weights, 1) / np.sqrt(left)
            kept.append(index)
    return kept, relations


def alias_findings(design: Design) -> list[Finding]:
    """One finding for all the columns that repeat the same others."""
    design_info = design.design_info
    constant = "finding.constant_in_sets" if design.spec.matched else "finding.empty_cell"
    groups: dict[tuple[DesignColumn, ...], list[DesignColumn]] = {}
    for alias in (it for it in design_info.aliases if not it.separated):
        groups.setdefault(design_info.repeated_by(alias), []).append(alias.column)
    findings = []
    for others, dropped in groups.items():
        message = Message(
            "finding.aliased" if others else constant,
            columns=[design_info.name_of(column) for column in dropped],
            **({"others": [design_info.name_of(column) for column in others]} if others else {}),
        )
        names = dict.fromkeys(name for column in (*dropped, *others) for name in column.variables)
        advice = Message("remedy.aliased" if others else "remedy.empty_cell")
        findings.append(Finding("aliased", tuple(names), message, advice))
    return findings
