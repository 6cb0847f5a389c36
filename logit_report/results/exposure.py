"""What was found about one exposure."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..design.terms import Variable
from ..i18n.messages import Message
from ..i18n.numbers import exact
from .fit import Estimate, TermTest
from .nested import NestedModel, model_rows
from .predictors import Comparison
from .supplement import Supplement


@dataclass(frozen=True)
class Effect:
    """One measure of one comparison. Ratios are not logged. A risk is that of the comparison's `to`."""

    measure: str  # an estimand's name
    null: float | None  # 1 for a ratio, 0 for a difference, and None for a risk
    comparison: Comparison  # which values are compared; it holds no estimates
    estimate: Estimate | None  # None: not estimable


class Count(NamedTuple):
    """Individuals whose exposure was recorded. `share` has any sampling weights, and is None if there is nobody."""

    events: int
    size: int
    share: float | None


@dataclass(frozen=True)
class Stratum:
    """One level of a subgroup variable."""

    level: str
    counts: tuple[Count, ...]  # for each level of the exposure; one in all, for an amount
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Subgroup:
    variable: Variable
    strata: tuple[Stratum, ...]
    interaction: TermTest | None
    is_fitted: bool  # false where its model has no finite estimates, so that no level has one


@dataclass(frozen=True)
class Curve:
    """An amount's odds ratios against a reference value, on a grid, for each setting of what it interacts with."""

    reference: float
    effects: tuple[Effect, ...]
    nonlinearity: TermTest | None
    is_given: bool  # whether the user chose the reference, which is otherwise the median


class NumberNeeded(NamedTuple):
    """1 over the risk difference, and over its limits. Negative where the exposure goes with fewer events."""

    value: float
    at_low: float | None
    at_high: float | None

    @classmethod
    def of(cls, difference: Estimate) -> NumberNeeded:
        low, high = (None if it is None else _reciprocal(it) for it in (difference.low, difference.high))
        return cls(_reciprocal(difference.value), low, high)

    @property
    def through_infinity(self) -> bool:
        """Whether the difference's interval holds zero (Altman 1998, BMJ 317:1309)."""
        return self.at_low is not None and self.at_high is not None and self.at_low < 0 < self.at_high


def _reciprocal(value: float) -> float:
    return 1 / value if abs(value) > 1e-12 else math.inf


class EValue(NamedTuple):
    """VanderWeele and Ding's (2017), of a risk ratio and of its limit that is nearer to 1."""

    value: float
    limit: float | None

    @classmethod
    def of(cls, ratio: Estimate) -> EValue:
        def needed(ratio: float) -> float:
            ratio = max(ratio, 1 / ratio)
            return ratio + math.sqrt(ratio * (ratio - 1))

        if ratio.low is None or ratio.high is None:
            return cls(needed(ratio.value), None)
        return cls(needed(ratio.value), needed(min(max(1, ratio.low), ratio.high)))


@dataclass(frozen=True, kw_only=True)
class Exposure(Supplement):
    variable: Variable
    randomised: bool
    counts: tuple[Count, ...]  # for each level; one in all, for an amount
    models: tuple[NestedModel, ...]
    conditional: tuple[tuple[Effect, ...], ...]  # in each model: odds ratios, or the link's differences
    tests: tuple[TermTest | None, ...]  # in each model, of all the terms that hold the exposure
    standardised: tuple[Effect, ...]  # from the last model
    risks_caveat: Message | None  # why there are none, or why some have no interval
    trend: TermTest | None
    curve: Curve | None
    subgroups: tuple[Subgroup, ...]

    def measured(self, measure: str) -> list[tuple[Comparison, Estimate]]:
        """The standardised estimates of one measure that exist."""
        return [(it.comparison, it.estimate) for it in self.standardised if it.measure == measure and it.estimate]

    @property
    def risk_points(self) -> list[str | float]:
        """The levels or amounts at which risks are standardised, the reference first."""
        return [it.comparison.to for it in self.standardised if it.null is None]

    @property
    def numbers_needed(self) -> list[tuple[Comparison, NumberNeeded]]:
        return [(comparison, NumberNeeded.of(it)) for comparison, it in self.measured("risk_difference")]

    @property
    def e_values(self) -> list[tuple[Comparison, EValue]]:
        """None in a trial, where nothing confounds."""
        return [(comparison, EValue.of(it)) for comparison, it in self.measured("risk_ratio") if not self.randomised]

    def as_json(self, lang: str) -> dict[str, Any]:
        last = len(self.models) - 1
        effects = [_row(it, model) for model, own in enumerate(self.conditional) for it in own]
        effects += [_row(it, last) for it in self.standardised]
        effects += [
            _row(it, last, subgroup.variable.name, stratum.level)
            for subgroup in self.subgroups
            for stratum in subgroup.strata
            for it in stratum.effects
        ]
        tests = [_test_row("trend", self.trend)] if self.trend else []
        if self.curve and self.curve.nonlinearity:
            tests.append(_test_row("nonlinearity", self.curve.nonlinearity))
        tests += [_test_row("interaction", it.interaction, it.variable.name) for it in self.subgroups]
        return {
            "models": model_rows(self.models),
            "effects": effects,
            "effect_tests": tests,
            "exposure": {
                "variable": self.variable.name,
                "randomised": self.randomised,
                "counts": [
                    {"level": level, **count._asdict()}
                    for level, count in zip(self.variable.levels or [None], self.counts, strict=True)
                ],
                "numbers_needed": [
                    {"level": _text(comparison.to), "through_infinity": it.through_infinity}
                    | {name: _finite(value) for name, value in it._asdict().items()}
                    for comparison, it in self.numbers_needed
                ],
                "e_values": [{"level": _text(comparison.to), **it._asdict()} for comparison, it in self.e_values],
                "curve": [_row(it, last) for it in (self.curve.effects if self.curve else ())],
            },
        }


def _text(value: str | float | None) -> str | None:
    return value if value is None or isinstance(value, str) else exact(value)


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _row(effect: Effect, model: int, subgroup: str | None = None, within: str | None = None) -> dict[str, Any]:
    comparison, estimate = effect.comparison, effect.estimate
    return {
        "measure": effect.measure,
        "kind": comparison.kind,
        "level": _text(comparison.to),
        "reference": None if effect.null is None else _text(comparison.start),
        "given": dict(comparison.given),
        "model": model,
        "subgroup": subgroup,
        "within": within,
        "estimate": estimate and _finite(estimate.value),
        **{name: _finite(getattr(estimate, name, None)) for name in ("low", "high", "p")},
    }


def _test_row(name: str, test: TermTest | None, subgroup: str | None = None) -> dict[str, Any]:
    numbers = {field: getattr(test, field, None) for field in ("statistic", "df", "p")}
    return {"test": name, "subgroup": subgroup, "method": test and test.test, **numbers}
