"""Everything that the data stage settled."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.parts import Parts
from ..core.places import Places
from ..core.tally import Tally
from ..design.terms import Term, Variable
from ..results.account import DataSummary
from ..results.findings import Choice, Finding
from .observations import Observations, Totals


@dataclass(frozen=True)
class Study:
    """Everything that the data stage settled."""

    observations: Parts[Observations]
    test: Parts[Observations] | None
    totals: Totals
    terms: list[Term]
    variables: dict[str, Variable]
    tallies: dict[str, Tally]
    units: dict[str, float]  # as the user set them
    whole: frozenset[str]  # the variables that hold whole numbers only
    learned_fills: dict[str, str]  # median, mean or mode, to be learned again in each fold
    offset: Variable | None
    clusters: int | None
    dose: str | None
    test_unseen: int  # test rows with a level that no training row has
    summary: DataSummary
    findings: list[Finding]
    choices: list[Choice]
    places: Places

    @property
    def mean_offset(self) -> float:
        return (self.offset and self.offset.typical) or 0.0
