"""What a fitted model's report calls its event, its variables and its comparisons."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from ..design.terms import Variable
from ..i18n import precision
from ..i18n.messages import Message
from ..i18n.strings import fold, visible
from ..results.results import Results
from .events import counted
from .presentation import Presentation
from .translator import Translator

_ANSWERS = {
    **dict.fromkeys(("1", "yes", "true", "y", "present", "あり", "有", "有り", "はい"), True),
    **dict.fromkeys(("0", "no", "false", "n", "absent", "なし", "無", "無し", "いいえ"), False),
}
# Names of what everyone has, of one kind or another. There 1 and 0 are two kinds, and not yes and no.
_KIND = re.compile(
    r"(?<![a-z])(sex|gender|group|arm|type|class|category|status|race|site|side|stage|grade|version|variant)(?![a-z])"
    "|性別|^性$|群|区分|種類|種別|分類|転帰"
)
_ANY_OUTCOME = ("outcome", "アウトカム")
_CASE = ("case", "cases", "症例")
_CODE = re.compile(r"^\d[ _.:=]+(?=\D)")  # as in "1_yes"


def translator_for(results: Results, presentation: Presentation) -> Translator:
    variables = results.model.design_info.variables
    return Translator(
        presentation.lang,
        event=_event(results, presentation.lang),
        labels={name: variable.label for name, variable in variables.items()},
        level=results.fit.level,
        has_intervals=results.fit.ci != "none",
        decimals=presentation.decimals,
        units={name: visible(variable.unit) for name, variable in variables.items()},
    )


def answer(level: str, variable: str) -> bool | None:
    """True for a level that says yes, False for one that says no, and None for any other, such as sex 1."""
    if level.isdigit() and _KIND.search(fold(variable)):
        return None
    return _ANSWERS.get(_CODE.sub("", fold(level)))


def is_yes_or_no(results: Results) -> bool:
    """Whether the event is the yes of a yes-or-no outcome, whose name therefore names the event."""
    data = results.data
    return [answer(level, data.outcome_label) for level in (data.event, *data.other_levels)] == [True, False]


def _event(results: Results, lang: str) -> str:
    """A label that the user gave to a yes-or-no outcome needs no quotes."""
    data = results.data
    yes_or_no = data.grouped or is_yes_or_no(results)
    if yes_or_no and any(str(label).endswith(f"={data.outcome_label}") for label in results.options.label):
        return visible(data.outcome_label)
    if is_named_case(results):
        return Message("phrase.being_a_case").text(lang)
    return event_name(lang, data.outcome_label, None if yes_or_no else data.event, grouped=data.grouped)


def event_name(lang: str, outcome: str, level: str | None, *, grouped: bool) -> str:
    """In quotes, or empty if it has none. `level` is None where the outcome's name says what happened."""
    name = counted(outcome) if grouped else outcome
    if level is not None and not grouped:
        speaks_for_itself = fold(outcome) in _ANY_OUTCOME and len(level) > 1 and level[0].isalpha()
        name = level if speaks_for_itself else f"{name}: {level}"
    return name and Message("phrase.quoted", text=name).text(lang)


def is_named_case(results: Results) -> bool:
    """Whether the data say only that the cases are cases, and not of what."""
    data = results.data
    name = counted(data.outcome_label) if data.grouped or is_yes_or_no(results) else data.event
    return is_cases_and_controls(results) and fold(name) in _CASE


def is_adjusted(results: Results) -> bool:
    return len(results.predictors) > 1


def measure_heading(results: Results, say: Translator) -> str:
    """Of a column of the model's own comparisons, such as "Adjusted OR"."""
    scale = Scale.of(results.fit.link, say)
    if not is_adjusted(results):
        return say("table.alone", measure=scale.short)
    return say("table.adjusted_ratio") if scale.is_ratio else say("table.adjusted", measure=scale.short)


def is_cases_and_controls(results: Results) -> bool:
    return results.data.case_control or results.model.no_probabilities == "matched"


def has_probabilities(results: Results) -> bool:
    """Whether the model gives absolute probabilities. If it does not, none may appear in the report."""
    unanchored = results.data.case_control and results.options.prevalence is None
    return results.model.no_probabilities is None and not unanchored


def sample_shows_risk(results: Results) -> bool:
    """Whether the share with the event in this sample is a risk, and not a consequence of how it was chosen."""
    return has_probabilities(results) and not results.data.case_control


def records(results: Results, say: Translator, count: int) -> str:
    """This many rows of the data, in the reader's words. Only without groups or weights is each an individual."""
    return say("phrase.records" if results.data.grouped or results.data.weights else "phrase.individuals", count=count)


def entry_label(say: Translator, variable: Variable) -> str:
    """For where a value is typed or looked up: the variable's label, with the unit that its values are in."""
    if variable.levels:
        return visible(variable.label)
    if dated := variable.preparation.days_before:
        return say("calculator.days_before", name=variable.label, date=dated.date)
    return say.qualified(visible(variable.label), variable.unit)


def exp(value: float) -> float:
    """Never zero or an overflow, which separated data could otherwise give."""
    return math.exp(min(max(value, -700), 700))


@dataclass(frozen=True)
class Scale:
    """How a difference in the linear predictor is told: as an odds ratio, or under another link as it is."""

    is_ratio: bool
    link: str
    name: str  # "odds ratio"
    short: str  # "OR"
    title: str  # "Odds ratios"
    quantity: str  # what is compared: "odds"
    decimals: int | None

    @classmethod
    def of(cls, link: str, say: Translator) -> Scale:
        is_ratio, named = link == "logit", say(f"link.{link}")
        kind = "odds" if is_ratio else "link"
        name, short, title, quantity = (
            say(f"measure.{kind}_{form}", link=named) for form in ("name", "short", "title", "quantity")
        )
        return cls(is_ratio, named, name, short, title, quantity, say.decimals)

    @property
    def style(self) -> precision.Style:
        return precision.RATIO if self.is_ratio else precision.DIFFERENCE

    @property
    def null(self) -> int:
        """What no difference is shown as."""
        return int(self.is_ratio)

    @property
    def table_name(self) -> str:
        return "odds_ratios" if self.is_ratio else "differences"

    def shown(self, value: float) -> float:
        return exp(value) if self.is_ratio else value

    def format(self, *values: float) -> list[str]:
        """An estimate and its limits, for a sentence."""
        return self.style.alone(*map(self.shown, values), asked=self.decimals)
