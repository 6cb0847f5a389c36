"""The kinds of option: what each accepts from a command line, Python or TOML, and the one form that it then has."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from ..core.errors import OptionError
from ..core.flags import flag
from .threshold import Threshold, read_threshold

# The last three hold what is said of columns: one value each (`age=10`), several (`bmi=18.5,25`), or a replacement.
Kind = Literal["text", "list", "groups", "number", "threshold", "whole", "flag", "settings", "series", "recodings"]
MANY: tuple[Kind, ...] = ("list", "groups", "settings", "series", "recodings")


@dataclass(frozen=True)
class ColumnSetting:
    """An entry of a mapping, which keeps its column apart from its values whatever signs either holds."""

    column: str
    values: tuple[str, ...]
    replaces: tuple[str, ...] = ()

    def __str__(self) -> str:
        old = ":" + ",".join(self.replaces) if self.replaces else ""
        return f"{self.column}{old}={','.join(self.values)}"


# Typed text, such as `size=<=2in`, can be split only once the columns' names are known.
Settings: TypeAlias = tuple[ColumnSetting | str, ...]


Held = TypeVar("Held")
Given = TypeVar("Given")


class Option(Generic[Held, Given]):
    """Tells a type checker that an option is read as `Held`, and may be given as `Given`."""

    if TYPE_CHECKING:

        def __get__(self, options: object, owner: type) -> Held: ...
        def __set__(self, options: object, value: Given) -> None: ...


# A level or a column's name may be a number.
Scalar: TypeAlias = str | float
Text: TypeAlias = Option[str | None, Scalar | None]
Path: TypeAlias = Option[str | None, str | os.PathLike[str] | None]
Paths: TypeAlias = Option[tuple[str, ...], str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None]
OneOf: TypeAlias = Option[str, str | None]
Texts: TypeAlias = Option[tuple[str, ...], Scalar | Iterable[Scalar] | None]
Groups: TypeAlias = Option[tuple[tuple[str, ...], ...], str | Iterable[str | Iterable[str]] | None]
ByColumn: TypeAlias = Option[Settings, Scalar | Iterable[Scalar] | Mapping[str, Any] | None]
Number: TypeAlias = Option[float | None, float | None]
NumberWithDefault: TypeAlias = Option[float, float | None]
ThresholdOrRule: TypeAlias = Option[Threshold, float | str | None]
Whole: TypeAlias = Option[int | None, int | None]
WholeWithDefault: TypeAlias = Option[int, int | None]
Flag: TypeAlias = Option[bool, bool | None]


@dataclass(frozen=True)
class Declaration:
    group: str
    kind: Kind
    metavar: str
    help: str
    choices: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # it means nothing without one of these options

    def convert(self, name: str, value: Any) -> Any:
        if self.kind == "groups":
            return _groups(value)
        if self.kind in MANY:
            if isinstance(value, Mapping):
                return tuple(it for column, said in value.items() for it in self._settings(name, str(column), said))
            return tuple(items(value))
        # An answer to a question gives every option's values as a list: one value, or none for a flag.
        if isinstance(value, list) and len(value) == (self.kind != "flag"):
            value = value[0] if value else True
        if self.kind == "flag":
            if isinstance(value, Iterable) or value not in (True, False):
                raise OptionError("option.not_flag", option=flag(name), value=str(value))
            return bool(value)
        if self.kind == "text":
            return self._text(name, value)
        if self.kind == "threshold":
            return read_threshold(value)
        number = as_number(name, value)
        if self.kind == "whole" and not number.is_integer():
            raise OptionError("option.not_whole", option=flag(name), value=str(value))
        return int(number) if self.kind == "whole" else number

    def _text(self, name: str, value: Any) -> str:
        if not isinstance(value, str | os.PathLike | numbers.Number) and isinstance(value, Iterable):
            raise OptionError("option.not_single", option=flag(name), value=str(value))
        text = str(value).lower() if self.choices else str(value)
        if self.choices and text not in self.choices:
            raise OptionError("option.not_a_choice", option=flag(name), value=str(value), choices=self.choices)
        return text

    def _settings(self, name: str, column: str, said: Any) -> list[ColumnSetting]:
        """What a mapping says of one column."""
        if self.kind == "list" or isinstance(said, Mapping) != (self.kind == "recodings"):
            raise OptionError("option.not_pair", option=flag(name), value=f"{column}={said}", form=self.metavar)
        if self.kind == "recodings":
            return [ColumnSetting(column, (str(new),), tuple(items(old))) for old, new in said.items()]
        if self.kind == "series":
            return [ColumnSetting(column, tuple(items(said)))]
        return [ColumnSetting(column, (item,)) for item in items(said)]


def _groups(value: Any) -> tuple[tuple[str, ...], ...]:
    """A list of lists. A plain list is one group."""
    given = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    nested = any(isinstance(it, Iterable) and not isinstance(it, str) for it in given)
    return tuple(filter(None, (tuple(items(it)) for it in (given if nested else [given]))))


def items(value: Any) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    # A set's order changes from run to run, and equal input must give an equal report.
    return sorted(map(str, value)) if isinstance(value, set | frozenset) else list(map(str, value))


def as_number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise OptionError("option.not_number", option=flag(name), value=str(value))
    return number
