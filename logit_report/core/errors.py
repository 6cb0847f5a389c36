"""Refusals. Each carries a message that can be told in any of the report's languages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..i18n.messages import Message
from .flags import Answer, as_arguments


class LogitReportError(Exception):
    """The root of every refusal. `str()` gives English; `error.message.text("ja")` gives Japanese."""

    def __init__(self, key: str | Message, /, **values: Any) -> None:
        self.message = key if isinstance(key, Message) else Message(key, **values)
        super().__init__(self.message)


class DataError(LogitReportError):
    """The input cannot be read, or does not hold what the model needs."""


class OptionError(LogitReportError):
    """An option is wrong, or cannot be honoured."""


class FitError(LogitReportError):
    """The model cannot be estimated as asked."""


class ModelFileError(LogitReportError):
    """A saved model is damaged, or comes from a later release."""


class OutputError(LogitReportError):
    """A result cannot be written."""


class QuestionError(OptionError):
    """Only the user can decide. Each answer is a set of further options."""

    def __init__(self, message: Message, answers: Sequence[Answer]) -> None:
        super().__init__(Message("ask.refusal", question=message, answers=[as_arguments(answer) for answer in answers]))
        self.question = message
        self.answers = answers

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.answers)
