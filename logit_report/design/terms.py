"""Variables, and how they become the columns of a design matrix."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.errors import DataError
from ..core.parts import Floats, Mask
from ..core.tally import Span
from ..i18n.numbers import exact
from .steps import Preparation, ValueLabel

# A variable's values: numbers (NaN when missing), or positions among its levels (negative when missing).
Values: TypeAlias = Mapping[str, NDArray[Any]]
# A "score" gives each level of a category a number, for a test of trend. No formula or saved model holds one.
Transform = Literal["identity", "level", "score", "log", "log2", "log10", "sqrt", "power", "spline"]
LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}


@dataclass(frozen=True)
class Variable:
    """A column of the user's table as the model uses it. With `levels`, the first is the reference."""

    name: str
    label: str
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    typical: float | None = None
    fill: float | None = None
    # How its cells were read, so that new rows can be read alike.
    numbers: bool = True
    decimal: str = "."
    match_case: bool = False
    missing_marks: tuple[str, ...] = ()
    percent: bool | None = False  # its cells were percentages, with 50% read as 50; None in a version-1 model
    value_labels: tuple[ValueLabel, ...] = ()
    preparation: Preparation = field(default_factory=Preparation)
    # For ordered levels, each one's place on the scale: its median if the column was cut, or else 1, 2, 3.
    scores: tuple[float, ...] = ()
    unit: str = ""  # what the numbers count, in the user's words: "years"
    indicates: str | None = None  # it is no column of the table, but is 1 where this one is missing

    @property
    def ordered(self) -> bool:
        return bool(self.scores)

    @property
    def span(self) -> Span:
        """The range of the training values; empty for a category."""
        return Span() if self.low is None or self.high is None else Span(self.low, self.high)


@dataclass(frozen=True)
class TermComponent:
    """One factor of a term as a formula writes it: `x`, `log(x)`, `I(x**2)` or `spline(x, 4)`."""

    variable: str
    transform: Transform = "identity"
    parameters: tuple[float, ...] = ()

    def text(self, name: str | None = None) -> str:
        name = self.variable if name is None else name
        if self.transform == "power":
            return f"{name}^{exact(self.parameters[0])}"
        return name if self.transform in ("identity", "level") else f"{self.transform}({name})"


Term: TypeAlias = tuple[TermComponent, ...]


def term_name(term: Term) -> str:
    return ":".join(component.text() for component in term) or "(Intercept)"


@dataclass(frozen=True)
class BasisFunction:
    """One function of one variable. `index` is a level, or which of a spline's basis functions (0 is linear)."""

    component: TermComponent
    index: int = 0

    def value(self, x: NDArray[Any]) -> Floats:
        transform, parameters = self.component.transform, self.component.parameters
        if transform == "level":
            return np.asarray(x == self.index, dtype=float)
        if transform == "score":
            return np.asarray(np.array(parameters, float)[x.astype(np.intp)])
        if transform in LOG_BASES:
            return np.asarray(np.log(x) / math.log(LOG_BASES[transform]))
        if transform in ("sqrt", "power"):
            return np.asarray(x ** (parameters[0] if parameters else 0.5))
        return self._cubic(x, derivative=False) if self.index else x

    def slope(self, x: Floats) -> Floats:
        transform, parameters = self.component.transform, self.component.parameters
        if transform in LOG_BASES:
            return 1 / (x * math.log(LOG_BASES[transform]))
        if transform in ("sqrt", "power"):
            exponent = parameters[0] if parameters else 0.5
            return exponent * x ** (exponent - 1)
        return self._cubic(x, derivative=True) if self.index else np.ones_like(x)

    def cubes(self) -> list[tuple[float, float]]:
        """A restricted cubic basis function in Harrell's scaling, as the weight of (x − knot)₊³ at three knots."""
        knots = self.component.parameters
        knot, before_last, last = knots[self.index - 1], knots[-2], knots[-1]
        scale, gap = (last - knots[0]) ** -2, last - before_last
        return [(scale, knot), (scale * (knot - last) / gap, before_last), (scale * (before_last - knot) / gap, last)]

    def _cubic(self, x: Floats, derivative: bool) -> Floats:
        total = np.zeros_like(x)
        for weight, knot in self.cubes():
            beyond = np.maximum(x - knot, 0)
            total += weight * beyond * beyond * (3 if derivative else beyond)
        return total


@dataclass(frozen=True)
class DesignColumn:
    """One column of the design matrix: a product of pieces. The intercept has none."""

    functions: tuple[BasisFunction, ...] = ()

    @cached_property
    def term(self) -> Term:
        return tuple(function.component for function in self.functions)

    @cached_property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(function.component.variable for function in self.functions))

    def split(self, variable: str) -> tuple[DesignColumn, DesignColumn]:
        """The part that depends on this variable, and the part that does not."""
        own = tuple(function for function in self.functions if function.component.variable == variable)
        return DesignColumn(own), DesignColumn(tuple(function for function in self.functions if function not in own))

    def value(self, values: Values) -> Floats | float:
        components = [function.value(values[function.component.variable]) for function in self.functions]
        return math.prod(components[1:], start=components[0]) if components else 1.0

    def slope(self, x: Floats) -> Floats:
        """The derivative of a column whose pieces are all functions of `x`."""
        first, *rest = self.functions
        if not rest:
            return first.slope(x)
        others = DesignColumn(tuple(rest))
        return first.slope(x) * math.prod(function.value(x) for function in rest) + first.value(x) * others.slope(x)


def matrix(columns: Sequence[DesignColumn], values: Values, rows: int) -> Floats:
    """The design in the data's own units, with one row of the array for each column: (columns, rows)."""
    design = np.empty((len(columns), rows))
    for line, column in zip(design, columns, strict=True):
        line[:] = column.value(values)
    return design


def is_missing(values: NDArray[Any]) -> Mask:
    return np.asarray(values < 0 if values.dtype.kind == "i" else np.isnan(values))


def expand(terms: Sequence[Term], variables: Mapping[str, Variable]) -> list[DesignColumn]:
    """The design's columns. As in R, a factor keeps its reference level where the term's margin is absent."""
    present: set[frozenset[TermComponent]] = {frozenset(term) for term in terms} | {frozenset()}

    def functions(component: TermComponent, term: Term) -> list[BasisFunction]:
        if component.transform == "spline":
            return [BasisFunction(component, index) for index in range(len(component.parameters) - 1)]
        if component.transform != "level":
            return [BasisFunction(component)]
        variable = variables[component.variable]
        contrasted = frozenset(term) - {component} in present or variable.levels == ("0", "1")
        return [BasisFunction(component, index) for index in range(contrasted, len(variable.levels))]

    choices = [[functions(component, term) for component in term] for term in terms]
    widths = [math.prod(map(len, choice)) for choice in choices]
    if sum(widths) >= limits.COEFFICIENTS:
        widest = term_name(terms[widths.index(max(widths))])
        raise DataError("limit.coefficients", count=sum(widths) + 1, limit=limits.COEFFICIENTS, term=widest)
    return [DesignColumn(), *(DesignColumn(combination) for choice in choices for combination in product(*choice))]


def variables_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(component.variable for term in terms for component in term))


def terms_alone(terms: Iterable[Term], names: Iterable[str]) -> dict[str, list[Term]]:
    """For each of these variables, the terms that hold no other."""
    alone: dict[str, list[Term]] = {name: [] for name in names}
    for term in terms:
        if len(held := variables_of([term])) == 1 and held[0] in alone:
            alone[held[0]].append(term)
    return alone


@dataclass(frozen=True)
class Alias:
    """A column that cannot be estimated. Divided by `scale`, it equals `weights` times the standardised columns.

    It is `separated` if it was dropped, with its rows, because its level or cell has only one outcome.
    """

    column: DesignColumn
    scale: float
    weights: tuple[float, ...]
    separated: bool = False


@dataclass(frozen=True)
class DesignInfo:
    """Replays the design on any rows. Models are fitted on its centred and scaled columns."""

    variables: dict[str, Variable]
    columns: tuple[DesignColumn, ...]
    centres: tuple[float, ...]
    scales: tuple[float, ...]
    aliases: tuple[Alias, ...] = field(default=())

    @property
    def terms(self) -> dict[Term, list[int]]:
        """The positions of each term's columns."""
        positions: dict[Term, list[int]] = {}
        for index, column in enumerate(self.columns[1:], 1):
            positions.setdefault(column.term, []).append(index)
        return positions

    @cached_property
    def used(self) -> frozenset[str]:
        """The variables that some column holds, or that tell which rows were separated."""
        separated = [alias.column for alias in self.aliases if alias.separated]
        return frozenset(name for column in (*self.columns, *separated) for name in column.variables)

    @property
    def binding_aliases(self) -> list[Alias]:
        """Those whose variables stay in the model. Any other is as if its variable had never been asked for."""
        return [alias for alias in self.aliases if self.used.issuperset(alias.column.variables)]

    @property
    def tied_variables(self) -> set[str]:
        """Those that cannot be set freely, because an aliased main effect ties them to one another in every row."""
        groups = [
            {name for column in (alias.column, *self.repeated_by(alias)) for name in column.variables}
            for alias in self.binding_aliases
            if len(alias.column.variables) == 1
        ]
        return {name for group in groups if len(group) > 1 for name in group}

    def repeated_by(self, alias: Alias) -> tuple[DesignColumn, ...]:
        """The columns that determine an aliased one, besides the intercept."""
        pairs = zip(self.columns, alias.weights, strict=True)
        return tuple(column for column, weight in pairs if abs(weight) > 1e-6 and column.functions)

    def standardised(self, values: Values, rows: int, out: Floats | None = None) -> Floats:
        design = np.empty((len(self.columns), rows)) if out is None else out
        for line, column, centre, scale in zip(design, self.columns, self.centres, self.scales, strict=True):
            np.subtract(column.value(values), centre, out=line)
            line *= 1 / scale
        return design

    def to_own_units(self) -> Floats:
        """The matrix that turns standardised coefficients into those of the data's own units."""
        transform = np.diag(1 / np.array(self.scales))
        transform[0, 1:] = -np.array(self.centres[1:]) / self.scales[1:]
        return transform

    def alias_gaps(self, aliases: Sequence[Alias], values: Values, design: Floats) -> Floats:
        """How far each row strays from each alias's relation, which held in every fitted row: (aliases, rows)."""
        dropped = matrix([alias.column for alias in aliases], values, design.shape[1])
        dropped /= np.array([alias.scale for alias in aliases])[:, None]
        dropped -= np.array([alias.weights for alias in aliases]).reshape(-1, len(design)) @ design
        return dropped

    def level_of(self, column: DesignColumn) -> str | None:
        """What tells this column from the others of its term."""
        names = [
            self.variables[function.component.variable].levels[function.index]
            if function.component.transform == "level"
            else str(function.index + 1)
            for function in column.functions
            if function.component.transform in ("level", "spline")
        ]
        return ":".join(names) or None

    def name_of(self, column: DesignColumn, labelled: bool = False) -> str:
        """Such as `sex = male × log(dose)`. A spline's cubic columns carry primes, as in rms."""
        names = []
        for function in column.functions:
            variable = self.variables[function.component.variable]
            name = variable.label if labelled else variable.name
            if function.component.transform == "level":
                names.append(f"{name} = {variable.levels[function.index]}")
            else:
                names.append(
                    name + "′" * function.index
                    if function.component.transform == "spline"
                    else function.component.text(name)
                )
        return " × ".join(names) or "(Intercept)"
