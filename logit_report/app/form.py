"""The fields of the page, made from the declaration of the options, and their words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from ..core.errors import QuestionError
from ..core.flags import Answer, flag
from ..i18n.messages import Message, catalogue
from ..spec.option_kinds import MANY
from ..spec.options import DECLARED, MULTIPLE
from .choices import ROLES
from .columns import Column
from .questions import DEFAULTS, ON_PAGE
from .study import State

# The options that say something of each column, and so are also edited beside it.
BY_COLUMN = tuple(name for name in ON_PAGE if DECLARED[name].kind in ("settings", "series", "recodings"))
_FEW = 10  # values
_BY_FLAG = {flag(name): name for name in ON_PAGE}
_FLAG = re.compile(r"(?<![A-Za-z0-9-])--[a-z]+(?:-[a-z]+)*")
# The folds, in order, with the groups of options in each. A group that is not listed goes in the first.
_FOLDS = {
    "question": (),
    "design": ("Grouped data", "Design"),
    "gaps": ("Missing values",),
    "prepare": ("Prepare", "Coding"),
    "method": ("Method", "Inference", "Validation"),
    "report": ("Output",),
    "reading": ("Input",),
}


@dataclass(frozen=True)
class Field:
    name: str
    widget: str  # flag, select, ticks, steps, lines or text
    label: str
    help: str
    words: Sequence[str]
    offered: Sequence[tuple[str, str]] = ()  # each value, and its words
    automatic: Sequence[str] = ()  # what it comes to if it is left empty


class Form:
    """What the templates ask about one state of a study."""

    multiple, by_column = MULTIPLE, BY_COLUMN

    def __init__(self, state: State, lang: str) -> None:
        self.state, self.lang, self.choices = state, lang, state.task.choices
        self.question = self.choices.question
        refusal = state.refusal
        self.answers = refusal.answers if isinstance(refusal, QuestionError) else ()
        asked = refusal.question if isinstance(refusal, QuestionError) else refusal and refusal.message
        self.refusal = asked.text(lang) if asked else ""
        named = [*(name for it in self.answers for name in it), *self.named_in(self.refusal)]
        named = [name for name in named if name in self.question.options or name in self.choices.given]
        given = [] if self.answers else [name for name in named if name in self.choices.given]
        self.at_fault = next(iter(given or named), None)
        self.shown = [name for name in ON_PAGE if name in named or self._is_shown(name)]

    @property
    def first(self) -> list[Field]:
        return [self.field(name) for name in self.question.first if name in self.shown]

    @property
    def folds(self) -> list[tuple[str, str, list[Field]]]:
        """Each one's name, title and fields."""
        rest = [name for name in self.shown if name not in self.question.first]
        homes = {group: fold for fold, groups in _FOLDS.items() for group in groups}
        held = {fold: [it for it in rest if homes.get(DECLARED[it].group, "question") == fold] for fold in _FOLDS}
        return [
            (fold, Message(f"app_fold.{fold}").text(self.lang), list(map(self.field, names)))
            for fold, names in held.items()
            if names
        ]

    @property
    def roles(self) -> list[tuple[str, str]]:
        return [(name, self.label(name)) for name in ROLES if name in self.question.options]

    def field(self, name: str) -> Field:
        declared, words = DECLARED[name], self.choices.words(name)
        values = self._values(name)
        if declared.kind in ("flag", "groups"):
            widget = "flag" if declared.kind == "flag" else "steps"
        elif declared.kind in MANY:
            is_either = declared.metavar == "LEVEL" and len(values) == 2 and len(words) < 2
            widget = "select" if is_either else "ticks" if values else "lines"
        else:
            widget = "select" if values else "text"
        default = DEFAULTS[name]
        words = words or [it for it in declared.choices if it == default]
        automatic = self.state.decided(name) or ([str(default)] if default and isinstance(default, int | float) else [])
        offered = [(it, self.value(name, it)) for it in dict.fromkeys([*values, *words])]
        return Field(name, widget, self.label(name), self._help(name), words, offered, automatic)

    def fields_of(self, column: Column) -> list[Field]:
        """Those that are edited beside a column."""
        found = []
        for name in BY_COLUMN:
            declared, said = DECLARED[name], self.choices.said_of(name, column.name, self.state.columns)
            levels = list(column.levels) if declared.metavar == "COL=LEVEL" else []
            several = declared.kind == "recodings" or not declared.metavar.startswith("COL")
            offered = [(it, it) for it in dict.fromkeys([*levels, *said])]
            widget = "select" if levels else "lines" if several else "text"
            automatic = [reference] if levels and (reference := self.reference(column)) else []
            if said or self._suits(name, column):
                found.append(Field(name, widget, self.label(name), self._help(name), said, offered, automatic))
        return found

    def reference(self, column: Column) -> str | None:
        return self.state.understanding.references.get(column.name) if self.state.understanding else None

    def is_amount(self, column: Column) -> bool:
        """Whether to show its range, rather than its values."""
        in_model = column.name in self.state.decided("predictors")
        return bool(column.span) and not self.reference(column) and (in_model or not 0 < len(column.levels) <= _FEW)

    def is_refused(self, field: Field, column: str | None) -> bool:
        """Of the columns that an option speaks of, the one at fault is the only one, or the one that is named."""
        if column is None or field.name != self.at_fault:
            return field.name == self.at_fault
        return bool(field.words) and (column in self.refusal or len(field.words) == len(self.choices.words(field.name)))

    def unchosen(self, field: Field) -> str | None:
        """The words for leaving a list as it is, unless its default is among its choices."""
        if DEFAULTS[field.name] in DECLARED[field.name].choices:
            return None
        if field.name == self.question.defined_by:
            return Message("app.choose").text(self.lang)
        if field.automatic and not field.words:
            return Message("app.automatic_is", value=field.automatic[0]).text(self.lang)
        return Message("app.automatic").text(self.lang)

    def label(self, name: str) -> str:
        return catalogue(self.lang).get(f"app_label.{name}", flag(name))

    def value(self, name: str, value: str) -> str:
        """A choice in plain words, where it has any."""
        return catalogue(self.lang).get(f"app_value.{value}", value) if value in DECLARED[name].choices else value

    def format(self, form: str) -> str:
        return catalogue(self.lang).get(f"app_value.{form}", form.upper())

    def answer(self, answer: Answer) -> str:
        parts = (": ".join(filter(None, [self.label(name), ", ".join(words)])) for name, words in answer.items())
        return " · ".join(parts)

    def named_in(self, text: str) -> list[str]:
        return [_BY_FLAG[it] for it in _FLAG.findall(text) if it in _BY_FLAG]

    def in_page_words(self, text: str) -> Markup:
        """A sentence of the command line, with each option as its field's label, and a link to that field."""

        def link(found: re.Match[str]) -> str:
            if (name := _BY_FLAG.get(found[0])) is None:
                return found[0]
            shape = '<a href="#field-{0}">{1}</a>' if name in self.shown else "<b>{1}</b>"
            return Markup(shape).format(name, Message("app.field", label=self.label(name)).text(self.lang))

        return Markup(_FLAG.sub(link, str(escape(text))))

    def _help(self, name: str) -> str:
        return catalogue(self.lang).get(f"app_help.{name}", DECLARED[name].help)

    def _is_shown(self, name: str) -> bool:
        declared, given = DECLARED[name], self.choices.given
        if name == self.question.defined_by and declared.kind == "flag":
            return False
        if name in given:
            return True
        if name == "event" and not self._values(name):
            return False
        present = {*given, *self.question.implied, self.question.defined_by}
        makes_sense = not declared.needs or not present.isdisjoint(declared.needs)
        can_be_seen = self.state.overview is not None or declared.group == "Input"
        return name in self.question.options and makes_sense and can_be_seen

    def _values(self, name: str) -> Sequence[str]:
        """What there is to choose among."""
        declared, outcome = DECLARED[name], self.choices.words("outcome") or self.state.decided("outcome")
        if declared.metavar == "LEVEL":
            is_count = self.state.understanding and self.state.understanding.is_grouped
            columns = self.state.overview.columns if self.state.overview and not is_count else ()
            return [level for column in columns if column.name in outcome for level in column.levels]
        if declared.metavar in ("COL", "TERM"):
            taken = [*outcome, *self.choices.words("trials"), *self.choices.words("exposure")]
            chooses_terms = name == self.question.enters_by or declared.kind == "groups"
            return [it for it in self.state.columns if not (chooses_terms and it in taken)]
        return declared.choices

    def _suits(self, option: str, column: Column) -> bool:
        if option in ("cut", "unit"):
            return self.is_amount(column)
        return option not in ("reference", "order", "pool") or (bool(column.levels) and not self.is_amount(column))
