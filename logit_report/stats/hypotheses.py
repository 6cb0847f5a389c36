"""What a test of whole terms holds at zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..model.terms import Encoding, Term
from ..parts import Floats


class Hypothesis(NamedTuple):
    """Type II. Each row of a matrix is a contrast that is held at zero."""

    term: Term
    relatives: Floats  # drops the terms that contain the tested ones
    with_term: Floats  # drops the tested ones too

    @property
    def df(self) -> int:
        return len(self.with_term) - len(self.relatives)


def type_two(encoding: Encoding, tested: Sequence[Term]) -> Hypothesis:
    """The joint test of these terms, under the name of the first."""
    every = {column.term for column in (*encoding.columns, *(alias.column for alias in encoding.aliases))}
    relatives = {other for other in every - set(tested) if any(set(term) < set(other) for term in tested)}
    return Hypothesis(tested[0], _dropping(encoding, relatives), _dropping(encoding, relatives | set(tested)))


def _dropping(encoding: Encoding, terms: set[Term]) -> Floats:
    """Once a term is dropped, another's aliased column can be estimated, and takes over what it repeated."""
    columns = [index for index, column in enumerate(encoding.columns) if column.term in terms]
    selector = np.asarray(np.array(columns)[:, None] == np.arange(len(encoding.columns)), dtype=float)
    kept = [set(term) for term in encoding.terms]
    staying = {it.column.term for it in encoding.aliases if any(set(it.column.term) <= term for term in kept)} - terms
    heirs = [np.take(it.weights, columns) for it in encoding.aliases if columns and it.column.term in staying]
    if not heirs:
        return selector
    _, sizes, directions = np.linalg.svd(heirs)
    return directions[taken:] @ selector if (taken := np.count_nonzero(sizes > 1e-6)) else selector
