"""Plain text in LaTeX, where it must stay text."""

from __future__ import annotations

import re

from ..i18n.strings import visible

_SPECIAL = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# After a line break these would be read as its options, and the quotation marks would be curled.
_IN_PROSE = {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\textquotedbl{}", "'": r"\textquotesingle{}"}
_IN_PROSE |= {"`": r"\textasciigrave{}"}
_GREEK = (
    "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau "
    "υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
# What LaTeX's text fonts lack, and its mathematics has.
_MATHEMATICS = {word[0]: "\\" + word[1:] for word in _GREEK.split()} | {
    "−": "-",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∞": r"\infty",
    "′": "{}'",
    "⁻": "{}^-",
    "₊": "{}_+",
    "✓": r"\surd",
    **{digit: f"{{}}_{at}" for at, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
_SYMBOLS = str.maketrans({character: rf"\ensuremath{{{code}}}" for character, code in _MATHEMATICS.items()})


def in_formula(text: str) -> str:
    return rf"\text{{{visible(text).translate(str.maketrans(_SPECIAL))}}}"


def with_symbols(source: str) -> str:
    """LaTeX source, with the symbols that only its mathematics can set."""
    return source.translate(_SYMBOLS)


def escaped(text: str) -> str:
    source = visible(text).translate(str.maketrans(_SPECIAL | _IN_PROSE))
    # Two hyphens would become a dash, and a long name or digest needs places to break.
    source = re.sub(r"(?<=-)(?=-)", r"\\kern0pt{}", source)
    return with_symbols(re.sub(r"\\_|[0-9a-f]{16}", r"\g<0>\\allowbreak{}", source))
