"""The formula grammar. Functions come from a closed list, and nothing is evaluated.

formula := [name] "~" sum          sum     := product (("+" | "-") product)*
product := cross ("*" cross)*      cross   := atom (":" atom)*
atom    := name | "." | "1" | "(" sum ")" | function "(" name [arguments] ")"
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, NoReturn, cast

from ..core import limits
from ..core.errors import OptionError
from ..design.terms import Term, TermComponent, Transform
from ..i18n.messages import Message

_TOKEN = re.compile(r"`[^`]+`|\*\*|[~+\-:*(),^\[\]]|[^\s`~+\-:*(),^\[\]]+|`")
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{0,15})?|\.[0-9]{1,15}")
# What a Japanese keyboard types for the operators.
_FULL_WIDTH = str.maketrans("～〜＋－＊：（），＾", "~~+-*:(),^")
_FUNCTIONS = ("C", "log", "log2", "log10", "sqrt", "I", "spline")
_DEEPEST = 20
# A formula can make and remove terms without end while never holding many.
_MOST_STEPS = 600_000


# What people write for R or patsy, and what to tell them.
_OTHER_DIALECTS = (
    (r"\([^()]*\|[^()]*\)", Message("formula.random_effect")),
    (r"\b(as\.factor|factor|as\.character)\(", Message("formula.factor")),
    (r"\b(ordered|relevel|Treatment)\(|\bC\([^()]*,", Message("formula.levels")),
    (r"\b(I|ifelse|as\.numeric|as\.integer)\([^()]*(==|!=|%in%)", Message("formula.condition")),
    (r"\b(cut|cut2|qcut|ntile|quantile)\(|\([^()]*[<>≤≥]", Message("formula.comparison")),
    (r"\bstrata\(", Message("formula.strata")),
    (r"\bcluster\(", Message("formula.cluster")),
    (r"\boffset\(", Message("formula.offset")),
    (r"\bSurv\(", Message("formula.survival")),
    (r"\bcbind\(|^[^~]*\+[^~]*~", Message("formula.counts")),
    (r"\b(ns|bs|rcs|cr|s|te|pspline|lsp)\(", Message("formula.spline")),
    (r"\b(poly|pol)\(", Message("formula.polynomial")),
    (r"\b(scale|standardize|center)\(|\bI\([^()]*(/|(?<!\*)\*(?!\*)) *[\d.]+ *\)", Message("formula.scale")),
    (r"\bas\.(numeric|integer)\(", Message("formula.numeric")),
    (r"\blog1p\(|\blog(2|10)?\(([^()]*\+ *[\d.]+ *\)| *[\d.]+ *\+)", Message("formula.shifted_log")),
    (
        r"\bI\([^()]*([/+]|(?<!\*)\*(?!\*)|(?<![*^ ]) *-)|\b(log|log2|log10|sqrt)\([^()]*[-+*/]",
        Message("formula.arithmetic"),
    ),
)


class _Token(NamedTuple):
    text: str
    position: int


class Formula:
    """A formula, whose outcome is known at once and whose terms are read once the columns are."""

    def __init__(self, text: str) -> None:
        if len(text) > limits.FORMULA_CHARACTERS:
            raise OptionError("limit.formula", limit=limits.FORMULA_CHARACTERS)
        self._text = text
        plain = re.sub(r"`[^`]*`|[^`]+", lambda m: m[0] if m[0][0] == "`" else m[0].translate(_FULL_WIDTH), text)
        self._tokens = [_Token(match[0], match.start()) for match in _TOKEN.finditer(plain)] + [_Token("", len(text))]
        self._at = 0
        self._unquoted = re.sub(r"`[^`]*`", "x", plain)
        with self._explained():
            self.outcome = None if self._peek() == "~" else self._name()
            self._expect("~")
        self._start = self._at

    def terms(self, column: Callable[[str], str], everything: Callable[[], Sequence[str]]) -> list[Term]:
        """Main effects first, then interactions. `column` resolves a name, and `everything` is what `.` means."""
        self._at, self._column, self._everything = self._start, column, everything
        self._steps = 0
        with self._explained():
            terms = self._sum(0)
            self._expect("")
        return sorted(filter(None, terms), key=len)

    def check_hyphens(self, columns: Iterable[str]) -> None:
        """Outside backticks, the column `LDL-C` would be read as LDL without C."""
        for name in (it for it in columns if "-" in it and it in self._unquoted):
            if re.search(rf"(?<![^\s~+\-:*(]){re.escape(name)}(?![^\s~+\-:*),])", self._unquoted):
                raise OptionError("formula.hyphen", name=name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Where a formula that cannot be read is in another program's dialect, say how that is done here."""
        try:
            yield
        except OptionError as error:
            for pattern, message in _OTHER_DIALECTS:
                if re.search(pattern, self._unquoted):
                    raise OptionError(message) from error
            raise

    def _sum(self, depth: int) -> list[Term]:
        terms = [] if self._peek() == "-" else self._product(depth)
        while self._peek() in ("+", "-"):
            self._spend(terms)
            if self._next() == "+":
                terms = _distinct(terms + self._product(depth))
                continue
            removed = {frozenset(term) for term in self._product(depth)}
            if frozenset() in removed:
                raise OptionError("formula.intercept")
            terms = [term for term in terms if frozenset(term) not in removed]
        return terms

    def _product(self, depth: int) -> list[Term]:
        terms = self._cross(depth)
        while self._accept("*"):
            others = self._cross(depth)
            self._spend(terms + others)
            terms = _distinct(terms + others + _crossed(terms, others))
        return terms

    def _cross(self, depth: int) -> list[Term]:
        terms = self._atom(depth)
        while self._accept(":"):
            self._spend(terms)
            terms = _crossed(terms, self._atom(depth))
        return terms

    def _atom(self, depth: int) -> list[Term]:
        if depth < _DEEPEST and self._accept("("):
            terms = self._sum(depth + 1)
            self._expect(")")
            return terms
        if self._accept("."):
            terms = [(TermComponent(name),) for name in self._everything()]
            self._spend(terms)
            return terms
        if self._accept("1"):
            return [()]
        if self._peek() == "0":
            raise OptionError("formula.intercept")
        name = self._name()
        if not self._accept("("):
            return [(TermComponent(self._column(name)),)]
        if name not in _FUNCTIONS:
            raise OptionError("formula.function", name=name, known=[f"{function}()" for function in _FUNCTIONS])
        component = self._call(name, self._column(self._name()))
        self._expect(")")
        return [(component,)]

    def _call(self, function: str, variable: str) -> TermComponent:
        if function == "I":
            if not self._accept("^"):
                self._expect("**")
            exponent = self._number()
            if not 0 < abs(exponent) <= 10:
                raise OptionError("formula.power", value=exponent)
            return TermComponent(variable) if exponent == 1 else TermComponent(variable, "power", (exponent,))
        if function == "spline":
            return TermComponent(variable, "spline", self._knots() if self._accept(",") else (4,))
        return TermComponent(variable, cast(Transform, "level" if function == "C" else function))

    def _knots(self) -> tuple[float, ...]:
        """How many knots, or in square brackets their places."""
        if self._accept("["):
            knots = [self._number()]
            while self._accept(","):
                knots.append(self._number())
            self._expect("]")
            if 3 <= len(set(knots)) == len(knots) <= 7:
                return tuple(sorted(knots))
        elif (count := self._number()) in range(3, 8):
            return (count,)
        raise OptionError("formula.knots")

    def _spend(self, terms: list[Term]) -> None:
        self._steps += sum(map(len, terms))
        if self._steps > _MOST_STEPS:
            raise OptionError("limit.terms", limit=limits.COEFFICIENTS)

    def _number(self) -> float:
        sign = -1 if self._accept("-") else 1
        if not _NUMBER.fullmatch(self._peek()):
            self._fail()
        return sign * float(self._next())

    def _name(self) -> str:
        if self._peek() in ("", "`") or self._peek()[0] in "~+-:*(),^[]":
            self._fail()
        return self._next().strip("`")

    def _peek(self) -> str:
        return self._tokens[self._at].text

    def _next(self) -> str:
        self._at += 1
        return self._tokens[self._at - 1].text

    def _accept(self, text: str) -> bool:
        found = self._peek() == text
        self._at += found
        return found

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            self._fail()

    def _fail(self) -> NoReturn:
        token = self._tokens[self._at]
        if not token.text:
            raise OptionError("formula.unfinished", formula=self._text)
        raise OptionError("formula.unexpected", formula=self._text, found=token.text, position=token.position + 1)


def _distinct(terms: list[Term]) -> list[Term]:
    first: dict[frozenset[TermComponent], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), term)
    _check_size(len(first))
    return list(first.values())


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    _check_size(len(left) * len(right) // 2)
    return _distinct([tuple(dict.fromkeys(a + b)) for a in left for b in right])


def _check_size(terms: int) -> None:
    if terms >= limits.COEFFICIENTS:
        raise OptionError("limit.terms", limit=limits.COEFFICIENTS)
