"""What the user has chosen, held as the words of a command line, and each way in which the page changes it."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import tomli_w

from ..core.errors import OptionError
from ..data.naming import find_column
from ..data.vocabulary import without_brackets
from ..i18n.strings import fold
from ..spec.option_kinds import MANY, items
from ..spec.options import DECLARED, suggestion
from .questions import ANALYSES, DEFAULTS, ON_PAGE, USES_OF_A_MODEL, Question

# Each time that an option is given is a run of words. Only `groups` have several runs, and a flag's run is empty.
Runs = tuple[tuple[str, ...], ...]

# The options that give a column its part in the analysis, in place of any other.
ROLES = ("outcome", "trials", "failures", "exposure", "exclude", "cluster", "matched", "weights", "survey_weights")
TYPES = ("categorical", "numeric")
PREDICTOR = "predictor"
_IN_MODEL = ("predictors", "adjust")
_OF_PREDICTORS = ("reference", "unit", "impute")
_READINGS = (*TYPES, "cut", "order", "pool")


@dataclass(frozen=True)
class Choices:
    question: Question
    given: Mapping[str, Runs] = field(default_factory=dict)
    resting: Mapping[str, Runs] = field(default_factory=dict)  # those of other questions, kept for a return to them

    @property
    def questions(self) -> tuple[Question, ...]:
        return USES_OF_A_MODEL if self.question in USES_OF_A_MODEL else ANALYSES

    def words(self, option: str) -> list[str]:
        return [word for run in self.given.get(option, ()) for word in run]

    def keywords(self) -> dict[str, Any]:
        """As `Options.of` and a TOML file take them."""
        return {name: _keyword(name, self.given[name]) for name in DECLARED if name in self.given}

    def in_force(self, columns: Sequence[str]) -> Choices:
        """Without the coding of columns that were taken out of the model, which waits for their return."""
        is_listed = "formula" not in self.given and ("predictors" in self.given or "exposure" in self.given)
        naming = [name for name in self.given if DECLARED[name].metavar in ("COL", "TERM")]
        named = [word for name in naming if name not in ("exclude", *TYPES) for word in self.words(name)]
        terms = [fold(word) for word in named if not find_column(word, columns)]
        used = {find_column(word, columns) for word in named}
        used |= {it for it in columns if any(fold(without_brackets(it)) in term for term in terms)}
        unlisted = [it for it in columns if is_listed and it not in used]
        choices = self
        for option in (*_OF_PREDICTORS, *_READINGS):
            # An outcome that is chosen automatically is listed nowhere, and may have been cut.
            out = self.words("exclude") + (unlisted if option in _OF_PREDICTORS or "outcome" in self.given else [])
            kept = (it for it in self.words(option) if (_split(option, it, columns)[0] or it) not in out)
            choices = choices._with(option, tuple(filter(None, [tuple(kept)])))
        return choices

    def asking(self, question: Question) -> Choices:
        every = {**self.resting, **self.given}
        given = {name: runs for name, runs in every.items() if name in question.options}
        if question.defined_by and DECLARED[question.defined_by].kind == "flag":
            given[question.defined_by] = ((),)
        return Choices(question, given, {name: runs for name, runs in every.items() if name not in given})

    def setting(self, option: str, words: Sequence[str], step: int = 0) -> Choices:
        """With a field's new content. No words clear it, and any word sets a flag."""
        _check_on_page([option])
        run, choices = tuple(dict.fromkeys(word for word in words if word.strip())), self
        if DECLARED[option].kind == "flag":
            return self._with(option, ((),) if run else ())
        if run == (DEFAULTS[option],):
            run = ()
        if option in ROLES:
            choices = choices._without(run, (*_IN_MODEL, "exclude"))
        if option in _IN_MODEL:
            choices = choices._without(run, ["exclude"])
        if option in ("outcome", "trials", "failures") and list(run) != self.words(option):
            choices = choices._with("event", ())
        runs = choices.given.get(option, ())
        return choices._with(option, tuple(filter(None, (*runs[:step], run, *runs[step + 1 :]))))

    def ticking(self, option: str, word: str, ticked: bool) -> Choices:
        """With or without one word of a list."""
        return self.setting(option, [it for it in self.words(option) if it != word] + [word] * ticked)

    def answering(self, answer: Mapping[str, Sequence[str]]) -> Choices:
        """As if the answer's words were added to the command."""
        choices = self
        for option, words in answer.items():
            _check_on_page([option])
            earlier = self.words(option) if DECLARED[option].kind in MANY else []
            choices = choices._with(option, ((*earlier, *words),))
        return choices

    def said_of(self, option: str, column: str, columns: Sequence[str]) -> list[str]:
        """What an option such as `cut` says of one column."""
        return [said for about, said in (_split(option, it, columns) for it in self.words(option)) if about == column]

    def saying(self, option: str, column: str, said: Sequence[str], columns: Sequence[str]) -> Choices:
        _check_on_page([option])
        others = [it for it in self.words(option) if _split(option, it, columns)[0] != column]
        return self.setting(option, others + [column + _sign(option) + it for it in said if it.strip()])

    def role_of(self, column: str) -> str:
        held = (it for it in (*ROLES, *_IN_MODEL) if column in self.words(it))
        return next((PREDICTOR if it in _IN_MODEL else it for it in held), "")

    def with_role(self, column: str, role: str, in_model: Sequence[str]) -> Choices:
        """`in_model` are the predictors that were chosen automatically, to which a named one is added."""
        choices = self._without([column], (*ROLES, *_IN_MODEL))
        if column in self.words("outcome"):
            choices = choices._with("event", ())
        if role == PREDICTOR:
            option = self.question.enters_by
            runs = choices.given.get(option) or (tuple(in_model) if option == "predictors" else (),)
            return choices.setting(option, [*runs[-1], column], len(runs) - 1)
        if role == "exclude":
            return choices.ticking(role, column, True)
        return choices.setting(role, [column]) if role else choices

    def with_type(self, column: str, option: str) -> Choices:
        choices = self._without([column], TYPES)
        return choices.ticking(option, column, True) if option else choices

    def as_toml(self) -> str:
        return tomli_w.dumps(self.keywords())

    def from_toml(self, content: bytes, name: str) -> Choices:
        """The choices in an options file, in place of these. The report keeps its language unless the file has one."""
        try:
            table = tomllib.loads(content.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise OptionError("option.config", path=name, reason=str(error)) from error
        choices = Choices(self.question).setting("lang", self.words("lang"))
        for spelling, value in table.items():
            if (option := spelling.replace("-", "_")) not in DECLARED:
                raise OptionError("option.unknown", name=spelling, hint=suggestion(option, DECLARED))
            _check_on_page([option], self.question.options if self.question.command else ON_PAGE)
            choices = choices._with(option, _runs(option, value))
        defined = (it for it in self.questions if it.defined_by in choices.given)
        return replace(choices, question=next(defined, ANALYSES[0] if self.question.defined_by else self.question))

    def _with(self, option: str, runs: Runs) -> Choices:
        return replace(self, given={name: it for name, it in {**self.given, option: runs}.items() if it})

    def _without(self, columns: Sequence[str], options: Iterable[str]) -> Choices:
        choices = self
        for option in options:
            runs = (tuple(it for it in run if it not in columns) for run in self.given.get(option, ()))
            choices = choices._with(option, tuple(filter(None, runs)))
        return choices


def _check_on_page(options: Iterable[str], allowed: Sequence[str] = ON_PAGE) -> None:
    if refused := [name for name in options if name not in allowed]:
        raise OptionError("app.not_on_page", names=refused)


def _runs(option: str, given: Any) -> Runs:
    kind, value = DECLARED[option].kind, DECLARED[option].convert(option, given)
    if value == DEFAULTS[option]:
        return ()
    return tuple(value) if kind == "groups" else (() if kind == "flag" else tuple(items(value)),)


def _keyword(option: str, runs: Runs) -> Any:
    kind = DECLARED[option].kind
    if kind == "groups":
        return list(map(list, runs))
    return True if kind == "flag" else list(runs[0]) if kind in MANY else runs[0][0]


def _sign(option: str) -> str:
    return ":" if DECLARED[option].kind == "recodings" else "="


def _split(option: str, word: str, columns: Sequence[str]) -> tuple[str | None, str]:
    """`age=10` as its column and the rest. A column's own name may hold the sign."""
    for at in reversed([at for at, letter in enumerate(word) if letter == _sign(option)]):
        if column := find_column(word[:at], columns):
            return column, word[at + 1 :]
    return None, word
