"""The specification of an analysis: every role, level and knot, resolved once and replayed on any rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..design.controls import AboveControls, Controls
from ..design.links import LINKS, Link
from ..design.outcome_coding import OutcomeCoding
from ..design.terms import Term, Variable, variables_of
from .options import Options


@dataclass(frozen=True)
class AnalysisSpec:
    """Columns are named as the table spells them. It holds no row and no sentence."""

    options: Options  # as the user gave them; whatever names a column is resolved below
    outcome: str
    grouped: bool  # the outcome is a count out of a total
    terms: tuple[Term, ...]
    variables: Mapping[str, Variable]  # those of the terms
    units: Mapping[str, float]  # the steps that the user set for odds ratios
    whole: frozenset[str]  # the variables that hold whole numbers only
    learned_fills: Mapping[str, str]  # median, mean or mode, to be learned again in each resample
    outcome_coding: OutcomeCoding | None = None  # how the outcome was read, for reading other rows alike
    curve_references: Mapping[str, float] = field(default_factory=dict)  # the values that the user compares with
    weights: str | None = None
    offset: Variable | None = None
    cluster: str | None = None
    dose: str | None = None
    controls: Controls | None = None  # those with a dose of 0 under a logarithm, who are not in the sample
    control_mortality: float = 0.0  # set by the estimator that allows for it
    exposure: str | None = None
    nested: tuple[tuple[Term, ...], ...] = ()  # the terms of each model to show side by side; the last is `terms`
    subgroups: tuple[str, ...] = ()
    pairwise: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()  # amounts whose cut-off is wanted
    auxiliary: tuple[str, ...] = ()  # that serve only to impute others
    companions: Mapping[str, Variable] = field(default_factory=dict)  # in the sample, and in no term
    imputed: tuple[str, ...] = ()  # whose gaps await multiple imputation, and meanwhile hold a typical value
    matched: str | None = None  # its sets are the sample's strata
    survey_weights: str | None = None
    strata: str | None = None
    case_control: bool = False  # the rows were chosen by their outcome

    @property
    def link(self) -> Link:
        link = LINKS[self.options.link]
        return AboveControls(link, self.control_mortality) if self.control_mortality else link

    @property
    def all_variables(self) -> Mapping[str, Variable]:
        """Those of the terms, and their companions."""
        return {**self.variables, **self.companions}

    @property
    def mean_offset(self) -> float:
        return (self.offset and self.offset.typical) or 0.0

    def with_terms(self, terms: Iterable[Term]) -> AnalysisSpec:
        """Another model of the sample's variables, coded alike."""
        terms = tuple(terms)
        used, known = variables_of(terms), self.all_variables
        return replace(
            self,
            terms=terms,
            variables={name: it for name, it in known.items() if name in used},
            companions={name: it for name, it in known.items() if name not in used},
            learned_fills={name: how for name, how in self.learned_fills.items() if name in used},
            dose=self.dose if self.dose in used else None,
        )
