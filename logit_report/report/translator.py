"""The words and number formats that the sections of one report share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from ..design.terms import Term
from ..i18n import numbers
from ..i18n.messages import Message
from ..i18n.precision import Style
from ..i18n.strings import visible
from ..results.fit import Estimate
from ..results.predictors import Comparison, Setting
from .axes import PlottedEstimate
from .places import DocumentPlaces

Format = Callable[..., list[str]]
# Brackets hold other things too, so only these are taken for units.
_UNIT_IN_NAME = re.compile(
    r"(?P<name>.+?)\s*[(（\[](?P<unit>years|months|weeks|days|hours|minutes|points|lb|[kmc]?m|mm ?Hg|bpm|°[CF]"
    r"|(?:[kmµμnp]?g|[mµμ]?mol|mEq|I?U|m[Ll])(?:/(?:[dm]?[Ll]|kg|m[2²]|day))?|歳|年|か月|週|日|時間|分|点|回|円)[)）\]]"
)
_PLURAL = re.compile("(year|month|week|day|hour|minute|second|point|unit|degree|pound|dollar|visit|metre|meter)s")


def is_clear(estimate: Estimate) -> bool:
    """Whether the interval leaves out zero."""
    return (estimate.low is not None and estimate.low > 0) or (estimate.high is not None and estimate.high < 0)


def span_of(estimate: Estimate, scale: Callable[[float], float] = float) -> PlottedEstimate:
    if estimate.low is None or estimate.high is None:
        return PlottedEstimate(scale(estimate.value))
    return PlottedEstimate(scale(estimate.value), scale(estimate.low), scale(estimate.high))


class Translator:
    """Call it with a catalogue key and values to get a sentence. `{event}`, `{had}` and `{level}` are known.

    `event` names what is modelled, `labels` maps columns to what the reader calls them and `units` to the words for
    their units, and `level` is that of the confidence intervals. It holds no result, so any kind of report can
    make one.
    """

    def __init__(
        self,
        lang: str,
        *,
        event: str = "",
        labels: Mapping[str, str] | None = None,
        level: float = 0.95,
        has_intervals: bool = True,
        decimals: int | None = None,
        units: Mapping[str, str] | None = None,
    ) -> None:
        self.lang = lang
        self.has_intervals = has_intervals
        self.decimals = decimals
        self.alpha = 1 - level
        self.level = numbers.amount(level * 100, 8) + "%"
        self.names_event = bool(event)
        self.event = event or Message("phrase.the_event").text(lang)
        had = Message("phrase.had" if event.endswith(("”", "」")) else "phrase.had_labelled", event=event)
        self.had = had.text(lang) if event else self.event
        self.places = DocumentPlaces()
        self._labels = labels or {}
        self._units = units or {}

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.tell(Message(key, **{"event": self.event, "had": self.had, "level": self.level} | values))

    def tell(self, message: Message) -> str:
        return message.text(self.lang, self._labels)

    def join(self, sentences: Iterable[str | Message]) -> str:
        texts = (part if isinstance(part, str) else self.tell(part) for part in sentences)
        return ("" if self.lang == "ja" else " ").join(filter(None, texts))

    def series(self, phrases: Iterable[str], apart: bool = False) -> str:
        """`apart` is for phrases that hold lists of their own."""
        return ("; " if self.lang != "ja" else "／" if apart else "、").join(phrases)

    def label(self, variable: str) -> str:
        return visible(self._labels.get(variable, variable))

    def name(self, variable: str) -> str:
        """For where a bare header would read as part of the sentence: a label as it is, and a header in quotes."""
        label = self.label(variable)
        return self("phrase.quoted", text=variable) if label == visible(variable) else label

    def term(self, term: Term) -> str:
        return " × ".join(component.text(self.label(component.variable)) for component in term)

    def value(self, value: str | float | None) -> str:
        """A level, or a value of a numeric variable."""
        return numbers.amount(value, 12) if isinstance(value, int | float) else visible(value or "")

    def amount(self, variable: str, value: str | float | None) -> str:
        """A value with its variable's unit, if it has one: "10 years", "1 year" or "10"."""
        return self._in_unit(value, self._units.get(variable, ""))

    def _in_unit(self, value: str | float | None, unit: str) -> str:
        if not unit or not isinstance(value, int | float):
            return self.value(value)
        if value == 1 and _PLURAL.fullmatch(unit):
            unit = unit.removesuffix("s")
        return self("phrase.amount" if unit[0].isalpha() else "phrase.signed", value=self.value(value), unit=unit)

    def _name_and_unit(self, variable: str) -> tuple[str, str]:
        name, unit = self.label(variable), self._units.get(variable, "")
        found = _UNIT_IN_NAME.fullmatch(name)
        return (found["name"], unit or found["unit"]) if found else (name, unit)

    def point(self, variable: str, value: str | float | None, named: bool) -> str:
        """A value in a sentence: "weight 110 lb", or unnamed "110 lb"."""
        name, unit = self._name_and_unit(variable)
        amount = self._in_unit(value, unit)
        return self("group.value", name=name, text=amount) if named else amount

    def step(self, variable: str, size: str | float) -> tuple[str, str]:
        """For "each further 10 years of age": the step ("10 years", "year", "10 units"), and the name less its unit."""
        name, unit = self._name_and_unit(variable)
        if not unit:
            return self("phrase.one_unit") if size == 1 else self("phrase.units", size=self.value(size)), name
        told = self._in_unit(size, unit)
        return told.removeprefix("1 ") if self.lang == "en" and _PLURAL.fullmatch(unit) else told, name

    def settings(self, settings: Iterable[Setting]) -> str:
        return self("phrase.list", items=[f"{self.label(name)} = {self.amount(name, at)}" for name, at in settings])

    def where(self, text: str, settings: Sequence[Setting]) -> str:
        """Such as "per 10, where sex = male"."""
        return self("table.where", contrast=text, where=self.settings(settings)) if settings else text

    def contrast(self, comparison: Comparison, variable: str = "") -> str:
        """Such as "per 10", "per doubling" or "male vs female". Name the variable to get "per 10 years"."""
        if comparison.kind == "fold" and comparison.to == 2:
            return self("contrast.doubling")
        to = self.value(comparison.to) if comparison.kind == "fold" else self.amount(variable, comparison.to)
        return self(f"contrast.{comparison.kind}", to=to, start=self.amount(variable, comparison.start))

    def p_phrase(self, p: float | None) -> str:
        return "" if p is None else numbers.p_phrase(p, self.alpha)

    def parts(self, estimate: Estimate, form: Format | Style) -> tuple[str, str]:
        """The value, and its limits as "a to b", which are empty where there is no interval."""
        if isinstance(form, Style):
            form = partial(form.alone, asked=self.decimals)
        if estimate.low is None or estimate.high is None:
            return form(estimate.value)[0], ""
        value, low, high = form(estimate.value, estimate.low, estimate.high)
        return value, self("phrase.range", low=low, high=high)

    def interval(self, estimate: Estimate | None, form: Format) -> str:
        """Such as "2.33 (1.06 to 5.29)"."""
        if estimate is None:
            return self("phrase.not_estimable")
        return self.qualified(*self.parts(estimate, form))

    def named_limits(self, estimate: Estimate, form: Format | Style) -> tuple[str, str]:
        """The value, and "95% CI a to b", which is empty where there is no interval."""
        value, limits = self.parts(estimate, form)
        return value, limits and self("phrase.limits", limits=limits)

    def with_limits(self, estimate: Estimate, form: Format | Style) -> str:
        """Such as "0.95 (95% CI 0.74 to 1.17)"."""
        return self.qualified(*self.named_limits(estimate, form))

    def qualified(self, value: str, *details: str) -> str:
        """The value, and in brackets those of its details that are not empty."""
        return (
            self("phrase.interval", value=value, limits=self.series(filter(None, details))) if any(details) else value
        )

    def with_level(self, heading: str) -> str:
        return self("phrase.with_level", heading=heading) if self.has_intervals else heading
