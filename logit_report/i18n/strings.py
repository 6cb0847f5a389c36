"""Users' text: comparing it, ordering it, and showing it harmlessly."""

from __future__ import annotations

import re
import shlex
import unicodedata
from collections.abc import Iterable

_LINE_BREAKS = re.compile("[\t\n\r\x0b\x0c\x85\u2028\u2029]+")
# Control characters, lone surrogates, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LOOK_ALIKES = str.maketrans("〇◯✕✖☓", "○○×××")


def squeeze(text: str) -> str:
    """The text without its spaces, and with full-width and half-width forms, and look-alike marks, made one."""
    return "".join(unicodedata.normalize("NFKC", text).split()).translate(_LOOK_ALIKES)


def fold(text: str) -> str:
    """Equal for texts that differ only in case, width or spaces."""
    return squeeze(text).casefold()


def words(name: str) -> list[str]:
    """The words of a header: `patientID` and `Patient_id` both give patient, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[a-z]+|\d+|[^\W\da-z_]+", spaced.casefold())


def natural_order(text: str) -> tuple[list[tuple[int, float, str]], str]:
    """A sort key that puts "stage 2" before "stage 10", and "<5" before "5-9" before ">9"."""
    folded = re.sub(r"(?<=\d),(?=\d{3})", "", fold(text))
    folded = re.sub(r"^(\d+)\D*(未満|以下)$", r"<\1", folded)
    folded = re.sub(r"^(under|below)(?=\d)", "<", re.sub(r"^(over|above)(?=\d)", ">", folded))
    if open_ended := re.fullmatch(r"([<≤>≥])=?([0-9]+(?:\.[0-9]+)?)\D*", folded):
        return [(0, float(open_ended[2]), "" if open_ended[1] in "<≤" else "~")], text
    pieces = re.findall(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)|([^0-9]+)", folded)
    return [(0, float(number), " ") if number else (1, 0.0, word) for number, word in pieces], text


def visible(text: str) -> str:
    """One line in which nothing can steer a terminal or break an XML file."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], _LINE_BREAKS.sub(" ", text))


def shell(arguments: Iterable[str]) -> str:
    """A command that is safe to print and to paste into a POSIX shell."""
    return " ".join(map(_shell_word, arguments))


def _shell_word(word: str) -> str:
    if not _UNPRINTABLE.search(word):
        return word if re.fullmatch(r"[\w.,=/:+-]+", word) else shlex.quote(word)

    def as_bytes(match: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in match[0].encode(errors="surrogatepass"))

    return "$'" + _UNPRINTABLE.sub(as_bytes, word.replace("\\", "\\\\").replace("'", "\\'")) + "'"
