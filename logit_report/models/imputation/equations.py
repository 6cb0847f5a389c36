"""What predicts each variable that has gaps.

An imputation must allow for whatever the analysis will look for, or it biases that towards nothing. If the outcome y
depends on x·z, then x depends on y·z. So each variable is predicted by the outcome, by every column of every model
that does not hold the variable, and by each partner in its interactions, both alone and times the outcome (Tilling,
Williamson, Spratt, Sterne and Carpenter 2016, J Clin Epidemiol 80:107).
"""

from __future__ import annotations

from typing import NamedTuple

from ...design.terms import LOG_BASES, BasisFunction, DesignColumn, Term, TermComponent, Variable, expand
from ...spec.analysis import AnalysisSpec


class Equation(NamedTuple):
    variable: Variable
    predictors: tuple[DesignColumn, ...]  # the intercept first; the outcome is a variable, under its own name
    scale: BasisFunction  # on which an amount is regressed: the model's, if that is a logarithm or a root
    bends: bool  # the model lets the amount's curve turn, so its spread and shape may differ by outcome


def equations(spec: AnalysisSpec) -> list[Equation]:
    variables = spec.all_variables
    terms = _all_terms(spec)
    columns, outcome = expand(terms, variables), BasisFunction(TermComponent(spec.outcome))

    def equation(name: str) -> Equation:
        partners = [column.split(name)[1] for column in columns]
        modifiers = [partner for partner, column in zip(partners, columns, strict=True) if partner != column]
        with_outcome = [DesignColumn((outcome, *it.functions)) for it in (DesignColumn(), *modifiers)]
        forms = {it.transform for term in terms for it in term if it.variable == name}
        rising = next(iter(forms)) if len(forms) == 1 and forms <= {*LOG_BASES, "sqrt"} else "identity"
        predictors = tuple(dict.fromkeys([*partners, *with_outcome]))
        bends = len(forms) > 1 or bool(forms & {"spline", "power"})
        return Equation(variables[name], predictors, BasisFunction(TermComponent(name, rising)), bends)

    return [equation(name) for name in spec.imputed]


def _all_terms(spec: AnalysisSpec) -> list[Term]:
    """Those of the model, of each variable that is in no term, and of the exposure within subgroups."""
    companions = [(TermComponent(name, "level" if it.levels else "identity"),) for name, it in spec.companions.items()]
    forms = dict.fromkeys(it for term in spec.terms for it in term if it.variable == spec.exposure)
    within = [(form, TermComponent(name, "level")) for name in spec.subgroups for form in forms]
    return list({frozenset(term): term for term in (*spec.terms, *companions, *within)}.values())
