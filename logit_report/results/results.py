"""All that an analysis found: numbers, and messages not yet put into a language."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..i18n.messages import Message
from ..spec.options import Options
from .account import DataSummary
from .checks import Check, InfluentialRow
from .findings import Choice, Finding, by_gravity
from .fit import AscentTrace, Coefficient, FitSummary, TermTest
from .performance import Validation
from .predictors import Predictor
from .saved_model import SavedModel
from .supplement import Supplement

S = TypeVar("S", bound=Supplement)


@dataclass(frozen=True)
class Results:
    options: Options  # as the user gave them
    command: tuple[str, ...]  # the words of a command that reproduces the analysis; empty for a data frame
    versions: dict[str, str]
    distributed: bool
    binned: bool  # quantiles and scores were read from bins, each under 1/512 of its distance from a centre
    data: DataSummary
    expanded_rows: int  # each counted as often as its frequency weight says: for grouped data, the groups
    fit: FitSummary
    model: SavedModel
    probability_note: Message | None  # why the model's intercept differs from the first coefficient, if it does
    coefficients: tuple[Coefficient, ...]
    terms: tuple[TermTest, ...]
    predictors: tuple[Predictor, ...]
    checks: tuple[Check, ...]
    influential: tuple[InfluentialRow, ...]
    validation: Validation | None  # None for a model that gives no probabilities
    ascent: AscentTrace | None
    findings: tuple[Finding, ...] = field(default=())  # the gravest first
    choices: tuple[Choice, ...] = field(default=())
    supplements: tuple[Supplement, ...] = ()

    def find(self, kind: type[S]) -> S | None:
        return next((it for it in self.supplements if isinstance(it, kind)), None)

    def with_supplement(self, supplement: Supplement) -> Results:
        return replace(
            self,
            supplements=(*self.supplements, supplement),
            findings=by_gravity([*self.findings, *supplement.findings]),
            choices=(*self.choices, *supplement.choices),
        )
