"""Matching the names in the user's options to the table's columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..core.errors import OptionError
from ..core.flags import flag
from ..design.steps import Recoding, Replacement, ValueLabel
from ..design.terms import LOG_BASES, variables_of
from ..i18n.numbers import exact
from ..i18n.strings import fold
from ..io.sheet import Source
from ..spec.formula import Formula
from ..spec.option_kinds import ColumnSetting, Settings, as_number
from ..spec.options import DECLARED, MULTIPLE, Options, suggestion
from .nesting import Nesting
from .preparation.recode import value_key
from .vocabulary import without_brackets

# What --impute takes besides a value: a fill that is learned from the rows, or one with an indicator.
FILLS = ("median", "mean", "mode")
INDICATOR = "indicator"


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of this name, or the only one that differs from it just in case, width, spaces or underscores."""
    if name in columns:
        return name
    alike = [column for column in columns if fold(column.replace("_", " ")) == fold(name.replace("_", " "))]
    return alike[0] if len(alike) == 1 else None


def value_labels(source: Source) -> dict[str, tuple[ValueLabel, ...]]:
    return {
        name: tuple(ValueLabel(code if isinstance(code, str) else exact(code), label) for code, label in labels.items())
        for name, labels in source.value_labels.items()
        if name in source.names
    }


def _form(option: str) -> str:
    return DECLARED[option].metavar


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,、，]", text))))


def _unit(text: str) -> tuple[float, str]:
    """`10 years` is the step 10, in years. Words alone are a step of 1."""
    found = re.fullmatch(r"([-+]?(?:\d{1,3}(?:,\d{3})+|[\d.,]+)(?:[eE][-+]?\d+)?)?\s*(.*)", text, re.S)
    assert found
    step = re.sub(r"^[1-9]\d{0,2}(,\d{3})+$", lambda it: it[0].replace(",", ""), found[1] or "1")
    return as_number("unit", step), found[2]


def _fewest(text: str) -> int:
    if not (number := as_number("pool", text)).is_integer() or number < 2:
        raise OptionError("prepare.pool_size", value=text)
    return int(number)


class Names:
    """The options that name columns, with each name as the table spells it."""

    def __init__(self, options: Options, source: Source) -> None:
        self.columns = columns = source.names
        self.value_labels = value_labels(source)
        self.mentioned: set[str] = set()
        self.formula = Formula(options.formula) if options.formula is not None else None
        if self.formula:
            self.formula.check_hyphens(columns)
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
        self.matched = self._one(options.matched, "matched")
        self.survey_weights = self._one(options.survey_weights, "survey_weights")
        self.strata = self._one(options.strata, "strata")
        self.nesting = Nesting.of(options, lambda name: bool(self.find(name)), self.column)
        self.subgroups = self._many(options.subgroups, "subgroups")
        self.pairwise = self._many(options.pairwise, "pairwise")
        self.markers = self._many(options.cutoff, "cutoff")
        self.auxiliary = self._many(options.auxiliary, "auxiliary")
        self.dose = self._one(options.dose, "dose")
        self.predictors = self._many(options.predictors, "predictors")
        self.exclude = self._many(options.exclude, "exclude")
        self.categorical = self._many(options.categorical, "categorical")
        self.numeric = self._many(options.numeric, "numeric")
        self.as_is = self._many(options.as_is, "as_is")
        self.reference = self._pairs(options.reference, "reference")
        self.label = self._pairs(options.label, "label")
        self.impute = self._pairs(tuple(it for it in options.impute if str(it).lower() != MULTIPLE), "impute")
        self.imputes_multiply = options.imputes_multiply
        units = {name: _unit(text) for name, text in self._pairs(options.unit, "unit").items()}
        self.unit = {name: step for name, (step, _) in units.items()}
        self.unit_words = {name: words for name, (_, words) in units.items()}
        self.recode = self._recodings(options.recode)
        self.cut = self._series(options.cut, "cut")
        self.order = self._series(options.order, "order")
        self.pool = {name: _fewest(text) for name, text in self._pairs(options.pool, "pool").items()}
        self.events, self.lang = options.event, options.lang
        # Each mark as it was given, with the column that it is confined to, if any.
        self.missing = {str(given): self._split(given) or (None, str(given)) for given in options.missing}
        self.marks = {
            name: [mark for column, mark in self.missing.values() if column in (None, name)] for name in columns
        }
        for name, labels in self.value_labels.items():
            marked = set(map(value_key, self.marks[name]))
            self.marks[name] += [it.label for it in labels if value_key(it.code) in marked and name in source.labelled]
        # The predictors that the user spelt out, which no rule may overrule.
        # No column has the empty name, so it can stand for the dot, whose columns are not yet known.
        written = self.formula.terms(lambda name: self.column(name, "formula"), lambda: [""]) if self.formula else []
        self._in_formula = variables_of(written)
        written = [*written, *self.nesting.terms]
        self.named = list(filter(None, dict.fromkeys([*self.predictors, *variables_of(written)])))
        curved = [it.variable for term in written for it in term if it.transform not in ("identity", "level")]
        # A curve's reference is a value on it. Any other column's is a level, and makes it a category.
        bent = {it.variable for term in written for it in term if it.transform not in ("identity", "level", *LOG_BASES)}
        self.curve_reference = {
            name: as_number("reference", self.reference.pop(name)) for name in sorted(bent & set(self.reference))
        }
        counts = (self.trials, self.failures, self.weights, self.offset, self.dose, self.survey_weights, *self.markers)
        grouped = self.outcome if self.trials or self.failures else None
        self.amounts = {*self.numeric, *self.unit, *self.cut, *curved, *filter(None, (*counts, grouped))}
        self._check("adjust" if options.adjust else "add")

    @property
    def companions(self) -> list[str]:
        """The columns that the analysis needs beside its model, whether or not the model holds them too."""
        return list(dict.fromkeys([*self.subgroups, *self.markers, *self.auxiliary]))

    @property
    def plain_predictors(self) -> list[str]:
        """Those named outside a formula, which keep their usual coding."""
        return [name for name in (*self.predictors, *self.nesting.bare) if not self.is_in_formula(name)]

    def is_in_formula(self, name: str) -> bool:
        """In a formula, by its name or its dot, numbers are amounts unless it says otherwise."""
        beside = name in self.nesting.bare or name in self.companions
        return self.formula is not None and (name in self._in_formula or not beside)

    @property
    def grouped_by_user(self) -> set[str]:
        """The columns that a step of preparation makes categories."""
        return {*self.cut, *self.order, *self.pool}

    @property
    def sizes(self) -> list[list[str]]:
        """How many individuals a row holds, as far as the options say: the product of these sums of columns."""
        group = [self.trials] if self.trials else [self.outcome, self.failures] if self.failures else []
        return [list(filter(None, it)) for it in ([self.weights], group) if it and all(it)]

    def values_named(self, column: str) -> set[str]:
        """The values of a column that the user spoke of, and so means to keep."""
        new = [it.new for it in self.recode.get(column, ())]
        events = self.events if self.outcome in (None, column) else ()
        named = [*new, *events, *self.order.get(column, ()), *filter(None, [self.reference.get(column)])]
        return set(map(value_key, named))

    def find(self, typed: str) -> str | None:
        """The user may also leave off what a header has in brackets, if only one column is then so named."""
        if found := find_column(typed, self.columns):
            return found
        alike = [it for it in self.columns if fold(without_brackets(it)) == fold(typed)]
        return alike[0] if len(alike) == 1 and typed.strip() else None

    def column(self, name: str, option: str) -> str:
        found = self.find(name)
        if found is None:
            hint = suggestion(name, self.columns)
            raise OptionError("option.no_column", option=flag(option), name=name, hint=hint, columns=list(self.columns))
        self.mentioned.add(found)
        return found

    def _one(self, name: str | None, option: str) -> str | None:
        return None if name is None else self.column(name, option)

    def _many(self, names: Sequence[str], option: str) -> list[str]:
        """A list may also be typed with commas: `age,sex` or `age, sex`."""
        listed = [[name] if self.find(name) else filter(None, name.replace("、", ",").split(",")) for name in names]
        return list(dict.fromkeys(self.column(name, option) for group in listed for name in group))

    def _split(self, pair: ColumnSetting | str) -> tuple[str, str] | None:
        """At the `=` that ends a column's name."""
        if isinstance(pair, ColumnSetting):
            return (column, pair.values[0]) if (column := self.find(pair.column)) else None
        for at in reversed([index for index, sign in enumerate(pair) if sign in "=＝"]):
            if column := self.find(pair[:at]):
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

    def _series(self, given: Settings, option: str) -> dict[str, tuple[str, ...]]:
        series = {}
        for setting in given:
            if isinstance(setting, ColumnSetting) and len(setting.values) != 1:
                column, values = self.column(setting.column, option), setting.values
            else:
                ((column, text),) = self._pairs((setting,), option).items()
                values = _listed(text)
            if column in series or not values:
                key = "prepare.twice" if values else "option.not_pair"
                raise OptionError(key, option=flag(option), column=column, value=str(setting), form=_form(option))
            series[column] = values
        return series

    def _recodings(self, given: Settings) -> dict[str, Recoding]:
        recodings: dict[str, Recoding] = {}
        for setting in given:
            setting = setting if isinstance(setting, ColumnSetting) else self._typed_recoding(setting)
            column = self.column(setting.column, "recode")
            recodings[column] = (*recodings.get(column, ()), Replacement(setting.replaces, setting.values[0]))
        return recodings

    def _typed_recoding(self, text: str) -> ColumnSetting:
        """COL:OLD=NEW, where either value may begin with <= or >=, and the name may hold a colon. No OLD is a blank."""
        colons = [at for at, sign in enumerate(text) if sign in ":："]
        at = next((at for at in reversed(colons) if self.find(text[:at])), min(colons, default=0))
        found = re.fullmatch(r"(.*?)(?<![<>])[=＝](.+)", text[at + 1 :], re.S) if at else None
        if not found or not found[2].strip():
            raise OptionError("option.not_pair", option="--recode", value=text, form=_form("recode"))
        return ColumnSetting(text[:at], (found[2].strip(),), _listed(found[1]) or ("",))

    def _check(self, step_option: str) -> None:
        roles: dict[str, list[str | None]] = {
            "outcome": [self.outcome],
            "trials": [self.trials],
            "failures": [self.failures],
            "weights": [self.weights],
            "offset": [self.offset],
            "cluster": [self.cluster],
            "matched": [self.matched],
            "survey_weights": [self.survey_weights],
            "strata": [self.strata],
            "exclude": list(self.exclude),
            "formula" if self.formula else "predictors": list(self.named),
            "dose": [self.dose],
        }
        # Group size, the offset and the cluster may each be a predictor as well.
        shared = {"trials", "offset", "cluster", "dose", "strata"}
        taken: dict[str, str] = {}
        for role, names in roles.items():
            for name in filter(None, names):
                both = {taken.setdefault(name, role), role}
                if len(both) > 1 and not (both & shared and both & {"formula", "predictors"}):
                    typed = role
                    if role in ("formula", "predictors") and name in variables_of(self.nesting.terms):
                        typed = "exposure" if name == self.nesting.exposure else step_option
                    raise OptionError("option.two_roles", column=name, first=flag(taken[name]), second=flag(typed))
        for role, columns in {"subgroups": self.subgroups, "cutoff": self.markers, "auxiliary": self.auxiliary}.items():
            for name in columns:
                other = "exposure" if name == self.nesting.exposure and role == "subgroups" else taken.get(name)
                if other not in (None, "formula", "predictors", "dose", "cluster", "strata"):
                    raise OptionError("option.two_roles", column=name, first=flag(other or ""), second=flag(role))
        for name in set(self.categorical) & set(self.numeric):
            raise OptionError("option.two_roles", column=name, first="--categorical", second="--numeric")
        for name in set(self.cut) & set(self.pool):
            raise OptionError("option.two_roles", column=name, first="--cut", second="--pool")
        counts = {"weights": self.weights, "trials": self.trials, "failures": self.failures, "offset": self.offset}
        for role, column in counts.items():
            if column in self.grouped_by_user:
                raise OptionError("prepare.not_a_category", column=column, option=flag(role))
        for step in self.unit.values():
            if step <= 0:
                raise OptionError("option.not_positive", option="--unit", value=step)
