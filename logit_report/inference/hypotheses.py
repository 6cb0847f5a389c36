"""What a test of whole terms holds at zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.parts import Floats
from ..design.terms import DesignInfo, Term


class Hypothesis(NamedTuple):
    """Type II. Each row of a matrix is a contrast that is held at zero."""

    term: Term
    relatives: Floats  # drops the terms that contain the tested ones
    with_term: Floats  # drops the tested ones too

    @property
    def df(self) -> int:
        return len(self.with_term) - len(self.relatives)


def type_two(design_info: DesignInfo, groups: Sequence[Sequence[Term]]) -> list[Hypothesis]:
    """The joint test of each group of terms, under the name of its first."""
    kept, size = design_info.terms, len(design_info.columns)
    components = {term: set(term) for term in (*kept, *(alias.column.term for alias in design_info.aliases))}
    # An aliased column whose term is in the model, if only within an interaction, can be estimated once another goes.
    heirs = [it for it in design_info.aliases if any(components[it.column.term] <= components[term] for term in kept)]

    def dropping(terms: set[Term]) -> Floats:
        columns = sorted(index for term in terms for index in kept.get(term, ()))
        return _held(columns, size, [it.weights for it in heirs if it.column.term not in terms])

    hypotheses = []
    for tested in groups:
        own = [components[term] for term in tested]
        relatives = {term for term, its in components.items() for one in own if one < its} - set(tested)
        hypotheses.append(Hypothesis(tested[0], dropping(relatives), dropping(relatives | set(tested))))
    return hypotheses


def _held(columns: list[int], size: int, inherited: list[tuple[float, ...]]) -> Floats:
    """The contrasts of these columns, less the combinations that other columns take over."""
    selector = np.asarray(np.array(columns)[:, None] == np.arange(size), dtype=float)
    if not columns or not inherited:
        return selector
    _, sizes, directions = np.linalg.svd(np.array(inherited)[:, columns])
    return directions[taken:] @ selector if (taken := np.count_nonzero(sizes > 1e-6)) else selector
