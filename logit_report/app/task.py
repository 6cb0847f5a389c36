"""One run that the page asks for, and what its plan made of the columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import OptionError
from ..core.flags import flag
from ..core.progress import ANALYSIS, SCORING, VALIDATION, Stage
from ..i18n.messages import Message
from ..results.findings import Choice
from ..sample.plan import Plan
from ..spec.options import DECLARED, Options
from .choices import Choices


@dataclass(frozen=True)
class Task:
    key: str
    data: str  # where the table is
    name: str  # what the command calls it
    model: Path | None
    choices: Choices
    scratch: Path
    columns: tuple[str, ...] = ()  # as an earlier run found them

    @property
    def scores(self) -> bool:
        return self.choices.question.command == "predict"

    @property
    def stages(self) -> tuple[Stage, ...]:
        return SCORING if self.scores else VALIDATION if self.model else ANALYSIS

    @property
    def stem(self) -> str:
        stem = Path(self.name).stem.replace("*", "") or "report"
        return stem + ("_scored" if self.scores else "_validation" if self.model else "")

    def options(self) -> Options:
        needed = self.choices.question.defined_by
        if needed and needed not in self.choices.given:
            raise OptionError("app.needs", option=flag(needed))
        return Options.of({**self.choices.in_force(self.columns).keywords(), **self.choices.question.implied})


@dataclass(frozen=True)
class Understanding:
    """What a task's plan made of the columns."""

    task: Task
    roles: Mapping[str, Message]
    references: Mapping[str, str]  # of the categories in the model
    decided: Mapping[str, tuple[str, ...]]  # by option, what it came to, whether or not it was given
    choices: tuple[Choice, ...]
    is_grouped: bool  # the outcome is a count, and so has no level that is the event

    @classmethod
    def of(cls, task: Task, plan: Plan, *, event_is_open: bool = False) -> Understanding:
        spec, events = plan.spec, plan.account.event_levels
        roles = {it.column: it.role for it in plan.account.dispositions}
        decided = {name: (it,) for name in DECLARED if isinstance(it := getattr(spec, name, None), str)}
        in_model = tuple(name for name in spec.variables if name in roles)
        references = {name: it.levels[0] for name, it in spec.variables.items() if it.levels}
        every = {**decided, "event": () if event_is_open else events, "predictors": in_model}
        return cls(task, roles, references, every, plan.choices, is_grouped=not events)

    def holds_for(self, task: Task, is_asking: bool) -> bool:
        """After a refusal. An earlier run's outlives a mistyped field, but not a question or another outcome."""
        same_outcome = self.task.choices.words("outcome") == task.choices.words("outcome")
        return self.task.key == task.key or (same_outcome and not is_asking)
