"""The words and number formats that every section of one report shares."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Literal

from ..design.terms import Term
from ..i18n import numbers
from ..i18n.messages import Message
from ..i18n.strings import fold, visible
from ..results.fit import Estimate
from ..results.predictors import Comparison, Setting
from ..results.results import Results
from .axes import PlottedEstimate
from .blocks import Caption, Paragraph
from .events import counted

Format = Callable[..., list[str]]
_YES_AND_NO = {("1", "0"), ("yes", "no"), ("true", "false"), ("y", "n"), ("あり", "なし"), ("有", "無")}
_CODE = re.compile(r"^\d[ _.:=]+(?=\D)")  # as in "1_yes"


def exp(value: float) -> float:
    """Never zero or an overflow, which separated data could otherwise give."""
    return math.exp(min(max(value, -700), 700))


def is_clear(estimate: Estimate) -> bool:
    """Whether the interval leaves out zero."""
    return (estimate.low is not None and estimate.low > 0) or (estimate.high is not None and estimate.high < 0)


def each(form: Callable[[float], str]) -> Format:
    return lambda *values: [form(value) for value in values]


def span_of(estimate: Estimate, scale: Callable[[float], float] = float) -> PlottedEstimate:
    if estimate.low is None or estimate.high is None:
        return PlottedEstimate(scale(estimate.value))
    return PlottedEstimate(scale(estimate.value), scale(estimate.low), scale(estimate.high))


class Voice:
    """Call it with a catalogue key and values to get a sentence. `{event}`, `{had}` and `{level}` are known."""

    def __init__(self, results: Results, lang: str) -> None:
        self.results = results
        self.lang = lang
        self._labels = {name: variable.label for name, variable in results.model.design_info.variables.items()}
        self.odds = results.fit.link == "logit"
        self.adjusted = len(results.predictors) > 1
        self.has_intervals = results.fit.ci != "none"
        self.alpha = 1 - results.fit.level
        self.level = numbers.amount(results.fit.level * 100, 8) + "%"
        self.event = self._event() or Message("phrase.the_event").text(lang)
        self.names_event = bool(self._event())
        self.had = Message("phrase.had", event=self.event).text(lang) if self.names_event else self.event
        self._numbered: Counter[str] = Counter()

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.tell(Message(key, **{"event": self.event, "had": self.had, "level": self.level} | values))

    def tell(self, message: Message) -> str:
        return message.text(self.lang, self._labels)

    def _event(self) -> str:
        """The event's name, if it has one. A label that the user gave to a yes-or-no outcome stands alone."""
        data = self.results.data
        levels = tuple(_CODE.sub("", fold(level)) for level in (data.event, *data.other_levels))
        yes_or_no = data.grouped or levels in _YES_AND_NO
        if yes_or_no and any(str(label).endswith(f"={data.outcome_label}") for label in self.results.options.label):
            return visible(data.outcome_label)
        name = counted(data.outcome_label) if data.grouped else f"{data.outcome_label} = {data.event}"
        return name and Message("phrase.quoted", text=name).text(self.lang)

    def join(self, sentences: Iterable[str | Message]) -> str:
        texts = (part if isinstance(part, str) else self.tell(part) for part in sentences)
        return ("" if self.lang == "ja" else " ").join(filter(None, texts))

    def series(self, phrases: Iterable[str], apart: bool = False) -> str:
        """`apart` is for phrases that hold lists of their own."""
        return ("; " if self.lang != "ja" else "／" if apart else "、").join(phrases)

    def caption(self, kind: Literal["table", "figure"], text: str) -> Caption:
        """Numbered in the order of asking."""
        self._numbered[kind] += 1
        return Caption(text, self(f"page.{kind}", number=self._numbered[kind]))

    def label(self, variable: str) -> str:
        return visible(self._labels.get(variable, variable))

    def term(self, term: Term) -> str:
        return " × ".join(component.text(self.label(component.variable)) for component in term)

    def value(self, value: str | float | None) -> str:
        """A level, or a value of a numeric variable."""
        return numbers.amount(value, 12) if isinstance(value, int | float) else visible(value or "")

    def settings(self, settings: Iterable[Setting]) -> str:
        return self("phrase.list", items=[f"{self.label(name)} = {self.value(value)}" for name, value in settings])

    def contrast(self, comparison: Comparison) -> str:
        """Such as "per 10", "per doubling" or "male vs female"."""
        if comparison.kind == "fold" and comparison.to == 2:
            return self("contrast.doubling")
        return self(f"contrast.{comparison.kind}", to=self.value(comparison.to), start=self.value(comparison.start))

    def p(self, p: float | None) -> str:
        return "" if p is None else numbers.p_value(p, self.alpha)

    def p_phrase(self, p: float) -> str:
        return numbers.p_phrase(p, self.alpha)

    def parts(self, estimate: Estimate, form: Format = numbers.together) -> tuple[str, str]:
        """The value, and its limits as "a to b", which are empty where there is no interval."""
        if estimate.low is None or estimate.high is None:
            return form(estimate.value)[0], ""
        value, low, high = form(estimate.value, estimate.low, estimate.high)
        return value, self("phrase.range", low=low, high=high)

    def interval(self, estimate: Estimate | None, form: Format = numbers.together) -> str:
        """Such as "2.33 (1.06 to 5.29)"."""
        if estimate is None:
            return self("phrase.not_estimable")
        value, limits = self.parts(estimate, form)
        return self("phrase.interval", value=value, limits=limits) if limits else value

    def compared(self, *values: float) -> list[str]:
        """The format of a comparison: an odds ratio, or under another link a difference on its scale."""
        return numbers.ratios(*map(exp, values)) if self.odds else numbers.together(*values)

    def measure(self, form: Literal["name", "short", "title", "quantity"] = "name") -> str:
        """What a comparison is called, or the quantity that it compares."""
        return self(f"measure.{'odds' if self.odds else 'link'}_{form}", link=self.link)

    @property
    def link(self) -> str:
        return self(f"link.{self.results.fit.link}")

    def with_level(self, heading: str) -> str:
        return self("phrase.with_level", heading=heading) if self.has_intervals else heading

    def rate_caveat(self) -> Paragraph:
        """Goes beside every probability."""
        data = self.results.data
        share = data.events / data.trials
        if data.case_control:
            return Paragraph(self("lead.case_control", share=share), "warning")
        return Paragraph(self("lead.sample_rate", share=share), "note")
