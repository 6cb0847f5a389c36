"""What any report can add about its factors: the pairs of their levels, and the cells of their interactions."""

from __future__ import annotations

from collections.abc import Sequence

from ..i18n.messages import Message
from ..inference.factors.cells import crossing, interacting_factors
from ..inference.factors.pairwise import compare_pairs
from ..inference.population import population_fit
from ..models.fit import Fit
from ..results.cells import Crossings
from ..results.pairwise import Pairwise
from .workflow import Context


def pairs_asked_for(context: Context) -> Pairwise | None:
    names = context.fit.spec.pairwise
    return compare_pairs(context.fit, names) if names else None


def interaction_cells(context: Context) -> Crossings | None:
    return cells_of(context.fit, interacting_factors(context.fit.spec))


def cells_of(fit: Fit, crossed: Sequence[tuple[str, ...]]) -> Crossings | None:
    if not crossed or (population := population_fit(fit)) is None:
        return None
    crossings = tuple(crossing(population, factors) for factors in crossed)
    averaged = any(it.averaged for it in crossings)
    return Crossings(crossings=crossings, methods=(Message("cells.methods_averaged" if averaged else "cells.methods"),))
