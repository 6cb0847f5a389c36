"""Whether each predictor is a category or an amount, and the terms that the model has."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.errors import DataError, OptionError
from ..design.terms import Term, TermComponent, Transform, variables_of
from ..i18n.messages import Message
from ..results.findings import choice
from . import vocabulary as known
from .naming import Names
from .outcome import require_numbers
from .roles import Roles
from .table import CleanTable, ColumnSummary


def model_terms(table: CleanTable, names: Names, roles: Roles) -> list[Term]:
    """The terms, with each plain factor marked as a level where its variable is a category."""
    terms: list[Term] = [(TermComponent(name),) for name in roles.predictors]
    if roles.formula_terms is not None:
        terms = [term for term in roles.formula_terms if all(it.variable in roles.predictors for it in term)]
        roles.predictors = variables_of(terms)
    if not terms:
        reasons = [Message("data.because", column=name, reason=reason) for name, reason in roles.left_out.items()]
        raise DataError("data.no_predictors_left", reasons=reasons) if reasons else DataError("data.no_predictors")
    categories = set()
    for name in variables_of(terms):
        uses = {component.transform for term in terms for component in term if component.variable == name}
        if _is_category(table.columns[name], uses, names, roles):
            categories.add(name)
    coded = [
        tuple(dict.fromkeys(TermComponent(it.variable, "level") if it.variable in categories else it for it in term))
        for term in terms
    ]
    # A column in another role can still be told how to be read.
    others = {*roles.outcome.columns, roles.weights, roles.offset, roles.cluster}
    asked: dict[str, Iterable[str]] = {
        "--reference": names.reference,
        "--unit": names.unit,
        "--impute": names.impute,
        "--categorical": [name for name in names.categorical if name not in others],
        "--numeric": [name for name in names.numeric if name not in others],
    }
    for option, columns in asked.items():
        for name in columns:
            if name not in roles.predictors:
                raise OptionError("option.not_a_predictor", option=option, column=name)
    return list(dict.fromkeys(coded))


def _is_category(summary: ColumnSummary, uses: set[Transform], names: Names, roles: Roles) -> bool:
    name = summary.name
    if summary.missing == summary.rows:
        raise DataError("data.all_missing", column=name)
    amount = bool(uses - {"identity", "level"}) or name in (*names.numeric, *names.unit, names.dose)
    asked = "level" in uses or name in (*names.categorical, *names.reference)
    if amount and asked:
        raise OptionError("option.amount_and_category", column=name)
    if amount:
        require_numbers(summary)
        return False
    if not asked:
        summary.check_usable()
        if summary.rule.kind == "date":
            raise DataError("data.date", column=name)
    if asked or not summary.numeric:
        if not summary.levels:
            raise DataError("data.too_many_levels", column=name)
        return True
    if names.formula:
        return summary.levels == ["0", "1"]
    codes = (
        3 <= summary.distinct <= 6 and summary.whole and (summary.span.low, summary.span.high) == (1, summary.distinct)
    )
    labels = known.names_identifier(name) and 2 < summary.distinct < 20 and name not in known.HOUSEHOLD
    labels = labels or (known.names_code(name) and summary.whole and len(summary.levels) > 2)
    if labels or (codes and not known.AMOUNT.within(name)):
        roles.choices.append(choice("codes", "--numeric", column=name, levels=summary.levels))
        return True
    return summary.distinct == 2
