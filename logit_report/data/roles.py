"""The role of each column, and the decisions that change it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TypeAlias

from ..core.errors import OptionError
from ..design.terms import Term, TermComponent, variables_of
from ..i18n.messages import Message
from ..results.findings import Choice, Finding
from .naming import Names
from .outcome import Outcome
from .table import CleanTable


class DesignRole(Enum):
    """What a column can say of how the rows were gathered."""

    WEIGHTS = "weights"
    OFFSET = "offset"
    CLUSTER = "cluster"
    MATCHED = "matched"
    SURVEY_WEIGHTS = "survey_weights"
    STRATA = "strata"

    @property
    def label(self) -> Message:
        return Message(f"role.{self.value}")


@dataclass(frozen=True)
class Wishes:
    """The columns that the options speak of, by what no rule may do to them. A new option is entered in `of`."""

    design: Mapping[DesignRole, str]
    predictors: tuple[str, ...]  # in the model, whatever the rules say
    companions: tuple[str, ...]  # in the sample, whether or not they are in the model
    aside: tuple[str, ...]  # in no other role
    kept: frozenset[str]  # as they stand: in the model if the predictors are not named, and in no design role

    @classmethod
    def of(cls, names: Names) -> Wishes:
        design = {
            DesignRole.WEIGHTS: names.weights,
            DesignRole.OFFSET: names.offset,
            DesignRole.CLUSTER: names.cluster,
            DesignRole.MATCHED: names.matched,
            DesignRole.SURVEY_WEIGHTS: names.survey_weights,
            DesignRole.STRATA: names.strata,
        }
        return cls(
            design={role: column for role, column in design.items() if column},
            predictors=(*names.named, *filter(None, [names.dose])),
            companions=tuple(names.companions),
            aside=(*names.exclude, *(it for it in names.auxiliary if it not in names.named)),
            # Asking for a column's coding is asking for the column.
            kept=frozenset(
                [*names.categorical, *names.numeric, *names.reference, *names.unit, *names.impute, *names.as_is]
            ).union(names.grouped_by_user),
        )

    @property
    def taken(self) -> set[str]:
        """The columns that cannot be the outcome."""
        return {*self.design.values(), *self.predictors, *self.companions, *self.aside}


@dataclass(frozen=True)
class LeaveOut:
    column: str
    reason: Message


@dataclass(frozen=True)
class Assign:
    column: str
    role: DesignRole


@dataclass(frozen=True)
class TakeAsCategory:
    column: str


@dataclass(frozen=True)
class Withhold:
    """None of the column's values may be printed."""

    column: str


@dataclass(frozen=True)
class TakeAsEvent:
    levels: tuple[str, ...]


@dataclass(frozen=True)
class SampledByOutcome:
    """A case-control study."""


@dataclass(frozen=True)
class DropRows:
    """The rules then start again, on the rows that are left."""

    lines: tuple[int, ...]
    choice: Choice


Decision: TypeAlias = (
    LeaveOut | Assign | TakeAsCategory | Withhold | TakeAsEvent | SampledByOutcome | DropRows | Choice | Finding
)


@dataclass(frozen=True)
class Roles:
    """What has been decided so far. `after` gives the next state."""

    outcome: Outcome
    design: Mapping[DesignRole, str]
    predictors: tuple[str, ...]
    free: tuple[str, ...]  # the columns that a rule may still give a role, or leave out
    named: frozenset[str]  # those that the user asked for
    terms: tuple[Term, ...] | None  # a formula's, with its dot standing for every column that could be chosen
    companions: tuple[str, ...] = ()  # needed beside the model, which may hold them too
    left_out: Mapping[str, Message] = field(default_factory=dict)
    categories: frozenset[str] = frozenset()  # numbers that are labels
    withheld: frozenset[str] = frozenset()
    case_control: bool = False
    dropping: DropRows | None = None
    choices: tuple[Choice, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def weights(self) -> str | None:
        return self.design.get(DesignRole.WEIGHTS)

    @property
    def offset(self) -> str | None:
        return self.design.get(DesignRole.OFFSET)

    @property
    def cluster(self) -> str | None:
        return self.design.get(DesignRole.CLUSTER)

    @property
    def strata(self) -> str | None:
        """The column of a survey's strata, or of matched sets."""
        return self.design.get(DesignRole.STRATA) or self.design.get(DesignRole.MATCHED)

    @property
    def survey_weights(self) -> str | None:
        return self.design.get(DesignRole.SURVEY_WEIGHTS)

    @property
    def variables(self) -> list[str]:
        """The columns whose values the sample holds."""
        return list(dict.fromkeys([*self.predictors, *self.companions]))

    @property
    def counted(self) -> bool:
        """Whether a row can hold several individuals."""
        return self.outcome.grouped or self.weights is not None

    @property
    def optional(self) -> list[str]:
        """The predictors that nobody asked for."""
        free = set(self.free)
        return [name for name in self.predictors if name in free]

    @property
    def formula_terms(self) -> list[Term] | None:
        if self.terms is None:
            return None
        kept = set(self.predictors)
        return [term for term in self.terms if all(it.variable in kept for it in term)]

    def after(self, *decisions: Decision) -> Roles:
        roles = self
        for decision in decisions:
            roles = roles._after(decision)
        return roles

    def _after(self, decision: Decision) -> Roles:
        match decision:
            case LeaveOut(column, reason):
                told = {column: reason} if column in self.predictors else {}
                return replace(self._without(column), left_out={**self.left_out, **told})
            case Assign(column, role):
                return replace(self._without(column), design={**self.design, role: column})
            case TakeAsCategory(column):
                return replace(self, categories=self.categories | {column})
            case Withhold(column):
                return replace(self, withheld=self.withheld | {column})
            case TakeAsEvent(levels):
                return replace(self, outcome=replace(self.outcome, events=levels))
            case SampledByOutcome():
                return replace(self, case_control=True)
            case DropRows():
                return replace(self, dropping=decision)
            case Choice():
                return replace(self, choices=(*self.choices, decision))
            case Finding():
                return replace(self, findings=(*self.findings, decision))

    def _without(self, column: str) -> Roles:
        free = tuple(name for name in self.free if name != column)
        roles = replace(self, free=free, predictors=tuple(name for name in self.predictors if name != column))
        terms = roles.formula_terms
        return roles if terms is None else replace(roles, predictors=tuple(variables_of(terms)))


def as_wished(table: CleanTable, names: Names, outcome: Outcome) -> Roles:
    """The roles before any rule. Unless predictors or an exposure are named, every free column is a predictor."""
    wishes = Wishes.of(names)
    taken = {*outcome.columns, *wishes.design.values(), *wishes.aside}
    available = [name for name in table.columns if name not in taken]
    nesting, terms = names.nesting, None
    if names.formula:
        terms = names.formula.terms(lambda name: names.column(name, "formula"), lambda: available)
        predictors = variables_of(terms)
    elif names.predictors or nesting.exposure:
        predictors = names.predictors
    else:
        predictors = [it for it in table.columns if it not in taken or it in wishes.predictors]
    if nesting.terms:
        terms = nesting.all_terms([(TermComponent(name),) for name in predictors] if terms is None else terms)
        predictors = variables_of(terms)
    for name in (it for it in (names.dose, *names.pairwise) if it and it not in predictors):
        raise OptionError(
            "option.not_a_predictor", option="--dose" if name == names.dose else "--pairwise", column=name
        )
    named = wishes.kept.union(wishes.predictors, wishes.companions, names.pairwise)
    free = tuple(name for name in available if name not in named)
    written = None if terms is None else tuple(terms)
    return Roles(outcome, wishes.design, tuple(predictors), free, named, written, wishes.companions)
