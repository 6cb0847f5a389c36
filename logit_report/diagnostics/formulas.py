"""The model written out as a formula, for advice that changes it."""

from __future__ import annotations

from collections.abc import Iterable

from ..design.terms import Term, TermComponent
from ..i18n.numbers import exact
from ..spec.analysis import AnalysisSpec


def formula_of(spec: AnalysisSpec, terms: Iterable[Term]) -> str:
    return "~ " + " + ".join(":".join(_written(spec, it) for it in term) for term in terms)


def _written(spec: AnalysisSpec, component: TermComponent) -> str:
    name, transform = quoted(component.variable), component.transform
    if transform == "level":
        return f"C({name})" if spec.variables[component.variable].numbers else name
    if transform == "power":
        return f"I({name}**{exact(component.parameters[0])})"
    if transform == "spline":
        return f"spline({name}, {len(component.parameters)})"
    return name if transform == "identity" else f"{transform}({name})"


def quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"
