"""The members of matched sets that inform a conditional model, and the columns that differ among them."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import DataError
from ..core.parts import Floats, Integers, Mask
from ..design.terms import Alias
from .design_matrix import Design, design_with, independent_columns

_TIE = 1e-5  # along a separating direction, whose steps are of about 1


class Members(NamedTuple):
    """The rows of the sets that hold a case and a control, without the intercept's column."""

    x: Floats  # (k − 1, rows), less each set's mean
    offset: Floats
    cases: Mask
    sets: Integers  # numbered from 0

    @classmethod
    def of(cls, design: Design) -> Members:
        rows = design.sample.in_memory()
        assert rows.stratum is not None and design.x is not None
        offset = np.zeros(len(rows)) if rows.offset is None else rows.offset
        return cls(design.x[1:], offset, rows.row_events > 0, rows.stratum)._among(np.ones(len(rows), bool))

    @property
    def informative_cases(self) -> int:
        """The cases, or the controls if fewer, of each set whose members differ in some column."""
        differs = np.bincount(self.sets, (abs(self.x) > 1e-9).any(axis=0)) > 0
        cases, controls = np.bincount(self.sets, self.cases), np.bincount(self.sets, ~self.cases)
        return int(np.minimum(cases, controls)[differs].sum())

    def undecided_by(self, direction: Floats) -> Members | None:
        """Those whose outcome stays in doubt as the coefficients run off this way. None unless it separates.

        It does if it ranks no control above a case of the same set. In the limit a case above all its controls is
        certainly chosen, and a control below all its cases never is, so the likelihood is that of the rest.
        """
        scores, count = direction @ self.x, self.sets.max() + 1
        lowest_case, highest_control = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(lowest_case, self.sets[self.cases], scores[self.cases])
        np.maximum.at(highest_control, self.sets[~self.cases], scores[~self.cases])
        margins = np.where(self.cases, scores - highest_control[self.sets], lowest_case[self.sets] - scores)
        return self._among(margins < 100 * _TIE) if margins.min() > -_TIE and margins.max() > 100 * _TIE else None

    def _among(self, kept: Mask) -> Members:
        cases, controls = (np.bincount(self.sets, kept & side) for side in (self.cases, ~self.cases))
        informative = (cases > 0) & (controls > 0)
        used = np.flatnonzero(kept & informative[self.sets])
        x, sets = self.x.take(used, axis=1), (informative.cumsum() - 1)[self.sets[used]]
        sizes = (cases + controls)[informative]
        for column in x:
            column -= (np.bincount(sets, column) / sizes)[sets]
        return Members(x, self.offset[used], self.cases[used], sets)


def within_sets(design: Design, members: Members, *, separated: bool = False) -> tuple[Design, Members]:
    """Without the columns that are constant within every set, or differ there only as earlier ones do."""
    products = np.pad(members.x @ members.x.T / len(members.sets), (1, 0))
    products[0, 0] = 1
    kept, relations = independent_columns(products)
    if not relations:
        return design, members
    info = design.design_info
    if len(kept) == 1:
        raise DataError("matched.no_contrast", column=info.columns[1].variables[0], sets=design.spec.matched)
    # Each of the old columns in terms of those that are kept, apart from what is constant within sets.
    old = np.eye(design.size)[:, kept]
    for index, weights in relations.items():
        old[index, : len(weights)] = weights
    aliases = [replace(it, weights=tuple((np.array(it.weights) @ old).tolist())) for it in info.aliases]
    aliases += [Alias(info.columns[at], info.scales[at], tuple(old[at].tolist()), separated) for at in relations]
    info = replace(
        info,
        columns=tuple(info.columns[at] for at in kept),
        centres=tuple(info.centres[at] for at in kept),
        scales=tuple(info.scales[at] for at in kept),
        aliases=tuple(aliases),
    )
    narrowed = members._replace(x=members.x[np.array(kept[1:]) - 1])
    return design_with(design.sample, design.spec, info, design.reach[kept]), narrowed
