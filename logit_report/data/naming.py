"""Matching the names in the user's options to the table's columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..core.errors import OptionError
from ..core.flags import flag
from ..design.terms import variables_of
from ..i18n.strings import fold
from ..spec.formula import Formula
from ..spec.options import DECLARED, ColumnSetting, Options, Settings, as_number, suggestion
from .cells import marked_numbers


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of this name, or the only one that differs from it just in case, width, spaces or underscores."""
    if name in columns:
        return name
    alike = [column for column in columns if fold(column.replace("_", " ")) == fold(name.replace("_", " "))]
    return alike[0] if len(alike) == 1 else None


class Names:
    """The options that name columns, with each name as the table spells it."""

    def __init__(self, options: Options, columns: Sequence[str], codes: Mapping[str, Mapping[str, float]]) -> None:
        self.columns = columns
        self.mentioned: set[str] = set()
        self.formula = Formula(options.formula) if options.formula is not None else None
        self.outcome = self._one(options.outcome, "outcome")
        if self.formula and self.formula.outcome is not None:
            in_formula = self.column(self.formula.outcome, "formula")
            if self.outcome not in (None, in_formula):
                raise OptionError("option.two_outcomes", first=self.outcome, second=in_formula)
            self.outcome = in_formula
        self.trials = self._one(options.trials, "trials")
        self.failures = self._one(options.failures, "failures")
        self.weights = self._one(options.weights, "weights")
        self.offset = self._one(options.offset, "offset")
        self.cluster = self._one(options.cluster, "cluster")
        self.dose = self._one(options.dose, "dose")
        self.predictors = self._many(options.predictors, "predictors")
        self.exclude = self._many(options.exclude, "exclude")
        self.categorical = self._many(options.categorical, "categorical")
        self.numeric = self._many(options.numeric, "numeric")
        self.as_is = self._many(options.as_is, "as_is")
        self.reference = self._pairs(options.reference, "reference")
        self.label = self._pairs(options.label, "label")
        self.impute = self._pairs(options.impute, "impute")
        self.unit = {name: as_number("unit", text) for name, text in self._pairs(options.unit, "unit").items()}
        # Each mark as it was given, with the column that it is confined to, if any.
        self.missing = {str(given): self._split(given) or (None, str(given)) for given in options.missing}
        self.marks = {
            name: [mark for column, mark in self.missing.values() if column in (None, name)] for name in columns
        }
        for name, labels in codes.items():
            self.marks[name] += [label for label, code in labels.items() if code in marked_numbers(self.marks[name])]
        # The predictors that the user spelt out, which no rule may overrule.
        # No column has the empty name, so it can stand for the dot, whose columns are not yet known.
        written = self.formula.terms(lambda name: self.column(name, "formula"), lambda: [""]) if self.formula else []
        self.named = list(filter(None, dict.fromkeys([*self.predictors, *variables_of(written)])))
        curved = [it.variable for term in written for it in term if it.transform not in ("identity", "level")]
        counts = (self.trials, self.failures, self.weights, self.offset, self.dose)
        grouped = self.outcome if self.trials or self.failures else None
        self.amounts = {*self.numeric, *self.unit, *curved, *filter(None, (*counts, grouped))}
        self._check()

    def column(self, name: str, option: str) -> str:
        found = find_column(name, self.columns)
        if found is None:
            hint = suggestion(name, self.columns)
            raise OptionError("option.no_column", option=flag(option), name=name, hint=hint, columns=list(self.columns))
        self.mentioned.add(found)
        return found

    def _one(self, name: str | None, option: str) -> str | None:
        return None if name is None else self.column(name, option)

    def _many(self, names: Sequence[str], option: str) -> list[str]:
        """A list may also be typed with commas: `age,sex` or `age, sex`."""
        listed = [
            [name] if find_column(name, self.columns) else filter(None, name.replace("、", ",").split(","))
            for name in names
        ]
        return list(dict.fromkeys(self.column(name, option) for group in listed for name in group))

    def _split(self, pair: ColumnSetting | str) -> tuple[str, str] | None:
        """At the `=` that ends a column's name."""
        if isinstance(pair, ColumnSetting):
            return (column, pair.values[0]) if (column := find_column(pair.column, self.columns)) else None
        for at in reversed([index for index, sign in enumerate(pair) if sign in "=＝"]):
            if column := find_column(pair[:at], self.columns):
                return column, pair[at + 1 :]
        return None

    def _pairs(self, pairs: Settings, option: str) -> dict[str, str]:
        settings = {}
        for pair in pairs:
            if "=" in str(pair) and not self._split(pair):
                self.column(str(pair).partition("=")[0], option)
            column, value = self._split(pair) or ("", "")
            if not value.strip():
                raise OptionError(
                    "option.not_pair", option=flag(option), value=str(pair), form=DECLARED[option].metavar
                )
            settings[self.column(column, option)] = value.strip()
        return settings

    def _check(self) -> None:
        roles: dict[str, list[str | None]] = {
            "outcome": [self.outcome],
            "trials": [self.trials],
            "failures": [self.failures],
            "weights": [self.weights],
            "offset": [self.offset],
            "cluster": [self.cluster],
            "exclude": list(self.exclude),
            "formula" if self.formula else "predictors": list(self.named),
            "dose": [self.dose],
        }
        # Group size, the offset and the cluster may each be a predictor as well.
        shared = {"trials", "offset", "cluster", "dose"}
        taken: dict[str, str] = {}
        for role, names in roles.items():
            for name in filter(None, names):
                both = {taken.setdefault(name, role), role}
                if len(both) > 1 and not (both & shared and both & {"formula", "predictors"}):
                    raise OptionError("option.two_roles", column=name, first=flag(taken[name]), second=flag(role))
        for name in set(self.categorical) & set(self.numeric):
            raise OptionError("option.two_roles", column=name, first="--categorical", second="--numeric")
        for step in self.unit.values():
            if step <= 0:
                raise OptionError("option.not_positive", option="--unit", value=step)
