"""Whether each predictor is a category or an amount, and the terms that the model has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..core.errors import DataError, OptionError
from ..design.terms import Term, TermComponent, Transform, Variable, variables_of
from ..i18n.messages import Message
from ..results.findings import Choice, choice
from . import vocabulary as known
from .naming import Names
from .roles import Roles
from .table import CleanTable, ColumnSummary

_MOST_CODES = 30
# With more values than this, numbers are groups to compare only if the user says so.
_MOST_GROUPS = 15
# A column of whole numbers with no more values than this could be codes, so the reader is told that it is an amount.
_FEW_VALUES = 10


def model_terms(table: CleanTable, names: Names, roles: Roles) -> list[Term]:
    """The terms, with each plain factor marked as a level where its variable is a category."""
    terms: list[Term] = [(TermComponent(name),) for name in roles.predictors]
    if roles.formula_terms is not None:
        terms = [term for term in roles.formula_terms if all(it.variable in roles.predictors for it in term)]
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
    others = {*roles.outcome.columns, *roles.design.values()}
    readings: dict[str, Iterable[str]] = {
        "--categorical": names.categorical,
        "--numeric": names.numeric,
        "--cut": names.cut,
        "--order": names.order,
        "--pool": names.pool,
    }
    asked: dict[str, Iterable[str]] = {"--reference": names.reference, "--unit": names.unit, "--impute": names.impute}
    asked |= {option: [name for name in columns if name not in others] for option, columns in readings.items()}
    for option, columns in asked.items():
        for name in columns:
            if name not in roles.variables:
                raise OptionError("option.not_a_predictor", option=option, column=name)
    return list(dict.fromkeys(coded))


def categories_among(table: CleanTable, names: Names, roles: Roles, terms: list[Term]) -> set[str]:
    """The sample's variables that are categories, given the model's terms."""
    for summary in (table.columns[name] for name in (*names.subgroups, *names.pairwise)):
        if summary.numeric and summary.distinct > _MOST_GROUPS and summary.name not in names.categorical:
            raise OptionError("question.needs_groups", column=summary.name)
    beside = [name for name in roles.companions if name not in roles.predictors]
    in_model = {it.variable for term in terms for it in term if it.transform == "level"}
    return in_model | {name for name in beside if _is_category(table.columns[name], set(), names, roles)}


def _is_category(summary: ColumnSummary, uses: set[Transform], names: Names, roles: Roles) -> bool:
    name = summary.name
    if summary.missing == summary.rows:
        raise DataError("data.all_missing", column=name)
    amount = bool(uses - {"identity", "level"}) or name in (*names.numeric, *names.unit, names.dose, *names.markers)
    asked = "level" in uses or _is_asked_category(name, names, roles)
    if amount and asked:
        raise OptionError("option.amount_and_category", column=name)
    if amount:
        summary.check_numbers()
        return False
    if not asked:
        summary.check_usable()
        if summary.rule.kind == "date":
            raise DataError("data.date", column=name)
    if "level" not in uses and _is_reference_on_a_line(summary, names):
        raise OptionError("option.reference_on_line", column=name)
    if asked or not summary.numeric:
        if not summary.levels:
            raise DataError("data.too_many_levels", column=name)
        return True
    if names.is_in_formula(name):
        return summary.levels == ["0", "1"]
    return summary.distinct == 2 or _holds_codes(summary)


def _is_reference_on_a_line(summary: ColumnSummary, names: Names) -> bool:
    """A reference makes a category of a column with few values. Of a measurement, that cannot be meant."""
    name = summary.name
    if name not in names.reference or name in (*names.categorical, *names.grouped_by_user) or not summary.numeric:
        return False
    labels = known.names_label(name) or known.names_identifier(name) or known.names_group(name, numbered=True)
    return summary.distinct > _MOST_GROUPS and not labels


def _is_asked_category(name: str, names: Names, roles: Roles) -> bool:
    return name in (
        *names.categorical,
        *names.reference,
        *names.grouped_by_user,
        *names.subgroups,
        *names.pairwise,
        *roles.categories,
    )


def _holds_codes(summary: ColumnSummary) -> bool:
    name, count = summary.name, summary.distinct
    if count < 3 or summary.preparation.days_before:
        return False
    if known.names_identifier(name) and count < 20 and name not in known.HOUSEHOLD:
        return True
    if not summary.whole or not summary.levels:
        return False
    if known.names_code(name) or known.legend(name).keys() >= set(summary.levels):
        return True
    # Codes repeat, and a few values among few rows prove nothing.
    if known.names_nominal(name) and count <= min(_MOST_CODES, summary.rows / 2) and summary.span.low >= 0:
        return True
    digits = 0 <= summary.span.low <= summary.span.high <= 9 and count <= summary.rows / 2
    if digits and known.ARMS.within(name) and not known.AMOUNT.within(name):
        return True
    return count <= 6 and (summary.span.low, summary.span.high) == (1, count) and not known.AMOUNT.within(name)


def coding_choices(summary: ColumnSummary, variable: Variable, names: Names, roles: Roles) -> Iterator[Choice]:
    """What was decided about a predictor that the user could have decided."""
    name = summary.name
    free = not (names.is_in_formula(name) or name in names.amounts or _is_asked_category(name, names, roles))
    if free and summary.numeric and variable.levels and summary.distinct > 2:
        yield choice("codes", "--numeric", column=name, levels=summary.levels)
    if free and summary.whole and not variable.levels and summary.distinct <= min(_FEW_VALUES, summary.rows / 2):
        yield choice("amount", "--categorical", column=name, levels=summary.levels)
    if variable.ordered and not summary.order and len(variable.levels) > 2:
        yield choice("ordered", "--order", column=name, levels=[it for it in summary.levels if it in variable.levels])
    if variable.levels and variable.levels != ("0", "1") and name not in (*names.reference, *names.order):
        yield choice("reference", "--reference", column=name, level=variable.levels[0])
