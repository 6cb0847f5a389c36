"""Whether the maximum-likelihood estimate exists, decided by linear programme, and what is to blame if not."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..core.tally import Tally
from ..design.terms import variables_of
from ..i18n.messages import Message
from .design_matrix import Design
from .engine.blocks import DesignBlock

_SLACK = 1e-7
_MOST_ROUNDS = 200
# Each term that the blame can do without costs a programme to find. A list of hundreds is not worth thinning.
_MOST_TERMS_TRIED, _MOST_TERMS_TO_THIN = 40, 100


class Separation(NamedTuple):
    columns: tuple[str, ...]
    evidence: Message


def plain_separation(design: Design) -> Separation | None:
    """Separation that one variable shows by itself: a level with one outcome, or a value that divides them."""
    found: list[tuple[str, Message]] = []
    for component in (term[0] for term in design.spec.terms if len(term) == 1 and term[0].transform != "power"):
        name, tally = component.variable, design.sample.tallies[component.variable]
        if levels := design.spec.variables[name].levels:
            for key, counts in (
                ("finding.level_without_events", tally.events),
                ("finding.level_all_events", tally.others),
            ):
                if len(pure := np.flatnonzero(counts == 0)):
                    chosen = [levels[int(code)] for code in tally.values[pure]]
                    found.append((name, Message(key, column=name, levels=chosen, count=tally.trials[pure].sum())))
        elif not tally.binned and len(tally.values) > 1 and (divided := _divided(name, tally)):
            found.append((name, divided))
    if not found:
        return None
    names = tuple(dict.fromkeys(name for name, _ in found))
    evidence = found[0][1]
    for _, further in found[1:3]:
        evidence = evidence.then(further)
    if rest := list(dict.fromkeys(name for name, _ in found[3:])):
        evidence = Message("finding.and_others", first=evidence, columns=rest)
    return Separation(names, evidence)


def _divided(name: str, tally: Tally) -> Message | None:
    events, others = tally.values[tally.events > 0], tally.values[tally.others > 0]
    rising = others[-1] <= events[0]
    low, high = (others[-1], events[0]) if rising else (events[-1], others[0])
    if low > high:
        return None
    above, below = tally.trials[tally.values > low].sum(), tally.trials[tally.values < high].sum()
    if above and below:
        return Message("finding.events_above" if rising else "finding.events_below", column=name, low=low, high=high)
    key = f"finding.{'all' if rising == bool(above) else 'none'}_{'above' if above else 'below'}"
    return Message(key, column=name, value=low, count=above + below)


class _Margins(NamedTuple):
    """How the rows lie about a direction d. A row's margin is xᵀd if it had only events, and −xᵀd if it had none."""

    separated: int  # rows with a positive margin
    unseparated_total: Floats  # (k,): the sum of the other rows' signed x
    violated: list[Floats]  # the signed x of the rows whose margins are most negative
    example: list[dict[str, float]]  # the values of a separated row


def joint_separation(design: Design, guess: Floats | None = None) -> Separation | None:
    """All the rows that the terms together predict perfectly, and the terms that this needs.

    `guess` is where a climb of the likelihood ran off to. If that separates every row, no programme is needed.
    """
    programme, terms = _Programme(design), design.design_info.terms
    margins, direction = programme.separate(list(range(design.size)), guess)
    if not margins.separated:
        return None
    needed = [term for term, columns in terms.items() if abs(direction[columns]).max() > _SLACK]
    tried = _MOST_TERMS_TRIED if len(needed) <= _MOST_TERMS_TO_THIN else 0
    for term in sorted(needed, key=lambda term: abs(direction[terms[term]]).max())[:tried]:
        without, _ = programme.separate([0, *(index for other in needed if other != term for index in terms[other])])
        if without.separated >= margins.separated:
            margins = without
            needed.remove(term)
    names = variables_of(needed)
    variables = [design.design_info.variables[name] for name in names]
    if not all(variable.levels for variable in variables):
        return Separation(tuple(names), Message("finding.jointly", columns=names, count=margins.separated))
    cell = [f"{it.name} = {it.levels[int(margins.example[0][it.name])]}" for it in variables]
    return Separation(tuple(names), Message("finding.jointly_at", columns=names, count=margins.separated, cell=cell))


class _Programme:
    """Maximise the sum of the margins, with none negative and each |dⱼ| ≤ 1 (Konis 2007, DPhil thesis, Oxford).

    It is solved by cutting planes: only the rows that bind ever enter it, yet every row is checked.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.constraints = np.empty((0, design.size))

    def separate(self, columns: list[int], guess: Floats | None = None) -> tuple[_Margins, Floats]:
        """A direction within these columns that separates every row that any can.

        One solution may leave such rows on its boundary. But the sum of two solutions separates the rows of both, so
        the programme is solved again for the rows still left, until it finds no more.
        """
        blocks, rows = self.design.blocks, self.design.totals.rows
        if guess is not None and guess.any():
            direction = guess / abs(guess).max()
            if (margins := blocks.sum(_margins, direction)).separated == rows:
                return margins, direction
        direction = np.zeros(self.design.size)
        margins = blocks.sum(_margins, direction)
        while margins.separated < rows:
            further = direction + self._solve(columns, margins.unseparated_total)
            if (wider := blocks.sum(_margins, further)).separated <= margins.separated:
                break
            margins, direction = wider, further
        return margins, direction

    def _solve(self, columns: list[int], objective: Floats) -> Floats:
        from scipy.optimize import linprog

        direction = np.zeros(self.design.size)
        for _ in range(_MOST_ROUNDS):
            answer = linprog(
                -objective[columns] / max(abs(objective[columns]).max(), 1e-12 * self.design.totals.rows),
                A_ub=-self.constraints[:, columns],
                b_ub=np.zeros(len(self.constraints)),
                bounds=(-1, 1),
                options={"primal_feasibility_tolerance": _SLACK / 100, "dual_feasibility_tolerance": _SLACK / 100},
            )
            if answer.x is None:
                break
            direction[columns] = answer.x
            if not (violated := self.design.blocks.sum(_margins, direction).violated):
                return direction
            worst = np.array(violated)
            worst = worst[np.argsort(worst @ direction, kind="stable")[: _cuts(len(direction))]]
            self.constraints = np.vstack([self.constraints, worst])
        raise FitError("fit.not_converged")


def _cuts(size: int) -> int:
    """How many violated rows join the programme in one round."""
    return 50 + 2 * size


def _margins(block: DesignBlock, direction: Floats) -> _Margins:
    observations, eta = block.observations, direction @ block.x
    side = 1.0 * (observations.events > 0) - (observations.events < observations.trials)
    # A row with both outcomes is on the wrong side either way, and must lie on the boundary.
    sign = np.where(side == 0, -np.sign(eta), side)
    margin = sign * eta
    wrong = np.flatnonzero(margin < -_SLACK)
    # Identical rows have one margin, and one of them is enough.
    wrong = wrong[np.unique(margin[wrong].round(12), return_index=True)[1][: _cuts(len(direction))]]
    separated = margin > 100 * _SLACK
    right = np.flatnonzero(separated)
    example = [{name: float(values[row]) for name, values in observations.values.items()} for row in right[:1]]
    return _Margins(len(right), block.x @ (side * ~separated), list((block.x[:, wrong] * sign[wrong]).T), example)
