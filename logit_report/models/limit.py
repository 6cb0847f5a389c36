"""The limit of maximum likelihood, where some levels or cells hold only one outcome.

As the likelihood rises to its bound, those rows' probabilities go to 0 or 1, and the other coefficients go to their
estimates from the other rows: what R's `glm` prints for them. So the columns that only the separated rows inform are
dropped, and those rows stay in the design with an offset that makes their outcome certain. They then add nothing to
the likelihood, and still count in every denominator.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import FitError
from ..core.tally import Tally
from ..design.terms import BasisFunction, DesignColumn, TermComponent
from ..i18n.messages import Message
from ..results.findings import choice
from ..sample.observations import Observations
from ..sample.sample import Sample
from .binomial import BinomialFit
from .design_matrix import Design, build_design, design_with
from .engine.solver import Maximum
from .existence import maximum_or_separation
from .fit import Description, Fit
from .maximum_likelihood import MaximumLikelihood
from .separated_cells import SeparatedCell, outside
from .separation import Separation


@dataclass(frozen=True)
class LimitOfMaximumLikelihood(MaximumLikelihood):
    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        if isinstance(found, Maximum):
            return super().fit_from(design, found)
        if (limit := limit_design(design)) is None:
            raise FitError("fit.separated", evidence=found.evidence, method=self.name)
        return self.fit_limit(limit, found)

    def fit_limit(self, limit: tuple[Design, Maximum], separation: Separation) -> BinomialFit:
        fit = super().fit_from(*limit)
        told = choice("limit", "--recode, --pool", cells=_cell_texts(fit.design))
        return replace(fit, separation=separation, choices=(told, *fit.choices))

    def describe(self, fit: Fit) -> Description:
        plain = super().describe(fit)
        if not fit.design.separated:
            return plain
        cells = _cell_texts(fit.design)
        return plain._replace(methods=(plain.methods[0], Message("estimation.limit", cells=cells), *plain.methods[1:]))


def _cell_texts(design: Design) -> list[str]:
    return [cell.text(design.spec.variables) for cell in design.separated]


def limit_design(design: Design) -> tuple[Design, Maximum] | None:
    """The design of the limit, and its maximum. None unless whole cells account for all the separation."""
    spec, rest = design.spec, design.sample
    categorical = [
        {it.variable: len(spec.variables[it.variable].levels) for it in term}
        for term in sorted(spec.terms, key=len)
        if all(it.transform == "level" for it in term)
    ]
    cells: list[SeparatedCell] = []
    # Without one cell's rows, another can be left with one outcome.
    while found := _pure_cells(rest, categorical):
        cells += found
        rest = rest.subset(outside, found)
    if not cells or not rest.totals.rarer:
        return None
    others = build_design(rest, spec, first_to_drop=_stand_ins(design, cells), may_be_null=True)
    best = maximum_or_separation(others)
    if isinstance(best, Separation):
        return None
    aliased = {alias.column for alias in design.design_info.aliases}
    # An empty cell of an interaction was aliased before; any more columns are lost to separation.
    lost = sorted(others.design_info.aliases, key=lambda alias: alias.column in aliased)[: design.size - others.size]
    aliases = tuple(replace(alias, separated=alias in lost) for alias in others.design_info.aliases)
    design_info = replace(others.design_info, aliases=aliases)
    return design_with(design.sample, spec, design_info, others.reach, tuple(cells)), best


def _pure_cells(sample: Sample, terms: list[dict[str, int]]) -> list[SeparatedCell]:
    """Those of the first term that has any. A term is given as its variables, with how many levels each has."""
    for term, tally in zip(terms, sample.parts.sum(_cell_tallies, terms), strict=True):
        if len(pure := np.flatnonzero((tally.events == 0) | (tally.others == 0))):
            levels = np.transpose(np.unravel_index(tally.values[pure].astype(int), tuple(term.values()))).tolist()
            return [
                SeparatedCell(tuple(zip(term, at, strict=True)), event=bool(events))
                for at, events in zip(levels, tally.events[pure], strict=True)
            ]
    return []


def _cell_tallies(observations: Observations, terms: list[dict[str, int]]) -> tuple[Tally, ...]:
    cells = (np.ravel_multi_index([observations.values[name] for name in term], tuple(term.values())) for term in terms)
    return tuple(Tally.of(it, observations.events, observations.trials) for it in cells)


def _stand_ins(design: Design, cells: list[SeparatedCell]) -> list[DesignColumn]:
    """Where a reference level is separated, the column of the first level that is not, which takes its place."""
    separated = {cell.levels[0] for cell in cells if len(cell.levels) == 1}
    return [
        DesignColumn((BasisFunction(TermComponent(name, "level"), min(rest)),))
        for name, variable in design.spec.variables.items()
        if (name, 0) in separated
        and (rest := [at for at in range(len(variable.levels)) if (name, at) not in separated])
    ]
