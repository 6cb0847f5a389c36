"""The language of --where. It is parsed here, and nothing in it is ever run as code.

condition  = all ("or" all)*
all        = one ("and" one)*
one        = "not" one | "(" condition ")" | relation
relation = operand (sign operand)+ | operand ["not"] "in" "(" operand, ... ")" | operand "is" ["not"] "missing"
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, NoReturn, TypeAlias

from ..core import limits
from ..core.errors import OptionError

_DEEPEST = 50
_SIGNS = {
    "==": "==",
    "=": "==",
    "!=": "!=",
    "<>": "!=",
    "≠": "!=",
    "<": "<",
    ">": ">",
    "<=": "<=",
    "≤": "<=",
    "≦": "<=",
    ">=": ">=",
    "≥": ">=",
    "≧": ">=",
}
_PRINTED = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_UNIT = re.compile(r"\s*[(（\[][^()（）\[\]]*[)）\]]")  # as in the header "age (years)"
_SYNONYMS = {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "[": "(", "]": ")", "、": ",", "%in%": "in"}
_KEYWORDS = ("and", "or", "not", "in", "is")
_ABSENT = ("missing", "na", "null", "blank")
_TOKEN = re.compile(
    r"""\s*(?:
        `(?P<column>[^`]+)`
        | (?P<text>'(?:[^']|'')*' | "[^"]*" | ‘[^’]*’ | “[^”]*” | 「[^」]*」)
        | (?P<symbol>[<>=!＜＞＝！][=＝] | <> | &&? | \|\|? | %in% | [<>=!＜＞＝≠≤≥≦≧()\[\],（），、])
        | (?P<word>[^\s`'"‘“「<>=!＜＞＝！≠≤≥≦≧()\[\],（），、&|]+)
    )""",
    re.VERBOSE,
)


class Operand(NamedTuple):
    """A backticked name is a column and a quoted one is a value. A bare word is whichever the table makes it."""

    kind: Literal["column", "text", "word"]
    text: str


@dataclass(frozen=True)
class Relation:
    left: Operand
    sign: str
    right: Operand


@dataclass(frozen=True)
class IsMissing:
    column: Operand


@dataclass(frozen=True)
class Not:
    condition: Condition


@dataclass(frozen=True)
class Joined:
    word: str  # and, or
    conditions: tuple[Condition, ...]


Condition: TypeAlias = Relation | IsMissing | Not | Joined


def parse(text: str, is_column: Callable[[str], bool]) -> Condition:
    if len(text) > limits.FORMULA_CHARACTERS:
        raise OptionError("where.too_long")
    parser = _Parser(_tokens(text, is_column))
    condition = parser.condition()
    if parser.tokens:
        parser.refuse()
    return condition


def excluding(column: str, levels: Sequence[str], condition: str | None) -> str:
    """The text of a condition, narrowed so that it also drops these levels."""
    quoted = ", ".join("'" + level.replace("'", "''") + "'" for level in levels)
    further = f"`{column}` not in ({quoted})"
    return f"({condition}) and {further}" if condition else further


def readable(text: str) -> str:
    """A condition as a report shows it: with the signs of print, and no backticks."""

    def shown(found: re.Match[str]) -> str:
        sign = _SIGNS.get(unicodedata.normalize("NFKC", found["symbol"] or ""))
        return f" {_PRINTED.get(sign, sign)} " if sign else found[0].replace("`", "") if found["column"] else found[0]

    return " ".join(_TOKEN.sub(shown, text).split())


def _tokens(text: str, is_column: Callable[[str], bool]) -> list[Operand | str]:
    tokens: list[Operand | str] = []
    at, text = 0, text.rstrip()
    while at < len(text):
        if not (found := _TOKEN.match(text, at)):
            raise OptionError("where.unclosed", text=text[at:].strip())
        at = found.end()
        if found["column"]:
            tokens.append(Operand("column", found["column"]))
        elif found["text"]:
            tokens.append(Operand("text", found["text"][1:-1].replace("''", "'")))
        elif found["symbol"]:
            symbol = unicodedata.normalize("NFKC", found["symbol"])
            tokens.append(_SYNONYMS.get(symbol, symbol))
        elif (unit := _UNIT.match(text, at)) and is_column(name := found["word"] + unit[0]):
            tokens.append(Operand("column", name))
            at = unit.end()
        else:
            word = found["word"]
            tokens.append(word.lower() if word.lower() in _KEYWORDS else Operand("word", word))
    return tokens


class _Parser:
    def __init__(self, tokens: list[Operand | str]) -> None:
        self.tokens = tokens[::-1]  # the next one is last
        self.depth = 0

    def refuse(self) -> NoReturn:
        if not self.tokens:
            raise OptionError("where.unfinished")
        token = self.tokens[-1]
        raise OptionError("where.unexpected", text=token if isinstance(token, str) else token.text)

    def condition(self) -> Condition:
        return self._joined("or", lambda: self._joined("and", self._one))

    def _take(self, symbol: str) -> bool:
        if found := self.tokens[-1:] == [symbol]:
            self.tokens.pop()
        return found

    def _expect(self, symbol: str) -> None:
        if not self._take(symbol):
            self.refuse()

    def _joined(self, word: str, part: Callable[[], Condition]) -> Condition:
        parts = [part()]
        while self._take(word):
            parts.append(part())
        return Joined(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def _one(self) -> Condition:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise OptionError("where.too_long")
        condition: Condition
        if self._take("not"):
            condition = Not(self._one())
        elif self._take("("):
            condition = self.condition()
            self._expect(")")
        else:
            condition = self._relation()
        self.depth -= 1
        return condition

    def _relation(self) -> Condition:
        left = self._operand()
        if self._take("is"):
            negated = self._take("not")
            if not self.tokens or isinstance(word := self.tokens[-1], str) or word.text.lower() not in _ABSENT:
                self.refuse()
            self.tokens.pop()
            return Not(IsMissing(left)) if negated else IsMissing(left)
        if self._take("not"):
            self._expect("in")
            return Not(self._among(left))
        if self._take("in"):
            return self._among(left)
        chain: list[Condition] = []
        while self.tokens and isinstance(sign := self.tokens[-1], str) and sign in _SIGNS:
            self.tokens.pop()
            right = self._operand()
            chain.append(Relation(left, _SIGNS[sign], right))
            left = right
        if not chain:
            self.refuse()
        return Joined("and", tuple(chain))

    def _among(self, left: Operand) -> Condition:
        self._expect("(")
        values = [self._operand()]
        while self._take(",") and self.tokens[-1:] != [")"]:
            values.append(self._operand())
        self._expect(")")
        return Joined("or", tuple(Relation(left, "==", value) for value in values))

    def _operand(self) -> Operand:
        if not self.tokens or isinstance(operand := self.tokens[-1], str):
            self.refuse()
        self.tokens.pop()
        if self.tokens[-1:] == ["("]:
            raise OptionError("where.function", name=operand.text)
        return operand
