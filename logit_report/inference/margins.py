"""Adjusted probabilities and average marginal effects: means over individuals, with delta-method errors.

With p(η) the inverse link, and means taken over individuals (Graubard and Korn 1999, Biometrics 55:652):

    the probability with variable v set to a    mean p(ηₐ)            gradient in β   mean p′(ηₐ)·xₐ
    the average slope of an amount v            mean p′(η)·∂η/∂v      gradient in β   mean p″(η)·∂η/∂v·x + p′(η)·∂x/∂v

Each design column that involves v is (own(v)·partner − centre)/scale, where the partner is the product of the other
variables in it, or 1 in a main effect. Setting v to a turns it into a constant times its partner, less a constant. So
on the design with the partners appended, each setting is just another set of coefficients, and one matrix product
serves them all.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.parts import Floats
from ..design.links import LINKS, Link
from ..design.terms import DesignColumn, DesignInfo, matrix
from ..models.design_matrix import Design
from ..models.engine.blocks import DesignBlock


class Averages(NamedTuple):
    """For one variable set to each of K values, in a design of k columns."""

    probabilities: Floats  # (K,)
    gradients: Floats  # (K, k)
    slope: float  # zero for a category
    slope_gradient: Floats  # (k,)


@dataclass(frozen=True)
class _Involved:
    """The m design columns that involve one variable."""

    name: str
    columns: list[int]
    own: list[DesignColumn]
    partners: list[int]  # as columns of the widened design, where the intercept's is the partner 1
    scales: Floats  # (m,)
    centres: Floats  # (m,), in those scales

    @classmethod
    def of(cls, design_info: DesignInfo, name: str, columns: list[int], widened: dict[DesignColumn, int]) -> _Involved:
        own, partners = zip(*(design_info.columns[index].split(name) for index in columns), strict=True)
        scales = np.array([design_info.scales[index] for index in columns])
        centres = np.array([design_info.centres[index] for index in columns]) / scales
        return cls(name, columns, list(own), [widened[it] for it in partners], scales, centres)

    def constants(self, values: NDArray[Any]) -> Floats:
        """own(a)/scale at each of K values: (K, m)."""
        return matrix(self.own, {self.name: values}, len(values)).T / self.scales

    def models(self, beta: Floats, constants: Floats, width: int) -> Floats:
        """The widened design's coefficients that give ηₐ: (K, width)."""
        models = np.zeros((len(constants), width))
        models[:, : len(beta)] = beta
        models[:, self.columns] = 0
        models[:, 0] -= beta[self.columns] @ self.centres
        # Several columns may share a partner.
        np.add.at(models.T, self.partners, (constants * beta[self.columns]).T)
        return models

    def gradients(self, widened: Floats, constants: Floats, size: int) -> Floats:
        """mean p′·xₐ, (K, k), from the mean of p′ times each column of the widened design."""
        gradients = widened[:, :size].copy()
        gradients[:, self.columns] = widened[:, self.partners] * constants - widened[:, :1] * self.centres
        return gradients

    @property
    def is_straight(self) -> bool:
        """Whether the variable enters just once, as it is, so that ∂η/∂v is the same in every row."""
        functions = [function for own in self.own for function in own.functions]
        return self.partners == [0] and [it.component.transform for it in functions] == ["identity"]

    def column_slopes(self, values: Floats, widened: Floats) -> Floats:
        """∂x/∂v of each column in each row: (m, n)."""
        return np.array([own.slope(values) for own in self.own]) * widened[self.partners] / self.scales[:, None]


def averages(design: Design, beta: Floats, points: Mapping[str, NDArray[Any]]) -> dict[str, Averages]:
    """For each variable, at its `points`. All come from one pass over the rows."""
    if not points:
        return {}
    design_info, size = design.design_info, design.size
    columns: dict[str, list[int]] = {name: [] for name in points}
    partners: dict[DesignColumn, int] = {DesignColumn(): 0}
    for index, column in enumerate(design_info.columns):
        for name in filter(columns.__contains__, column.variables):
            columns[name].append(index)
            partners.setdefault(column.split(name)[1], size + len(partners) - 1)
    appended = list(partners)[1:]
    involved = [_Involved.of(design_info, name, its, partners) for name, its in columns.items()]
    constants = [it.constants(points[it.name]) for it in involved]
    models = [it.models(beta, its, size + len(appended)) for it, its in zip(involved, constants, strict=True)]
    amounts = [it for it in involved if not design_info.variables[it.name].levels]

    sums = design.blocks.sum(_sums, design.link, beta, appended, np.vstack(models), amounts)
    probabilities, widened, slopes, slope_gradients = (total / design.totals.weighted_trials for total in sums)

    of_amount = {it.name: (float(slopes[at]), slope_gradients[at]) for at, it in enumerate(amounts)}
    found, start = {}, 0
    for it, its in zip(involved, constants, strict=True):
        settings = slice(start, start + len(its))
        gradients = it.gradients(widened[settings], its, size)
        found[it.name] = Averages(probabilities[settings], gradients, *of_amount.get(it.name, (0.0, np.zeros(size))))
        start = settings.stop
    return found


def _sums(
    block: DesignBlock, link: Link, beta: Floats, appended: list[DesignColumn], models: Floats, amounts: list[_Involved]
) -> tuple[Floats, Floats, Floats, Floats]:
    observations, widened = block.observations, block
    if appended:
        partners = matrix(appended, observations.values, len(observations))
        widened = DesignBlock(observations, np.vstack([block.x, partners]))
    return *_predictions(widened, link, models), *_slopes(block, widened.x, link, beta, amounts)


def _slopes(
    block: DesignBlock, widened: Floats, link: Link, beta: Floats, amounts: list[_Involved]
) -> tuple[Floats, Floats]:
    """For A amounts, the sums of their slopes, (A,), and of those slopes' gradients, (A, k)."""
    observations, eta = block.observations, block.eta(beta, block.x)
    first = observations.trials * link.curve(eta)[1]  # p′, for all of a row's individuals
    second = first * link.curvature_ratio(eta)  # p″
    slopes, gradients = np.empty(len(amounts)), np.zeros((len(amounts), len(beta)))
    first_total, second_totals = first.sum(), block.x @ second
    for at, amount in enumerate(amounts):
        own = beta[amount.columns]
        if amount.is_straight:
            totals, gradients[at] = first_total / amount.scales, own / amount.scales * second_totals
        else:
            column_slopes = amount.column_slopes(observations.values[amount.name], widened)
            totals, gradients[at] = column_slopes @ first, block.x @ (own @ column_slopes * second)
        slopes[at] = own @ totals
        gradients[at, amount.columns] += totals
    return slopes, gradients


def _predictions(block: DesignBlock, link: Link, models: Floats) -> tuple[Floats, Floats]:
    """For M models, the sums of p, (M,), and of p′·x, (M, width)."""
    probabilities, gradients = np.zeros(len(models)), np.zeros(models.shape)
    if sparse := block.sparse:
        for some in block.model_chunks(len(models)):
            p, slope = link.curve(block.with_offset(sparse.times(models[some])))
            probabilities[some] = p @ block.observations.trials
            gradients[some] = sparse.totals(slope * block.observations.trials)
        return probabilities, gradients
    for rows in block.chunks(len(models)):
        x, trials = block.x[:, rows], block.observations.trials[rows]
        p, slope = link.curve(block.eta(models, x, rows))
        probabilities += p @ trials
        gradients += slope @ (x * trials).T
    return probabilities, gradients


def on_logit_scale(found: Averages) -> tuple[Floats, Floats]:
    """The mean probabilities as log odds with their gradients, on which scale limits stay within 0 and 1."""
    p = np.clip(found.probabilities, 1e-15, 1 - 1e-15)
    return LINKS["logit"].of(p), found.gradients / (p * (1 - p))[:, None]
