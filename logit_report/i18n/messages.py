"""Messages: a key into the catalogues, and the values that its sentence needs.

A catalogue entry is a whole sentence with `{name:format}` fields. The formats are those of `_FORMATS`, and:
`q` quotes a user's text, `c` quotes a column by its label, `sh` makes shell words, `commands` lists commands,
`2f` gives two decimals, and `row|rows` picks by number. A list becomes "a, b and c", each item in the given format.
"""

from __future__ import annotations

import string
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import resources
from typing import Any

from . import numbers
from .strings import shell, visible

Spelling = Callable[[Sequence[str]], str]  # of a command's words
LANGUAGES = ("en", "ja")
_LONGEST_LIST = 8
_LONGEST_VALUE = 120
_FORMATS: dict[str, Callable[[float], str]] = {
    "n": numbers.count,
    "x": numbers.amount,
    "exact": numbers.exact,
    "sig": numbers.significant,
    "p": numbers.p_phrase,
    "pct": numbers.percent,
}


class Message:
    __slots__ = ("key", "values")

    def __init__(self, key: str, /, **values: Any) -> None:
        self.key = key
        self.values = values

    def text(self, lang: str = "en", labels: Mapping[str, str] | None = None, spell: Spelling = shell) -> str:
        return _Formatter(lang, labels or {}, spell).vformat(catalogue(lang)[self.key], (), self.values)

    def then(self, other: Message | None) -> Message:
        """This sentence, followed by any other."""
        return self if other is None else Message("finding.and_also", first=self, second=other)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return repr(self.text())


@cache
def catalogue(lang: str) -> dict[str, str]:
    """A language's folder of TOML files, as `section.name` to sentence."""
    sentences: dict[str, str] = {}
    for file in resources.files(__package__).joinpath(lang).iterdir():
        if file.name.endswith(".toml"):
            for section, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
                for name, text in entries.items():
                    if (key := f"{section}.{name}") in sentences:
                        raise ValueError(f"{key} is defined in {lang}/{file.name}, and in another file too")
                    sentences[key] = text
    return sentences


class _Formatter(string.Formatter):
    def __init__(self, lang: str, labels: Mapping[str, str], spell: Spelling) -> None:
        self.spell = spell
        self.lang = lang
        self.labels = labels
        self.entries = catalogue(lang)

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            amount = len(value) if isinstance(value, list | tuple) else value
            return format_spec.split("|")[amount != 1]
        if format_spec == "sh":
            return self.spell([value] if isinstance(value, str) else value)
        if format_spec == "commands":
            return "".join(f"\n  {self.spell(command)}" for command in value)
        if isinstance(value, list | tuple):
            return self._list(value, format_spec)
        if isinstance(value, Message):
            return value.text(self.lang, self.labels, self.spell)
        if format_spec in _FORMATS:
            return _FORMATS[format_spec](value)
        if format_spec.endswith("f"):
            return numbers.fixed(value, int(format_spec[:-1]))
        if format_spec not in ("q", "c"):
            return visible(str(value))
        text = str(self.labels.get(value, value) if format_spec == "c" else value)
        text = text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
        return self.entries["list.quoted"].format(text=visible(text))

    def _list(self, values: list[Any] | tuple[Any, ...], format_spec: str) -> str:
        shown = values if len(values) <= _LONGEST_LIST + 1 or format_spec == "all" else values[:_LONGEST_LIST]
        items = [self.format_field(value, format_spec) for value in shown]
        comma = self.entries["list.comma"]
        if len(shown) < len(values):
            return self.entries["list.more"].format(items=comma.join(items), more=len(values) - len(shown))
        if len(items) < 2:
            return "".join(items)
        return self.entries["list.last"].format(items=comma.join(items[:-1]), last=items[-1])
