"""Options as the words of a command line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

# Further options, by their keyword: {"outcome": ["dead"], "trials": ["total"]}. One that takes no value has none.
Answer: TypeAlias = Mapping[str, Sequence[str]]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_flag(name: str, *values: str) -> list[str]:
    """An option as arguments. A value that starts with a dash is joined on, lest it be read as an option."""
    if any(value.startswith("-") for value in values):
        return [f"{flag(name)}={value}" for value in values]
    return [flag(name), *values]


def as_arguments(answer: Answer) -> list[str]:
    return [word for name, values in answer.items() for word in with_flag(name, *values)]
